"""What each variable holds at the point that lowering has reached."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from apimine.groum.form import Variable
from apimine.languages.python.resolve.values import Value, join


class Outcome:
    """The values that one branch leaves."""

    def __init__(self, narrowed: Mapping[Variable, Value]) -> None:
        self.narrowed = narrowed
        self.values: dict[Variable, Value] = {}


class Flow:
    def __init__(self) -> None:
        self.values: dict[Variable, Value] = {}
        self._before: dict[Variable, Value] = {}  # of the variables that the current branch has changed

    def set(self, variable: Variable, value: Value) -> None:
        self._before.setdefault(variable, self.values.get(variable))
        self.values[variable] = value

    def update(self, values: Mapping[Variable, Value]) -> None:
        for variable, value in values.items():
            self.set(variable, value)

    @contextmanager
    def branch(self, narrowed: Mapping[Variable, Value] | None = None) -> Iterator[Outcome]:
        """Undoes the changes made inside, and records them for `merge`."""
        outer, self._before = self._before, {}
        outcome = Outcome(narrowed or {})
        self.update(outcome.narrowed)
        yield outcome
        outcome.values = {variable: self.values[variable] for variable in self._before}
        self.values.update(self._before)
        self._before = outer

    def merge(self, outcomes: list[Outcome], *, may_skip: bool = False) -> None:
        """Continues after any one of the branches, or after none."""
        for variable in dict.fromkeys([variable for outcome in outcomes for variable in outcome.values]):
            values = [outcome.values[variable] for outcome in outcomes if variable in outcome.values]
            if may_skip or len(values) < len(outcomes):
                # What `isinstance` showed in one branch says nothing once the others have joined.
                assigned = [o for o in outcomes if o.values.get(variable) is not o.narrowed.get(variable)]
                values = [self.values.get(variable), *[outcome.values.get(variable) for outcome in assigned]]
            self.set(variable, values[0] if len(values) == 1 else join(values))
