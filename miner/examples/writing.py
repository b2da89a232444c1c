"""Writes an excerpt: its statements as the author wrote them, a mark for every cut, and the frame around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

from apimine.examples.comments import start_with_comments, without_stray_comments
from apimine.examples.declarations import declared_names
from apimine.examples.edits import edited
from apimine.examples.excerpt import Excerpt
from apimine.examples.library import asked_class
from apimine.examples.model import Listing
from apimine.examples.outline import Block, Outline, Place, always_leaves, is_this, variables_in
from apimine.groum import form
from apimine.groum.traversal import walk
from apimine.languages.style import Frame, Input
from apimine.redaction import masks

_FIRST_MARK = 0x1C2  # the code point of a rare letter
_NAME = re.compile(rb"[\w$\x80-\xff]+")
_LONGEST_VALUE = 300  # bytes of a field's initial value


class Draft(NamedTuple):
    """An example before it is formatted."""

    excerpt: Excerpt
    code: str
    imports: frozenset[str]
    local_names: frozenset[str]
    frame: Frame
    gaps: int
    placeholders: int
    is_masked: bool

    @property
    def mark(self) -> str:
        """The letter that follows the name in each call of the API."""
        return _mark(self.excerpt.outline.occurrence.code)


def write(excerpt: Excerpt, api: str, *, with_masks: bool = False) -> Draft:
    """Masking takes most of the time, and so is left out of the drafts that are only ranked."""
    return _Writer(excerpt, api, with_masks).draft()


def finished(draft: Draft, note: str) -> Listing | None:
    """The draft formatted, below a note if one is given; None if it does not parse."""
    style = draft.excerpt.outline.style
    code = style.formatted(without_stray_comments(draft.code, style))
    if code is None:
        return None
    above = [""] * bool(draft.imports and style.needs_space_above(code)) + [f"{style.comment} {note}"] * bool(note)
    mark = draft.mark
    marked = tuple(number for number, line in enumerate(code.split("\n"), len(above) + 1) if mark in line)
    return Listing("\n".join([*above, code.replace(mark, "")]), marked)


@lru_cache(maxsize=8)
def _mark(code: bytes) -> str:
    """A letter that the file lacks. It follows each called name through the formatter, to find the lines to mark."""
    return next(letter for letter in map(chr, count(_FIRST_MARK)) if letter.isalpha() and letter.encode() not in code)


@dataclass
class _Source:
    """Implements `languages.style.Source`: quotes the mined file for one draft, and notes the names that it uses."""

    outline: Outline
    with_masks: bool
    code: bytes
    function: form.Function
    imports: set[str] = field(default_factory=set)
    local_names: set[str] = field(default_factory=set)
    is_masked: bool = False

    def is_public(self, name: str, origin: form.Origin) -> bool:
        return self.outline.library.knows(name, origin)

    def is_portable(self, span: form.Span) -> bool:
        return not self.outline.local_names_in([span])

    def quote(self, span: form.Span) -> str:
        self.local_names |= self.outline.local_names_in([span])
        return edited(self.code, span, self.edits(span, [span]))

    def edits(self, extent: form.Span, shown: list[form.Span]) -> dict[int, tuple[int, str]]:
        """The masks, and plain names for the author's own import aliases. Notes the imports that the spans need."""
        edits: dict[int, tuple[int, str]] = {}
        for mention in (mention for span in shown for mention in self.outline.mentions(span)):
            if self.function.is_declaration and mention.name == self.function.owner:
                continue
            if mention.origin != "project" or self.is_public(mention.name, mention.origin):
                self.imports.add(mention.import_line)
                edits.update({mention.start: (mention.end, mention.respelt)} if mention.respelt else {})
        if self.with_masks:
            found = masks(self.outline.occurrence, *extent)
            self.is_masked |= any(start <= at < end for at in found for start, end in shown)
            edits.update(found)
        return edits


