"""Every function of the corpora with its features, cached file by file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tree_sitter import Node

from apimine.index.executor import Executor
from apimine.index.facts import content_versions, file_facts
from apimine.index.scope import Scope, problem_notes
from apimine.index.store import content_digest
from apimine.index.view import View
from apimine.kernels import CPU
from apimine.languages.base import File
from apimine.patterns import edits
from apimine.plural import counted
from apimine.similarity import pieces
from apimine.similarity.graph import PropertyGraph, build
from apimine.similarity.kernel import Sparse, vectors
from apimine.similarity.pieces import Piece, Span
from apimine.similarity.sketches import sketches

COLUMNS = 2**26  # features are hashed into so many


class Function(NamedTuple):
    language: str
    file: File
    span: Span
    size: int  # in nodes or tokens
    text: bytes  # a digest that ignores spacing
    data: Any  # the encoded tokens, or the bytes of the columns, values and sketch

    @property
    def lines(self) -> int:
        return self.span.end_line - self.span.line + 1


class Location(NamedTuple):
    corpus: str
    source: str
    function: str
    language: str
    line: int
    end_line: int


@dataclass
class Functions:
    scope: Scope
    all: list[Function] = field(default_factory=list)
    indexed: int = 0  # searched without being loaded

    def location(self, function: Function) -> Location:
        file, span = function.file, function.span
        corpus = self.scope.corpora[file.corpus].name
        return Location(corpus, file.path, span.name, function.language, span.line, span.end_line)

    def piece(self, function: Function) -> Piece:
        code = self.scope.view(function.language).text(function.file)
        return pieces.cut(function.file.path, function.language, code, function.span)

    @cached_property
    def corpora(self) -> list[str]:
        return [corpus.name for corpus in self.scope.corpora]


def graph_rows(graphs: Sequence[PropertyGraph]) -> list[tuple[bytes, bytes, bytes]]:
    """What is kept of each graph: its columns, its values and its sketch."""
    features = vectors(graphs)
    columns = (features.keys % np.uint64(COLUMNS)).astype(np.int32)[features.column]
    order = np.argsort(features.row.astype(np.int64) << 31 | columns, kind="stable")
    columns, values = columns[order], features.value[order].astype(np.float16)
    offsets = CPU.offsets(np.bincount(features.row, minlength=len(graphs)))
    return [
        (columns[start:stop].tobytes(), values[start:stop].tobytes(), sketch.tobytes())
        for (start, stop), sketch in zip(pairwise(offsets.tolist()), sketches(columns, offsets), strict=True)
    ]


def matrix_of(rows: Sequence[tuple[bytes, bytes, bytes]]) -> Sparse:
    from scipy.sparse import csr_array

    columns = np.frombuffer(bytearray().join([row[0] for row in rows]), np.int32)
    values = np.frombuffer(b"".join([row[1] for row in rows]), np.float16).astype(np.float32)
    counts = np.array([len(row[0]) // 4 for row in rows], np.int64)
    offsets = CPU.offsets(counts)
    values /= np.repeat(np.sqrt(np.add.reduceat(values * values, offsets[:-1])), counts)  # undoes most of the rounding
    matrix = csr_array((values, columns, offsets.astype(np.int32)), shape=(len(rows), COLUMNS))
    matrix.sum_duplicates()  # with a column twice in a row, SciPy would multiply through a dense row
    return matrix


def load(scope: Scope, executor: Executor, method: str, notes: list[str]) -> Functions:
    """In the order of languages, corpora, paths and lines."""
    found, problems, skipped = Functions(scope), scope.problems(), 0
    for view in scope.views():
        versions = content_versions(view, list(filter(scope.wants, view.files)))
        kind, describe = f"functions as {method}", partial(_describe, method)
        for file, (lost, records) in file_facts(view, kind, describe, versions, executor, problems):
            skipped += lost
            found.all += [Function(view.language, file, Span(*span), *rest) for span, *rest in records]
    notes += problem_notes(problems)
    if skipped:
        notes.append(f"skipped {counted(skipped, 'function')} with a syntax error or nesting past the limit")
    return found


def _describe(method: str, view: View, files: Iterable[File]) -> dict[File, Any]:
    """For each file: the number of functions lost, and what `Function` holds of the others."""
    described, kept = {}, []
    for file in files:
        with view.attempt(file):
            described[file] = _functions_in(view.language, view.text(file), file.is_snippet, method)
            kept += described[file][1]
    if method == "graph" and kept:
        for record, row in zip(kept, graph_rows([record[-1] for record in kept]), strict=True):
            record[-1] = row
    return described


def _functions_in(language: str, code: bytes, is_snippet: bool, method: str) -> tuple[int, list[list[Any]]]:
    lost, records = 0, []
    for span, node in pieces.functions_of(language, code, is_snippet):
        made = None if node.has_error and not is_snippet else _represent(language, code, node, method)
        lost += made is None
        if made and made[0]:
            text = content_digest(b"".join(code[span.start : span.end].split()))
            records.append([tuple(span), made[0], text, made[1]])
    return lost, records


def _represent(language: str, code: bytes, node: Node, method: str) -> tuple[int, PropertyGraph | str] | None:
    if method == "tokens":
        tokens = edits.lexemes(language, code[node.start_byte : node.end_byte])
        return len(tokens), edits.encode(tokens)
    try:
        graph = build(language, code, node)
    except RecursionError:
        return None
    return len(graph), graph


def similarities(matrix: Sparse, query: Sparse) -> Iterator[NDArray[np.float32]]:
    """For each row of `query`, its products with all the rows of `matrix`."""
    from scipy.sparse import csr_array

    wanted, narrow = np.unique(query.indices, return_inverse=True)
    # A table of the low bits rules out most entries at a fraction of the cost of a search.
    table = np.zeros(1 << 22, bool)
    table[wanted & (len(table) - 1)] = True
    entries = np.flatnonzero(table[matrix.indices & (len(table) - 1)])
    columns = np.searchsorted(wanted, matrix.indices[entries]).clip(max=len(wanted) - 1)
    values = matrix.data[entries] * (wanted[columns] == matrix.indices[entries])
    shared = csr_array((values, columns, np.searchsorted(entries, matrix.indptr)), shape=(matrix.shape[0], len(wanted)))
    for start, stop in pairwise(query.indptr):
        yield shared @ np.bincount(narrow[start:stop], query.data[start:stop], len(wanted)).astype(np.float32)
