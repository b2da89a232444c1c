"""Finds the corpora's own functions and snippets, for `search --functions` and `similar --by description`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from apimine.corpora.files import digest
from apimine.index.positions import Positions
from apimine.index.scope import is_test
from apimine.index.view import View
from apimine.languages import front_end, kinds_of
from apimine.languages.base import File
from apimine.search import conversions
from apimine.search.callers import MOST_TEXT, function_weights, own_name
from apimine.search.embedding import Meaning
from apimine.search.question import Question
from apimine.search.segments import key_of
from apimine.search.signatures import Signature, infer
from apimine.search.tables import Fetch, Floats, Ranked, Table, Tables, TableWriter, best, packed
from apimine.search.words import words

# Of a big collection of projects, such as an environment's packages, only a share of each gives functions.
MANY_PROJECTS, BIG_CORPUS, PROJECT_SHARE = 20, 50_000_000, 1_000_000
# The weights of the evidence, where the best match of the words counts 1.
_TOPICS, _DIRECTION, _IMPLIED_SIGNATURE, _ASKED_SIGNATURE, _TEST, _MEANING = 0.2, 0.5, 0.1, 2, -0.1, 1.4
_CANDIDATES = 200  # that a model reads
_MOST_CODE = 400  # bytes of a function that a model reads
_FUNCTION = np.dtype([("key", np.uint64), ("is_test", bool)])


class FunctionRow(NamedTuple):
    path: str
    name: str
    line: int
    start: int
    end: int
    summary: str  # of its doc comment, or a snippet's description
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    @property
    def signature(self) -> Signature:
        return Signature(self.inputs, self.outputs)


class FunctionSegment:
    """The functions of one corpus."""

    def __init__(self, corpus: int, fetch: Fetch, is_sample: bool) -> None:
        self.corpus, self.is_sample = corpus, is_sample
        self.table = Table("functions", fetch)
        self.records = np.frombuffer(fetch(["functions"])["functions"], _FUNCTION)


class FunctionSearch:
    """The functions of one language, numbered segment after segment."""

    def __init__(self, view: View, segments: Iterable[FunctionSegment]) -> None:
        self.view, self.segments = view, list(segments)
        self.tables = Tables([segment.table for segment in self.segments])
        self.records = np.concatenate([np.empty(0, _FUNCTION), *[segment.records for segment in self.segments]])
        self.analysed = lru_cache(4)(lambda file: view.partition(file).workspace.analyse(file).functions)

    def at(self, number: int) -> tuple[File, FunctionRow]:
        position, row = self.tables.place(number)
        found = FunctionRow(*self.segments[position].table.rows([row])[0])
        return self.view.file(self.segments[position].corpus, found.path), found

    def rank(self, question: Question, count: int, meaning: Meaning | None) -> list[Ranked]:
        fit, typed = self.tables.bm25(question.terms), conversions.signature_fit(self.tables, question)
        scores = fit + _TOPICS * self.tables.topics(question.terms) + _TEST * self.records["is_test"].astype(np.float32)
        scores += _DIRECTION * conversions.direction_fit(self.tables, question) + _IMPLIED_SIGNATURE * typed
        if question.terms and not meaning:
            scores[fit == 0] = -np.inf
        if question.signature:
            scores += np.where(typed > 0, _ASKED_SIGNATURE * typed, -np.inf)
        found = best(scores, max(_CANDIDATES, count))
        final: Floats = scores[found]
        if meaning and question.terms:
            final += _MEANING * meaning(question.task, list(map(self._text, found.tolist())))
        return [Ranked(int(found[position]), float(final[position])) for position in best(final, count)]

    def _text(self, number: int) -> str:
        file, row = self.at(number)
        if row.summary:
            return f"{' '.join(words(row.name))}: {row.summary}"
        code = self.view.text(file)[row.start : min(row.end, row.start + _MOST_CODE)]
        return " ".join(code.decode(errors="ignore").split())


def sample(view: View, files: list[File]) -> list[File]:
    """The files to read. Within a project they are taken in a fixed shuffle, with the tests last."""
    if len({file.project for file in files}) < MANY_PROJECTS or sum(map(view.size, files)) < BIG_CORPUS:
        return files
    chosen, spent = set(), Counter[str]()
    for file in sorted(files, key=lambda file: (is_test(file), digest(file.path))):
        if spent[file.project] < PROJECT_SHARE:
            chosen.add(file)
            spent[file.project] += view.size(file)
    return [file for file in files if file in chosen]


def read_files(view: View, files: Mapping[File, None]) -> dict[File, Any]:
    """Runs in a worker. Inferring a signature takes the function's data flow, which the index does not hold."""
    facts = {}
    for file in files:
        with view.attempt(file):
            facts[file] = _read(view, file)
    return facts


def _read(view: View, file: File) -> list[Any]:
    code, describe = view.text(file), front_end(view.language).describe
    positions, given = Positions(code), view.corpora[file.corpus].descriptions().get(file.path, "")
    found = []
    for function in view.partition(file).workspace.analyse(file).functions:
        if function.is_declaration:
            continue
        name, start, end = function.name, function.start, function.end
        summary, comments = describe(code, start, end)
        signature = infer(function, kinds_of(view.language))
        weights = function_weights(name, f"{given} {summary}", comments, code[start:end], function.owner.split(".")[-1])
        summary = given[:MOST_TEXT] or summary
        weights |= conversions.direction_weights((own_name(name), summary)) | conversions.signature_weights(signature)
        row = file.path, name, positions.at(start)[0], start, end, summary, *signature
        found.append((row, key_of(f"{function.owner}.{name}"), packed(weights)))
    return found


def values(facts: Iterable[tuple[File, Sequence[Any]]]) -> dict[str, bytes]:
    """What a `FunctionSegment` fetches."""
    table, records = TableWriter("functions"), []
    for file, functions in facts:
        for row, key, weights in functions:
            table.add(row, weights)
            records.append((key, is_test(file)))
    return table.values(with_topics=True) | {"functions": np.array(records, _FUNCTION).tobytes()}
