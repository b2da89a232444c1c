"""What a site knows of its APIs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from apimine.languages import LANGUAGES
from apimine.languages.base import Documentation
from apimine.patterns.answer import Answer, Location, Pattern
from apimine.plural import counted


class Spot(NamedTuple):
    """Uses that lie at one place on the map. Both coordinates run from 0 to 1."""

    x: float
    y: float
    uses: int
    location: Location  # of the first


class Section(NamedTuple):
    """A pattern as the site's maintainers want it shown."""

    pattern: Pattern
    anchor: str
    use: str  # how apimine.toml names its example
    spots: tuple[Spot, ...]
    links: dict[Location, str | None]  # the members that are listed, with their addresses upstream


@dataclass(frozen=True)
class Entry:
    """One API's page."""

    answer: Answer  # of the sample, if one was taken
    uses: int  # exact
    projects: int
    sections: tuple[Section, ...]
    notes: tuple[str, ...]  # for the maintainers

    @property
    def totals(self) -> str:
        return f"{counted(self.uses, 'use')} in {counted(self.projects, 'project')}"

    @property
    def sampling(self) -> str:
        if self.answer.uses == self.uses:
            return ""
        return f"Patterns and shares come from a seeded sample of {self.answer.uses:,} of the {self.uses:,} uses."


class Heading(NamedTuple):
    """What other pages say of an API."""

    api: str
    language: str
    uses: int
    projects: int
    titles: tuple[tuple[str, str], ...]  # of its patterns, with their anchors
    documentation: tuple[Documentation, ...]

    @property
    def holder(self) -> str:
        return self.api.rpartition(".")[0]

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
        return sum(member.uses for member in self.members)

    @property
    def short(self) -> str:
        return self.name.removeprefix(f"{self.package}.")

    def label(self, member: Heading) -> str:
        """A constructor as the language spells it."""
        if member.name != "new" or self.is_module:
            return member.name
        return LANGUAGES[member.language].construction.format(self.short)


class Package(NamedTuple):
    name: str
    uses: int
    holders: list[Holder]  # most used first


@dataclass(frozen=True)
class Contents:
    title: str
    corpora: tuple[str, ...]
    is_sample: bool
    holders: dict[str, Holder]  # most used first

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
