"""The `[site]` table of apimine.toml. That file is untrusted, so it holds only names, numbers and plain text."""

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


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A maintainer's decision. It names a file and a function, since lines and pattern numbers do not last."""

    api: str
    use: str  # `acme/Copy.java#copy`, or any function of `acme/Copy.java`
    pin: bool = False
    hide: Literal["example", "pattern"] | bool = False  # true means the example
    title: str = ""

    def __post_init__(self) -> None:
        if self.pin and self.hide:
            raise ValueError("an example cannot be both pinned and hidden")
        if not (self.pin or self.hide or self.title):
            raise ValueError("expected pin, hide or title")

    def names(self, path: str, function: str) -> bool:
        """The path may lack leading folders, which often hold a version."""
        return any(f"/{name}".endswith(f"/{self.use}") for name in (path, f"{path}#{function}"))

    def names_file(self, path: str) -> bool:
        """Whether it names this file, or a function in it."""
        return self.names(path, self.use.rpartition("#")[2])


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    title: str = ""
    apis: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()  # APIs, classes and packages that get no page
    min_uses: Annotated[int, msgspec.Meta(ge=1)] = 5
    top: Annotated[int, msgspec.Meta(ge=1)] | None = None
    sample: Annotated[int, msgspec.Meta(ge=SMALLEST_SAMPLE)] = SMALLEST_SAMPLE
    example: tuple[Rule, ...] = ()


@dataclass(frozen=True)
class Order:
    """What to build."""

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
