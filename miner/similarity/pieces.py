"""Pieces of code to compare: files, functions and standard input."""

import os
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from apimine.corpora.limits import max_size, too_large
from apimine.corpora.text import to_utf8
from apimine.errors import ApimineError
from apimine.index.positions import Positions
from apimine.index.recursion import deep_recursion
from apimine.languages import LANGUAGES, front_end, vocabulary_of
from apimine.patterns.edits import Lexeme, lexemes
from apimine.redaction import masked_snippet
from apimine.similarity.graph import PropertyGraph, build

if TYPE_CHECKING:
    import networkx as nx

STANDARD_INPUT = "-"
SCRIPT = "<script>"
MAX_PIECE = 1_000_000  # bytes
MAX_QUERIES = 1000
_LISTED = 10


class Span(NamedTuple):
    """A function in a file."""

    name: str
    line: int
    end_line: int
    start: int
    end: int


@dataclass(frozen=True)
class Piece:
    """Code as it is shown and compared: dedented, and with its secrets masked."""

    source: str
    function: str  # empty for a whole file
    language: str
    line: int
    code: bytes
    summary: str = ""  # of its doc comment, which may lie outside `code`; not masked

    @property
    def name(self) -> str:
        return f"{self.source}:{self.function}" if self.function else self.source

    @cached_property
    def tokens(self) -> list[Lexeme]:
        return lexemes(self.language, self.code)

    @cached_property
    def warning(self) -> str:
        has_error = vocabulary_of(self.language).parse(self.code).has_error
        return f"{self.name} has a syntax error; what parses is compared" if has_error else ""

    @cached_property
    def graph(self) -> PropertyGraph:
        try:
            with deep_recursion():
                graph = build(self.language, self.code, vocabulary_of(self.language).parse(self.code))
        except RecursionError:
            raise ApimineError(f"{self.name} is too large or nests too deeply") from None
        if not graph:
            raise ApimineError(f"{self.name} holds no code")
        return graph


def functions_of(language: str, code: bytes, is_snippet: bool = False) -> Iterator[tuple[Span, Node]]:
    """A snippet is one function, however many it defines."""
    vocabulary = vocabulary_of(language)
    root = vocabulary.parse(code)
    nodes = vocabulary.functions(root)
    positions = Positions(code)
    for node in [root] if is_snippet and not (len(nodes) == 1 == root.named_child_count) else nodes:
        start, end = node.start_byte, node.end_byte
        name = node.child_by_field_name("name")
        line = positions.at(start)[0]
        text = code[name.start_byte : name.end_byte].decode(errors="replace") if name else SCRIPT
        yield Span(text, line, line + code[start:end].rstrip().count(b"\n"), start, end), node


def cut(source: str, language: str, code: bytes, span: Span | None = None) -> Piece:
    summary = front_end(language).describe(code, span.start, span.end)[0] if span else ""
    if span is not None:
        line_start = code.rfind(b"\n", 0, span.start) + 1
        code = code[span.start if code[line_start : span.start].strip() else line_start : span.end]
    code = textwrap.dedent(code.decode(errors="replace")).rstrip().encode() + b"\n"
    name, line = (span.name, span.line) if span else ("", 1)
    return Piece(source, name, language, line, masked_snippet(language, code), summary)


def read(
    place: str, language: str | None = None, *, each_function: bool = False, in_doubt: str | None = None
) -> list[Piece]:
    """`FILE`, `FILE:NAME` or `FILE:LINE`, the file being `-` for standard input.

    `language` is for unknown suffixes, and `in_doubt` for when parsing does not tell either.
    """
    path, _, which = (place, "", "") if os.path.exists(place) or ":" not in place else place.rpartition(":")
    source = "<stdin>" if path == STANDARD_INPUT else path
    if path == STANDARD_INPUT:
        raw = sys.stdin.buffer.read(max_size(path) + 1)
    else:
        with open(path, "rb") as file:
            raw = file.read(max_size(path) + 1)
    if len(raw) > max_size(path):
        raise ApimineError(f"{source} is {too_large(path)}")
    text = to_utf8(raw)
    if b"\0" in text:
        raise ApimineError(f"{source} is not text")
    by_suffix = (name for name, row in LANGUAGES.items() if path.lower().endswith(row.suffixes))
    language = next(by_suffix, language) or _language_of(source, text, in_doubt)
    try:
        code = front_end(language).code(path, text)
    except ValueError as error:
        raise ApimineError(f"{source}: {error}") from None
    spans = [span for span, _ in functions_of(language, code)] if which or each_function else []
    if which:
        spans = [_chosen(place, which, spans)]
    if len(spans) > MAX_QUERIES:
        raise ApimineError(f"{place} has more than {MAX_QUERIES:,} functions; name one with :NAME or :LINE")
    if max([span.end - span.start for span in spans] or [len(code)]) > MAX_PIECE:
        raise ApimineError(
            f"{place} has more than 1 MB of code in one piece; name a smaller function with :NAME or :LINE"
        )
    return [cut(source, language, code, span) for span in spans] or [cut(source, language, code)]


def queries(place: str, in_doubt: str | None, notes: list[str]) -> list[Piece]:
    """Each function of the place. One that cannot be compared costs only itself."""
    usable, errors = [], []
    for piece in read(place, each_function=True, in_doubt=in_doubt):
        try:
            usable += [piece] if piece.graph else []
        except ApimineError as error:
            errors.append(error)
    if not usable:
        raise errors[0]
    notes += [*map(str, errors), *[piece.warning for piece in usable if piece.warning]]
    return usable


def exported(place: str) -> "nx.MultiDiGraph[int]":
    """The property graph. Its spans count bytes of its attribute `code`."""
    (piece,) = read(place)
    graph = piece.graph.to_networkx()
    graph.graph.update(name=piece.function, source=piece.source, line=piece.line, code=piece.code.decode())
    return graph


def _language_of(source: str, code: bytes, in_doubt: str | None) -> str:
    fitting = [name for name in LANGUAGES if not vocabulary_of(name).parse(code).has_error]
    if language := fitting[0] if len(fitting) == 1 else in_doubt:
        return language
    raise ApimineError(f"cannot tell the language of {source}; name it with --language")


def _chosen(place: str, which: str, spans: Sequence[Span]) -> Span:
    if which.isdecimal() and len(which) < 10:
        chosen = [span for span in spans if span.line <= int(which) <= span.end_line]
    else:
        chosen = [span for span in spans if span.name == which]
    if len(chosen) != 1:
        listed = ", ".join(f"{span.name} (line {span.line})" for span in (chosen or spans)[:_LISTED])
        raise ApimineError(f"{place} names {len(chosen)} functions; use :NAME or :LINE for one of: {listed or 'none'}")
    return chosen[0]
