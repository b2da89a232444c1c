"""Relates functions by their descriptions and signatures, for `similar --by description` and `compare`."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from apimine.index.executor import Executor
from apimine.index.scope import Scope, problem_notes
from apimine.index.view import View
from apimine.languages.base import File
from apimine.patterns import edits
from apimine.redaction import mask_prose
from apimine.search.callers import own_name
from apimine.search.functions import FunctionRow
from apimine.search.gists import Gist, Relation, gist_of, relate
from apimine.search.index import SearchIndex
from apimine.search.question import MAX_LENGTH, Question
from apimine.search.tables import best
from apimine.search.words import tokens
from apimine.similarity.functions import Function, Functions
from apimine.similarity.nearest import Match, Neighbours, others
from apimine.similarity.pieces import Piece, Span

LEAST_ALIGNMENT = 0.7  # of a function whose description is borrowed
_KEYWORD_CANDIDATES = 100
_LENDERS = 3  # the best described matches, whose undescribed look-alikes match too
_MOST_ALIGNED = 20_000  # bytes
_FEWEST_ALIGNED = 12  # tokens; any two stubs align
_SIGNATURE_SHARE = 0.2


def compare(left: Piece, right: Piece, corpora: Sequence[str], notes: list[str]) -> Relation:
    """With corpora, a piece may borrow its description."""
    if not corpora:
        return relate(gist_of(left), gist_of(right))
    with closing(Executor()) as executor:
        library = Library(Scope(tuple(corpora)), executor, notes)
        return relate(library.gist_of(left), library.gist_of(right))


def counterparts(
    queries: Sequence[Piece], scope: Scope, executor: Executor, limit: int, notes: list[str]
) -> tuple[list[Neighbours], Functions]:
    library = Library(scope, executor, notes)
    functions, found = Functions(scope, indexed=library.size), []
    for query in queries:
        gist = library.gist_of(query)
        if gist.lender:
            notes.append(f"{query.name} borrows the description of {gist.lender}: {gist.description}")
        found.append(others(query, library.matches(gist, limit + 1), functions, limit))
    return found, functions


class _Found(NamedTuple):
    view: View
    file: File
    row: FunctionRow

    @property
    def code(self) -> bytes:
        return self.view.text(self.file)[self.row.start : self.row.end]

    @property
    def gist(self) -> Gist:
        return Gist(own_name(self.row.name), self.row.summary, self.row.signature)

    @property
    def function(self) -> Function:
        row = self.row
        span = Span(row.name, row.line, row.line + self.code.rstrip().count(b"\n"), row.start, row.end)
        return Function(self.view.language, self.file, span, 0, b"", None)


class Library:
    """The functions of the corpora, found through the search index."""

    def __init__(self, scope: Scope, executor: Executor, notes: list[str]) -> None:
        notes += problem_notes(scope.problems())
        self._searches = [SearchIndex(scope, view, executor, notes).functions() for view in scope.views()]
        self.size = sum(search.tables.size for search in self._searches)

    def gist_of(self, piece: Piece) -> Gist:
        """A piece without a description borrows that of the described function most like it."""
        gist = gist_of(piece)
        for _, lender in [] if gist.description else self._alike(piece.language, piece.code, described=True)[:1]:
            return gist._replace(
                description=mask_prose(lender.row.summary), lender=f"{lender.row.path}:{lender.row.line}"
            )
        return gist

    def matches(self, gist: Gist, count: int) -> list[Match]:
        def similarity(other: Gist) -> float:
            _, description, signature = relate(gist, other)
            return (1 - _SIGNATURE_SHARE) * description + _SIGNATURE_SHARE * signature if description else 0

        scores = {
            known: similarity(known.gist) for known in self._candidates(gist.text, max(count, _KEYWORD_CANDIDATES))
        }
        lenders = sorted([known for known in scores if known.row.summary], key=lambda known: -scores[known])
        for lender in lenders[:_LENDERS]:
            for alignment, known in self._alike(lender.view.language, lender.code, described=False):
                borrowed = alignment * similarity(known.gist._replace(description=lender.row.summary))
                scores[known] = max(scores.get(known, 0), borrowed)
        ranked = sorted(filter(scores.get, scores), key=lambda known: -scores[known])
        return [Match(known.function, round(scores[known], 3)) for known in ranked[:count]]

    def _candidates(self, text: str, count: int) -> Iterator[_Found]:
        for search in self._searches:
            fit = search.tables.bm25(Question(text[:MAX_LENGTH]).terms)
            for number in best(np.where(fit > 0, fit, -np.inf), count).tolist():
                yield _Found(search.view, *search.at(number))

    def _alike(self, language: str, code: bytes, *, described: bool) -> Sequence[tuple[float, _Found]]:
        """Candidates that share words with the code, ranked by a global alignment of their tokens."""
        if len(code) > _MOST_ALIGNED or len(lexemes := edits.lexemes(language, code)) < _FEWEST_ALIGNED:
            return []
        keywords = " ".join(dict.fromkeys(tokens(code.decode(errors="replace"))))
        encoded = edits.encode(lexemes)
        aligned = [
            (edits.similarity(encoded, edits.encode(edits.lexemes(known.view.language, known.code))), known)
            for known in self._candidates(keywords, _KEYWORD_CANDIDATES)
            if bool(known.row.summary) == described and known.row.end - known.row.start <= 3 * len(code)
        ]
        return sorted([pair for pair in aligned if pair[0] >= LEAST_ALIGNMENT], key=lambda pair: -pair[0])
