"""What the reports of `compare`, `similar` and `clones` share: how a function is named, listed and put on a page."""

from collections.abc import Collection
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from apimine.examples.model import Listing
from apimine.plural import counted
from apimine.report import code
from apimine.report.terminal import CYAN, paint, printable
from apimine.similarity.functions import Function, Functions
from apimine.similarity.pieces import Piece

_MOST_LINES = 150
_CONTEXT = 3  # lines around a marked one, in a function that is too long to show whole
_LONGEST_EXACT_DIFF = 2000  # lines; beyond that, difflib's heuristic keeps the time down


class Excerpt(NamedTuple):
    lines: list[code.Line]
    is_whole: bool


def place(functions: Functions, function: Function) -> str:
    corpus, source, _, _, line, end_line = functions.location(function)
    return f"{f'{corpus}: ' if len(functions.corpora) > 1 else ''}{source}:{line}-{end_line}"


def json_entry(functions: Functions, function: Function, similarity: float) -> dict[str, object]:
    return {**functions.location(function)._asdict(), "similarity": similarity}


def text_row(functions: Functions, function: Function, similarity: float, colour: bool) -> str:
    where, name = printable(place(functions, function)), printable(function.span.name)
    return f"   {similarity:.2f}  {paint(where, *[CYAN] * colour)}  {name}"


def excerpt(piece: Piece, marked: Collection[int] = ()) -> Excerpt:
    """Of a long function, only the start, or the surroundings of the marked lines."""
    lines = code.listing_lines(Listing(piece.code.decode(), tuple(marked)), piece.language)
    kept = list(range(1, len(lines) + 1))
    if marked and len(lines) > _MOST_LINES:
        near = {line + step for line in (1, *marked) for step in range(-_CONTEXT, _CONTEXT + 1)}
        kept = [number for number in kept if number in near]
    wanted = set(kept[:_MOST_LINES])
    shown: list[code.Line] = []
    for is_kept, run in groupby(enumerate(lines, 1), lambda numbered: numbered[0] in wanted):
        part = [line for _, line in run]
        gap = code.Token(f"… {counted(len(part), 'line')} not shown", "comment")
        shown += part if is_kept else [code.Line([gap], is_marked=False, is_import=False)]
    return Excerpt(shown, len(wanted) == len(lines))


def differing_lines(first: Piece, second: Piece) -> tuple[set[int], set[int]]:
    """The lines of each that a diff finds changed, added or moved. Indentation counts only if nothing else differs."""
    for keeps_indent in (False, True):
        left, right = (_comparable(piece, keeps_indent) for piece in (first, second))
        is_long = len(right) > _LONGEST_EXACT_DIFF
        diff = SequenceMatcher(None, list(left.values()), list(right.values()), autojunk=is_long)
        ours, theirs = list(left), list(right)
        changes = [(ours[a:b], theirs[c:d]) for tag, a, b, c, d in diff.get_opcodes() if tag != "equal"]
        if changes:
            break
    return {line for lines, _ in changes for line in lines}, {line for _, lines in changes for line in lines}


def _comparable(piece: Piece, keeps_indent: bool) -> dict[int, tuple[int, bytes]]:
    """The lines that hold code, by number: the depth of each, and its text without spaces."""
    lines = {number: line for number, line in enumerate(piece.code.split(b"\n"), 1) if line.strip()}
    indents = {number: len(line) - len(line.lstrip()) if keeps_indent else 0 for number, line in lines.items()}
    depths = {width: depth for depth, width in enumerate(sorted(set(indents.values())))}
    return {number: (depths[indents[number]], b"".join(line.split())) for number, line in lines.items()}


def page(template: str, **values: object) -> str:
    from apimine.report.html import assets, environment

    return environment().get_template(template).render(**assets(["style.css", "similarity.css"], ["page.js"]), **values)
