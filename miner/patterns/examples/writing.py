"""From selected statements to the text of an example."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from apimine.groum import form
from apimine.languages.style import INDENT, Line, Override, Wanted, lay_out
from apimine.patterns.examples.naming import name_for
from apimine.patterns.examples.outline import Place, plain_assignment, walk
from apimine.patterns.examples.rewriting import NEW_LINE, Edit, Subclass
from apimine.patterns.examples.selection import Selection
from apimine.patterns.examples.variables import Introduction, Variables
from apimine.redaction import Edits

_MARK = "\ud800"  # stands before each call of the API until the layout; no decoded text holds a lone surrogate
_MENTION = ""  # as a replacement: a name that needs an import or a stand-in


@dataclass(frozen=True)
class Written:
    lines: list[str]
    marked: list[int]  # from 0
    imports: list[str]
    shown: frozenset[form.Expression]
    blemishes: int  # what would not compile or run as it stands, such as the project's names
    holes: int  # values that the reader must supply


class Writer:
    def __init__(self, selection: Selection, secrets: Edits, api_class: str) -> None:
        self.selection = selection
        self.rewriter = selection.rewriter
        self.relevance = self.rewriter.relevance
        self.style = self.rewriter.style
        self.code = self.relevance.code
        self.variables = Variables(selection)
        self.api_class = api_class  # the type of a receiver that has no known one
        self.shown = selection.shown()
        self.secrets = secrets
        self.imports: set[str] = set()
        self.unknown_names: set[str] = set()
        self.blemishes = self.holes = 0

    def write(self) -> Written | None:
        """None if the result does not parse."""
        parts = [self._member(self.rewriter.subclass)] if self.rewriter.subclass else self._statements()
        stand_ins = [
            self.style.declare(name, None, None, self.relevance.welcome) for name in sorted(self.unknown_names)
        ]
        text = "\n".join([*(declaration.line for declaration in stand_ins), *parts])
        pieces = [piece.encode() for piece in text.split(_MARK)]
        marks = list(accumulate(map(len, pieces[:-1])))
        code = b"".join(pieces)
        lines = self.style.lines(code)
        if not lines or not marks:
            return None
        laid_out, marked = lay_out(self._without_spare_gaps(lines), marks)
        imports = self.style.import_block(self.imports)
        return Written(laid_out, marked, imports, frozenset(self.shown), self.blemishes, self.holes)

    def _statements(self) -> list[str]:
        first, last = self.selection.top[0], self.selection.top[-1]
        block = first.siblings[first.siblings.index(first.statement) : first.siblings.index(last.statement) + 1]
        return [*map(self._introduce, self.variables.before[None]), self._body(block, 0)]

    def _member(self, subclass: Subclass) -> str:
        """The statements as the one method or constructor of a class."""
        top, variables = self.selection.top, self.variables
        body = "".join(f"{INDENT * 2}{self._introduce(added)}\n" for added in variables.before[None])
        body += self._body(top[0].siblings, 2)
        if subclass.call.target.name == "new":  # nothing may come before it
            self.blemishes += len(self.rewriter.of(top[0]).lifted)
        parameters = [(variables.name(each), self._wanted(each)) for each in variables.parameters]
        is_open = top[-1].statement.kind != "return"
        override = Override(self.code, subclass.function, subclass.call, subclass.base, parameters, is_open)
        declaration = self.style.subclass(override, body, self.relevance.welcome)
        self.imports.update(declaration.imports)
        return declaration.line

    def _without_spare_gaps(self, lines: list[Line]) -> list[Line]:
        """Drops a gap that follows another, or that opens or ends the example."""
        result: list[Line] = []
        gap_depth: int | None = 0
        for line in lines:
            is_gap = [word.text for word in line.words] == [self.style.gap]
            if not (is_gap and line.depth == gap_depth):
                result.append(line)
            gap_depth = line.depth if is_gap else None
        return result[:-1] if gap_depth == 0 else result

    # Declarations

    def _introduce(self, added: Introduction) -> str:
        if added.value is None:
            return self._declare(added.variable, None if added.needs_value else "")
        self.shown.update(walk([added.value]))
        return self._declare(added.variable, self._text(added.value.start, added.value.end, (), 0))

    def _wanted(self, variable: form.Variable) -> Wanted:
        wanted: Wanted = self.rewriter.retyped.get(variable) or self.variables.starting_type(variable)
        receivers = [call.receiver for call in self.rewriter.api_calls]
        if wanted is None and any(isinstance(item, form.Read) and item.variable is variable for item in receivers):
            return self.api_class
        return wanted

    def _declare(self, variable: form.Variable, value: str | None) -> str:
        self.holes += value is None
        name = self.variables.name(variable)
        declaration = self.style.declare(name, self._wanted(variable), value, self.relevance.welcome)
        if any(self._would_hide(line, name) for line in declaration.imports):
            declaration = self.style.declare(name, None, value, self.relevance.welcome)
        self.imports.update(declaration.imports)
        return declaration.line

    def _would_hide(self, import_line: str, variable: str) -> bool:
        """Whether it binds a name that means something else here, as the class `datetime` does beside its module."""
        bound, top = import_line.rpartition(" ")[2], self.selection.top
        others = {mention.import_line for mention in self.relevance.mentions_in(top[0].start, top[-1].end)}
        return bound == variable or (f"import {bound}" in others and import_line != f"import {bound}")

    def _supply(self, variable: form.Variable, place: Place) -> str:
        if (place, variable) in self.variables.declared_at:
            return self._declare(variable, None)
        self.holes += 1
        return f"{self.variables.name(variable)} = {self.style.placeholder(variable.type)}{self.style.terminator}"

    def _bind(self, value: form.Expression, edits: Sequence[Edit], depth: int) -> str:
        """A statement that keeps a value whose consumer is left out."""
        text = self._text(value.start, value.end, edits, depth)
        if isinstance(value, form.Call) and value.gives_none:
            return text + self.style.terminator
        return self._declare(form.Variable(name_for(value, "result"), value.type, "free"), text)

    # Statements

    def _body(self, statements: Sequence[form.Statement], depth: int) -> str:
        lines: list[str] = []
        places = [self.selection.outline.places[statement] for statement in statements]
        for is_kept, run in groupby(places, self.selection.kept.__contains__):
            if is_kept:
                lines += [line for place in run for line in self._statement(place, depth)]
            else:
                # A placeholder right after the same variable's own says nothing new.
                earlier = f" {lines[-1]}" if lines else ""
                lines += [line for line in self._dropped(list(run), depth) if not earlier.endswith(f" {line}")]
        if not lines and statements:
            lines.append(self.style.gap)
        return "".join(f"{INDENT * depth}{line}\n" for line in lines)

    def _dropped(self, run: Sequence[Place], depth: int) -> list[str]:
        supplied: dict[form.Variable, Place] = {}
        for place in run:
            for variable in self.selection.supplied.get(place, ()):
                supplied.setdefault(variable, place)
        if supplied:
            return [self._supply(variable, place) for variable, place in supplied.items()]
        start, end = run[0].start, run[-1].end
        outline = self.selection.outline
        is_related = any(start <= at < end for name in self.variables.offsets for at in outline.uses.get(name, ()))
        ends_body = depth > 0 and run[-1].statement is run[-1].siblings[-1]
        may_leave = any(start <= jump.start < end for jump in outline.jumps)
        return [self.style.gap] if (is_related or ends_body or may_leave) and any(map(_does_something, run)) else []

    def _statement(self, place: Place, depth: int) -> list[str]:
        rewrite = self.rewriter.of(place)
        self.blemishes += rewrite.leftovers
        lifted = [self._bind(value, rewrite.edits, depth) for value in rewrite.lifted]
        inputs: list[str] = []
        results: list[str] = []  # of the project logic that the lifted values went into
        for added in self.variables.before.get(place, ()):
            source = self.rewriter.sources.get(added.variable)
            is_result = source and any(
                source.start <= value.start and value.end <= source.end for value in rewrite.lifted
            )
            (results if is_result else inputs).append(self._introduce(added))
        return [*inputs, *lifted, *results, *self._own_lines(place, depth)]

    def _own_lines(self, place: Place, depth: int) -> list[str]:
        statement, rewrite = place.statement, self.rewriter.of(place)
        if statement.clauses:
            return [self._compound(place, depth)]
        if statement.kind == "return" and self.selection.target_of(place) not in self.selection.kept:
            return self._return(place, depth)
        if rewrite.is_emptied:
            return [self.style.throw if statement.kind == "throw" else self.style.gap]
        assign = plain_assignment(statement)
        if assign and assign.value in rewrite.omitted and len(self.variables.offsets[rewrite.writes[0].variable]) == 1:
            return [self.style.gap]
        if assign and isinstance(assign.target, form.Read) and self._is_declared_anew(place, assign, assign.target):
            value = assign.value
            if value is None or value in rewrite.omitted:
                return [self._declare(assign.target.variable, None if value else "")]
            return [self._declare(assign.target.variable, self._text(value.start, value.end, rewrite.edits, depth))]
        self.holes += len(rewrite.omitted)
        return [self._text(statement.start, statement.end, rewrite.edits, depth)]

    def _is_declared_anew(self, place: Place, assign: form.Assign, target: form.Read) -> bool:
        """Whether the statement has to declare its variable, or does so in a way that works only in its project."""
        if (place, target.variable) in self.variables.declared_at:
            return True
        return assign.declares and (
            target.variable.kind != "local"
            or assign.value in self.rewriter.of(place).omitted
            or self.relevance.is_foreign(place.start, assign.value.start if assign.value else assign.end)
        )

    def _return(self, place: Place, depth: int) -> list[str]:
        """An example has no caller, so it keeps the value in a variable, and returns only to skip code."""
        statement, rewrite = place.statement, self.rewriter.of(place)
        values = [] if rewrite.is_emptied else statement.expressions
        if subclass := self.rewriter.subclass:  # a method does have one
            if values or not statement.expressions:
                return [self._text(place.start, place.end, rewrite.edits, depth)]
            return [f"return {self.style.placeholder(subclass.function.returns)}{self.style.terminator}"]
        if values and self.style.returns_values and self.selection.skips_code(place):
            return [self._text(place.start, place.end, rewrite.edits, depth)]
        lines = [self._bind(value, rewrite.edits, depth) for value in values if not isinstance(value, form.Read)]
        is_guard = (
            not rewrite.calls and place not in self.selection.top and place.is_in("then", "else", "case", "catch")
        )
        earlier = place.siblings[-2:-1]
        is_guard &= all(self.selection.outline.places[each] in self.selection.kept for each in earlier)
        if is_guard or self.selection.skips_code(place):
            lines.append(self.style.leave if statement.expressions else self._text(place.start, place.end, (), depth))
        return lines

    def _compound(self, place: Place, depth: int, *, is_chained: bool = False) -> str:
        statement, edits = place.statement, self.rewriter.of(place).edits
        clauses = [clause for clause in statement.clauses if self.selection.shows(place, clause)]
        is_empty_try = statement.kind == "try" and len(clauses) == 1 and not statement.expressions
        if is_empty_try or (statement.kind == "block" and not statement.label):
            return self._body(clauses[0].body, depth).strip()
        text = self._text(statement.start, clauses[0].start, edits, depth).rstrip()
        for clause in clauses:
            inner = depth + (clause.kind == "case")
            text += f"\n{INDENT * inner}" * bool(text) + self._clause(clause, edits, inner)
            self.blemishes += clause.kind == "catch" and not self.selection.is_valid_handler(place, clause)
        text += self._text(statement.clauses[-1].end, statement.end, edits, depth)
        return text if is_chained or statement.kind != "if" else self.style.unchained(text)

    def _clause(self, clause: form.Clause, edits: Sequence[Edit], depth: int) -> str:
        if not clause.body:
            return self._text(clause.start, clause.end, edits, depth)
        first = self.selection.outline.places[clause.body[0]]
        head = self._text(clause.start, first.start, edits, depth)
        tail = self._text(clause.body[-1].end, clause.end, edits, depth)
        is_else_if = clause.kind == "else" and first.statement.kind == "if" and (clause.is_bare or not head)
        if is_else_if and first in self.selection.kept and first not in self.variables.before:
            rewrite = self.rewriter.of(first)
            if not rewrite.lifted:
                self.blemishes += rewrite.leftovers
                return head + self._compound(first, depth, is_chained=True)
        opening, closing = self.style.block if clause.is_bare else ("", "")
        return f"{head or self.style.otherwise}{opening}\n{self._body(clause.body, depth + 1)}{closing}{tail}"

    # Text

    def _text(self, start: int, end: int, edits: Iterable[Edit], depth: int) -> str:
        """A span of the source with the edits that fall in it. An edit inside an earlier, wider one is void."""
        mentions = {mention.start: mention for mention in self.relevance.mentions_in(start, end)}
        changes = [
            *edits,
            *(Edit(call.at, call.at, _MARK) for call in self.rewriter.api_calls if call.at < end),
            *(Edit(first, last, text) for first, (last, text) in self.secrets.items()),
            *(Edit(mention.start, mention.end, _MENTION) for mention in mentions.values()),
        ]
        pieces, at = [], start
        for edit in sorted(changes, key=_rank):
            if edit.start < at or edit.end > end:
                continue
            pieces.append(self.code[at : edit.start].decode())
            if edit.replacement == _MENTION:
                text, at = self._mention(mentions[edit.start])
            else:
                text, at = self._replacement(edit, depth), edit.end
            pieces.append(text)
        return "".join(pieces) + self.code[at:end].decode()

    def _replacement(self, edit: Edit, depth: int) -> str:
        match edit.replacement:
            case form.Variable() as variable:
                return self.variables.name(variable) + "." * (edit.start == edit.end)
            case form.Closure(body=body):
                return f"\n{self._body(body, depth + 1)}{INDENT * depth}"
            case text:
                return text + INDENT * depth if text == NEW_LINE else text

    def _mention(self, mention: form.Mention) -> tuple[str, int]:
        """Imports a name, or stands in for it: the text to put there, and where the source goes on."""
        if self.relevance.welcome(mention.name, mention.origin):
            self.imports.update(filter(None, [mention.import_line]))
            return (mention.respelt, mention.end) if mention.respelt else ("", mention.start)
        is_called = any(
            isinstance(item, form.Call) and item.receiver is None and item.start <= mention.start <= item.at
            for item in self.shown
        )
        known = [item.type for _, item in self.selection.outline.expressions if item.type]
        named = next((type for type in known if type.name == mention.name), None)
        stand_in = self.style.stand_in(named, self.code, mention, self.relevance.welcome)
        if stand_in and not is_called:
            self.imports.update(stand_in.imports)
            return stand_in.text, stand_in.end
        self.blemishes += 1
        if stand_in is None:
            self.unknown_names.add(self.code[mention.start : mention.end].decode().partition(".")[0])
        return "", mention.start


def _rank(edit: Edit) -> tuple[int, int, int]:
    """Among edits at one offset: the widest replacement, an inserted receiver, the mark, a mere mention."""
    if edit.replacement == _MENTION:
        return edit.start, 3, -edit.end
    if edit.start == edit.end:
        return edit.start, 2 if edit.replacement == _MARK else 1, 0
    return edit.start, 0, -edit.end


def _does_something(place: Place) -> bool:
    statement = place.statement
    is_declaration = all(isinstance(item, form.Assign) and item.value is None for item in statement.expressions)
    return bool(statement.clauses) or not is_declaration or statement.kind not in ("expression", "other")
