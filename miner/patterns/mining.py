"""From a request to an answer: find, fold, cluster, rank, trim, explain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import filterfalse
from typing import TYPE_CHECKING

from apimine.corpora.base import Corpus
from apimine.errors import NoUsesError
from apimine.groum.slicer import SUBCLASS, WRAPPER, Step
from apimine.index.executor import Executor
from apimine.index.query import Query
from apimine.index.scope import Scope, is_test
from apimine.index.uses import Usage
from apimine.index.view import View
from apimine.patterns import summary
from apimine.patterns.answer import Answer, LeftOut, Location, Pattern
from apimine.patterns.copies import originals
from apimine.patterns.description import Described, Describer
from apimine.patterns.examples.choice import MISSING_STEP, Brief, Made, best_example, example_of
from apimine.patterns.examples.planning import Custom, takes_code
from apimine.patterns.finding import Found, find
from apimine.patterns.hints import handed_on
from apimine.patterns.methods import METHODS, Method
from apimine.patterns.request import Request
from apimine.patterns.titles import Profile, titles

if TYPE_CHECKING:
    from apimine.patterns.clustering import Member

THIN = 5  # uses; with fewer, the answer looks for a class that this one is handed to
FEW, RARE = 24, 2  # usages; among few, rare clusters stay apart only if they call in different ways
CANDIDATES = 6  # for each pattern's example
_CONSTRUCTION = Step("call", "named", "new")
_SETTINGS = (Step("call", "serves", SUBCLASS), Step("call", "serves", WRAPPER))


@dataclass
class Group:
    """A pattern in the making."""

    members: list[Member]
    candidates: list[Member]
    made: Made

    @property
    def shown(self) -> Member:
        return self.candidates[self.made.candidate]

    def is_like(self, made: Made, size: int, total: int) -> bool:
        """Whether a later cluster with this example, and so many of all the usages, is the same pattern."""
        is_rare = total <= FEW and (size == 1 or max(size, len(self.candidates)) <= RARE)
        return not set(made.shapes).isdisjoint(self.made.shapes) or (is_rare and made.gist == self.made.gist)


def mine(request: Request, scope: Scope, executor: Executor, notes: list[str]) -> Answer:
    executor.chores.append(partial(import_module, "apimine.patterns.clustering"))  # NumPy is slow to load
    describe = Describer(METHODS[request.method].represent)
    found = find(Query.parse(request.api), scope, executor, describe, request.include_unresolved, notes)
    return explain(found, request, scope, executor)


def explain(found: Found[Described], request: Request, scope: Scope, executor: Executor) -> Answer:
    usages, left_out = fold(found)
    groups = grouped(found, clustered(usages, request), request, executor)
    if request.uncommon:
        if not (usages := _uncommon(usages, groups)):
            raise NoUsesError(f"Every use of {found.api} is in one of its patterns")
        groups = grouped(found, clustered(usages, request), request, executor)
    answer = assemble(found, usages, groups, left_out, request)
    hints = handed_on(found.search, scope, executor, answer.uses) if answer.uses < THIN else []
    return replace(answer, hints=tuple(hints))


def fold(found: Found[Described]) -> tuple[list[Usage[Described]], LeftOut]:
    """The usages that count."""
    usages = originals(found.usages, lambda described: described.slice)
    return usages, LeftOut(count_uses(found.usages) - count_uses(usages), found.internal, found.unresolved)


def clustered(usages: list[Usage[Described]], request: Request) -> list[list[Member]]:
    from apimine.patterns.clustering import cluster

    return cluster(usages, METHODS[request.method], request.patterns, request.device)


def grouped(
    found: Found[Described],
    clusters: Sequence[list[Member]],
    request: Request,
    executor: Executor,
    is_pinned: Callable[[Member], bool] = lambda _: False,
    is_hidden: Callable[[Member], bool] = lambda _: False,
) -> list[Group]:
    """The patterns, largest first. A pinned member is its cluster's example, and a hidden one never is."""
    method = METHODS[request.method]
    clusters = [members for members in clusters if not all(map(is_hidden, members))]
    customs = [_custom(members) for members in clusters]
    ranked = [
        _candidates(list(filter(is_pinned, members)) or list(filterfalse(is_hidden, members)), custom, method)
        for members, custom in zip(clusters, customs, strict=True)
    ]
    briefs = [_brief(found.api, candidates, custom) for custom, candidates in zip(customs, ranked, strict=True)]
    examples = executor.map("Writing examples", partial(best_example, found.search), briefs, start_workers=False)
    groups: dict[int, Group] = {}
    total = sum(map(len, clusters))
    for number, (members, candidates, made) in enumerate(zip(clusters, ranked, examples, strict=True)):
        if made is None:
            continue
        # Clusters that come down to the same example are one usage.
        can_merge = method.is_ours and request.patterns is None and not is_pinned(candidates[0][0])
        alike = (
            key
            for key, group in groups.items()
            if not is_pinned(group.candidates[0]) and group.is_like(made, len(members), total)
        )
        key = next(alike, number) if can_merge else number
        if key in groups:
            groups[key].members += members
        else:
            groups[key] = Group(members, [member for member, _ in candidates], made)
    return sorted(groups.values(), key=lambda group: -count_uses([member.usage for member in group.members]))


