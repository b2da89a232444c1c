"""From clusters to patterns: each gets an example and titles, and those that would teach nothing are dropped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import log
from statistics import fmean
from typing import NamedTuple

from apimine.examples import choice, traits
from apimine.examples.choice import Candidate, ExampleRequest
from apimine.examples.finished import FinishedExample, finished_example
from apimine.examples.ranking import score, weights_of
from apimine.index.executor import Executor
from apimine.index.scope import is_test
from apimine.index.uses import Usage, UseReader
from apimine.patterns import titles
from apimine.patterns.description import Described
from apimine.patterns.finding import Found
from apimine.patterns.members import Clusters, Member, Method, Profile
from apimine.patterns.summary import Tally
from apimine.patterns.ways import shares
from apimine.usage.facts import Fact, Topic, is_keyword

ALIKE = 0.3  # the least mean cosine between the uses of a dropped group and the pattern that they join
TYPICALITY = 0.25  # the weight of being typical of the pattern, against reading well
INDIRECT = -2.0  # in the units of a score, for a subclass of a subclass of the API
UNUSUAL = -0.7  # the same, for each way in which a declaration differs from most of its pattern

_DECLARED = ("annotation", "decorator", "subtype", "anonymous", "lambda", "override", "caught", "with")


class Outcome(NamedTuple):
    """The example and the possible titles that a worker has written for one cluster."""

    position: int  # of the chosen candidate
    traits: Mapping[str, float]  # of its example
    made: FinishedExample
    titles: list[titles.Option]


@dataclass
class Group:
    """The uses of one pattern, with the member that is its example."""

    members: list[Member]
    shown: Member
    outcome: Outcome

    @property
    def uses(self) -> int:
        return sum(len(member.usage.offsets) for member in self.members)

    @property
    def way(self) -> str:
        return self.shown.usage.description.way.kind

    @property
    def is_test_only(self) -> bool:
        """Whether the example shows a test's helpers, or is cut from a test that has mocks or expects a failure."""
        usage = self.shown.usage
        has_double = is_test(usage.file) and usage.description.has_test_double
        return has_double or bool(self.outcome.traits["shows_test_helper"])


def with_examples(
    found: Found[Described], clusters: Clusters, method: Method, executor: Executor, maker: str | None = None
) -> list[Group]:
    """Chooses and writes an example for each cluster, and returns the largest first.

    An example that is handed its receiver says how to make one: by `maker`, or as these clusters mostly do.
    """
    if maker is None:
        maker = usual_maker([member for members in clusters for member in members])
    finalists: list[list[Member]] = []
    jobs = []
    for members in clusters:
        way = members[0].usage.description.way.kind
        # A call through `super` is only a part of its subclass or override.
        own = [member for member in members if way not in member.usage.description.way.part_of]
        eligible = method.eligible(own)
        candidates = [candidate_of(member, found, is_first=not finalists) for member in eligible]
        if way in _DECLARED:
            candidates = _preferring_usual(candidates)
        best = choice.finalists(candidates)
        finalists.append([eligible[at] for at in best])
        request = example_request(found.api, [candidates[at] for at in best], members[0].profile, maker)
        jobs.append((request._replace(asked_for=found.asked_for), members[0].profile))
    outcomes = executor.map("Writing examples", partial(_make, found.reader), jobs, start_workers=False)
    groups = [
        Group(members, best[outcome.position], outcome)
        for members, best, outcome in zip(clusters, finalists, outcomes, strict=True)
        if outcome
    ]
    return _in_order(groups)


def usual_maker(members: Sequence[Member]) -> str:
    """The expression with which these uses mostly make their receiver, if there is one."""
    return Tally([member.usage for member in members]).usual_maker()


