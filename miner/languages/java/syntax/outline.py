"""Parses a file without the bodies that are not needed, which is several times quicker than parsing all of it.

A regular expression matches the braces, and tree-sitter is told to skip what lies between them. Offsets stay those of
the whole file. If that gives a syntax error, the whole file is parsed.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Parser, Range

from apimine.languages.java.syntax.grammar import COMMENT, GRAMMAR, OPAQUE
from apimine.languages.java.syntax.repair import parse

_MAX_DEPTH = 14  # of braces in one body
_MAX_GAPS = 4000  # tree-sitter searches its list of ranges from the start
_MAX_RETRIES = 50  # bodies that are parsed one at a time to find which has the error
# Taking something else for a class's header costs only time.
_CLASS_KEYWORD = re.compile(rb"class\b|interface\b|enum\b|record\b")
# What comes before the next brace or block comment.
_STRETCH = re.compile(rb"""((?:[^{"'/]++|%s|/(?!\*))*+)(?:(%s)|\{)""" % (OPAQUE, COMMENT), re.DOTALL)
_NOWHERE = (0, 0)  # rows and columns are never used

_last: tuple[bytes, Node] | None = None  # analysing a file also asks for its declarations


class Outline(NamedTuple):
    root: Node
    hollow: Mapping[int, int]  # the start and end of each block whose contents were skipped


@cache
def block_pattern() -> re.Pattern[bytes]:
    block = b"(?!)"
    for _ in range(_MAX_DEPTH):
        block = rb"""\{(?:[^{}"'/]++|%s|%s|%s|/(?!\*))*+\}""" % (block, OPAQUE, COMMENT)
    return re.compile(block, re.DOTALL)


def outline(code: bytes, needed: Sequence[int] | None) -> Outline:
    """A tree that has every declaration, and the blocks around the sorted offsets `needed`.

    With None it has every block but those with a syntax error.
    """
    global _last
    found = (None if needed is None else _partial(code, needed)) or _whole(code)
    _last = None if found.root.has_error else (code, found.root)
    return found


def declarations_tree(code: bytes) -> Node:
    last = _last
    return last[1] if last and last[0] == code else outline(code, ()).root


def first_errors(code: bytes, spans: Sequence[tuple[int, int]]) -> list[int]:
    """For each span, the offset of the first syntax error in it; its start if it has none."""
    errors, pending = [], [parse(code)] if spans else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        errors += [node.start_byte] if node.has_error and not inner else []
        pending += reversed(inner)
    errors.append(len(code) + 1)
    return [at if (at := errors[bisect_left(errors, start)]) <= end else start for start, end in spans]


def _whole(code: bytes) -> Outline:
    root = parse(code)
    if root.has_error and (bare := _partial(code, ())):
        # The parser's recovery from an error in one body may swallow the members after it.
        intact = [start for start, end in bare.hollow.items() if _is_intact(root, start, end)]
        doubtful = sorted(bare.hollow.keys() - intact)
        intact += [start for start in doubtful[:_MAX_RETRIES] if _partial(code, [start])]
        return _partial(code, sorted(intact)) or Outline(root, {})
    return Outline(root, {})


def _is_intact(root: Node, start: int, end: int) -> bool:
    node = root.descendant_for_byte_range(start, end)
    return node is not None and node.byte_range == (start, end) and not node.has_error


def _partial(code: bytes, needed: Sequence[int]) -> Outline | None:
    block = block_pattern()
    edges, hollow = [0], {}
    position, in_header = 0, False
    while match := _STRETCH.match(code, position):
        start, end = match.end(1), match.end()
        in_header = in_header or _CLASS_KEYWORD.search(code, position, start) is not None
        position = end
        if match.lastindex == 2:
            if code[end : end + 1] == b"\n":  # or the tokens on both sides could fuse
                edges += start, end
        elif in_header and not match[1].rstrip().endswith((b"(", b"=", b",")):  # those lead to an annotation's array
            in_header = False
        elif whole := block.match(code, start):
            position = whole.end()
            index = bisect_left(needed, start)
            if index == len(needed) or needed[index] >= position:
                edges += end, position - 1
                hollow[start] = position
        else:
            return None
    root = parse_within(code, [*edges, len(code)])
    return root and Outline(root, hollow)


def parse_within(code: bytes, edges: Sequence[int]) -> Node | None:
    """The tree of the text between each two offsets, unless it has an error."""
    if len(edges) > 2 * _MAX_GAPS:
        return None
    ranges = [Range(_NOWHERE, _NOWHERE, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    root = parse(code, Parser(GRAMMAR, included_ranges=ranges))
    return None if root.has_error else root
