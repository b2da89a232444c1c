"""Takes the project's own logic out of one statement, leaving placeholders and variables in its place."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from apimine.groum import form
from apimine.languages.style import Wanted
from apimine.patterns.examples.naming import name_for, name_for_type
from apimine.patterns.examples.outline import (
    Outline,
    Place,
    always_runs,
    has_block,
    is_written_out,
    operator_of,
    parts,
    targets,
    walk,
)
from apimine.patterns.examples.relevance import Relevance
from apimine.patterns.kinship import through_super

NEW_LINE = "\n"  # as a replacement: a line break, and the statement's own indentation
_NAMES = (form.Access, form.Constant)
_MOST_RELAYED = 3
_SHORT_SIGNATURE = 50  # bytes of parameters
_LINE_BREAK = re.compile(rb"\n[ \t]*")


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str | form.Variable | form.Closure  # text, a variable's final name, or a closure's trimmed body


@dataclass
class Rewrite:
    """What becomes of a statement's own expressions."""

    edits: list[Edit] = field(default_factory=list)
    shown: list[form.Expression] = field(default_factory=list)
    reads: list[form.Read] = field(default_factory=list)
    writes: list[form.Read] = field(default_factory=list)
    closures: list[form.Closure] = field(default_factory=list)  # those with a block
    inner: set[form.Variable] = field(default_factory=set)  # bound by a lambda or comprehension in the statement
    holes: list[form.Variable] = field(default_factory=list)  # the variables that stand for project logic
    omitted: list[form.Expression] = field(default_factory=list)  # the values that became placeholders
    lifted: list[form.Expression] = field(default_factory=list)  # out of project logic, into statements before it
    is_emptied: bool = False  # nothing but `lifted` is left of the statement's value
    leftovers: int = 0  # project logic that could not be taken out cleanly

    @property
    def calls(self) -> list[form.Call]:
        return [expression for expression in self.shown if isinstance(expression, form.Call)]

    @property
    def unpacks_nothing(self) -> bool:
        """Whether all that is left is like `a, b = ...`."""
        return len(self.writes) > 1 and bool(self.omitted) and not self.calls


class Slot(NamedTuple):
    """What the code around an expression asks of it."""

    type: Wanted = None
    role: str = ""  # a name for the value
    placeholder: str = ""  # what may stand there in place of a variable
    always_runs: bool = True  # once, when the statement starts
    keeps_name: bool = False  # a class of the project goes by its own name


class Subclass(NamedTuple):
    """An example that calls through `super` is a member of a class."""

    function: form.Function
    call: form.Call
    base: str

    @property
    def is_constructor(self) -> bool:
        return self.call.target.name in ("new", "__init__")


class Rewriter:
    def __init__(
        self,
        outline: Outline,
        relevance: Relevance,
        api_calls: Collection[form.Call],
        subclass: Subclass | None,
        usual_keywords: Collection[str],
    ) -> None:
        self.subclass = subclass
        self.usual_keywords = usual_keywords  # of the pattern, with their `=`
        self.outline = outline
        self.relevance = relevance
        self.style = relevance.style
        self.api_calls = api_calls
        self.retyped: dict[form.Variable, Wanted] = {}  # where the type's stand-in would not fit the variable's use
        self.sources: dict[form.Variable, form.Expression] = {}  # what each hole stands for
        self._holes: dict[tuple[bytes, str, Place | None], form.Variable] = {}
        self._done: dict[Place, Rewrite] = {}

    def of(self, place: Place) -> Rewrite:
        if place not in self._done:
            self._done[place] = _Statement(self, place).rewrite
        return self._done[place]

    def fits(self, expression: form.Expression, slot: Slot) -> bool:
        return self.style.fits(expression.type, slot.type, self.relevance.welcome)

    def hole(self, expression: form.Expression, slot: Slot, place: Place) -> form.Variable:
        """A variable for the value. Equal text shares one, unless it is a call, which may give another each time."""
        wanted = None if self.fits(expression, slot) else slot.type
        is_steady = isinstance(expression, form.Read) or (
            isinstance(expression, form.Access) and not any(outer.is_loop for outer in place.lineage())
        )
        text = self.relevance.code[expression.start : expression.end]
        key = text, getattr(wanted, "name", str(wanted)), None if is_steady else place
        if key not in self._holes:
            if isinstance(expression, form.Read) and not isinstance(wanted, str):
                name = name_for_type(wanted)
            elif isinstance(expression, form.Constant) and slot.keeps_name:
                name = expression.text.rpartition(".")[2]
            else:
                name = name_for(expression, slot.role)
            self._holes[key] = form.Variable(name, expression.type, "free")
            self.sources[self._holes[key]] = expression
            if wanted:
                self.retyped[self._holes[key]] = wanted
        return self._holes[key]


