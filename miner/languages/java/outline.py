"""Parses a file without the bodies that are not needed, which is several times quicker than parsing all of it.

A regular expression matches the braces, and tree-sitter is told to skip what lies between them. Offsets stay those of
the whole file. At any doubt the whole file is parsed after all.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Parser, Range

from apimine.languages.java.grammar import GRAMMAR, PARSER

_MAX_DEPTH = 14  # of braces in one body
_MAX_GAPS = 4000  # tree-sitter searches its list of ranges from the start
_MAX_RETRIES = 50  # bodies that are parsed one at a time to find which has the error
COMMENT = rb"/\*[^*]*+\*++(?:[^/*][^*]*+\*++)*+/"
OPAQUE = rb'//[^\n]*+|"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"|' + rb"'(?:[^'\\\n]++|\\.)*+'"
# Taking something else for a class's header costs only time.
_CLASS_KEYWORD = re.compile(rb"class\b|interface\b|enum\b|record\b")
_METHOD_HEADER = re.compile(rb"\s(?:\s++|//[^\n]*+)*+[\w@<][^;={}]*+(?<=[\s)])")
_NOWHERE = (0, 0)  # rows and columns are never used

_last: tuple[bytes, Node] | None = None  # analysing a file also asks for its declarations


class Outline(NamedTuple):
    root: Node
    hollow: Mapping[int, int]  # the start and end of each block whose contents were skipped


@cache
def _patterns() -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """What comes before the next brace or block comment; and a whole block."""
    block = b"(?!)"
    for _ in range(_MAX_DEPTH):
        block = rb"""\{(?:[^{}"'/]++|%s|%s|%s|/(?!\*))*+\}""" % (block, OPAQUE, COMMENT)
    stretch = rb"""((?:[^{"'/]++|%s|/(?!\*))*+)(?:(%s)|\{)""" % (OPAQUE, COMMENT)
    return re.compile(stretch, re.DOTALL), re.compile(block, re.DOTALL)


def outline(code: bytes, needed: Sequence[int] | None) -> Outline:
    """A tree that has every declaration, and the blocks around the sorted offsets `needed`.

    With None it has every block but those with a syntax error.
    """
    global _last
    found = (None if needed is None else _partial(code, needed)) or _whole(code)
    _last = None if found.root.has_error else (code, found.root)
    return found


def excerpt(code: bytes, needed: Sequence[int], *, with_arrays: bool) -> Outline:
    """Like `outline`, but without most of the methods that are not needed, so it cannot give the declarations.

    `with_arrays`, it has the arrays that are the values of fields.
    """
    return _partial(code, needed, drops_methods=True, with_arrays=with_arrays) or outline(code, None)


def declarations_tree(code: bytes) -> Node:
    last = _last
    return last[1] if last and last[0] == code else outline(code, ()).root


def _whole(code: bytes) -> Outline:
    root = PARSER.parse(code).root_node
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


def _partial(
    code: bytes, needed: Sequence[int], *, drops_methods: bool = False, with_arrays: bool = False
) -> Outline | None:
    stretch, block = _patterns()
    edges, hollow = [0], {}
    position = 0
    in_header = follows_member = False
    while match := stretch.match(code, position):
        start, end = match.end(1), match.end()
        in_header = in_header or _CLASS_KEYWORD.search(code, position, start) is not None
        position = end
        if match.lastindex == 2:
            if drops_methods and (before := match[1].rstrip()):
                follows_member = before.endswith(b";") and b"//" not in before[before.rfind(b"\n") + 1 :]
            if code[end : end + 1] == b"\n":  # or the tokens on both sides could fuse
                edges += start, end
        elif in_header and not match[1].rstrip().endswith((b"(", b"=", b",")):  # those lead to an annotation's array
            in_header = follows_member = False
        elif whole := block.match(code, start):
            position = whole.end()
            index = bisect_left(needed, start)
            is_needed = index < len(needed) and needed[index] < position
            if not is_needed and not (with_arrays and match[1].rstrip().endswith((b"=", b"]"))):
                if drops_methods and follows_member and _METHOD_HEADER.fullmatch(match[1]):
                    edges += match.start() + 1, position  # a token that ends at a gap would seem to span it
                else:
                    edges += end, position - 1
                    hollow[start] = position
            follows_member = code[position : position + 1] == b"\n"
        else:
            return None
    if len(edges) > 2 * _MAX_GAPS:
        return None
    edges.append(len(code))
    ranges = [Range(_NOWHERE, _NOWHERE, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    root = Parser(GRAMMAR, included_ranges=ranges).parse(code).root_node
    return None if root.has_error else Outline(root, hollow)
