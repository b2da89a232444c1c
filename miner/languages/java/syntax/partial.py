"""Parses just some members of a file, inside the headers of their classes. Offsets stay those of the whole file.

The tree cannot give the file's declarations. If the members cannot be told apart, the whole file is parsed.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from tree_sitter import Node

from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import COMMENT, OPAQUE
from apimine.languages.java.syntax.outline import Outline, block_pattern, outline, parse_within

_MAX_PARENTHESES = 4  # nested in a header
_CLASS_HEADER = re.compile(rb"(?<![\w$.])(class|interface|enum|record)\s")
_NAME = re.compile(rb"[\w$\x80-\xff]+")
_FIRST_NAME = re.compile(rb"([\w$\x80-\xff]++)[\s\[\]]*+$")
_LATER_NAME = re.compile(rb",\s*+([\w$\x80-\xff]++)[\s\[\]]*+=")
_CLASS_BODIES = g.kinds("class_body interface_body enum_body annotation_type_body")


class _Piece(NamedTuple):
    kind: Literal["opening", "frame", "member", "field"]  # the first two are always parsed; a field has a value
    start: int
    end: int
    sign: int = 0  # where a field's `=` stands


def excerpt(code: bytes, needed: Sequence[int], *, with_fields: bool) -> Outline:
    """Has the members around the sorted offsets; `with_fields`, also the fields with values that those name."""
    pieces = _pieces(code)
    starts = [piece.start for piece in pieces]
    wanted = {pieces[bisect_left(starts, at + 1) - 1] for at in needed} if pieces else set()
    if wanted and _is_whole(code, pieces, needed):
        wanted |= _named_fields(code, pieces, wanted) if with_fields else set()
        root = parse_within(code, _edges(code, pieces, wanted))
        if root and all(_opens_class(root, piece.end) for piece in pieces if piece.kind == "opening"):
            return Outline(root, {})
    return outline(code, None)


@cache
def _patterns() -> tuple[re.Pattern[bytes], re.Pattern[bytes], re.Pattern[bytes]]:
    """A member up to its first sign; a block; and all up to a semicolon."""
    aside = rb"%s|%s|/(?!\*)" % (OPAQUE, COMMENT)
    parentheses = b"(?!)"
    for _ in range(_MAX_PARENTHESES):
        parentheses = rb"""\((?:[^()"'/]++|%s|%s)*+\)""" % (parentheses, aside)
    header = rb"""(?:\s++|//[^\n]*+|%s)*+((?:[^{}();="'/]++|%s|%s)*+)[{};=]""" % (COMMENT, parentheses, aside)
    rest = rb"""(?:[^{};"'/]++|%s)*+""" % aside
    return re.compile(header, re.DOTALL), block_pattern(), re.compile(rest, re.DOTALL)


@lru_cache(maxsize=32)  # a few large files give many of the examples of a class
def _pieces(code: bytes) -> list[_Piece]:
    return list(_scan(code))


def _scan(code: bytes) -> Iterator[_Piece]:
    """The pieces in order, up to the first text that is no member."""
    header, block, _ = _patterns()
    position = 0
    while match := header.match(code, position):
        start, position = match.start(1), match.end()
        sign = code[position - 1 : position]
        if sign == b"=":
            position = _value_end(code, position)
            yield _Piece("field", start, position, match.end(1))
        elif sign != b"{":
            yield _Piece("frame" if sign == b"}" else "member", start, position)
        elif keyword := _CLASS_HEADER.search(code, start, position):
            yield _Piece("opening", start, position)
            if keyword[1] == b"enum":
                start, position = position, _value_end(code, position)
                yield _Piece("frame", start, position)
        elif body := block.match(code, position - 1):
            position = body.end()
            yield _Piece("member", start, position)
        else:
            return


def _value_end(code: bytes, position: int) -> int:
    """Past the next semicolon outside braces, or before a closing brace."""
    _, block, rest = _patterns()
    while plain := rest.match(code, position):
        position = plain.end()
        if not (inner := block.match(code, position)):
            break
        position = inner.end()
    return position + code.startswith(b";", position)


def _is_whole(code: bytes, pieces: Sequence[_Piece], needed: Sequence[int]) -> bool:
    """Whether the offsets are all inside classes. Statements outside any are one function."""
    depth = inside = 0
    for kind, start, end, _ in pieces:
        if depth:
            inside += bisect_left(needed, end) - bisect_left(needed, start)
        depth += (kind == "opening") - (kind == "frame" and code[start:end] == b"}")
    return inside == len(needed)


def _named_fields(code: bytes, pieces: Sequence[_Piece], wanted: set[_Piece]) -> set[_Piece]:
    waiting: dict[bytes, list[_Piece]] = {}
    for piece in pieces:
        if piece.kind == "field":
            first = _FIRST_NAME.findall(code[piece.start : piece.sign][-200:])
            for name in first + _LATER_NAME.findall(code, piece.start, piece.end):
                waiting.setdefault(name, []).append(piece)
    found: set[_Piece] = set()
    while waiting and wanted:
        names = {name for piece in wanted for name in _NAME.findall(code, piece.start, piece.end)}
        wanted = {piece for name in names for piece in waiting.pop(name, ())} - found
        found |= wanted
    return found


def _edges(code: bytes, pieces: Sequence[_Piece], wanted: set[_Piece]) -> list[int]:
    """The starts and ends of what is to be parsed."""
    edges: list[int] = []
    for piece in pieces:
        if edges and piece.start <= edges[-1] and not code[edges[-1] - 1 : edges[-1]].isspace():
            edges[-1] = piece.end + 1  # a token that ends at a gap would seem to span it
        elif piece.kind in ("opening", "frame") or piece in wanted:
            edges += max([piece.start, *edges[-1:]]), piece.end + 1
    return edges


def _opens_class(root: Node, end: int) -> bool:
    brace = root.descendant_for_byte_range(end - 1, end)
    return bool(brace and brace.parent and brace.parent.kind_id in _CLASS_BODIES)
