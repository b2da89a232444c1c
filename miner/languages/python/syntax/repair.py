"""Rewrites valid Python that the tree-sitter grammar rejects into text of the same length that it accepts.

`repaired` knows the usual cases. For the rest, `without_rejected` asks Python's own parser whether a statement is
valid, and if so replaces only the expressions that the grammar rejects with `...`. Nothing is run.
"""

import ast
import re
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate

_MAX_STATEMENT = 5000  # bytes; each expression in it may cost a parse
_MAX_STATEMENTS = 20  # in one file

# A string that is not closed ends with its line, a long one with the file.
_STRING = (
    rb'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,3}|' rb"'{3}(?:[^'\\]++|\\.|'(?!''))*+'{0,3}|"
    rb'"(?:[^"\\\n]++|\\.)*+"?|' rb"'(?:[^'\\\n]++|\\.)*+'?"
)  # fmt: skip
_TOKEN = re.compile(
    rb"(?P<string>%b)|(?P<gap>(?:#[^\n]*+|\n[ \t\f\r]*+)++)|\\\r?\n|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<star>\*\*?)"
    % _STRING,
    re.DOTALL,
)
# In `f"{d:=^10}"` the grammar sees the operator `:=`.
EQUALS_FORMAT = re.compile(rb"(\{(?:[^{}():\n]|\([^{}()\n]*+\)){1,200}+:)=")
_FORMATTED = re.compile(rb"(?i)(?<!\w)(?:[ft]r?|r[ft])\Z")
_BEFORE_STAR = re.compile(rb"(?:[,=\[]|\b(?:in|return|yield))\s*\Z")
_AFTER_STAR = re.compile(rb"""\s*+(?:[(\[{"']|[a-zA-Z]{1,2}["'])""")
_TYPE_PARAMETERS = re.compile(rb"\b(?:class|def|type) \w+\[[^()]{1,500}?\](?=[(:]| ?=)")
_LAZY_IMPORT = re.compile(rb"(?m)^([ \t]*+)lazy( ++)(import|from)\b")
_MERGING = re.compile(rb"(?<=\{)\*\*(?=[\w.()]++ for )")
_CLAUSES = {b"elif": b"if 0:0\n", b"except": b"try:0\n", b"case": b"match 0:\n "}  # what each must follow


def repaired(code: bytes) -> bytes:
    """Call it only after a parse has failed: it takes about as long as parsing."""
    code = _TYPE_PARAMETERS.sub(lambda found: found[0].replace(b"=", b"|"), code)  # the default in `class Box[T = int]`
    code = _LAZY_IMPORT.sub(lambda found: found[1] + found[3] + found[2] + b"    ", code)
    code = _MERGING.sub(b"0:", code)  # `{**part for part in parts}`
    result = bytearray(code)
    for start, new in _edits(code):
        result[start : start + len(new)] = new
    return bytes(result)


def _tokens(code: bytes) -> Iterator[tuple[re.Match[bytes], list[bytes]]]:
    """Strings, brackets, stars, and runs of line ends and comments; each with the brackets that are open after it."""
    brackets: list[bytes] = []
    for token in _TOKEN.finditer(code):
        if token.lastgroup == "open":
            brackets.append(token[0])
        elif token.lastgroup == "close" and brackets:
            brackets.pop()
        yield token, brackets


