"""From one API's uses to the content of its page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from apimine.corpora.base import Provenance
from apimine.index.executor import Executor
from apimine.index.uses import Usage
from apimine.patterns import mining
from apimine.patterns.answer import Answer, LeftOut, Summary
from apimine.patterns.description import Described
from apimine.patterns.finding import Found
from apimine.patterns.members import Clusters
from apimine.patterns.request import Request
from apimine.site import overloads, scatter
from apimine.site.curation import Curation
from apimine.site.model import Entry, ListedUse, Overload, Section
from apimine.site.naming import UseNames, call_facts
from apimine.site.overloads import OverloadUses
from apimine.site.rules import Rules


class Clustered(NamedTuple):
    found: Found[Described]  # of the sample alone
    clusters: Clusters
    usages: list[Usage[Described]]  # all that count
    copies: list[Usage[Described]]
    left_out: LeftOut


@dataclass(frozen=True)
class EntryBuilder:
    """Builds one API's entry. Its fields are all the settings that the entry depends on, so they are a cache key."""

    request: Request
    min_uses: int
    sample: int
    rules: Rules
    overloads: tuple[Overload, ...] = ()  # those that need examples of their own

    def cluster(self, found: Found[Described]) -> Clustered | None:
        """None if there are too few uses."""
        usages, left_out = mining.fold(found)
        if mining.count_uses(usages) < self.min_uses:
            return None
        sample = usages
        if len(usages) > self.sample:
            drawn = set(map(id, sorted(usages, key=UseNames(usages).sampling_order)[: self.sample]))
            sample = [usage for usage in usages if id(usage) in drawn]
        clusters = mining.DEFAULT.cluster(sample, None, self.request.device)
        originals = set(map(id, usages))
        copies = [usage for usage in found.usages if id(usage) not in originals]
        return Clustered(replace(found, usages=sample), clusters, usages, copies, left_out)

    def entry(self, clustered: Clustered) -> Entry:
        found, clusters, usages, copies, _ = clustered
        groups = mining.grouped(found, clusters, self.request, Executor(1))
        names, hidden = UseNames(usages), filter(self.rules.is_hidden_by_other_api, usages)
        curation = Curation(found, names, clusters, groups, self.rules.matches(found.api, names, copies), hidden)
        notes = curation.notes + [f"no page for {found.api}: none of its uses makes an example"] * (not groups)
        answer = self._answer(clustered, curation)
        placed = {id(member.usage) for pattern in curation.patterns for member in pattern.group.members}
        by_overload = overloads.split(curation, self.overloads) if self.overloads else {}
        return Entry(
            answer,
            mining.count_uses(usages),
            mining.count_projects(usages),
            tuple(_sections(curation, answer)),
            tuple(dict.fromkeys(notes)),
            _listed(curation, [usage for usage in found.usages if id(usage) not in placed]),
            {overload: self._overload_entry(curation, uses) for overload, uses in by_overload.items()},
            any(target.is_class for usage in usages for _, target, _ in call_facts(usage).calls),
        )

    def _answer(self, clustered: Clustered, curation: Curation) -> Answer:
        """Hidden usages are counted, but no location or statistic comes from them."""
        found, left_out = clustered.found, clustered.left_out
        groups = [pattern.group for pattern in curation.patterns]
        # A usage that a rule shows on its own may come from outside the sample.
        members = [member.usage for group in groups for member in group.members]
        usages = list({id(usage): usage for usage in (*found.usages, *members)}.values())
        counted = public = mining.assemble(found, usages, groups, left_out, self.request)
        if curation.unlisted and groups:
            listed = [usage for usage in usages if curation.names[usage] not in curation.unlisted]
            thinned = [replace(group, members=curation.listed(group.members)) for group in groups]
            public = mining.assemble(found, listed, thinned, left_out, self.request)
        patterns = [
            replace(pattern, title=curated.title, size=whole.size, share=whole.share, projects=whole.projects)
            for pattern, whole, curated in zip(public.patterns, counted.patterns, curation.patterns, strict=True)
        ]
        return replace(public, uses=counted.uses, projects=counted.projects, patterns=tuple(patterns))

    def _overload_entry(self, curation: Curation, uses: OverloadUses) -> Entry:
        """For Javadoc, which shows only titles, counts and examples. Anchors are those of the API's page."""
        groups = [group for group, _ in uses.groups]
        answer = mining.assemble(curation.found, uses.sampled or uses.usages, groups, LeftOut(), self.request)
        sections = []
        for pattern, (group, whole) in zip(answer.patterns, uses.groups, strict=True):
            title = whole.title if whole and group.shown is whole.group.shown else pattern.title
            anchor = curation.names[curation.anchor_usage(whole)].anchor if whole else ""
            sections.append(Section(replace(pattern, title=title, members=(), before=(), after=()), anchor))
        answer = replace(answer, patterns=(), uncommon=(), summary=Summary((), (), (), ()))  # they have hidden usages
        return Entry(answer, mining.count_uses(uses.usages), mining.count_projects(uses.usages), tuple(sections))


def _sections(curation: Curation, answer: Answer) -> Iterable[Section]:
    names, corpora = curation.names, curation.found.reader.view.corpora
    placed = [
        [(member, mining.locations([member.usage], corpora)[0]) for member in curation.listed(each.group.members)]
        for each in curation.patterns
    ]
    for curated, pattern, spots in zip(curation.patterns, answer.patterns, scatter.spots(placed), strict=True):
        shown, usages = curated.group.shown.usage, [member.usage for member in curated.group.members]
        anchor = names[curation.anchor_usage(curated)].anchor
        aliases = tuple(sorted({names[usage].anchor for usage in (shown, *usages)} - {anchor}))
        yield Section(pattern, anchor, str(names[shown]), spots, _listed(curation, usages), aliases)


def _listed(curation: Curation, usages: Sequence[Usage[Described]]) -> tuple[ListedUse, ...]:
    corpora = curation.found.reader.view.corpora
    found = [
        ListedUse(curation.names[usage], dict.fromkeys(mining.locations([usage], corpora)))
        for usage in usages
        if curation.names[usage] not in curation.unlisted
    ]
    return tuple(sorted(found, key=lambda use: (use.folder, min(use.links))))


def with_provenance(entry: Entry, provenance: Callable[[str, str], Provenance]) -> Entry:
    """Fills in licences and source links. They are not cached, since every commit changes them."""
    origins = [provenance(*section.pattern.example.location[:2]) for section in entry.sections]

    def linked(uses: tuple[ListedUse, ...]) -> tuple[ListedUse, ...]:
        if not any(origin.url for origin in origins):  # asking reads each file, which is wasted without addresses
            return uses
        return tuple(
            use._replace(links={at: provenance(at.corpus, at.source).url_of(at.line) for at in use.links})
            for use in uses
        )

    sections = []
    for section, origin in zip(entry.sections, origins, strict=True):
        example = section.pattern.example
        example = replace(
            example, licence=origin.licence, revision=origin.revision, url=origin.url_of(example.location.line)
        )
        sections.append(section._replace(pattern=replace(section.pattern, example=example), uses=linked(section.uses)))
    by_overload = {overload: with_provenance(own, provenance) for overload, own in entry.overloads.items()}
    return replace(entry, sections=tuple(sections), uncommon=linked(entry.uncommon), overloads=by_overload)
