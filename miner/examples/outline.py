"""A function as a tree of the statements that an example can keep or cut, with what each reads and writes."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from apimine.examples.library import Library
from apimine.groum import form
from apimine.groum.traversal import has_block, inner_statements, parts, targets, walk
from apimine.groum.usages import Occurrence
from apimine.languages import style_of
from apimine.usage.slicer import call_of

JUMPS = ("return", "throw", "break", "continue")

_COLUMNS = 80
_COMMENT = re.compile(rb"(?m)^\s*(?://|#).*")


@dataclass(eq=False, repr=False)
class Block:
    """The body of the function, of a clause or of a closure."""

    owner: "Place | None"
    holder: form.Clause | form.Closure | None
    places: list["Place"] = field(default_factory=list)

    @cached_property
    def lineage(self) -> list["Block"]:
        """The blocks around this one, outermost first, and itself."""
        return [*self.owner.block.lineage, self] if self.owner else [self]

    @property
    def kind(self) -> str:
        return self.holder.kind if isinstance(self.holder, form.Clause) else "closure" if self.holder else "function"

    @property
    def holds_members(self) -> bool:
        return isinstance(self.holder, form.Closure) and self.holder.kind == "class"


@dataclass(eq=False, repr=False)
class Place:
    """A statement in the outline. Its expressions, reads and assignments leave out those of the blocks inside it."""

    statement: form.Statement
    block: Block
    blocks: list[Block] = field(default_factory=list)
    expressions: list[form.Expression] = field(default_factory=list)  # at every depth
    reads: dict[form.Variable, None] = field(default_factory=dict)
    assigns: dict[form.Variable, bool] = field(default_factory=dict)  # True where it also declares the variable

    @property
    def start(self) -> int:
        return self.statement.start

    @property
    def end(self) -> int:
        return self.statement.end

    @property
    def kind(self) -> str:
        return self.statement.kind

    @property
    def is_call_for_effect(self) -> bool:
        return self.kind == "expression" and any(isinstance(each, form.Call) for each in self.statement.expressions)

    @property
    def ancestors(self) -> list["Place"]:
        """Innermost first."""
        return [block.owner for block in reversed(self.block.lineage) if block.owner]

    @property
    def first_clause(self) -> Block:
        """The blocks of closures in the statement's head come before it."""
        return self.blocks[-len(self.statement.clauses)]

    @cached_property
    def spans(self) -> list[form.Span]:
        inner = sorted((block.places[0].start, block.places[-1].end) for block in self.blocks if block.places)
        edges = [self.start, *(edge for span in inner for edge in span), self.end]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def is_update(self, variable: form.Variable) -> bool:
        """Whether it assigns the variable from its own earlier value, as `x += 1` and `x = f(x)` do."""
        return variable in self.reads and any(
            isinstance(each, form.Assign) and variable in variables_in(each.target) & variables_in(each.value)
            for each in self.expressions
        )

    def excludes(self, other: "Place") -> bool:
        """Whether the two stand in different branches of one statement."""
        pairs = zip(self.block.lineage, other.block.lineage, strict=False)
        own, others = next(((left, right) for left, right in pairs if left is not right), (None, None))
        return bool(own and others and own.owner is others.owner and own.kind in ("then", "else", "case"))

    def subtree(self) -> Iterator["Place"]:
        yield self
        for block in self.blocks:
            for place in block.places:
                yield from place.subtree()