def candidate_of(member: Member, found: Found[Described], is_first: bool = True) -> Candidate:
    usage, described = member.usage, member.usage.description
    known = {**described.look._asdict(), **traits.of_place(usage.file.path, is_test(usage.file), usage.is_generated)}
    typical = typicality(member)
    preference = TYPICALITY * score("typical", typical)
    if not is_first:  # an example that is unlike the other patterns is less likely to repeat one
        preference += weights_of("pattern")["worth of margin"] * typical["margin"]
    if is_test(usage.file):
        preference += choice.TEST_ONLY * (described.has_test_double + described.look.has_test_helper / 2)
    else:
        preference += choice.DOCUMENTATION if usage.is_documentation else choice.EXAMPLES_FOLDER * known["is_teaching"]
    preference += choice.OWN_PROJECT * found.reader.view.corpora[usage.file.corpus].is_current_project
    is_subtype = described.way.kind in ("subtype", "anonymous")
    preference += INDIRECT * (is_subtype and described.way.owner != found.api.removesuffix(".new"))
    return Candidate(usage, known, preference)


def _preferring_usual(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A declaration's example should have the elements, companions and overrides that most of its pattern have."""
    facts = [{each for each in _way_of_using(one.usage) if each[0] is not Topic.RESULT} for one in candidates]
    counts = Counter(fact for own in facts for fact in own)
    usual = {fact for fact, count in counts.items() if 2 * count > len(candidates)}
    return [
        one._replace(preference=one.preference + UNUSUAL * min(len(own ^ usual), 3))
        for one, own in zip(candidates, facts, strict=True)
    ]


def typicality(member: Member) -> dict[str, float]:
    own = member.likeness[member.cluster] if member.likeness else 0
    others = [value for cluster, value in enumerate(member.likeness) if cluster != member.cluster]
    margin = own - max(others, default=0)
    return {"centrality": member.centrality, "specificity": member.specificity, "likeness": own, "margin": margin}


def example_request(api: str, candidates: Sequence[Candidate], profile: Profile | None, maker: str) -> ExampleRequest:
    if profile is None:
        return ExampleRequest(api, candidates, maker=maker)
    telling = sorted(profile.telling, key=lambda ends: -profile.telling[ends])
    return ExampleRequest(api, candidates, profile.shared, [target for _, target in telling], maker)


def _make(reader: UseReader, job: tuple[ExampleRequest, Profile | None]) -> Outcome | None:
    request, profile = job
    chosen = choice.best_example(reader, request)
    return chosen and Outcome(chosen.position, chosen.traits, finished_example(chosen), titles.options(chosen, profile))


def worth_showing(groups: Sequence[Group]) -> list[Group]:
    """Without the groups whose example is likely to be poor, or to repeat an earlier one.

    The best of the leading way stays, and that of each way of declaring, as no other example can stand in for it.
    The uses of a dropped group join the pattern that they are most like, if they are like any; else they are uncommon.
    """
    total, kept, dropped = sum(group.uses for group in groups), list[Group](), list[Group]()
    is_all_tests = all(group.is_test_only for group in groups)
    for group in groups:
        is_fit = (is_all_tests or not group.is_test_only) and not _twin_among(group, kept)
        same_way = [other for other in kept if other.way == group.way]
        is_good = is_fit and _worth(group, same_way, total) >= 0
        (kept if is_good else dropped).append(replace(group, members=list(group.members)))
    for way in dict.fromkeys(group.way for group in groups if group is groups[0] or group.way in _DECLARED):
        own = [group for group in dropped if group.way == way and not (kept and group.is_test_only)]
        if own and all(group.way != way for group in kept):
            kept.append(best := max(own, key=lambda group: (not group.is_test_only, _worth(group, [], total))))
            dropped = [group for group in dropped if group is not best]
    for group in dropped:
        twin = _twin_among(group, kept)
        same_way = [other for other in kept if other.way == group.way and group.way in _DECLARED]
        nearest = twin or max(same_way or kept, key=partial(_likeness, group.members))
        if twin or same_way or _likeness(group.members, nearest) >= ALIKE:
            nearest.members += group.members
    return _in_order(kept)


def _in_order(groups: Sequence[Group]) -> list[Group]:
    """Largest first, but the lead goes to the way in which the API is mostly used."""
    ranked = sorted(groups, key=lambda group: -group.uses)
    ways = shares(member.usage for group in groups for member in group.members)
    lead = max(ranked, key=lambda group: ways[group.way], default=None)
    return sorted(ranked, key=lambda group: group is not lead)


def _worth(group: Group, earlier: Sequence[Group], total: int) -> float:
    """From 0 up, the group is worth showing."""
    penalty = choice.UNCOMPILABLE / 2 * choice.is_uncompilable(group.outcome.traits)
    bonus = choice.DOCUMENTATION / 2 * group.shown.usage.is_documentation
    return (
        score("pattern", pattern_traits(group, earlier, total)) + penalty + bonus - weights_of("pattern")["least shown"]
    )


def pattern_traits(group: Group, earlier: Sequence[Group], total: int) -> Mapping[str, float]:
    shown, profile = group.shown, group.shown.profile
    calls, facts = set(group.outcome.made.calls), _way_of_calling(group)
    others = [set(other.outcome.made.calls) for other in earlier]
    return {
        "example": score("draft", group.outcome.traits) / 2,
        "is_test_only": group.is_test_only,
        "has_local_names": group.outcome.traits["has_local_names"],
        "share": log(group.uses / total) / 2,
        "files": log(len({member.usage.file for member in group.members})) / 2,
        "earlier": len(earlier) / 4,
        "is_first": not earlier,
        "same_function": not shown.usage.is_documentation  # which sets out to show several usages
        and any(other.outcome.made.function.code == group.outcome.made.function.code for other in earlier),
        "same_idiom": any(
            titles.shapes(group.outcome.titles) & titles.shapes(other.outcome.titles) for other in earlier
        ),
        "example_likeness": max((_likeness([shown], other) for other in earlier), default=0),
        "likeness": max((_likeness(group.members, other) for other in earlier), default=0),
        "own_likeness": typicality(shown)["likeness"],
        "margin": typicality(shown)["margin"],
        "telling": max(profile.telling.values(), default=0) ** 0.5 if profile else 0,
        "same_calls": max((len(calls & each) / len(calls | each) for each in others if calls), default=0),
        "no_new_call": bool(earlier) and calls <= set().union(*others),
        "no_new_fact": bool(earlier) and facts <= set().union(*map(_way_of_calling, earlier)),
        "new_signature": any(
            topic in (Topic.OVERLOAD, Topic.ARGUMENT) for topic, _ in facts.difference(*map(_way_of_calling, earlier))
        ),
    }


def _twin_among(group: Group, kept: Sequence[Group]) -> Group | None:
    """Two declarations that differ only in their code are worth showing just where the answer has little else."""
    alike = [other for other in kept if other.way == group.way and _way_of_calling(other) == _way_of_calling(group)]
    is_enough = group.way in _DECLARED and len(kept) > 1
    return next((other for other in kept if _are_twins(group, other)), alike[0] if alike and is_enough else None)


def _are_twins(group: Group, other: Group) -> bool:
    """Whether two examples are the same code, or differ only in names and layout."""
    left, right = group.outcome.made, other.outcome.made
    is_same_way = group.shown.usage.description.facts == other.shown.usage.description.facts
    if group.way == other.way and group.way in ("annotation", "decorator", "caught", "with"):
        # Such a use has no more to it than its title says, and what stands around it is the project's own.
        return is_same_way or group.outcome.titles[0].text == other.outcome.titles[0].text
    is_same_graph = (left.groum.nodes, left.groum.edges) == (right.groum.nodes, right.groum.edges)
    return left.body.code == right.body.code or (is_same_way and is_same_graph and left.calls == right.calls)


def _way_of_calling(group: Group) -> set[tuple[Topic, str]]:
    return _way_of_using(group.shown.usage)


def _way_of_using(usage: Usage[Described]) -> set[tuple[Topic, str]]:
    """Its overload, keywords and handlers, what becomes of its result, and what it is declared with."""
    facts = usage.description.facts
    return {
        (topic, text)
        for topic, text in facts
        if topic in (Topic.OVERLOAD, Topic.EXCEPTION, Topic.RESULT, Topic.DECLARATION) or is_keyword(Fact(topic, text))
    }


def _likeness(members: Sequence[Member], group: Group) -> float:
    return fmean(member.likeness[group.shown.cluster] if member.likeness else 0 for member in members)
