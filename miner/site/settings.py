"""The `[site]` table of apimine.toml. That file is untrusted, so it holds only names, numbers and plain text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from apimine.corpora.settings import nearest
from apimine.errors import ApimineError
from apimine.index.query import Query

FORMATS = ("html", "markdown", "json")
SMALLEST_SAMPLE = 500
CLASS_ITSELF = ".class"  # ends the `api` of a rule for the page of a class; its bare name means the constructor
_CODE = re.compile(r"#[^#/]*@([0-9a-f]{6}(?:-\d+)?)$")


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One `[[site.example]]` table. It names a use by file and function, since lines and pattern numbers change."""

    api: str
    use: str  # one use, as `acme/Copy.java#copy@3f9a1c`; or all in `acme/Copy.java#copy`, or in `acme/Copy.java`
    pin: bool = False
    hide: Literal["example", "pattern"] | bool = False  # true means the example
    title: str = ""

    def __post_init__(self) -> None:
        if self.pin and self.hide:
            raise ValueError("an example cannot be both pinned and hidden")
        if not (self.pin or self.hide or self.title):
            raise ValueError("expected pin, hide or title")

    @property
    def code(self) -> str:
        """The hash after the `@`, if there is one."""
        return found[1] if (found := _CODE.search(self.use)) else ""

    def names(self, path: str, function: str) -> bool:
        """Whether it names this function, or a use in it. It may lack leading folders, which often hold a version."""
        return any(f"/{name}".endswith(f"/{self._place}") for name in (path, f"{path}#{function}"))

    def names_file(self, path: str) -> bool:
        """Whether it names this file, or something in it."""
        return self.names(path, self._place.rpartition("#")[2])

    @property
    def _place(self) -> str:
        return self.use.removesuffix(f"@{self.code}") if self.code else self.use


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    title: str = ""
    apis: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()  # APIs, classes and packages that get no page
    min_uses: Annotated[int, msgspec.Meta(ge=1)] = 5
    top: Annotated[int, msgspec.Meta(ge=1)] | None = None
    sample: Annotated[int, msgspec.Meta(ge=SMALLEST_SAMPLE)] = SMALLEST_SAMPLE
    example: tuple[Rule, ...] = ()


@dataclass(frozen=True)
class SiteOptions:
    """All that a build is asked for: the settings, and the options that only the command line has."""

    settings: Settings = field(default_factory=Settings)
    formats: tuple[str, ...] = ("html", "markdown")
    templates: Path | None = None
    javadoc: Path | None = None  # if given, the output is a copy of it with examples, and the site is in a subfolder
    device: str = "auto"


def read_settings(folder: Path) -> Settings:
    """Those of the nearest apimine.toml, or the defaults."""
    file, table = nearest(folder)
    try:
        settings = msgspec.convert(table.get("site", {}), Settings)
        for rule in settings.example:
            Query.parse(rule.api)
        return msgspec.structs.replace(settings, apis=prefixes(settings.apis), hide=prefixes(settings.hide))
    except (msgspec.ValidationError, ApimineError) as error:
        raise ApimineError(f"{file}: [site]: {str(error).replace('`$.', '`')}") from None


def prefixes(typed: Iterable[str]) -> tuple[str, ...]:
    """`java.io.*` and `java.io.` are `java.io`."""
    return tuple(Query.parse(prefix.removesuffix("*").removesuffix(".")).name for prefix in typed)
