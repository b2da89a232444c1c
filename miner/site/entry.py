"""From one API's uses to its page's content, under the maintainers' rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import filterfalse
from typing import NamedTuple

from apimine.corpora.base import Provenance
from apimine.index.executor import Executor
from apimine.index.uses import Usage
from apimine.patterns import mining
from apimine.patterns.answer import LeftOut, Location
from apimine.patterns.clustering import Member
from apimine.patterns.description import Described
from apimine.patterns.finding import Found
from apimine.patterns.request import Request
from apimine.site import addresses, scatter
from apimine.site.model import Entry, Section
from apimine.site.settings import Rule

LISTED_MEMBERS = 12


class Clustered(NamedTuple):
    found: Found[Described]  # of the sample alone
    clusters: list[list[Member]]
    uses: int
    projects: int
    left_out: LeftOut


@dataclass(frozen=True)
class Recipe:
    """All that one API's entry depends on, besides the code."""

    request: Request
    min_uses: int
    sample: int
    rules: tuple[Rule, ...]

    def cluster(self, found: Found[Described]) -> Clustered | None:
        """None if there are too few uses."""
        usages, left_out = mining.fold(found)
        if (uses := mining.count_uses(usages)) < self.min_uses:
            return None
        sample = self._sample(usages)
        clusters = mining.clustered(sample, self.request)
        return Clustered(replace(found, usages=sample), clusters, uses, mining.count_projects(usages), left_out)

    def entry(self, clustered: Clustered) -> Entry:
        found, corpora = clustered.found, clustered.found.search.view.corpora
        pinned, clusters = self._pin(found.usages, clustered.clusters)

        def is_hidden(member: Member) -> bool:
            return any(rule.hide in (True, "example") for rule in self._rules_for(member.usage))

        groups = mining.grouped(found, clusters, self.request, Executor(1), lambda m: id(m.usage) in pinned, is_hidden)
        answer = mining.assemble(found, found.usages, groups, clustered.left_out, self.request)
        placed = [
            [(m, mining.locations([m.usage], corpora)[0]) for m in filterfalse(is_hidden, group.members)]
            for group in groups
        ]
        sections: list[Section] = []
        titles = {id(_home(rule, groups, pinned)): rule.title for rule in reversed(self.rules) if rule.title.strip()}
        for group, pattern, members, spots in zip(groups, answer.patterns, placed, scatter.spots(placed), strict=True):
            rules = [rule for member in (group.shown, *group.members) for rule in self._rules_for(member.usage)]
            if id(group.shown.usage) in pinned or not any(rule.hide == "pattern" for rule in rules):
                anchor = addresses.anchor(pattern.title, [section.anchor for section in sections])
                title = titles.get(id(group), pattern.title)
                others = _one_a_file([pair for pair in members if pair[0] is not group.shown])
                usage = group.shown.usage
                use = f"{usage.file.path}#{usage.function}"
                sections.append(Section(replace(pattern, title=title), anchor, use, spots, dict.fromkeys(others)))
        notes = [
            f"apimine.toml: {rule.use} holds no use of {found.api}"
            + "; name a file or file#function, since lines move" * rule.use.rpartition(":")[2].isdigit()
            for rule in self.rules
            if not any(rule.names(usage.file.path, usage.function) for usage in found.usages)
        ]
        if pinned - {id(group.shown.usage) for group in groups}:
            notes.append(f"apimine.toml: a use that is pinned for {found.api} cannot be cut into an example")
        if not groups:
            notes.append(f"no page for {found.api}: none of its uses makes an example")
        return Entry(answer, clustered.uses, clustered.projects, tuple(sections), tuple(notes))

    def _rules_for(self, usage: Usage[Described]) -> list[Rule]:
        return [rule for rule in self.rules if rule.names(usage.file.path, usage.function)]

    def _sample(self, usages: list[Usage[Described]]) -> list[Usage[Described]]:
        """Those whose place has the lowest hash, so that an edit elsewhere hardly changes the sample."""
        if len(usages) <= self.sample:
            return usages

        def lot(usage: Usage[Described]) -> bytes:
            place = f"{usage.file.path}#{usage.function}:{usage.places[0]}"
            return blake2b(place.encode(errors="replace"), digest_size=8).digest()

        drawn = set(map(id, sorted(usages, key=lot)[: self.sample]))
        return [usage for usage in usages if id(usage) in drawn or self._rules_for(usage)]

    def _pin(
        self, usages: Sequence[Usage[Described]], clusters: list[list[Member]]
    ) -> tuple[set[int], list[list[Member]]]:
        """A pinned usage that is uncommon, or whose cluster has a pin already, becomes a cluster of its own."""
        pinned: set[int] = set()
        for rule in self.rules:
            usage = next((each for each in usages if rule.pin and rule.names(each.file.path, each.function)), None)
            if usage is None or id(usage) in pinned:
                continue
            home = next((members for members in clusters if any(member.usage is usage for member in members)), [])
            if not home or any(id(member.usage) in pinned for member in home):
                nowhere = Member(usage, 0, 0, [0] * len(clusters[0][0].position) if clusters else ())
                own = next((member for member in home if member.usage is usage), nowhere)
                clusters = [*([member for member in members if member is not own] for members in clusters), [own]]
            pinned.add(id(usage))
        return pinned, clusters


def credited(entry: Entry, provenance: Callable[[str, str], Provenance]) -> Entry:
    """With today's licences and addresses, which change with every commit even where the code does not."""
    sections = []
    for section in entry.sections:
        example = section.pattern.example
        origin = provenance(example.location.corpus, example.location.source)
        example = replace(
            example, licence=origin.licence, revision=origin.revision, url=origin.url_of(example.location.line)
        )
        # Asking reads the file, which is wasted on a corpus that has no addresses.
        links = {at: origin.url and provenance(at.corpus, at.source).url_of(at.line) for at in section.links}
        sections.append(section._replace(pattern=replace(section.pattern, example=example), links=links))
    return replace(entry, sections=tuple(sections))


def _home(rule: Rule, groups: Sequence[mining.Group], pinned: set[int]) -> mining.Group | None:
    """A function may hold uses of several patterns. A title goes to one: that which shows it, if any does."""

    def is_named(member: Member) -> bool:
        return rule.names(member.usage.file.path, member.usage.function)

    homes = [group for group in groups if any(map(is_named, group.members))]
    return max(homes, key=lambda home: is_named(home.shown) * (1 + (id(home.shown.usage) in pinned)), default=None)


def _one_a_file(members: Sequence[tuple[Member, Location]]) -> list[Location]:
    """The most central, from as many files as there are."""
    ranked = [location for _, location in sorted(members, key=lambda pair: -pair[0].centrality)]
    firsts = {(location.corpus, location.source): location for location in reversed(ranked)}
    ranked.sort(key=lambda location: firsts[location.corpus, location.source] is not location)
    return sorted(ranked[:LISTED_MEMBERS])
