"""Reads the words around the uses in one file. The uses come from the index, so nothing is resolved here.

A *caller* is a function, or a stretch of other code, with its words and the APIs that it uses. The *context* of an API
is the words on and just above the lines that use it: literals, variable names, keywords and comments.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from apimine.index.calls import FileUses
from apimine.index.query import CONSTRUCTIONS, Use
from apimine.index.view import View
from apimine.languages import front_end
from apimine.languages.base import File
from apimine.search.fields import bm25
from apimine.search.tables import Packed, Weights, packed
from apimine.search.words import code_terms, terms
from apimine.similarity.pieces import SCRIPT, functions_of

MOST_TEXT = 1200  # bytes that are read of a function's summary, of its comments, and of its code
_LONGEST_LINE = 200  # bytes that are read on each side of a use
_LINES_ABOVE = 3  # that can be part of a context
_MOST_LINES = 12  # of one API in one file that give it context
# The weight of each part of a function, and its usual number of terms.
_NAME, _SUMMARY, _COMMENTS, _CODE, _PLACE = (2, 2.5), (1, 8), (0.5, 15), (0.5, 20), (0.5, 2.5)


class UsedApi(NamedTuple):
    """An API as one file uses it."""

    declared: str  # as in `fields.Api`
    api: str  # as the use spells it
    kind: str  # as in `fields.Api`
    origin: str
    is_in_documentation: bool


class Caller(NamedTuple):
    size: int
    own_uses: int  # of its own project's code, which a reader of an example would not know
    is_documentation: bool
    weights: Packed
    uses: bytes  # pairs of 32-bit numbers: a position among the file's used APIs, and the offset of the first use


class Uses(NamedTuple):
    """What the index holds of one file, reduced to what a worker needs."""

    offsets: dict[UsedApi, list[int]]
    own: list[int]  # the offsets at which it uses its own project's code


def uses_in(indexed: FileUses) -> Uses:
    found = Uses({}, [])
    for use, offsets in indexed:
        if use.target.origin == "project" and not use.is_documentation:
            found.own.extend(offsets)
        if used := _used_api(use):
            found.offsets.setdefault(used, []).extend(offsets)
    return found


@lru_cache(1 << 16)
def _used_api(use: Use) -> UsedApi | None:
    """None for a use that says nothing of how others use an API, such as one inside its own class."""
    target = use.target
    is_internal = use.is_internal and not use.is_documentation
    if not use.is_resolved or is_internal or target.is_remark or target.kind in ("with", "lambda"):
        return None
    home = target.declared_in or target.owner
    if target.is_class or target.name in CONSTRUCTIONS:
        api = target.api if target.name == "new" else target.owner
        return UsedApi(home, api, "class", target.origin, use.is_documentation)
    kind = "field" if target.kind == "access" else "function"
    return UsedApi(f"{home}.{target.name}", target.api, kind, target.origin, use.is_documentation)


def function_weights(name: str, summary: str, comments: str, code: bytes, place: str) -> Weights:
    """BM25F (Robertson, Zaragoza and Taylor, 2004) over the parts of a function. `place` names its class or file."""
    counts: Weights = defaultdict(float)
    for (weight, usual_length), found in (
        (_NAME, terms(own_name(name))),
        (_SUMMARY, terms(summary[:MOST_TEXT])),
        (_COMMENTS, terms(comments[:MOST_TEXT])),
        (_CODE, code_terms(code[:MOST_TEXT].decode(errors="ignore"))),
        (_PLACE, terms(place)),
    ):
        each = weight / (0.7 + 0.3 * len(found) / usual_length)
        for term in found:
            counts[term] += each
    return {term: bm25(count, 1, 1) for term, count in counts.items()}


def own_name(name: str) -> str:
    """Empty for code that has none, such as `<script>`."""
    return "" if name.startswith("<") else name


def callers_in(view: View, file: File, uses: Uses) -> Iterator[Caller]:
    code, describe = view.text(file), front_end(view.language).describe
    place = "" if file.is_snippet else file.path.rpartition("/")[2].rpartition(".")[0]
    given = view.corpora[file.corpus].descriptions().get(file.path, "")
    spans = [] if file.is_page else [span for span, _ in functions_of(view.language, code, file.is_snippet)]
    spans = [span for span in spans if span.name != SCRIPT or span.end - span.start <= 2 * MOST_TEXT]
    starts, own = [span.start for span in spans], sorted(uses.own)
    found: dict[tuple[str, int, int, bool], dict[int, int]] = defaultdict(dict)
    for number, (api, offsets) in enumerate(uses.offsets.items()):
        for offset in sorted(offsets):
            span = spans[at - 1] if (at := bisect_right(starts, offset)) else None
            if span and offset < span.end:
                name, start, end = span.name, span.start, span.end
            else:
                name, start = "", offset - (offset - (span.end if span else 0)) % MOST_TEXT
                end = min([start + MOST_TEXT, len(code), *starts[at : at + 1]])
            found[name, start, end, api.is_in_documentation].setdefault(number, offset)
    for (name, start, end, is_documentation), firsts in found.items():
        summary, comments = describe(code, start, end) if name else ("", "")
        weights = function_weights(name, f"{given} {summary}", comments, code[start:end], place)
        pairs = array("i", [value for pair in firsts.items() for value in pair])
        own_uses = 0 if is_documentation else bisect_right(own, end) - bisect_right(own, start)
        size = min(end - start, MOST_TEXT) if is_documentation else end - start
        yield Caller(size, own_uses, is_documentation, packed(weights), pairs.tobytes())


def contexts_in(code: bytes, uses: Uses) -> list[str]:
    """For each used API, its distinct terms with spaces between them."""
    line_starts = {offset: code.rfind(b"\n", 0, offset) + 1 for offsets in uses.offsets.values() for offset in offsets}
    using = {*line_starts.values(), *[code.rfind(b"\n", 0, offset) + 1 for offset in uses.own]}

    @lru_cache(None)
    def around(start: int) -> list[str]:
        """The line, and those above it that use nothing: a comment, a header, or the prose before an example."""
        line = code[start : start + _LONGEST_LINE].partition(b"\n")[0]
        first = start
        for _ in range(_LINES_ABOVE):
            if not first or (above := code.rfind(b"\n", 0, first - 1) + 1) in using:
                break
            first = above
        return terms((code[max(first, start - _LONGEST_LINE) : start] + line).decode(errors="ignore"))

    return [
        " ".join({term: None for offset in sorted(offsets)[:_MOST_LINES] for term in around(line_starts[offset])})
        for offsets in uses.offsets.values()
    ]
