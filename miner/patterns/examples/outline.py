"""A function's statements, with what trimming needs to know of each: where it stands, and what it assigns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from apimine.groum import form

JUMPS = ("return", "throw", "break", "continue")
_HOLDERS = (form.Closure, form.Inline)  # of statements


@dataclass(eq=False, repr=False, slots=True)
class Place:
    """A statement that can be kept or dropped by itself."""

    statement: form.Statement
    parent: "Place | None"
    holder: form.Clause | form.Closure | None  # the part of the parent whose body it is in
    siblings: Sequence[form.Statement]
    size: int = 1  # the statements in it, itself included
    start: int = field(init=False)
    end: int = field(init=False)

    def __post_init__(self) -> None:
        self.start, self.end = self.statement.start, self.statement.end

    def lineage(self) -> Iterator["Place"]:
        """This place and those around it, innermost first."""
        place: Place | None = self
        while place is not None:
            yield place
            place = place.parent

    @property
    def is_loop(self) -> bool:
        return self.statement.kind in ("loop", "do")

    def is_in(self, *clause_kinds: str) -> bool:
        return isinstance(self.holder, form.Clause) and self.holder.kind in clause_kinds

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Assignment(NamedTuple):
    place: Place
    assign: form.Assign
    certain: range  # the offsets that no run reaches without passing the assignment


class Outline:
    def __init__(self, body: Sequence[form.Statement]) -> None:
        self.places: dict[form.Statement, Place] = {}  # also of the statements inside expressions
        self.assignments: dict[form.Variable, list[Assignment]] = defaultdict(list)
        self.uses: dict[form.Variable, list[int]] = defaultdict(list)  # the offsets at which each is named
        self.parameters: dict[form.Variable, Place] = {}  # of closures
        self.expressions: list[tuple[Place, form.Expression]] = []
        self.jumps: list[Place] = []
        self._add_body(body, None, None)

    def _add_body(
        self, body: Sequence[form.Statement], parent: Place | None, holder: form.Clause | form.Closure | None
    ) -> None:
        for statement in body:
            place = self.places[statement] = Place(statement, parent, holder, body)
            if statement.kind in JUMPS:
                self.jumps.append(place)
            for expression in statement.expressions:
                self._add_expression(expression, place, body[-1].end)
            for clause in statement.clauses:
                for expression in clause.header:
                    self._add_expression(expression, place, clause.end)
                self._add_body(clause.body, place, clause)
                for expression in clause.footer:
                    self._add_expression(expression, place, 0)
            if parent is not None:
                parent.size += place.size

    def _add_expression(self, expression: form.Expression, place: Place, certain_until: int) -> None:
        self.expressions.append((place, expression))
        if isinstance(expression, form.Read):
            self.uses[expression.variable].append(expression.start)
            return
        if isinstance(expression, form.Constant):
            return
        if isinstance(expression, form.Assign):
            for read in targets(expression.target):
                certain = range(expression.end, certain_until if expression.value else 0)
                self.assignments[read.variable].append(Assignment(place, expression, certain))
        elif isinstance(expression, _HOLDERS):
            self.places.update(dict.fromkeys(_inner_statements(expression), place))
            if isinstance(expression, form.Closure):
                self.parameters.update(dict.fromkeys(expression.parameters, place))
                if has_block(expression):
                    self._add_body(expression.body, place, expression)
        for position, part in enumerate(parts(expression)):
            self._add_expression(part, place, certain_until if always_runs(expression, position) else 0)


def always_runs(expression: form.Expression, position: int) -> bool:
    """Whether evaluating an expression evaluates its part at this position exactly once."""
    is_logical = isinstance(expression, form.Operation) and expression.operator in ("and", "or")
    if is_logical or isinstance(expression, form.Conditional):
        return position == 0
    return not isinstance(expression, _HOLDERS)


def has_block(closure: form.Closure) -> bool:
    """As opposed to a body that is one expression."""
    first = closure.body[0] if len(closure.body) == 1 else None
    return not (first and first.kind == "return" and first.expressions and first.expressions[0].start == first.start)


def _inner_statements(expression: form.Expression) -> list[form.Statement]:
    if isinstance(expression, form.Closure) and not has_block(expression):
        return expression.body
    found = [expression.statement] if isinstance(expression, form.Inline) else []
    for statement in found:
        found += [inner for clause in statement.clauses for inner in clause.body]
    return found


def parts(expression: form.Expression) -> Sequence[form.Expression]:
    """The expressions directly inside another, also those of a comprehension or a lambda without a block."""
    if isinstance(expression, _HOLDERS):
        return [part for statement in _inner_statements(expression) for part in form.own_expressions(statement)]
    return form.children(expression)


def walk(expressions: Iterable[form.Expression]) -> list[form.Expression]:
    found = list(expressions)
    for expression in found:
        found += parts(expression)
    return found


def operator_of(expression: form.Expression | None) -> str:
    return expression.operator if isinstance(expression, form.Operation) else ""


def targets(target: form.Expression) -> list[form.Read]:
    """The variables that an assignment to this target sets."""
    if operator_of(target) in ("list", "spread"):
        return [read for part in parts(target) for read in targets(part)]
    return [target] if isinstance(target, form.Read) else []


def is_written_out(assign: form.Assign) -> bool:
    """Whether it has the form `target = value`, unlike `x += 1`, a loop's variable or the definition of a function."""
    return assign.value is None or assign.value.start >= assign.target.end


def plain_assignment(statement: form.Statement) -> form.Assign | None:
    """The statement's `variable = value`, if that is all it is."""
    match statement:
        case form.Statement(kind="expression", expressions=[form.Assign(target=form.Read()) as assign]):
            return assign if is_written_out(assign) else None
    return None


def jump_target(jump: Place, breaks_switch: bool) -> Place | None:
    """The statement that a jump leaves; None for the whole function."""
    statement = jump.statement
    for place in jump.lineage():
        outer = place.parent
        if outer is None or isinstance(place.holder, form.Closure):
            return outer
        if statement.label:
            is_target = outer.statement.label == statement.label
        elif outer.is_loop:
            is_target = statement.kind in ("break", "continue") and place.is_in("body")
        else:
            is_target = breaks_switch and statement.kind == "break" and outer.statement.kind == "switch"
        if is_target:
            return outer
    return None
