"""The call as a title can quote it: `re.sub(…, "", text)`."""

import re
from collections.abc import Collection
from typing import NamedTuple

from apimine.examples.edits import edited
from apimine.examples.outline import Outline
from apimine.groum import form
from apimine.groum.traversal import has_block, parts, walk
from apimine.redaction import masks
from apimine.usage.facts import ANY_VALUE
from apimine.usage.names import double_quoted

SHORT, LONGEST = 62, 86  # characters

_WORTH_ELIDING = {form.Constant: 24, form.Access: 24, form.Read: 20}  # a name or a literal says much for its length
_SPACE = re.compile(
    r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(?<=[(\[])\s+|(?<=[^.\d]\.)\s+|(?:,\s*\n)?\s*(?=[)\]])|\s+(?=\.\w)|(\s+)"""
)
_ELIDED_RUN = re.compile(rf"(?:\w+=)?{ANY_VALUE}(?:, (?:\w+=)?{ANY_VALUE})+")


class Idiom(NamedTuple):
    text: str
    shown: frozenset[form.Expression]


def idiom_of(
    outline: Outline, call: form.Use, telling: Collection[form.Expression], is_wide: bool = False
) -> Idiom | None:
    """The smallest expression that holds the call and the telling parts of its statement. Other parts are elided,
    longest first, until it is short. None if it stays too long. A wide idiom starts from the largest such expression.
    """
    place = outline.place_of[outline.occurrence.groum.calls[call].statement]
    parent = {part: whole for whole in place.expressions for part in parts(whole)}

    def upwards(expression: form.Expression | None) -> list[form.Expression]:
        path = []
        while expression is not None and not isinstance(expression, form.Assign):
            path.append(expression)
            expression = parent.get(expression)
        return path

    around = [each for each in upwards(call) if _is_written(each, call)]
    paths = [upwards(each) for each in telling if each in parent or each in place.expressions]
    meetings = [next((at for at, each in enumerate(around) if each in path), 0) for path in paths]
    if not isinstance(call, form.Call) and (whole := parent.get(call)) and not isinstance(whole, form.Closure):
        # A constant or a class says nothing by itself, so the idiom is what takes it.
        if isinstance(whole, form.Assign):
            around.append(whole)
        meetings.append(min(1 + isinstance(call, form.Attached), len(around) - 1))
    for reach in sorted({0, *meetings, *(range(len(around)) if is_wide else ())}, reverse=True):
        needed = {each for path in (upwards(call), *paths) for each in path}
        if found := _shortened(outline, around[reach], needed):
            return found
    return quoted(outline, call)


def quoted(outline: Outline, expression: form.Expression) -> Idiom | None:
    """Just this expression, with its long parts elided."""
    return _shortened(outline, expression, {expression})


def _is_written(expression: form.Expression, call: form.Use) -> bool:
    """Whether an idiom can quote it: no closure, and no implicit operation such as taking a loop's next element."""
    is_implicit = isinstance(expression, form.Operation) and expression.operator in ("each", "enter", "other", "part")
    return expression is call or not (is_implicit or isinstance(expression, form.Closure))


def _shortened(outline: Outline, root: form.Expression, needed: set[form.Expression]) -> Idiom | None:
    occurrence, span = outline.occurrence, (root.start, root.end)
    strings = [each for each in walk([root]) if isinstance(each, form.Constant) and each.kind == "string"]
    edits = {each.start: (each.end, double_quoted(each)) for each in strings} | dict(masks(occurrence, *span))
    edits |= {each.start: (each.end, each.respelt) for each in outline.mentions(span) if each.respelt}
    shown, spare = [root], []
    for expression in shown:
        if isinstance(expression, form.Closure) and has_block(expression):
            if expression.body:
                edits[expression.body[0].start] = expression.body[-1].end, ANY_VALUE
            continue
        if isinstance(expression, form.Inline) and outline.calls[0] not in walk([expression]):
            continue
        for part in parts(expression):
            if part in needed:
                shown.append(part)
            elif (
                expression.start <= part.start < part.end <= expression.end
                and part.end - part.start < span[1] - span[0]
            ):
                spare.append(part)
    # What is inside a string literal cannot be elided by itself.
    texts = [
        each
        for each in shown
        if isinstance(each, form.Operation)
        and occurrence.code[each.end - 1] in b"\"'"
        and each.operator == "concat"
        and occurrence.code[each.start] in b"fFrR"
    ]
    spare = [part for part in spare if not any(text.start < part.start < text.end for text in texts)]
    spare = sorted((part for part in spare if not _is_short_receiver(part, shown)), key=_bulk)
    while True:
        text = _on_one_line(edited(occurrence.code, span, edits), outline)
        if not spare or len(text) <= (SHORT if _bulk(spare[-1]) > 1 else LONGEST):
            return Idiom(text, frozenset(shown)) if len(text) <= LONGEST and "`" not in text else None
        longest = spare.pop()
        # A generator that is a call's only argument has the call's parentheses.
        is_bracketed = isinstance(longest, form.Inline) and occurrence.code[longest.start] == ord("(")
        edits[longest.start] = longest.end, f"({ANY_VALUE})" if is_bracketed else ANY_VALUE


def _bulk(part: form.Expression) -> float:
    """Above 1, a part is worth eliding."""
    return (part.end - part.start) / _WORTH_ELIDING.get(type(part), 8)


def _is_short_receiver(part: form.Expression, shown: Collection[form.Expression]) -> bool:
    """A title that starts with `….` reads badly."""
    is_receiver = any(isinstance(each, form.Call) and each.receiver is part for each in shown)
    return is_receiver and part.end - part.start <= SHORT // 2


def _on_one_line(text: str, outline: Outline) -> str:
    if "\n" in text:
        code = text.encode()
        comments = {start: (end, "") for start, end, is_comment in outline.style.texts(code) if is_comment}
        text = edited(code, (0, len(code)), comments)
    return _ELIDED_RUN.sub(ANY_VALUE, _SPACE.sub(lambda found: found[1] or " " * bool(found[2]), text))
