"""Which statements an example keeps: the wanted ones, and all that their meaning depends on."""

from collections.abc import Iterable, Iterator
from itertools import count

from apimine.groum import form
from apimine.patterns.examples.outline import Assignment, Place, jump_target
from apimine.patterns.examples.rewriting import Rewriter

MOST_STATEMENTS = 60
_LARGEST_SOURCE = 1000  # statements in the kept ones, dropped or not
_SHORT_HANDLER = 2  # statements; a longer handler is the project's error policy
_SMALL_DETOUR = 3  # statements; a larger branch or loop that only sets a variable becomes a placeholder
_FOLLOWED_ROUNDS = 2  # how far back the computation of a value is shown


class TooLargeError(Exception):
    """The wanted statements depend on more than an example can hold."""


class Selection:
    """An excerpt of one block. Between its first and last statement no assignment or jump that matters is lost.

    Such an assignment is kept, or else a placeholder gives its variable a new value at the same point.
    """

    def __init__(self, rewriter: Rewriter, wanted: Iterable[Place], most: int = MOST_STATEMENTS) -> None:
        self.rewriter = rewriter
        self.outline = rewriter.outline
        self.wanted = frozenset(wanted)
        self.kept = set(self.wanted)
        self.top: list[Place] = []  # the kept statements of the excerpt's own block
        self.supplied: dict[Place, list[form.Variable]] = {}  # dropped statements, and the variables that they set
        if not self.wanted:  # in broken code, the call may stand in no statement that can be shown
            raise TooLargeError
        for round_number in count():
            if len(self.kept) <= most:
                self._connect()
            if len(self.kept) > most or sum(place.size for place in self.top) > _LARGEST_SOURCE:
                raise TooLargeError
            reaching = list(self._reaching())
            missing = {place for variable, place in reaching if self._is_worth_keeping(variable, place, round_number)}
            missing.update(self._jumps(), self._handlers())
            if missing <= self.kept:
                break
            self.kept |= missing
        for variable, place in reaching:
            variables = self.supplied.setdefault(self._dropped_around(place), [])
            variables += [variable] * (variable not in variables)

    def spans(self, place: Place) -> bool:
        return self.top[0].start <= place.start and place.end <= self.top[-1].end

    def in_order(self) -> list[Place]:
        return sorted(self.kept, key=lambda place: (place.start, -place.end))

    def shown(self) -> set[form.Expression]:
        return {expression for place in self.kept for expression in self.rewriter.of(place).shown}

    def target_of(self, jump: Place) -> Place | None:
        return jump_target(jump, self.rewriter.style.breaks_switch)

    def _connect(self) -> None:
        """Adds the statements around the kept ones, up to the innermost block that holds them all."""
        paths = [[*place.lineage()][::-1] for place in self.kept]
        depth = 0
        while all(len(path) > depth + 1 and path[depth + 1].siblings is paths[0][depth + 1].siblings for path in paths):
            depth += 1
        self.kept.update(place for path in paths for place in path[depth:])
        self.top = sorted({path[depth] for path in paths}, key=lambda place: place.start)

    def _dropped_around(self, place: Place) -> Place:
        """The outermost dropped statement that holds a dropped one."""
        return next(
            outer for outer in place.lineage() if outer.parent in self.kept or outer.siblings is self.top[0].siblings
        )

    # Assignments

    def _reaching(self) -> Iterator[tuple[form.Variable, Place]]:
        """The dropped assignments inside the excerpt whose value a kept statement may read."""
        by_variable: dict[form.Variable, list[Assignment]] = {}
        for place in self.in_order():
            for read in self.rewriter.of(place).reads:
                if read.variable not in by_variable:
                    by_variable[read.variable] = self._in_doubt(read.variable)
                if inside := by_variable[read.variable]:
                    since = max([item.assign.end for item in inside if read.start in item.certain], default=0)
                    until = self._last_offset(place, read, since)
                    reaching = [item.place for item in inside if since <= item.assign.end <= until]
                    yield from [(read.variable, other) for other in reaching if other not in self.kept]

    def _in_doubt(self, variable: form.Variable) -> list[Assignment]:
        """Its assignments inside the excerpt, unless all of them are kept."""
        assignments = self.outline.assignments.get(variable, ())
        inside = [item for item in assignments if item.assign.value and self.spans(item.place)]
        is_settled = all(item.place in self.kept for item in inside)
        return [] if is_settled else [item for item in inside if self._can_run(item.place)]

    def _last_offset(self, place: Place, read: form.Read, since: int) -> int:
        """Up to where an assignment may run before the read."""
        lineage = list(place.lineage())
        if any(isinstance(item.holder, form.Closure) and item.parent in self.kept for item in lineage):
            return self.top[-1].end
        # A later assignment comes round again, unless each round first sets the variable anew.
        loops = [outer for outer in lineage if outer.is_loop and outer in self.kept]
        return max([read.start, *(loop.end for loop in loops if loop is place or not self._repeats(loop, since))])

    @staticmethod
    def _repeats(loop: Place, offset: int) -> bool:
        return max([loop.start, *(initialiser.end for initialiser in loop.statement.expressions)]) < offset

    def _can_run(self, place: Place) -> bool:
        """False inside a handler for what only dropped code throws."""
        return not any(
            isinstance(outer.holder, form.Clause)
            and outer.holder.kind == "catch"
            and outer.parent in self.kept
            and outer.parent is not None
            and not self.shows(outer.parent, outer.holder)
            for outer in place.lineage()
        )

    def _is_worth_keeping(self, variable: form.Variable, place: Place, round_number: int) -> bool:
        detour = self._dropped_around(place)
        if detour.size > _SMALL_DETOUR and (detour is not place or detour.statement.clauses):
            return False
        rewrites = [self.rewriter.of(outer) for outer in place.lineage() if outer.start >= detour.start]
        if any(rewrite.leftovers or len(rewrite.holes) > 1 for rewrite in rewrites):
            return False
        if (detour is not place and rewrites[0].omitted) or rewrites[0].unpacks_nothing:
            return False
        is_simple = all(read.variable is variable for rewrite in rewrites for read in rewrite.reads)
        return is_simple or round_number < _FOLLOWED_ROUNDS

    # Jumps

    def _jumps(self) -> Iterator[Place]:
        for jump in filter(self.spans, self.outline.jumps):
            target = self.target_of(jump)
            if jump not in self.kept:
                if self._matters(jump, target):
                    yield jump
            elif target is not None and jump.statement.kind in ("break", "continue"):
                yield target

    def _matters(self, jump: Place, target: Place | None) -> bool:
        inside = [place for place in jump.lineage() if self.spans(place)]
        for place in inside:
            if isinstance(place.holder, form.Closure) and place.parent and self.spans(place.parent):
                if place.parent not in self.kept or place.holder not in self.rewriter.of(place.parent).closures:
                    return False
                # A closure that is all left out needs only its last statement, if that gives its value.
                has_content = any(other.siblings is place.siblings for other in self.kept)
                return has_content or (jump.statement is place.siblings[-1] and jump.statement.kind == "return")
            if place.is_in("catch") and place.parent and place.parent not in self.kept and self.spans(place.parent):
                return False
        if not self._can_run(jump):
            return False
        if jump.parent in self.kept and jump.parent is not None and isinstance(jump.holder, form.Clause):
            is_local = jump.statement.kind in ("return", "throw") or target in self.kept
            if is_local and self.shows(jump.parent, jump.holder):
                return True
        # Any code that was left out may throw, so only a test of what the example uses is a guard.
        is_guard = jump.statement.kind != "throw" or jump.parent in self.kept or self._tests_used_variable(inside)
        return is_guard and self.skips_code(jump)

    def skips_code(self, jump: Place) -> bool:
        """Whether some kept code would run if the jump were not there."""
        target = self.target_of(jump)
        for place in jump.lineage():
            if place is target:
                return jump.statement.kind == "break" and target.is_loop and target in self.kept
            if not self.spans(place):
                break
            if place.is_loop and place in self.kept:
                return True
            for other in self.kept:
                is_next_arm = other.parent is place.parent and other.is_in("case", "else") and not place.is_in("then")
                if other.start >= place.end and (other.siblings is place.siblings or is_next_arm):
                    return True
        return False

    def _tests_used_variable(self, places: Iterable[Place]) -> bool:
        used = {read.variable for place in self.kept for read in self.rewriter.of(place).reads}
        used.update(read.variable for place in self.kept for read in self.rewriter.of(place).writes)
        tests = [place for place in places if place.statement.kind == "if"]
        return any(read.variable in used for place in tests for read in self.rewriter.of(place).reads)

    # Handlers

    def _handlers(self) -> Iterator[Place]:
        for place in self.kept:
            for clause in place.statement.clauses:
                if clause.kind == "catch" and len(clause.body) <= _SHORT_HANDLER and self.shows(place, clause):
                    yield from filter(self._is_plain, [self.outline.places[statement] for statement in clause.body])

    def _is_plain(self, place: Place) -> bool:
        """Whether a statement adds nothing but itself to the example."""
        rewrite = self.rewriter.of(place)
        is_known = all(
            any(item.place in self.kept for item in self.outline.assignments.get(read.variable, ()))
            for read in rewrite.reads
        )
        adds_more = place.statement.clauses or rewrite.holes or rewrite.leftovers or rewrite.writes
        return bool(rewrite.calls) and is_known and not adds_more

    def shows(self, place: Place, clause: form.Clause) -> bool:
        """Whether an arm of a kept statement is part of the example."""
        if clause is place.statement.clauses[0] or clause.kind == "case":
            return True
        if any(inner.holder is clause for inner in (*self.kept, *self.supplied)):
            return True
        if clause.kind != "catch":
            return False
        if any(inner.parent is place and inner.is_in("else") for inner in self.kept):
            return True
        return self.is_valid_handler(place, clause)

    def is_valid_handler(self, place: Place, clause: form.Clause) -> bool:
        caught = [item.value if isinstance(item, form.Assign) else item for item in clause.header]
        if any(item and self.rewriter.relevance.is_foreign(item.start, item.end) for item in caught):
            return False
        guarded = [inner for inner in self.kept if place.start <= inner.start < place.statement.clauses[0].end]
        calls = [call for inner in guarded for call in self.rewriter.of(inner).calls]
        return all(self.rewriter.style.may_catch(item.type if item else None, calls) for item in caught)
