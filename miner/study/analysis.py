"""From the participants' answers to the results of a study."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean, median
from typing import Literal

from msgspec import Struct

from apimine.study import statistics
from apimine.study.agreement import Agreement, agreement
from apimine.study.cleaning import Observation, Participant
from apimine.study.key import Key, Task
from apimine.study.responses import Problem
from apimine.study.statistics import Estimate, Tests

RATED: tuple[Task, ...] = ("usefulness", "representativeness")
MIDPOINT = 3


class Ratings(Struct):
    api: str | None  # None for all together
    participants: int
    counts: list[int]  # of the ratings 1 to 5
    mean: Estimate
    median: float
    positive: Estimate  # the share of 4 and 5


class Rated(Struct):
    task: Task
    condition: str
    overall: Ratings
    by_api: list[Ratings]
    tests: Tests  # against the middle of the scale
    alpha: float | None  # ordinal


class Difference(Struct):
    """The first condition's mean rating less the second's, on the APIs that a participant rated under both."""

    task: Task
    conditions: list[str]
    mean: Estimate
    tests: Tests
    paired_means: list[float] = []  # of each condition on those APIs; results of 0.2.0 lack them


class Preferences(Struct):
    """Each list is in the order: first condition, similar, second condition."""

    api: str | None
    participants: int
    counts: list[int]
    shares: list[Estimate]


class Compared(Struct):
    conditions: list[str]
    overall: Preferences
    by_api: list[Preferences]
    tests: Tests  # of choices of the first condition less choices of the second
    alpha: float | None  # nominal
    side_a: Estimate | None  # the share of the decided choices that went to side A


class Person(Struct):
    code: str
    file: str
    answered: int
    questions: int
    median_seconds: float | None  # for an item
    background: dict[str, str]


class Finding(Struct):
    """Something that was left out, or is missing."""

    kind: str
    where: str
    text: str


class Results(Struct):
    """The output of `apimine study analyze`."""

    schema_version: Literal[1]
    study: str
    participants: list[Person]
    problems: list[Finding]
    ratings: list[Rated]
    differences: list[Difference]
    comparisons: list[Compared]
    labelling: list[Agreement]


def analyse(key: Key, participants: Sequence[Participant], problems: Sequence[Problem]) -> Results:
    answered = [each for participant in participants for each in participant.observations if each.answer]
    blocks = _split(answered, lambda each: repr((key.items[each.item].task, key.items[each.item].conditions)))
    results = Results(
        1, key.study, [*map(_person, participants)], [Finding(*each) for each in problems], [], [], [], []
    )
    rated: dict[tuple[Task, str], list[Observation]] = {}
    for task, *conditions in dict.fromkeys((item.task, *item.conditions) for item in key.items.values()):
        block = blocks.get(repr((task, conditions)), [])
        if block and task in RATED:
            rated[task, conditions[0]] = block
            results.ratings.append(_rated(key, block))
        elif block and task == "comparison":
            results.comparisons.append(_compared(key, block))
        elif block:
            results.labelling += _agreements(key, block)
    for (task, condition), block in rated.items():
        ours = rated.get((task, key.settings.method), [])
        if block is not ours and (pairs := _paired_means(key, ours, block)):
            gaps = [[first - second] for first, second in pairs]
            means = [round(fmean(side), 12) for side in zip(*pairs, strict=True)]
            conditions = [key.settings.method, condition]
            results.differences.append(
                Difference(task, conditions, statistics.mean(gaps, -4, 4), statistics.tests(gaps), means)
            )
    return results


def _split(block: Iterable[Observation], by: Callable[[Observation], str]) -> dict[str, list[Observation]]:
    parts = defaultdict(list)
    for each in block:
        parts[by(each)].append(each)
    return dict(sorted(parts.items()))


def _values(block: Iterable[Observation]) -> list[int]:
    return [each.value for each in block if each.value is not None]


def _by_participant(block: Iterable[Observation]) -> list[list[int]]:
    return list(map(_values, _split(block, lambda each: each.participant).values()))


def _by_item(block: Iterable[Observation]) -> list[list[int]]:
    return list(map(_values, _split(block, lambda each: each.item).values()))


def _by_api(key: Key, block: Iterable[Observation]) -> dict[str, list[Observation]]:
    return _split(block, lambda each: key.items[each.item].api)


def _share(people: Iterable[Sequence[int]], *wanted: int) -> Estimate:
    return statistics.share([[value in wanted for value in values] for values in people])


def _rated(key: Key, block: Sequence[Observation]) -> Rated:
    item = key.items[block[0].item]
    return Rated(
        item.task,
        item.conditions[0],
        _ratings(None, block),
        [_ratings(api, part) for api, part in _by_api(key, block).items()],
        statistics.tests([value - MIDPOINT for value in values] for values in _by_participant(block)),
        statistics.alpha(_by_item(block), "ordinal"),
    )


def _ratings(api: str | None, block: Sequence[Observation]) -> Ratings:
    people, values = _by_participant(block), _values(block)
    counts = [values.count(rating) for rating in range(1, 6)]
    return Ratings(api, len(people), counts, statistics.mean(people, 1, 5), median(values), _share(people, 4, 5))


def _paired_means(key: Key, first: Sequence[Observation], second: Sequence[Observation]) -> list[tuple[float, float]]:
    """Each participant's mean rating under either condition, on the APIs that they rated under both."""

    def cell(each: Observation) -> tuple[str, str]:
        return each.participant, key.items[each.item].api

    both = set(map(cell, first)) & set(map(cell, second))
    left, right = (_by_participant(each for each in block if cell(each) in both) for block in (first, second))
    return [(fmean(ours), fmean(theirs)) for ours, theirs in zip(left, right, strict=True)]


def _compared(key: Key, block: Sequence[Observation]) -> Compared:
    sides = [each._replace(value=-each.value if each.is_swapped else each.value) for each in block if each.value]
    return Compared(
        key.items[block[0].item].conditions,
        _preferences(None, block),
        [_preferences(api, part) for api, part in _by_api(key, block).items()],
        statistics.tests(_by_participant(block)),
        statistics.alpha(_by_item(block), "nominal"),
        _share(_by_participant(sides), 1) if sides else None,
    )


def _preferences(api: str | None, block: Sequence[Observation]) -> Preferences:
    people, values, outcomes = _by_participant(block), _values(block), (1, 0, -1)
    return Preferences(api, len(people), [*map(values.count, outcomes)], [_share(people, each) for each in outcomes])


def _agreements(key: Key, block: Sequence[Observation]) -> Iterator[Agreement]:
    for part in _by_api(key, block).values():
        people = {
            person: {each.use: each.answer for each in own if each.use is not None}
            for person, own in _split(part, lambda each: each.participant).items()
        }
        yield agreement(part[0].item, key.items[part[0].item], people)


def _person(participant: Participant) -> Person:
    observations = participant.observations
    answered = [each for each in observations if each.answer]
    times = {each.item: each.seconds for each in answered if each.seconds is not None}
    typical = median(times.values()) if times else None
    return Person(participant.code, participant.file, len(answered), len(observations), typical, participant.background)
