"""Rewrites valid Java that the tree-sitter grammar rejects into text of the same length that it accepts.

Offsets in the new tree are those of the original file, and later stages read names from the original. So
`case Shape.Dot(int size)` is parsed as `case Shape_Dot(int size)`, but its type is still read as `Shape.Dot`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from tree_sitter import Node, Parser

from apimine.languages.java.syntax.grammar import LITERAL_OR_COMMENT, PARSER

_MAX_PARENTHESES = 8  # nested in one pattern or annotation


def _parentheses() -> bytes:
    inner = b"(?!)"
    for _ in range(_MAX_PARENTHESES):
        inner = rb"\((?:[^();]++|%s)*+\)" % inner
    return inner


_NAME = rb"[\w$\x80-\xff]++"
_DOTTED = rb"%s(?:\s*+\.\s*+%s)*+" % (_NAME, _NAME)
_ANNOTATION = rb"@%s(?:\s*+%s)?+\s*+" % (_DOTTED, _parentheses())
_MODIFIER = rb"\bfinal\s++|%s" % _ANNOTATION
_TYPE = rb"%s(?:\s*+<[^()=;:{}-]{0,500}>)?+(?:\s*+\[\s*+\])*+" % _DOTTED
_PATTERN = rb"(?:%s)*+%s\s*+(?:%s|%s)" % (_MODIFIER, _TYPE, _parentheses(), _NAME)


def _blank(text: bytes) -> bytes:
    return b" " * len(text)


def _underscores(text: bytes) -> bytes:
    return b"_" * len(text)


def _plain_pattern(text: bytes) -> bytes:
    """Without modifiers, and with each qualified record name as one identifier."""
    text = re.sub(_MODIFIER, lambda found: _blank(found[0]), text)
    return re.sub(rb"(%s)(\s*+\()?" % _DOTTED, lambda m: _underscores(m[1]) + m[2] if m[2] else m[0], text)


# Each rule replaces the first group of its regular expression. The examples are what the grammar rejects.
_RULES: list[tuple[bytes, Callable[[bytes], bytes]]] = [
    (rb"((?:%s){1,8}+)\.\.\." % _ANNOTATION, _blank),  # `Object @Nullable ... rest`
    (rb"\|\s*+((?:%s)++)" % _ANNOTATION, _blank),  # `catch (A | @Critical B e)`
    (rb"\b(?:case|instanceof)\s++(%s)" % _PATTERN, _plain_pattern),  # `case final A a`, `instanceof Shape.Dot(int n)`
    (rb"\bcase\s++%s((?:\s*+,\s*+%s)++)" % (_PATTERN, _PATTERN), _blank),  # `case A _, B _`; these bind no names
    (rb"[;}]\s*+(super|this)\s*+\(", bytes.upper),  # statements before `super(...)`: it is parsed as a method call
    (rb"\bimport\s++(module)\s++(?!\.)", lambda _: b"static"),  # `import module java.base;`
    (rb"\b(record|open|module|with|sealed|yield|permits)(?:\.[^\W\d]|\s*+:)", bytes.upper),  # as a package or label
    (rb"\b(enum)\s*+[.=;,)]", bytes.upper),  # a variable, before Java 5
    (rb"[;{}(]\s*+(\([\w$.\[\] ]++\))\s*+[-+*/%&|^]?=(?!=)", lambda text: b" %s " % text[1:-1]),  # `(a) = 1`
    (rb"(?<![\w$])(\d[^\W_]*+_\w*+)", lambda text: text.replace(b"_", b"0")),  # `1__000`, `0_7L`
    (rb"(?<![\w$.])(0)\d++[.fFdD]", lambda _: b"1"),  # `00.5f`
    (rb"(\\u++[0-9a-fA-F]{4}|\xc2[\xa2-\xa5]|\xe2\x82[\xa0-\xbf])", _underscores),  # `\u0061` or `€` in a name
    (rb"(\x1a)\s*+\Z", _blank),  # the end-of-file mark of DOS
]


def parse(code: bytes, parser: Parser = PARSER) -> Node:
    root = parser.parse(code).root_node
    return parser.parse(repaired(code)).root_node if root.has_error and repaired(code) != code else root


@cache
def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern, re.DOTALL)


@lru_cache(maxsize=4)  # one file is parsed in several pieces
def repaired(code: bytes) -> bytes:
    """Call it only after a parse has failed: it takes about as long as parsing."""
    result = bytearray(code.replace(b"\0", b" "))
    bare = LITERAL_OR_COMMENT.sub(lambda found: _blank(found[0]), code)
    for start, new in _edits(bare):
        result[start : start + len(new)] = new
    return bytes(result)


def _edits(code: bytes) -> Iterator[tuple[int, bytes]]:
    """The offset and new text of each change, for code without comments and literals."""
    for pattern, replace in _RULES:
        for found in _compiled(pattern).finditer(code):
            yield found.start(1), replace(found[1])
    # `when` is a keyword only after the patterns of a `case`, but the grammar takes it for one in other places too.
    guard = _compiled(rb"\bcase\s++%s(?:\s*+,\s*+%s)*+\s*+when\b" % (_PATTERN, _PATTERN))
    keywords = {found.end() for found in guard.finditer(code)}
    for found in _compiled(rb"\bwhen\b").finditer(code):
        if found.end() not in keywords:
            yield found.start(), b"WHEN"
