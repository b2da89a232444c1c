"""Reads the uses of a supertype's method, which a thin answer borrows patterns from."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from apimine.index.executor import Executor
from apimine.index.uses import Findings, Usage, UseReader, describe_uses
from apimine.patterns.description import Described, Describer
from apimine.patterns.finding import Found
from apimine.patterns.members import Member
from apimine.patterns.supertypes import calls_in, on_supertype
from apimine.usage.steps import Kind, Step, steps_of

MOST_CALLS = 400  # about so many are read, so that a rare subtype of `List` does not cost as much as `List.add`
_SHORT = 25  # distinct lines of a function
_ON_RESULT = (Kind.AWAITS, Kind.USES_RESULT, Kind.TESTS_RESULT, Kind.CLOSES_RESULT)


class Wider(NamedTuple):
    found: Found[Described]
    is_partial: bool

    def most_complete(self, members: Sequence[Member]) -> list[Member]:
        """Those that treat the result as most uses do, as by testing what `read` returns. Of these, the short ones.

        A supertype's uses are mostly deep inside libraries, and a cut from a long function there explains little.
        """
        counts = Counter(step for usage in self.found.usages for step in _taken(usage))
        usual = {step for step in map(Step, _ON_RESULT) if 2 * counts[step] > len(self.found.usages)}
        complete = [member for member in members if usual <= _taken(member.usage)] or list(members)
        return [member for member in complete if member.usage.length <= _SHORT] or complete


def _taken(usage: Usage[Described]) -> frozenset[Step]:
    return usage.description.steps.taken if usage.description.steps else frozenset()


def wider_uses(found: Found[Described], executor: Executor) -> Wider | None:
    view = found.reader.view
    located = found.located and on_supertype(view, found.located, found.api.partition("(")[0])
    if located is None:
        return None
    files = sorted(located.places, key=lambda file: (view.corpora[file.corpus].name, file.path))
    stride = calls_in(located) // MOST_CALLS + 1
    located.places = {file: located.places[file] for file in files[::stride]}
    findings = Findings.of(describe_uses(view, [located], Describer(steps_of=steps_of), executor)[0])
    wider = Found.of(located.matcher.query.name, UseReader(view, located.matcher), findings, 0)
    return Wider(wider, len(located.places) < len(files))