def _edits(code: bytes) -> Iterator[tuple[int, bytes]]:
    indent, is_decorator = 0, code.startswith(b"@")
    joins: list[tuple[int, bytes]] = []  # they wait for the closing bracket: without one the statement is invalid
    for token, brackets in _tokens(code):
        kind, start, text = token.lastgroup, token.start(), token[0]
        if kind == "string" and b":=" in text and _FORMATTED.search(code, max(start - 2, 0), start):
            yield start, EQUALS_FORMAT.sub(rb"\1<", text)
        elif kind == "star" and text == b"*" and brackets[-1:] in ([], [b"["]):
            # Outside calls and lists, the grammar unpacks only names. Lowering reads this minus as the star again.
            if _BEFORE_STAR.search(code, max(start - 80, 0), start) and _AFTER_STAR.match(code, token.end()):
                yield start, b"-"
        elif kind == "gap" and brackets:
            # A line that is indented less than its statement would end the block.
            lines = text.split(b"\n")[1:]
            if any(_indent(line) < indent for line in (*filter(bytes.strip, lines[:-1]), *lines[-1:])):
                joins.append((start, b" " * len(text)))
        elif kind == "gap":
            yield from joins
            joins = []
            if is_decorator:  # so would a comment between a decorator and its definition
                yield start, re.sub(rb"(?<=\n)[ \t]*+#.*+", lambda comment: b" " * len(comment[0]), text)
            indent, is_decorator = _indent(text.rpartition(b"\n")[2]), code.startswith(b"@", token.end())
        elif kind == "close" and not brackets:
            yield from joins
            joins = []


def _indent(line: bytes) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def without_rejected(
    code: bytes, errors: list[tuple[int, int]], parses: Callable[[bytes], bool]
) -> tuple[bytes, list[tuple[int, int]]]:
    """The code less the valid expressions in those sorted spans that `parses` rejects, and the spans of these."""
    result, lost = bytearray(code), []
    rejected, ends = 0, [end for _, end in errors]
    for start, end in _logical_lines(code):
        if (position := bisect_left(ends, start)) == len(errors) or errors[position][0] > end:
            continue
        before, after = _completion(code[start:end])
        statement = before + code[start:end] + after
        if end - start <= _MAX_STATEMENT and not parses(statement):
            for first, last in _rejected_expressions(statement, parses):
                lost.append((start + first - len(before), start + last - len(before)))
                result[slice(*lost[-1])] = b"...".ljust(last - first)
            if (rejected := rejected + 1) == _MAX_STATEMENTS:
                break
    return bytes(result), sorted(lost)


def _logical_lines(code: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    for token, brackets in _tokens(code + b"\n"):
        if token.lastgroup == "gap" and not brackets:
            yield start, token.start()
            start = token.end()


def _completion(line: bytes) -> tuple[bytes, bytes]:
    """The text before and after a logical line that makes it a whole statement."""
    keyword = re.match(rb"\w*", line)
    opens_block = line.rstrip().endswith(b":")
    word = keyword[0] if keyword and opens_block else b""
    if word in (b"else", b"try", b"finally") or line.startswith(b"@"):
        return (b"", b"\ndef _():0\n") if line.startswith(b"@") else (b"#", b"\n")
    return _CLAUSES.get(word, b""), (b"\n case 0:0\n" if word == b"match" else b"0\n" if opens_block else b"\n")


def _rejected_expressions(statement: bytes, parses: Callable[[bytes], bool]) -> list[tuple[int, int]]:
    """The spans of the smallest expressions without which the statement parses; none if it is not valid Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(statement.decode())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    line_starts = [0, 0, *accumulate(len(line) for line in statement.splitlines(keepends=True))]

    def span(node: ast.expr) -> tuple[int, int]:
        return line_starts[node.lineno] + node.col_offset, line_starts[node.end_lineno or 0] + (
            node.end_col_offset or 0
        )

    def outermost(node: ast.AST) -> Iterator[ast.expr]:
        for child in () if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr) or isinstance(getattr(child, "ctx", None), ast.Store | ast.Del):
                yield from outermost(child)
            elif span(child)[1] - span(child)[0] >= len(b"..."):
                yield child

    def parses_without(nodes: list[ast.expr]) -> bool:
        rest = bytearray(statement)
        for first, last in map(span, nodes):
            rest[first:last] = b"...".ljust(last - first)
        return parses(bytes(rest))

    pending, rejected = list(outermost(tree)), list[ast.expr]()
    if not parses_without(pending):
        return []
    while pending:  # put each back: whole if that parses, else without its own operands
        node = pending.pop()
        if not parses_without(pending + rejected):
            operands = list(outermost(node))
            if operands and parses_without(pending + rejected + operands):
                pending += operands
            else:
                rejected.append(node)
    return list(map(span, rejected))
