"""From one API's uses to its page's content, under the maintainers' rules."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple

from apimine.corpora.base import Provenance
from apimine.index.executor import Executor
from apimine.index.uses import Usage
from apimine.patterns import mining
from apimine.patterns.answer import Answer, Example, LeftOut, Location
from apimine.patterns.description import Described
from apimine.patterns.finding import Found
from apimine.patterns.groups import Group
from apimine.patterns.members import Member
from apimine.patterns.request import Request
from apimine.site import addresses, scatter
from apimine.site.model import Entry, Section
from apimine.site.rules import Rules, with_own_clusters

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
    rules: Rules

    def cluster(self, found: Found[Described]) -> Clustered | None:
        """None if there are too few uses."""
        usages, left_out = mining.fold(found)
        if (uses := mining.count_uses(usages)) < self.min_uses:
            return None
        sample = self._sample(usages)
        clusters = mining.DEFAULT.cluster(sample, None, self.request.device)
        return Clustered(replace(found, usages=sample), clusters, uses, mining.count_projects(usages), left_out)

    def entry(self, clustered: Clustered) -> Entry:
        named = list(filter(self.rules.hides, clustered.found.usages))
        hidden = set(map(id, named))
        while True:
            entry, groups = self._entry(clustered, hidden)
            # An example comes with its whole function. A script's top level may enclose a hidden function.
            # It may also quote the initial value of a field, which can be a hidden use.
            examples = [section.pattern.example for section in entry.sections]
            revealing = {
                id(group.shown.usage)
                for group, example in zip(groups, examples, strict=True)
                for other in named
                if other.file == group.shown.usage.file and (_encloses(example, other) or _quotes(group, other))
            }
            if not revealing:
                return entry
            hidden |= revealing

    def _entry(self, clustered: Clustered, hidden: Set[int]) -> tuple[Entry, list[Group]]:
        """The entry, and the group of each of its sections."""
        found, rules, corpora = clustered.found, self.rules, clustered.found.reader.view.corpora
        pins = rules.pinned([usage for usage in found.usages if id(usage) not in hidden])
        pinned = set(map(id, pins))
        groups = mining.grouped(
            found,
            with_own_clusters(pins, clustered.clusters),
            self.request,
            Executor(1),
            lambda member: id(member.usage) in pinned,
            lambda member: id(member.usage) in hidden,
            # Which uses belong to a hidden pattern is known only once the examples are written.
            may_name_maker=not any(map(rules.hides_pattern, found.usages)),
        )
        notes = list(rules.notes(found.api, found.usages, hidden))
        if pinned - {id(group.shown.usage) for group in groups}:
            notes.append(f"apimine.toml: a use that is pinned for {found.api} cannot be cut into an example")
        if not groups and len(hidden) < len(found.usages):
            notes.append(f"no page for {found.api}: none of its uses makes an example")
        titles = rules.titles(groups, pinned)
        kept, unlisted = [], set(hidden)
        for group in groups:
            if id(group.shown.usage) in pinned or not any(rules.hides_pattern(each.usage) for each in group.members):
                kept.append(group)
            else:
                unlisted.update(id(member.usage) for member in group.members)
        answer = self._answer(clustered, kept, unlisted)
        placed = [
            [(m, mining.locations([m.usage], corpora)[0]) for m in group.members if id(m.usage) not in hidden]
            for group in kept
        ]
        sections: list[Section] = []
        for group, pattern, members, spots in zip(kept, answer.patterns, placed, scatter.spots(placed), strict=True):
            anchor = addresses.anchor(pattern.title, [section.anchor for section in sections])
            title = titles.get(id(group), pattern.title)
            others = _one_a_file([pair for pair in members if pair[0] is not group.shown])
            use = f"{group.shown.usage.file.path}#{group.shown.usage.function}"
            sections.append(Section(replace(pattern, title=title), anchor, use, spots, dict.fromkeys(others)))
        entry = Entry(answer, clustered.uses, clustered.projects, tuple(sections), tuple(notes))
        return entry, kept

    def _answer(self, clustered: Clustered, groups: Sequence[Group], unlisted: Set[int]) -> Answer:
        """Unlisted usages are counted, but no location, title or statistic comes from them."""
        found, left_out = clustered.found, clustered.left_out
        whole = mining.assemble(found, found.usages, groups, left_out, self.request)
        listed = [usage for usage in found.usages if id(usage) not in unlisted]
        if not unlisted or not groups:
            return whole
        thinned = [replace(each, members=[m for m in each.members if id(m.usage) not in unlisted]) for each in groups]
        public = mining.assemble(found, listed, thinned, left_out, self.request)
        patterns = [
            replace(pattern, size=counted.size, share=counted.share, projects=counted.projects)
            for pattern, counted in zip(public.patterns, whole.patterns, strict=True)
        ]
        return replace(public, uses=whole.uses, projects=whole.projects, patterns=tuple(patterns))

    def _sample(self, usages: list[Usage[Described]]) -> list[Usage[Described]]:
        """Those whose place has the lowest hash, so that an edit elsewhere hardly changes the sample."""
        if len(usages) <= self.sample:
            return usages

        def lot(usage: Usage[Described]) -> bytes:
            place = f"{usage.file.path}#{usage.function}:{usage.places[0]}"
            return blake2b(place.encode(errors="replace"), digest_size=8).digest()

        drawn = set(map(id, sorted(usages, key=lot)[: self.sample]))
        return [usage for usage in usages if id(usage) in drawn or self.rules.naming(usage) or self.rules.hides(usage)]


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


def _encloses(example: Example, usage: Usage[Described]) -> bool:
    """Whether the example's original function spans the line of a call of this usage, which is in the same file."""
    first = example.location.line - min(example.function.marked, default=1) + 1
    return any(first <= line <= first + example.function.code.count("\n") for line, _ in usage.places)


def _quotes(group: Group, usage: Usage[Described]) -> bool:
    """Whether a field's value in the group's example has a call of this usage, which is in the same file."""
    return any(start <= at < end for start, end in group.outcome.made.field_values for at in usage.offsets)


def _one_a_file(members: Sequence[tuple[Member, Location]]) -> list[Location]:
    """The most central, from as many files as there are."""
    ranked = [location for _, location in sorted(members, key=lambda pair: -pair[0].centrality)]
    firsts = {(location.corpus, location.source): location for location in reversed(ranked)}
    ranked.sort(key=lambda location: firsts[location.corpus, location.source] is not location)
    return sorted(ranked[:LISTED_MEMBERS])