class _Writer:
    def __init__(self, excerpt: Excerpt, api: str, with_masks: bool) -> None:
        self.excerpt, self.api, self.outline, self.style = excerpt, api, excerpt.outline, excerpt.outline.style
        self.function, self.code = self.outline.occurrence.function, self.outline.occurrence.code
        self.source = _Source(self.outline, with_masks, self.code, self.function)
        self.expressions = [expression for place in excerpt.in_order for expression in place.expressions]
        self.gaps = self.placeholders = 0
        self.gives_value = any(
            place.kind == "return" and place.statement.expressions and not self.outline.jump_target(place)
            for place in excerpt.kept
        )

    def draft(self) -> Draft:
        source, first = self.source, self.excerpt.in_order[0]
        line = self.code[self.code.rfind(b"\n", 0, first.start) + 1 : first.start].decode(errors="replace")
        indent = "    " if line.strip() else line
        body = self.body(indent)
        for place in self.excerpt.kept:
            source.local_names |= self.outline.local_names(place)
        frame = self.declaration_frame() if self.function.is_declaration else self.frame()
        code = self.style.framed(frame, body, indent)
        # An import that is shown where it stands may be there for a reason, such as a test of the version.
        imports = frozenset(source.imports.difference(["", *map(str.strip, body.split("\n"))]))
        names = frozenset(source.local_names)
        return Draft(self.excerpt, code, imports, names, frame, self.gaps, self.placeholders, source.is_masked)

    def body(self, indent: str) -> str:
        excerpt, top = self.excerpt, self.excerpt.top
        shown = [place for place in top.places if place in excerpt.kept]
        extent = start_with_comments(self.code, shown[0].start, self.style), shown[-1].end
        edits = self.source.edits(extent, [span for place in excerpt.kept for span in place.spans])
        for call in set(self.outline.calls).intersection(self.expressions):
            if name := _NAME.match(self.code, call.at):
                end, text = edits.get(call.at, (name.end(), name[0].decode(errors="replace")))
                edits[call.at] = end, text + _mark(self.code)
            elif call.target.kind == "lambda":  # between empty parentheses
                edits[call.at] = call.at, _mark(self.code)
        for block in excerpt.blocks:
            if block.holds_members and block is not top:
                edits |= self.cut_members(block)
                continue
            for run in excerpt.cuts(block):
                if extent[0] < run[0].start < extent[1]:
                    text, rest = self.cut(block, run), block.places[block.places.index(run[-1]) + 1 :]
                    is_docstring = not text and rest and run[0] is block.places[0]  # which leaves no empty line
                    end = start_with_comments(self.code, rest[0].start, self.style) if is_docstring else run[-1].end
                    edits[run[0].start] = end, text
        if (start := self.style.standalone_start(shown[0].statement, self.code)) > shown[0].start:
            edits[shown[0].start] = start, ""
        lines = [edited(self.code, extent, edits)]
        # The other statements of a module or a class are no more a cut than the other functions of a file.
        if self.function.heading.kind in ("function", "constructor") or (
            top.owner and not self.function.is_declaration
        ):
            before = [
                place for place in top.places[: top.places.index(shown[0])] if not self.outline.is_incidental(place)
            ]
            is_cut_after = any(block.places[-1].end > extent[1] for block in top.lineage)
            lines[:0] = [self.gap()] if before or top.owner else []
            lines += [self.gap()] if is_cut_after else []
        elif self.function.heading.kind == "script":
            # A script's earlier calls can set up global state, such as the current figure.
            earlier = top.places[: top.places.index(shown[0])]
            lines[:0] = [self.style.gap] * any(place.is_call_for_effect for place in earlier)
        if self.gives_value and self.style.is_compiled and not always_leaves(shown[-1].statement):
            lines.append(self.placeholder(False, self.function.returns))
        return f"\n{indent}".join(lines)

    def cut_members(self, block: Block) -> dict[int, tuple[int, str]]:
        """One mark, at the end of the class, stands for all the members left out."""
        places, edits = block.places, {}
        starts = {place: start_with_comments(self.code, place.start, self.style) for place in places}
        following = dict(pairwise(places))
        runs = list(self.excerpt.cuts(block))
        is_cut = any(not self.outline.is_incidental(place) for run in runs for place in run)
        mark = self.style.gap * (is_cut or self.excerpt.kept.isdisjoint(places))
        for run in runs:
            after = following.get(run[-1])
            edits[starts[run[0]]] = (starts[after], "") if after else (run[-1].end, self.style.cut([mark], b"", False))
        if mark and places and places[-1] in self.excerpt.kept:
            last = places[-1]
            indent = self.code[self.code.rfind(b"\n", 0, last.start) + 1 : last.start].decode(errors="replace")
            edits[last.end] = last.end, f"\n{'' if indent.strip() else indent}{self.style.cut([mark], b'', False)}"
        return edits

    def gap(self) -> str:
        self.gaps += 1
        return self.style.gap

    def placeholder(self, is_throw: bool, returns: form.Type | None) -> str:
        self.placeholders += 1
        return self.style.jump_placeholder(is_throw, returns)

    def cut(self, block: Block, run: list[Place]) -> str:
        """A gap. If the statements end their block by leaving it, a placeholder does so in their stead."""
        last, statements = run[-1], []
        leaves = last is block.places[-1] and always_leaves(last.statement) and last.kind not in ("break", "continue")
        is_only_jump = leaves and len(run) == 1 and last.kind in ("return", "throw")
        if not is_only_jump and (len(run) == len(block.places) or not all(map(self.outline.is_incidental, run))):
            statements.append(self.gap())
        if leaves and (is_only_jump or self.style.is_compiled):
            jumps = [place for place in last.subtree() if place.kind in ("return", "throw")]
            statements += [self.jump(jumps[-1])] if jumps else []
        returns = block.holder.returns if isinstance(block.holder, form.Closure) else None
        if last.kind == "elsewhere" and returns and returns.name != "void":
            statements.append(self.placeholder(False, returns))
        is_bare = isinstance(block.holder, form.Clause) and block.holder.is_bare
        return self.style.cut(statements, self.code[run[0].start : run[0].start + 10], is_bare)

    def jump(self, jump: Place) -> str:
        values = jump.statement.expressions
        if jump.kind == "return" and not values:
            return self.code[jump.start : jump.end].decode()
        if jump.kind == "throw" or self.outline.jump_target(jump):
            closures = [block.holder for block in jump.block.lineage if isinstance(block.holder, form.Closure)]
            returns = closures[-1].returns if closures else None
            return self.placeholder(jump.kind == "throw", returns or (values[0].type if values else None))
        self.gives_value = True
        return self.placeholder(False, self.function.returns)

    def frame(self) -> Frame:
        receiver = self.outline.calls[0].receiver
        receivers = {receiver.variable} if isinstance(receiver, form.Read) else set()
        uses = [each for each in self.expressions if isinstance(each, form.MEMBER_USES)]
        known = [each for each in uses if self.outline.library.knows_member(each.target) or each in self.outline.calls]
        public_receivers = {each.receiver for each in known}
        reads = [each for each in self.expressions if isinstance(each, form.Read)]
        exact = {each.variable for each in reads if each not in public_receivers}
        inputs = [Input(each, None, each in receivers, each in exact) for each in self.excerpt.inputs]
        fields: dict[form.Variable, Input] = {}
        for each in inputs:
            if each.variable.kind == "field":
                self.add_field(each, fields)
        return Frame(
            self.source,
            [each for each in inputs if each.variable.kind in ("local", "parameter")],
            list(fields.values()),
            self.excerpt.is_whole,
            self.gives_value,
            next((each.variable for each in reads if is_this(each)), None),
            next(filter(None, map(self.base_class, known)), ""),
            list(self.unguarded()),
        )

    def declaration_frame(self) -> Frame:
        """The constants and fields that the shown members need from outside; they are not local names themselves."""
        owner, shown = self.function.owner, declared_names(self.excerpt)
        has_class = any(block.holds_members and block.owner in self.excerpt.kept for block in self.excerpt.blocks)
        own = {f"{owner}.{name}" for name in shown} | ({owner, f"{owner}.new"} if has_class else set())
        self.source.local_names -= own
        fields: dict[form.Variable, Input] = {}
        for variable in {each.name: each for each in self.excerpt.inputs if each.kind == "field"}.values():
            member = variable.member
            if member and not f"{owner}.".startswith(f"{member.declared_in}."):  # it is inherited
                self.source.local_names.update([member.api] * (not self.outline.library.knows_member(member)))
            elif not variable.is_attribute and variable.name not in shown:
                self.add_field(Input(variable), fields)
        distinct = {each.variable.name: each for each in fields.values() if each.variable.name not in shown}
        return Frame(self.source, [], list(distinct.values()), self.excerpt.is_whole, False, None, "", [])

    def base_class(self, use: form.Use) -> str:
        """The class that a member is inherited from, if it is used on the own object."""
        if not (is_this(use.receiver) or use.is_on_base):
            return ""
        base = asked_class(use.target, self.api) if use in self.outline.calls else use.target.declared_in
        base = use.target.declared_in if base == self.function.owner else base
        return "" if base == self.function.owner or base.lower().endswith(".object") else base

    def add_field(self, needed: Input, fields: dict[form.Variable, Input]) -> None:
        """With the value that its own class or module gives it, where that is short and portable."""
        value, earlier = needed.variable.initial, fields.get(needed.variable)
        if earlier and earlier.value:  # it must stay above the field that is made from it
            fields[needed.variable] = needed._replace(value=earlier.value)
            return
        fields[needed.variable] = needed
        if value is None or value.end - value.start > _LONGEST_VALUE:
            return
        # An attribute is set in `__init__`, which is worth its lines only for the call's own values.
        is_given = needed.variable in variables_in(self.outline.calls[0]) and self.function.name != "__init__"
        if needed.variable.is_attribute and not is_given:
            return
        span, used = (value.start, value.end), variables_in(value)
        parts = walk([value])
        has_code = any(isinstance(part, form.Closure) and part.name for part in parts)
        if has_code or self.outline.local_names_in([span], parts) or any(each.kind == "this" for each in used):
            return
        for each in sorted(used - fields.keys(), key=lambda variable: variable.name):
            if each.kind == "field":
                self.add_field(Input(each), fields)
        del fields[needed.variable]
        fields[needed.variable] = needed._replace(value=span)

    def unguarded(self) -> Iterator[tuple[form.Call, list[form.Type]]]:
        """Each shown call outside a closure, with the types that the shown handlers around it catch.

        A handler that the cuts leave with nothing to catch does not compile, so its type counts as a local name.
        """
        guarded: dict[Place, list[form.Call]] = {place: [] for place in self.excerpt.kept if place.kind == "try"}
        for place in self.excerpt.in_order:
            blocks = place.block.lineage[len(self.excerpt.top.lineage) :]
            attempts = [block.owner for block in blocks if block.owner in guarded and block.kind == "body"]
            attempts += [place] * (place in guarded)
            for call in place.expressions:
                if isinstance(call, form.Call) and not call.is_reference:
                    for attempt in filter(None, attempts):
                        guarded[attempt].append(call)
                    if all(block.kind != "closure" for block in blocks):
                        yield call, [type for attempt in attempts if attempt for type in _caught(attempt)]
        for attempt, calls in guarded.items():
            is_cut = not self.excerpt.kept.issuperset(attempt.first_clause.places)
            self.source.local_names.update(
                type.name for type in _caught(attempt) if is_cut and not self.style.may_catch(type, calls)
            )


def _caught(attempt: Place) -> list[form.Type]:
    found = [each for each in attempt.expressions if isinstance(each, form.Operation) and each.operator == "caught"]
    return [each.type for each in found if each.type]
