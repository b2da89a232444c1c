"""Reads the uses of a supertype's method, which a thin answer borrows patterns from."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from apimine.examples.ranking import score
from apimine.index.executor import Executor
from apimine.index.uses import Findings, Usage, UseReader, describe_uses
from apimine.patterns.answer import Answer, Inherited
from apimine.patterns.description import Described, Describer
from apimine.patterns.finding import Found
from apimine.patterns.groups import Group
from apimine.patterns.members import Member
from apimine.patterns.supertypes import calls_in, on_supertype
from apimine.usage.steps import Kind, Step, steps_of

MOST_CALLS = 400  # about so many are read, so that a rare subtype of `List` does not cost as much as `List.add`
MOST_PATTERNS = 3
_ON_RESULT = (Kind.AWAITS, Kind.USES_RESULT, Kind.TESTS_RESULT, Kind.CLOSES_RESULT)


class Wider(NamedTuple):
    found: Found[Described]
    is_partial: bool

    def most_complete(self, members: Sequence[Member]) -> list[Member]:
        """Those that treat the result as most uses do, as by testing what `read` returns."""
        counts = Counter(step for usage in self.found.usages for step in _taken(usage))
        usual = {step for step in map(Step, _ON_RESULT) if 2 * counts[step] > len(self.found.usages)}
        return [member for member in members if usual <= _taken(member.usage)] or list(members)

    def inherited(self, answer: Answer, groups: Sequence[Group]) -> Inherited:
        """From the supertype's own answer, the few patterns whose examples read best."""
        ranked = sorted(range(len(groups)), key=lambda at: -score("draft", groups[at].outcome.traits))
        patterns = tuple(answer.patterns[at] for at in sorted(ranked[:MOST_PATTERNS]))
        return Inherited(answer.api, answer.uses, self.is_partial, patterns)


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
