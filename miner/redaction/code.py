"""Masks a function, a snippet or a declaration."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeAlias

from tree_sitter import Node

from apimine.groum.form import Function
from apimine.groum.usages import Occurrence
from apimine.index.recursion import deep_recursion
from apimine.index.snippet import analysed
from apimine.languages.base import Documentation
from apimine.redaction import syntax, templates
from apimine.redaction.flow import Flow
from apimine.redaction.names import Suspicion
from apimine.redaction.shapes import HOLE, number_threshold, threshold
from apimine.redaction.syntax import Source
from apimine.redaction.text import MASK, Span, mask_prose, masked_text, secret_spans

Edits: TypeAlias = Mapping[int, tuple[int, str]]  # from where a span starts to where it ends, and what takes its place

_MAY_HOLD_SECRET = re.compile(rb"""["'#]|/[/*]|\d{4}|\d\s*,\s*[-(\d]""")
_COMMENT_MARKS = re.compile(r"(?m)^[ \t]*+(?:#++|/[/*]++|\*++/?|>>>|\.\.\.)|\*/$")
_LOOKS_LIKE_CODE = re.compile(r"""[=(,] ?[bf]?["']""")
_SHORTEST_KEY = 8  # bytes or characters in an array


def masks(occurrence: Occurrence, start: int, end: int) -> Edits:
    """The replacements for the strings, numbers and comments between two offsets of `occurrence.code`.

    Each replaces one whole token and keeps its line breaks. The rest of the file is read as far as a value flows.
    """
    if not _MAY_HOLD_SECRET.search(occurrence.code, start, end):
        return {}
    return _edits(_flow(_source(occurrence.language, occurrence.code), [occurrence.function]), start, end)


def masked_code(occurrence: Occurrence, start: int, end: int) -> str:
    """The code between two offsets of `occurrence.code`, with its secrets masked."""
    edits = {at - start: (stop - start, text) for at, (stop, text) in masks(occurrence, start, end).items()}
    return spliced(occurrence.code[start:end], edits).decode()


def is_safe_to_quote(literal: str) -> bool:
    """Whether a literal, as written, looks like no password, key or PIN.

    A plain word passes. Only `masks`, which sees where the word goes, can tell whether it is a password.
    """
    quoted = re.fullmatch(r"""(?s)[A-Za-z]{0,2}("{3}|'{3}|"|')(.*)\1""", literal)
    if quoted is None:
        return number_threshold(literal) > Suspicion.LIKELY or len(literal) <= 5
    return threshold(quoted[2]) > Suspicion.NEARBY and not secret_spans(quoted[2])


def spliced(code: bytes, edits: Edits) -> bytes:
    """Every line keeps its number, and an edit inside an earlier one is void."""
    pieces, at = [], 0
    for start, (end, text) in sorted(edits.items()):
        if start >= at:
            pieces += [code[at:start], text.encode(), b"\n" * (code.count(b"\n", start, end) - text.count("\n"))]
            at = end
    return b"".join([*pieces, code[at:]])


def masked_snippet(language: str, code: bytes) -> bytes:
    """For code that belongs to no corpus. It may be broken."""
    if not _MAY_HOLD_SECRET.search(code):
        return code
    with deep_recursion():
        functions = analysed(language, code)
    return spliced(code, _edits(_flow(Source(language, code), functions), 0, len(code)))


def masked_declaration(language: str, declaration: str) -> str:
    """A parameter's default can be a secret."""
    if "=" not in declaration:
        return declaration
    code = declaration.encode()
    return spliced(code, _edits(_flow(Source(language, code), []), 0, len(code))).decode()


def shown_documentation(language: str, entry: Documentation) -> Documentation:
    signature = masked_declaration(language, entry.signature)
    return entry._replace(signature=signature, summary=mask_prose(entry.summary), details="")


_source = lru_cache(maxsize=8)(Source)  # an example asks for its function and then for the fields that it names