class Outline:
    def __init__(self, occurrence: Occurrence, library: Library) -> None:
        self.occurrence, self.library, self.style = occurrence, library, style_of(occurrence.language)
        self.place_of: dict[form.Statement, Place] = {}  # also for the statements inside a comprehension
        self.writers: dict[form.Variable, list[Place]] = defaultdict(list)  # the places that assign a variable
        self.changers: dict[form.Variable, list[Place]] = defaultdict(list)  # those that may change its object
        self.readers: dict[form.Variable, list[Place]] = defaultdict(list)
        self.body = self._block(occurrence.function.body, None, None)
        self.calls = [call_of(node) for node in occurrence.calls]
        self._mention_starts = [mention.start for mention in occurrence.function.mentions]
        self._local_names: dict[Place, set[str]] = {}
        self._lines: dict[Place, int] = {}

    def _block(
        self, body: Sequence[form.Statement], owner: Place | None, holder: form.Clause | form.Closure | None
    ) -> Block:
        block = Block(owner, holder)
        for statement in body:
            place = self.place_of[statement] = Place(statement, block)
            block.places.append(place)
            self._note(place)
            place.blocks += [self._block(clause.body, place, clause) for clause in statement.clauses]
        return block

    def _note(self, place: Place) -> None:
        place.expressions = walk(form.own_expressions(place.statement))
        assigned: set[form.Expression] = set()
        closures = []
        for expression in place.expressions:
            if isinstance(expression, form.Read):
                if expression not in assigned:
                    place.reads[expression.variable] = None
            elif isinstance(expression, form.Assign):
                reads = targets(expression.target)
                assigned.update(reads)
                for read in reads:
                    place.assigns[read.variable] = place.assigns.get(read.variable) or expression.declares
                if not reads and (holder := _root_variable(expression.target)):
                    self.changers[holder].append(place)
            elif isinstance(expression, form.Closure | form.Inline):
                self.place_of.update(dict.fromkeys(inner_statements(expression), place))
                if isinstance(expression, form.Closure):
                    place.assigns.update(dict.fromkeys(expression.parameters, True))
                    closures += [expression] * has_block(expression)
        for call in place.statement.expressions if place.kind == "expression" and not self.is_look(place) else ():
            if isinstance(call, form.Call) and (holder := _root_variable(call)):
                self.changers[holder].append(place)
        for call in place.expressions:
            for argument in self.style.changed_arguments(call) if isinstance(call, form.Call) else ():
                if (holder := _root_variable(argument)) and place not in self.changers[holder][-1:]:
                    self.changers[holder].append(place)
        for variable in place.assigns:
            self.writers[variable].append(place)
        for variable in place.reads:
            self.readers[variable].append(place)
        place.blocks += [self._block(closure.body, place, closure) for closure in closures]

    def mentions(self, span: form.Span) -> list[form.Mention]:
        first, last = (bisect_left(self._mention_starts, edge) for edge in span)
        return self.occurrence.function.mentions[first:last]

    def local_names(self, place: Place) -> set[str]:
        """The names in a statement that mean nothing outside the mined project."""
        if place not in self._local_names:
            self._local_names[place] = self.local_names_in(place.spans, place.expressions)
        return self._local_names[place]

    def local_names_in(self, spans: Sequence[form.Span], expressions: Sequence[form.Expression] = ()) -> set[str]:
        library = self.library
        mentions = [mention for span in spans for mention in self.mentions(span)]
        names = {mention.name for mention in mentions if not library.knows(mention.name, mention.origin)}
        named = {mention.start for mention in mentions if mention.name in names}
        for expression in expressions:
            if isinstance(expression, form.MEMBER_USES) and expression not in self.calls:
                target = expression.target
                is_counted = expression.receiver is None and expression.start in named
                if target.origin != "unknown" and not is_counted and not library.knows_member(target):
                    names.add(target.api)
            if (
                isinstance(expression, form.Call)
                and not self.occurrence.function.is_declaration
                and any(map(is_this, expression.arguments[initialises_base(expression) :]))
            ):
                names.add("this")
        return names

    def is_portable(self, place: Place) -> bool:
        return place.kind != "elsewhere" and not self.local_names(place)

    def is_look(self, place: Place) -> bool:
        """Whether a doctest just shows a value, as with `frame.head()`. `model.fit(data)` does more than that."""
        passage = self.occurrence.function.passage
        return passage is not None and passage.is_printed(place.start) and len(place.reads) < 2

    def is_incidental(self, place: Place) -> bool:
        if self.is_look(place):
            return True
        return place.block.kind in ("function", "closure") and self.style.is_incidental(
            place.statement, self.occurrence.code
        )

    def lines(self, place: Place) -> int:
        """Roughly how many the statement's own text takes."""
        if place not in self._lines:
            texts = [
                b" ".join(_COMMENT.sub(b"", self.occurrence.code[start:end]).split()) for start, end in place.spans
            ]
            self._lines[place] = sum(-(-len(text) // _COLUMNS) for text in texts)
        return self._lines[place]

    def jump_target(self, jump: Place) -> Place | None:
        """The statement that a jump leaves; None for the whole function."""
        statement = jump.statement
        for block in reversed(jump.block.lineage):
            outer = block.owner
            if outer is None or block.kind == "closure":
                return outer
            if statement.label:
                is_target = outer.statement.label == statement.label
            elif outer.kind in ("loop", "do"):
                is_target = statement.kind in ("break", "continue") and block.kind == "body"
            else:
                is_target = self.style.breaks_switch and statement.kind == "break" and outer.kind == "switch"
            if is_target:
                return outer
        return None


def is_this(expression: form.Expression | None) -> bool:
    return isinstance(expression, form.Read) and expression.variable.kind == "this"


def initialises_base(use: form.Expression) -> bool:
    """Whether it calls a base class's initialiser by name, as `Thread.__init__(self)` does."""
    return isinstance(use, form.Call) and use.is_on_base and any(map(is_this, use.arguments[:1])) and not use.receiver


def variables_in(expression: form.Expression | None) -> set[form.Variable]:
    return {each.variable for each in walk([expression] if expression else []) if isinstance(each, form.Read)}


def _root_variable(expression: form.Expression) -> form.Variable | None:
    """`a` in `a.b().c` or `a[i]`."""
    while not isinstance(expression, form.Read):
        if isinstance(expression, form.MEMBER_USES) and expression.receiver:
            expression = expression.receiver
        elif isinstance(expression, form.Operation) and expression.operator in ("index", "await"):
            expression = parts(expression)[0]
        else:
            return None
    return None if is_this(expression) else expression.variable


def always_leaves(statement: form.Statement) -> bool:
    """Whether no path through the statement reaches its end."""
    if statement.kind in JUMPS:
        return True
    leaves = [(clause.kind, bool(clause.body) and always_leaves(clause.body[-1])) for clause in statement.clauses]
    if statement.kind == "if":
        return len(leaves) == 2 and all(leaving for _, leaving in leaves)
    if statement.kind == "try":
        return ("finally", True) in leaves or all(leaving for kind, leaving in leaves if kind != "finally")
    if statement.kind == "switch":
        has_default = any(not clause.header for clause in statement.clauses)
        ends = [clause.body[-1].kind for clause in statement.clauses if clause.body]
        return has_default and all(kind in ("return", "throw") for kind in ends)
    if statement.kind == "loop":
        return is_endless(statement) and not _has_break(statement.clauses[0].body)
    return statement.kind in ("block", "synchronized", "with") and leaves[0][1]


def is_endless(loop: form.Statement) -> bool:
    tests = [*loop.clauses[0].header, *(loop.clauses[0].footer if loop.kind == "do" else ())]
    return all(isinstance(test, form.Constant) for test in tests)


def _has_break(body: Sequence[form.Statement]) -> bool:
    return any(each.kind == "break" or any(_has_break(clause.body) for clause in each.clauses) for each in body)
