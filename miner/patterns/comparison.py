"""Compares the user's own use with the others: its nearest pattern, and the usual steps that it does not take."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from apimine.index.uses import Usage
from apimine.patterns.answer import Difference, Place
from apimine.patterns.clustering import nearest
from apimine.patterns.description import Described
from apimine.patterns.groups import Group
from apimine.patterns.own_use import OwnUse
from apimine.usage.steps import ANY, Kind, Step, Steps

MOST_DIFFERENCES = 3
_FEW_COVER = 0.75


class Thresholds(NamedTuple):
    """When the others are "nearly all". `benchmarks/own_code.py` chooses these."""

    share: float = 0.9
    uses: int = 10  # the least that are compared
    files: int = 5  # the least that take the step, so that it is not one author's habit


_ON_RESULT = (Kind.AWAITS, Kind.CLOSES_RESULT, Kind.TESTS_RESULT, Kind.CALLS_ON_RESULT)
_ON_RECEIVER = (Kind.CLOSES_RECEIVER, Kind.CALLS_BEFORE, Kind.CALLS_AFTER, Kind.CALLS_IN_FINALLY)
_WORDS = {
    Kind.AWAITS: "await the result",
    Kind.USES_RESULT: "use the result",
    Kind.CLOSES_RESULT: "close the result",
    Kind.TESTS_RESULT: "test the result",
    Kind.CALLS_ON_RESULT: "call `{}` on the result",
    Kind.CLOSES_RECEIVER: "close the object",
    Kind.CALLS_BEFORE: "call `{}` on the object first",
    Kind.CALLS_AFTER: "call `{}` on the object afterwards",
    Kind.CALLS_IN_FINALLY: "call `{}` on the object in a `finally` block",
    Kind.CATCHES: "catch `{}`",
    Kind.PASSES: "pass `{}=`",
    Kind.IN_LOOP: "stand in a loop",
    Kind.DECLARES: "are declared {}",
}
_WORDS_FOR_ANY = {
    Kind.CALLS_BEFORE: "call another method on the object first, such as `{}`",
    Kind.CALLS_AFTER: "call another method on the object afterwards, such as `{}`",
    Kind.CATCHES: "catch an exception, such as `{}`",
}
_HERE = {Kind.USES_RESULT: "this line discards it", Kind.DECLARES: "this one is not"}


def compare(own: OwnUse, groups: Sequence[Group], others: Sequence[Usage[Described]], api: str) -> Place:
    alike = [at for at, group in enumerate(groups) if group.way == own.described.way.kind]
    patterns = [[member.usage for member in groups[at].members] for at in alike]
    number = alike[nearest(own.described, patterns) if alike[1:] else 0] + 1 if alike else None
    found = tuple(differences(own.described, others).values())
    return Place(own.source, own.line, own.column, number, api, found)


def differences(
    own: Described,
    others: Sequence[Usage[Described]],
    least: Thresholds = Thresholds(),  # noqa: B008
) -> dict[Step, Difference]:
    """What happens to a value that leaves the function is unknown. So a step on a value that the user's function keeps
    is also counted among just the uses that keep theirs, and one on a result that it hands on is not told at all."""
    mine = _steps(own)
    if mine.is_partial:
        return {}
    peers = [each for each in others if each.description.way.kind == own.way.kind]
    peers = [each for each in peers if not _steps(each.description).is_partial]
    found = _usual(peers, "", least)
    narrower: list[tuple[Callable[[Steps], bool], Sequence[Kind], str]] = [
        (lambda steps: steps.keeps_result, _ON_RESULT, "that keep the result in the function"),
        (lambda steps: steps.keeps_receiver, _ON_RECEIVER, "that keep the object in the function"),
    ]
    for keeps, kinds, among in narrower:
        if keeps(mine):
            usual = _usual([each for each in peers if keeps(_steps(each.description))], among, least)
            found = {step: told for step, told in usual.items() if step.kind in kinds} | found
    lacking = {step for step in found if _lacks(mine, step)}
    ranked = sorted(lacking, key=lambda step: (step.kind.value, -found[step].count / found[step].of, step.name))
    return {
        step: found[step] for step in [step for step in ranked if not _is_implied(step, lacking)][:MOST_DIFFERENCES]
    }


def _steps(described: Described) -> Steps:
    assert described.steps is not None
    return described.steps


def _usual(usages: Sequence[Usage[Described]], among: str, least: Thresholds) -> dict[Step, Difference]:
    total, counts, files = 0, Counter[Step](), set()
    for usage in usages:
        total += len(usage.offsets)
        for step in _steps(usage.description).taken:
            counts[step] += len(usage.offsets)
            files.add((step, usage.copy_of or usage.file))
    spread = Counter(step for step, _ in files)
    return {
        step: Difference(_worded(step, counts), count, total, among, _HERE.get(step.kind, "this one does not"))
        for step, count in counts.items()
        if total >= least.uses and count / total >= least.share and spread[step] >= least.files
        if step.name != ANY or step.kind not in _WORDS_FOR_ANY or _is_one_of_few(step, counts)
    }


def _named(step: Step, counts: Counter[Step]) -> list[tuple[int, str]]:
    """The methods or exceptions that a step is taken with, and their counts, the commonest first."""
    named = [(count, name) for (kind, name), count in counts.items() if kind is step.kind and name != ANY]
    return sorted(named, key=lambda entry: (-entry[0], entry[1]))


def _is_one_of_few(step: Step, counts: Counter[Step]) -> bool:
    """`find` or `matches` before `group` is a rule. That any of fifty setters comes before `pack` tells nothing."""
    return sum(count for count, _ in _named(step, counts)[:2]) >= _FEW_COVER * counts[step]


def _worded(step: Step, counts: Counter[Step]) -> str:
    if step.name != ANY or step.kind not in _WORDS_FOR_ANY:
        return _WORDS[step.kind].format(step.name)
    return _WORDS_FOR_ANY[step.kind].format(_named(step, counts)[0][1])


def _lacks(mine: Steps, step: Step) -> bool:
    """False also where the step may be taken in another way, or out of sight."""
    if step in mine.taken or (step.kind in _ON_RESULT and not mine.keeps_result):
        return False
    if step.kind is Kind.PASSES:
        return mine.may_pass is not None and step.name not in mine.may_pass
    return step.kind is not Kind.CATCHES or Step(Kind.CATCHES) not in mine.taken


def _is_implied(step: Step, lacking: set[Step]) -> bool:
    """Whether another difference says it already."""
    if step.kind in (Kind.TESTS_RESULT, Kind.CALLS_ON_RESULT):
        return Step(Kind.USES_RESULT) in lacking
    if step.kind is Kind.CALLS_IN_FINALLY:
        return Step(Kind.CALLS_AFTER, step.name) in lacking
    return step.name == ANY and any(other.kind is step.kind and other.name != ANY for other in lacking)