class _Statement:
    def __init__(self, rewriter: Rewriter, place: Place) -> None:
        self.rewriter = rewriter
        self.relevance = rewriter.relevance
        self.style = rewriter.style
        self.place = place
        self.rewrite = Rewrite()
        self.is_repeated = False  # while visiting what a loop evaluates in each round
        statement = place.statement
        if statement.kind in ("expression", "return", "throw") and self._empty_out():
            return
        for expression in statement.expressions:
            is_test = statement.kind in ("if", "assert") and expression is statement.expressions[0]
            placeholder = self.style.placeholder(expression.type) if statement.kind == "return" else ""
            self._visit(expression, Slot("boolean", "condition") if is_test else Slot(placeholder=placeholder))
        for clause in statement.clauses:
            for expression in (*clause.header, *clause.footer):
                is_each = isinstance(expression, form.Assign) and operator_of(expression.value) == "each"
                self.is_repeated = place.is_loop and not is_each
                is_test = self.is_repeated and (expression in clause.header or statement.kind == "do")
                self._visit(
                    expression, Slot("boolean", "condition", "", False) if is_test else Slot(always_runs=is_each)
                )

    def _empty_out(self) -> bool:
        """Drops the value of a statement, if that is project logic or goes to a caller that examples do not have."""
        statement = self.place.statement
        if not statement.expressions:
            return False
        value = statement.expressions[0]
        if statement.kind == "return":
            if self.rewriter.subclass or any(isinstance(outer.holder, form.Closure) for outer in self.place.lineage()):
                return False
            is_dull = not any(isinstance(part, form.Call) and part in self.relevance.related for part in walk([value]))
        else:
            is_dull = False
        is_dropped = (is_dull and not self.relevance.holds_needed(value)) or self.relevance.is_noise(value)
        self.rewrite.is_emptied = is_dropped and self._take_out(value, Slot())
        return self.rewrite.is_emptied

    def _take_out(self, expression: form.Expression, slot: Slot) -> bool:
        """Whether the expression can go. What is needed of it is lifted, if that keeps the order of the calls."""
        rewrite = self.rewrite
        if any(self._is_tied(part) for part in walk([expression])):
            return False
        if not self.relevance.holds_needed(expression):
            return True
        lifted = self._needed_parts(expression)
        if lifted is None or not slot.always_runs or rewrite.calls or rewrite.writes:
            return False
        rewrite.lifted += lifted
        for part in lifted:
            self._visit(part, Slot(always_runs=False))
        return True

    def _is_tied(self, part: form.Expression) -> bool:
        """Whether a part sets a variable that outlives it, or reads one that exists only inside the statement."""
        if isinstance(part, form.Assign):
            return operator_of(part.value) != "each"
        return isinstance(part, form.Read) and part.variable in self.rewrite.inner

    def _needed_parts(self, expression: form.Expression) -> list[form.Expression] | None:
        """The outermost parts that hold something needed and are no project logic; None if one cannot be moved."""
        found = []
        for position, part in enumerate(parts(expression)):
            if not self.relevance.holds_needed(part):
                continue
            is_reference = isinstance(part, form.Call) and part.is_reference
            if not always_runs(expression, position) or isinstance(part, form.Closure) or is_reference:
                return None
            is_wrapper = operator_of(part) in ("concat", "spread") and part not in self.relevance.needed
            inner = self._needed_parts(part) if is_wrapper or self.relevance.is_noise(part) else [part]
            if inner is None:
                return None
            found += inner
        return found

    def _visit(self, expression: form.Expression, slot: Slot) -> None:
        if self.relevance.is_noise(expression):
            if self._take_out(expression, slot):
                self._stand_in(expression, slot)
                return
            self.rewrite.leftovers += isinstance(expression, form.Call | form.Access)
        match expression:
            case form.Read():
                self._read(expression, slot)
            case form.Assign():
                self._assign(expression, slot)
            case form.Call(passes_on=value) if value and expression not in self.rewriter.api_calls:
                self.rewrite.edits += [Edit(expression.start, value.start, "("), Edit(value.end, expression.end, ")")]
                self._visit(value, slot._replace(placeholder=""))
            case form.Call():
                self._call(expression, slot)
            case form.Closure(body=body) if has_block(expression):
                self.rewrite.closures.append(expression)
                if body:
                    self.rewrite.edits.append(Edit(body[0].start, body[-1].end, expression))
            case form.Access(target=target, receiver=receiver) if receiver is not None:
                self._visit(receiver, Slot(target.declared_in, always_runs=slot.always_runs))
            case _:
                self._combination(expression, slot)
        self.rewrite.shown.append(expression)

    def _stand_in(self, expression: form.Expression, slot: Slot) -> None:
        rewrite = self.rewrite
        replacement: str | form.Variable = slot.placeholder
        if replacement:
            rewrite.omitted.append(expression)
        else:
            replacement = self.rewriter.hole(expression, slot, self.place)
            rewrite.holes.append(replacement)
            # A variable cannot stand for a value that changes from round to round.
            rewrite.leftovers += self.is_repeated and isinstance(expression, form.Call)
        rewrite.edits.append(Edit(expression.start, expression.end, replacement))

    def _read(self, read: form.Read, slot: Slot) -> None:
        variable = read.variable
        is_unknown_this = read.start == read.end and variable.type is None
        if variable in self.rewrite.inner or is_unknown_this:
            return
        if variable.kind == "this" and self.rewriter.subclass and self.rewriter.fits(read, slot):
            return
        if not self.rewriter.fits(read, slot):
            # One object of the project may play two parts, such as panel and listener, that no other type unites.
            if variable.kind == "this" and read.start < read.end and not isinstance(slot.type, str):
                self._stand_in(read, slot._replace(placeholder=""))
                return
            self.rewriter.retyped.setdefault(variable, slot.type)
        self.rewrite.reads.append(read)
        self.rewrite.edits.append(Edit(read.start, read.end, variable))

    def _assign(self, assign: form.Assign, slot: Slot) -> None:
        if assign.value is not None:
            is_whole = is_written_out(assign) and not self.place.statement.clauses
            placeholder = self.style.placeholder(assign.type) if is_whole else ""
            self._visit(assign.value, Slot(assign.type, "", placeholder, slot.always_runs))
        self._store(assign.target)

    def _store(self, target: form.Expression) -> None:
        if operator_of(target) in ("list", "spread"):
            for part in parts(target):
                self._store(part)
        elif not isinstance(target, form.Read):
            self._visit(target, Slot(always_runs=False))
        elif target.variable not in self.rewrite.inner:
            self.rewrite.writes.append(target)
            self.rewrite.edits.append(Edit(target.start, target.end, target.variable))

    def _call(self, call: form.Call, slot: Slot) -> None:
        target = call.target
        subclass = self.rewriter.subclass
        is_inherited = subclass is not None and through_super(self.relevance.code, call)
        self.rewrite.leftovers += self.relevance.needs_its_class(call) and not is_inherited
        if is_inherited:
            if isinstance(call.receiver, form.Call):  # its arguments name the project's class
                self.rewrite.edits.append(Edit(call.receiver.start, call.receiver.end, "super()"))
        elif call.receiver is not None:
            homes = (target.declared_in or target.owner, *target.supertypes)
            wanted = next((home for home in homes if self.relevance.welcome(home, target.origin)), None)
            self._visit(call.receiver, Slot(wanted or None, always_runs=slot.always_runs))
        relayed = self._relayed(call) if len(call.keywords) > _MOST_RELAYED else ()
        for position, argument in enumerate(call.arguments):
            keyword = call.keywords[position] if call.keywords else ""
            if argument in relayed:
                self._stand_in(argument, Slot(placeholder=self.style.placeholder(argument.type)))
                continue
            role = keyword or "".join(target.parameter_names[position : position + 1])
            expected = call.expected[position] if position < len(call.expected) else None
            # The API's own arguments are worth a named variable.
            is_named = f"{keyword}=" in self.rewriter.usual_keywords and isinstance(argument, _NAMES)
            is_minor = (bool(keyword) and not is_named) or call not in self.rewriter.api_calls
            placeholder = self.style.short_placeholder(argument.type or expected, bool(keyword)) if is_minor else ""
            self._visit(argument, Slot(expected, role, placeholder, slot.always_runs, is_named))

    def _relayed(self, call: form.Call) -> Sequence[form.Expression]:
        """Keyword arguments that only hand a variable on, if they are too many to declare."""
        uses = self.rewriter.outline.uses
        found = [
            argument
            for keyword, argument in zip(call.keywords, call.arguments, strict=True)
            if keyword and isinstance(argument, form.Read) and len(uses[argument.variable]) == 1
        ]
        return found if len(found) > _MOST_RELAYED else ()

    def _combination(self, expression: form.Expression, slot: Slot) -> None:
        if isinstance(expression, form.Closure):
            self.rewrite.inner.update(expression.parameters)
        elif isinstance(expression, form.Inline):
            for part in walk([expression]):
                if isinstance(part, form.Assign) and (part.declares or operator_of(part.value) == "each"):
                    self.rewrite.inner.update(read.variable for read in targets(part.target))
        operator, inside = operator_of(expression), parts(expression)
        if operator == "other" and inside and isinstance(inside[-1], form.Closure):
            inside = self._definition(inside, inside[-1])
        for position, part in enumerate(inside):
            runs = slot.always_runs and always_runs(expression, position)
            if operator in ("and", "or", "not") or (isinstance(expression, form.Conditional) and position == 0):
                self._visit(part, Slot("boolean", "condition", always_runs=runs))
            elif isinstance(expression, form.Conditional):
                self._visit(part, slot._replace(placeholder="", always_runs=False))
            else:
                self._visit(part, Slot(role="items" if operator == "each" else "", always_runs=runs))

    def _definition(self, inside: Sequence[form.Expression], closure: form.Closure) -> list[form.Expression]:
        """Indents the decorators of a definition, and drops those and the parameters that only distract.

        Returns the parts that stay.
        """
        code = self.relevance.code
        heads = [part for part in inside if part.start <= closure.start]
        for decorator, following in pairwise(heads):
            breaks = _LINE_BREAK.finditer(code, decorator.end, following.start)
            self.rewrite.edits += [Edit(*found.span(), NEW_LINE) for found in breaks]
        dropped = self._spare([part for part in heads[:-1] if code[part.start - 1 : part.start] == b"@"])
        self.rewrite.edits += [Edit(part.start - 1, part.end, NEW_LINE) for part in dropped]
        signature = [part for part in inside if part.start > closure.start]
        is_stub = all(statement.kind == "other" for statement in closure.body)
        if is_stub and closure.body and not any(map(self.relevance.holds_needed, signature)):
            start, end = code.find(b"(", closure.start, closure.body[0].start), closure.body[0].start
            is_function = start > 0 and not code.startswith(b"class", closure.start)
            if is_function and (
                len(code[start:end].strip()) > _SHORT_SIGNATURE or self.relevance.is_foreign(start, end)
            ):
                self.rewrite.edits.append(Edit(start, end, "(*args, **kwargs):"))
                dropped += signature
        return [part for part in inside if part not in dropped]

    def _spare(self, decorators: Sequence[form.Expression]) -> list[form.Expression]:
        """The project's own, the API's other usages, and those with arguments, but for the outermost."""
        own, relevance = self.rewriter.api_calls, self.relevance
        apis = {call.target.api for call in own}

        def is_spare(decorator: form.Expression) -> bool:
            if isinstance(decorator, form.Call) and decorator.target.api in apis:
                return not any(part in own for part in walk([decorator]))
            is_detailed = (
                isinstance(decorator, form.Call) and bool(decorator.arguments) and decorator is not decorators[0]
            )
            return (is_detailed or relevance.is_noise(decorator)) and not relevance.holds_needed(decorator)

        return list(filter(is_spare, decorators))
