"""The data that the pages of a site are written from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from apimine.languages import LANGUAGES
from apimine.languages.base import Documentation
from apimine.patterns.answer import Answer, Location, Pattern
from apimine.plural import counted
from apimine.report import wording
from apimine.site.naming import UseName


class Overload(NamedTuple):
    """A method or constructor as it is documented."""

    parameters: tuple[str, ...]  # erased and qualified; `...` is written `[]`
    generic: tuple[int, ...] = ()  # the positions of type variables, which an override may replace
    is_variadic: bool = False


class Spot(NamedTuple):
    """Uses that lie at one place on the map. Both coordinates run from 0 to 1."""

    x: float
    y: float
    uses: int
    location: Location  # of the first


class ListedUse(NamedTuple):
    """One usage in a page's list of uses."""

    name: UseName
    links: dict[Location, str | None]  # its calls, with their addresses upstream

    @property
    def folder(self) -> tuple[str, str]:
        """The project, and the folder of its file."""
        return wording.origin(min(self.links)), self.name.path[: self.name.path.rfind("/") + 1]


class Link(NamedTuple):
    label: str
    address: str


class Section(NamedTuple):
    """A pattern on a page, after the rules of apimine.toml."""

    pattern: Pattern
    anchor: str
    use: str = ""  # how apimine.toml names its example
    spots: tuple[Spot, ...] = ()
    uses: tuple[ListedUse, ...] = ()  # all that are not hidden
    aliases: tuple[str, ...] = ()  # the anchors of its other usages, which links from earlier builds may have

    @property
    def links(self) -> dict[Location, str | None]:
        """The calls other than the example's, with their addresses upstream."""
        return {at: url for use in self.uses for at, url in use.links.items() if at != self.pattern.example.location}


@dataclass(frozen=True)
class Entry:
    """One API's page."""

    answer: Answer  # of the sample, if one was taken
    uses: int  # exact
    projects: int
    sections: tuple[Section, ...]
    notes: tuple[str, ...] = ()  # for the maintainers
    uncommon: tuple[ListedUse, ...] = ()
    overloads: dict[Overload, "Entry"] = field(default_factory=dict)  # only for Javadoc
    is_class: bool = False  # the page is about a class itself, such as an annotation or a base class

    @property
    def totals(self) -> str:
        return f"{counted(self.uses, 'use')} in {counted(self.projects, 'project')}"

    @property
    def sampling(self) -> str:
        if self.answer.uses == self.uses:
            return ""
        return f"Patterns and shares come from a seeded sample of {self.answer.uses:,} of the {self.uses:,} uses."


class Heading(NamedTuple):
    """What the overview, the class page and the search index show of an API."""

    api: str
    language: str
    uses: int
    projects: int
    titles: tuple[tuple[str, str], ...]  # of its patterns, with their anchors
    documentation: tuple[Documentation, ...]
    is_class: bool

    @property
    def holder(self) -> str:
        """The class or module that lists it. The page of a class itself is listed with the class's members."""
        return self.api if self.is_class else self.api.rpartition(".")[0]

    @property
    def name(self) -> str:
        return self.api.rpartition(".")[2]

    @property
    def summary(self) -> str:
        return next((entry.summary for entry in self.documentation if entry.summary), "")


class Holder(NamedTuple):
    """A class or a module."""

    name: str
    package: str
    is_module: bool
    summary: str
    members: tuple[Heading, ...]  # most used first

    @property
    def uses(self) -> int:
        """The page of the class itself, if it has one, counts the uses of its members too."""
        itself = sum(member.uses for member in self.members if member.is_class)
        return max(itself, sum(member.uses for member in self.members) - itself)

    @property
    def short(self) -> str:
        return self.name.removeprefix(f"{self.package}.")

    def label(self, member: Heading) -> str:
        """A constructor as the language spells it."""
        if member.is_class:
            return f"{self.short} (all uses)"
        if member.name != "new" or self.is_module:
            return member.name
        return LANGUAGES[member.language].construction.format(self.short)


class Package(NamedTuple):
    name: str
    uses: int
    holders: list[Holder]  # most used first


@dataclass(frozen=True)
class Contents:
    """The site's table of contents. Templates get it as `site`."""

    title: str
    corpora: tuple[str, ...]
    is_sample: bool
    holders: dict[str, Holder]  # most used first
    javadoc: dict[str, tuple[Link, ...]]  # for classes and APIs, and for "" the overview; from the site's top

    @cached_property
    def apis(self) -> dict[str, Heading]:
        """Most used first."""
        return {heading.api: heading for heading in by_use(m for each in self.holders.values() for m in each.members)}

    @cached_property
    def packages(self) -> dict[str, Package]:
        """Most used first."""
        groups: dict[str, list[Holder]] = defaultdict(list)
        for holder in self.holders.values():
            groups[holder.package].append(holder)
        packages = [Package(name, sum(holder.uses for holder in group), group) for name, group in groups.items()]
        return {package.name: package for package in sorted(packages, key=lambda each: (-each.uses, each.name))}


def by_use(headings: Iterable[Heading]) -> tuple[Heading, ...]:
    return tuple(sorted(headings, key=lambda heading: (-heading.uses, heading.api)))