def _flow(source: Source, functions: Iterable[Function]) -> Flow:
    return Flow(source, _parameter_names(*functions))


@lru_cache(maxsize=2)  # a summary asks once for each literal of a function
def _parameter_names(*functions: Function) -> dict[int, tuple[str, ...]]:
    return {call.at: call.target.parameter_names for function in functions for call in function.calls}


def _edits(flow: Flow, start: int, end: int) -> Edits:
    edits = {}
    for first, last, node in flow.source.tokens(start, end):
        if spans := [(left - first, right - first) for left, right in _secrets(flow, first, last, node)]:
            text = masked_text(flow.source.text[first:last], spans)
            if node and node.type in syntax.NUMBERS:
                text = "0"
            elif node and node.type == "character_literal":
                text = text.replace(MASK, MASK[0])
            if text != flow.source.text[first:last]:
                edits[first] = last, text.encode("ascii", "surrogateescape").decode(errors="replace")
    return edits


def _secrets(flow: Flow, start: int, end: int, node: Node | None, is_commented_out: bool = False) -> Iterator[Span]:
    """The secret parts of one token."""
    source = flow.source
    if node is None or node.type in syntax.COMMENTS:
        yield from _in_prose(source, start, end, is_commented_out)
    elif node.type in syntax.NUMBERS:
        if flow.is_secret(node, number_threshold(source.text_of(node))) or _is_part_of_key(flow, node):
            yield start, end
    elif node.type == "string" and (outer := source.parent(node)) and outer.type == "expression_statement":
        # a docstring
        first, last = source.fragments(node)[0], source.fragments(node)[-1]
        yield from _in_prose(source, first.start, last.start + len(last.text), is_commented_out)
    else:
        for _, at, text in _secret_parts(flow, node):
            yield at, at + len(re.sub(r"(?:\\[rn]){1,2}$", "", text))
        yield from flow.places.of(node).spans
        for field in [
            part.node for part in source.fragments(node)
        ]:  # the fields of an f-string can hold strings of their own
            for token in source.tokens(field.start_byte, field.end_byte) if field != node else ():
                yield from _secrets(flow, *token, is_commented_out)


def _secret_parts(flow: Flow, string: Node) -> list[syntax.Fragment]:
    """All of a string if it goes where a secret belongs; otherwise what its own text gives away."""
    fragments, text = flow.source.fragments(string), flow.source.content(string)
    if not (flow.is_secret(string, threshold(text)) or (len(text) == 1 and _is_part_of_key(flow, string))):
        fragments = list(templates.secret_fragments(fragments, flow.source.around(string)))
    elif HOLE in text:
        fragments = [part for part in fragments if part.text.isalnum() or threshold(part.text) <= Suspicion.DOUBTFUL]
    return [part for part in fragments if part.node == string]


def _is_part_of_key(flow: Flow, node: Node) -> bool:
    """Whether it is one of the bytes or characters in an array that is a secret."""
    array = flow.source.parent(node)
    while array and array.type in ("cast_expression", "unary_expression"):
        array = flow.source.parent(array)
    if array is None or array.type not in syntax.LISTS:
        return False
    return flow.is_secret(array, Suspicion.LIKELY if array.named_child_count >= _SHORTEST_KEY else Suspicion.SURE)


def _in_prose(source: Source, start: int, end: int, is_commented_out: bool) -> Iterator[Span]:
    """A comment or docstring is searched as text and, if it may hold code, as code too."""
    text = source.text[start:end]
    spans = secret_spans(text.removesuffix("*/"))
    if not is_commented_out and _LOOKS_LIKE_CODE.search(text):
        code = _COMMENT_MARKS.sub(lambda mark: " " * len(mark[0]), text).encode("ascii", "surrogateescape")
        flow = _flow(Source(source.language, code), [])
        spans += [span for token in flow.source.tokens(0, len(code)) for span in _secrets(flow, *token, True)]
    return ((start + left, start + right) for left, right in spans)