def assemble(
    found: Found[Described],
    usages: list[Usage[Described]],
    groups: Sequence[Group],
    left_out: LeftOut,
    request: Request,
) -> Answer:
    corpora, total = found.search.view.corpora, count_uses(usages)
    profiles = [Profile(_shares(group.members), len(group.members), group.made.phrases) for group in groups]
    return Answer(
        api=found.api,
        language=found.search.view.language,
        method=request.method,
        uses=total,
        projects=count_projects(usages),
        corpora=tuple(corpus.name for corpus in corpora),
        sample=any(corpus.is_sample for corpus in corpora),
        patterns=tuple(
            _pattern(group, title, total, found.search.view)
            for group, title in zip(groups, titles(profiles), strict=True)
        ),
        uncommon=locations(_uncommon(usages, groups), corpora),
        summary=summary.summarise(usages),
        left_out=left_out,
        hints=(),
    )


def _uncommon(usages: Sequence[Usage[Described]], groups: Sequence[Group]) -> list[Usage[Described]]:
    placed = {id(member.usage) for group in groups for member in group.members}
    return [usage for usage in usages if id(usage) not in placed]


def _candidates(members: Sequence[Member], custom: Custom, method: Method) -> list[tuple[Member, float]]:
    """The best members, each with how far it falls short of the ideal."""
    best = max(member.score for member in members)
    if not method.is_ours:
        return [(next(member for member in members if member.score == best), 0)]

    unusual = {step for step in _SETTINGS if custom.shares.get(step, 0) <= 0.5}

    def handicap(member: Member) -> float:
        usage = member.usage
        is_unusual = not unusual.isdisjoint(usage.description.slice.steps)
        # Of a class's usages, one that also makes the object is the more complete.
        is_partial = _CONSTRUCTION in custom.shares and _CONSTRUCTION not in usage.description.slice.steps
        return 20 * (best - member.score) + 4 * (is_test(usage.file) + usage.is_generated + is_unusual + 2 * is_partial)

    lacks = _lacks(custom)

    def forecast(member: Member) -> float:
        return (
            handicap(member)
            + MISSING_STEP * lacks(member)
            + 0.3 * min(member.usage.description.clutter, 10)
            + 0.3 * min(len(member.usage.offsets) - 1, 5)
            + 0.01 * member.usage.length
        )

    chosen = _varied(sorted(members, key=forecast))[:CANDIDATES]
    least = min(map(handicap, chosen))
    return [(member, handicap(member) - least) for member in chosen]


def _varied(ranked: Sequence[Member]) -> list[Member]:
    """Among the best, a usage that its file repeats goes last: it would give the same example, flaws and all."""
    firsts: dict[Hashable, Member] = {}
    repeats = []
    for member in ranked:
        if len(firsts) == CANDIDATES:
            break
        if firsts.setdefault((member.usage.file, member.usage.description.slice), member) is not member:
            repeats.append(member)
    return [*firsts.values(), *repeats]


def _brief(api: str, candidates: Sequence[tuple[Member, float]], custom: Custom) -> Brief:
    lacks = list(map(_lacks(custom), [member for member, _ in candidates]))
    return Brief(api, [(member.usage, handicap) for member, handicap in candidates], custom, lacks)


def _lacks(custom: Custom) -> Callable[[Member], int]:
    """Counts the shared calls and control structures that a member does not have."""
    shared = set(filter(takes_code, custom.shared))
    return lambda member: len(shared.difference(member.usage.description.slice.steps))


def _custom(members: Sequence[Member]) -> Custom:
    return Custom(_shares(members), len(members), len({member.usage.file for member in members}))


def _shares(members: Sequence[Member]) -> dict[Step, float]:
    counts = Counter(step for member in members for step in member.usage.description.slice.steps)
    return {step: count / len(members) for step, count in counts.items() if 10 * count >= len(members)}


def _pattern(group: Group, title: str, total: int, view: View) -> Pattern:
    usages, corpora = [member.usage for member in group.members], view.corpora
    made, member = group.made, group.shown
    location = locations([member.usage], corpora)[0]
    origin = view.provenance(location.corpus, location.source)
    example = example_of(made, location, origin, member.centrality, member.specificity)
    size = count_uses(usages)
    before, after = summary.calls_before(usages), summary.calls_after(usages)
    return Pattern(
        title, size, size / total, count_projects(usages), example, locations(usages, corpora), before, after
    )


def count_uses(usages: Sequence[Usage[Described]]) -> int:
    return sum(len(usage.offsets) for usage in usages)


def count_projects(usages: Sequence[Usage[Described]]) -> int:
    files = {usage.copy_of or usage.file for usage in usages}
    return len({(file.corpus, file.project) for file in files})


def locations(usages: Sequence[Usage[Described]], corpora: Sequence[Corpus]) -> tuple[Location, ...]:
    return tuple(
        sorted(
            [
                Location(corpora[usage.file.corpus].name, usage.file.path, *place, usage.file.project)
                for usage in usages
                for place in usage.places
            ]
        )
    )
