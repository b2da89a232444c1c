"""Gives each variable of an example a name, a declaration, and the value that it starts with."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from apimine.groum import form
from apimine.patterns.examples.naming import name_for_type, names
from apimine.patterns.examples.outline import Assignment, Place, is_written_out, operator_of, plain_assignment, walk
from apimine.patterns.examples.selection import Selection

_QUALIFIED = re.compile(rb"(\w+)\.(\w+)")
_BINDINGS = ("each", "caught", "part", "enter")


class Introduction(NamedTuple):
    """A declaration that the example adds."""

    variable: form.Variable
    needs_value: bool
    value: form.Expression | None = None  # None leaves it to the reader


class _Write(NamedTuple):
    place: Place
    certain: range
    is_declaration: bool
    can_declare: bool


class Variables:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.rewriter = selection.rewriter
        self.outline = selection.outline
        self.before: dict[Place | None, list[Introduction]] = defaultdict(list)  # a statement, or everything
        self.declared_at: set[tuple[Place, form.Variable]] = set()  # assignments that become declarations
        self.offsets: dict[form.Variable, list[int]] = defaultdict(list)  # where the example names each
        self._reads: dict[form.Variable, list[int]] = defaultdict(list)
        self._names: dict[form.Variable, str] = {}
        self._taken = set(self.rewriter.style.reserved)
        subclass = self.rewriter.subclass
        # An overriding method has the parameters of the original; a constructor has what the example needs.
        self.parameters = subclass.function.parameters[:] if subclass and not subclass.is_constructor else []
        self._collect()
        for variable in self.parameters:
            self.name(variable)
        for variable in self.offsets:
            self._introduce(variable)
        for variable in sorted(self.offsets, key=lambda variable: variable.kind not in ("local", "parameter")):
            if len(self.offsets[variable]) > 1 or variable in self._reads:  # else it may never be written
                self.name(variable)
        self.before[None].sort(key=lambda added: (not added.needs_value, min(self.offsets[added.variable])))
        if subclass and subclass.is_constructor:
            early = [*self.before.pop(None), *self.before.pop(selection.top[0], ())]
            self.parameters = [added.variable for added in early]

    def name(self, variable: form.Variable) -> str:
        if variable not in self._names:
            wish = name_for_type(variable.type) if variable.kind == "this" else variable.name
            if variable.kind != "local" and wish.lstrip("_")[:1].isalpha():
                wish = wish.strip("_")
            options = names(wish, variable.type, self._holder(variable) if wish in self._taken else "")
            self._names[variable] = next(name for name in options if name not in self._taken)
            self._taken.add(self._names[variable])
        return self._names[variable]

    def starting_type(self, variable: form.Variable) -> form.Type | None:
        """A parameter that is assigned may change its type, as in `data = BytesIO(data)`."""
        if variable.kind != "parameter" or variable not in self.outline.assignments:
            return variable.type
        reads = (read for place in self.selection.in_order() for read in self.rewriter.of(place).reads)
        return next((read.type for read in reads if read.variable is variable), variable.type)

    def _holder(self, variable: form.Variable) -> str:
        """The `self` of `self.fd`."""
        written = (_QUALIFIED.match(self.rewriter.relevance.code, at) for at in self.offsets.get(variable, ()))
        return next((found[1].decode() for found in written if found and found[2].decode() == variable.name), "")

    def _keep_name(self, variable: form.Variable) -> None:
        self._names[variable] = variable.name
        self._taken.add(variable.name)

    def _collect(self) -> None:
        selection, relevance = self.selection, self.rewriter.relevance
        for place in selection.in_order():
            rewrite = self.rewriter.of(place)
            hidden = [clause for clause in place.statement.clauses if not selection.shows(place, clause)]
            for read in (*rewrite.reads, *rewrite.writes):
                if not any(clause.start <= read.start < clause.end for clause in hidden):
                    self.offsets[read.variable].append(read.start)
            for read in rewrite.reads:
                self._reads[read.variable].append(read.start)
            for hole in dict.fromkeys(rewrite.holes):
                if hole not in self.offsets:
                    is_set = self._is_only_set(hole, place)
                    self.before[self._hole_position(hole, place)].append(Introduction(hole, needs_value=not is_set))
                self.offsets[hole].append(place.start)
            for variable in (*rewrite.inner, *(item for closure in rewrite.closures for item in closure.parameters)):
                self._keep_name(variable)
            replaced = {edit.start for edit in rewrite.edits if edit.end > edit.start}
            for expression in (item for item in rewrite.shown if item.start not in replaced):
                for mention in relevance.mentions_in(expression.start, expression.start + 1):
                    written = mention.respelt or relevance.code[mention.start : mention.end].decode()
                    self._taken.add(written.partition(".")[0])
        for place, variables in selection.supplied.items():
            for variable in variables:
                self.offsets[variable].append(place.start)

    def _is_only_set(self, hole: form.Variable, place: Place) -> bool:
        """Whether the hole stands for a field that the statement assigns, and that nothing else names."""
        uses = sum(self.rewriter.of(other).holes.count(hole) for other in self.selection.kept)
        return uses == 1 and any(
            isinstance(item, form.Assign) and item.target is self.rewriter.sources[hole] and is_written_out(item)
            for item in place.statement.expressions
        )

    def _hole_position(self, hole: form.Variable, place: Place) -> Place | None:
        """A value that may depend on the example's own work is asked for just where it is used."""
        around = [outer for outer in place.lineage() if outer is not place and outer in self.selection.kept]
        is_late = any(outer.is_loop or self.rewriter.of(outer).closures for outer in around)
        source = self.rewriter.sources[hole]
        is_derived = not place.is_in("else") and any(
            item.place in self.selection.kept and item.place.start < place.start
            for part in walk([source])
            if isinstance(part, form.Read)
            for item in self.outline.assignments.get(part.variable, ())
        )
        is_shared = any(hole in self.rewriter.of(other).holes for other in self.selection.kept - {place})
        return place if (is_late or is_derived or self.rewriter.of(place).lifted) and not is_shared else None

    def _introduce(self, variable: form.Variable) -> None:
        is_hole = any(added.variable is variable for introductions in self.before.values() for added in introductions)
        if is_hole or variable in self._names:
            return
        writes = sorted(self._writes(variable), key=lambda write: write.place.start)
        offsets = self.offsets[variable]
        if any(write.is_declaration and write.place.holds(min(offsets)) for write in writes):
            self._keep_name(variable)
            return
        earlier = self._earlier_assignments(variable)
        is_always_set = all(any(at in write.certain for write in writes) for at in self._reads[variable])
        if not is_always_set and (earlier or variable.kind != "local" or not writes):
            self.before[None].append(Introduction(variable, True, self._starting_value(variable, earlier)))
        elif writes and writes[0].can_declare and all(at in writes[0].certain for at in sorted(offsets)[1:]):
            self.declared_at.add((writes[0].place, variable))
        else:
            first = next((place for place in self.selection.top if min(offsets) < place.end), None)
            self.before[first].append(Introduction(variable, needs_value=False))

    def _writes(self, variable: form.Variable) -> Iterator[_Write]:
        for place, assign, certain in self.outline.assignments.get(variable, ()):
            if place in self.selection.kept:
                yield _Write(place, certain, assign.declares, plain_assignment(place.statement) is assign)
        for place, variables in self.selection.supplied.items():
            if variable in variables:
                yield _Write(place, range(place.end, place.siblings[-1].end), is_declaration=False, can_declare=True)

    def _earlier_assignments(self, variable: form.Variable) -> list[Assignment]:
        """Those whose value the variable may hold when the excerpt starts."""
        first = self.selection.top[0]
        assignments = [item for item in self.outline.assignments.get(variable, ()) if item.assign.value]
        since = max([item.assign.end for item in assignments if first.start in item.certain], default=0)
        loops = [loop for loop in first.lineage() if loop.is_loop and loop is not first]
        until = max([first.start, *(loop.end for loop in loops if since <= loop.statement.clauses[0].body[0].start)])
        return [item for item in assignments if since <= item.assign.end <= until]

    def _starting_value(self, variable: form.Variable, earlier: list[Assignment]) -> form.Expression | None:
        """The value on entering the excerpt, if there is just one and nothing may have changed it."""
        start = self.selection.top[0].start
        if variable.kind == "field" and not self.outline.assignments.get(variable):
            value = variable.initial
            may_have_changed = value is not None and _is_blank(value, variable.name.isupper())
        elif len(earlier) == 1 and start in earlier[0].certain and isinstance(earlier[0].assign.target, form.Read):
            value = earlier[0].assign.value
            was_used = any(earlier[0].assign.end <= at < start for at in self.outline.uses[variable])
            may_have_changed = was_used and not isinstance(value, form.Constant | form.Access)
        else:
            return None
        if value is None or may_have_changed or operator_of(value) in _BINDINGS:
            return None
        return value if self.rewriter.relevance.is_self_contained(value) else None


def _is_blank(value: form.Expression, is_named_constant: bool) -> bool:
    """Whether a field that starts so is only waiting for its real content, like an empty list or a flag."""
    if isinstance(value, form.Constant):
        return value.kind in ("null", "boolean") or (value.text in ("0", "-1") and not is_named_constant)
    return len(walk([value])) == 1 and not isinstance(value, form.Access)
