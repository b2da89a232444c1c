"""Scores search against queries with known answers, beside baselines."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from apimine.errors import ApimineError
from apimine.evaluation import sheets
from apimine.index.executor import Executor
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope, problem_notes
from apimine.index.view import View
from apimine.languages import LANGUAGES
from apimine.search.answering import views_for
from apimine.search.catalogue import Entry
from apimine.search.embedding import Embedder, Meaning
from apimine.search.fields import CONSTRUCTOR
from apimine.search.functions import FunctionSearch
from apimine.search.index import SearchIndex
from apimine.search.question import MAX_LENGTH, Question
from apimine.search.ranking import ApiSearch
from apimine.search.segments import KINDS
from apimine.search.tables import best
from apimine.search.words import terms

CUTOFFS = (1, 3, 5, 10)
DEPTH = 100  # results looked at

_Ranks: TypeAlias = dict[tuple[str, str], list[int | None]]  # by level and method


class Labelled(NamedTuple):
    query: str
    apis: list[str]
    classes: list[str]
    functions: list[str]  # snippet ids, paths, or `path:name`


class Score(NamedTuple):
    success: dict[int, float]  # by cutoff
    mrr: float


class Scored(NamedTuple):
    queries: int
    left_out: int  # whose answers the corpora do not know
    levels: dict[str, dict[str, Score]]  # by level, then by method


def read_queries(path: Path) -> list[Labelled]:
    found = []
    for where, record in sheets.json_lines(path, "query"):
        query, answers = record["query"], [record.get(key) or [] for key in Labelled._fields[1:]]
        if not isinstance(query, str) or not all(map(_is_strings, answers)):
            raise ApimineError(f"{where}: the query must be a string, and answers lists of strings")
        found.append(Labelled(query[:MAX_LENGTH], *answers))
    if not found:
        raise ApimineError(f"{path} holds no query")
    return found


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def score(ranks: Sequence[int | None]) -> Score:
    """From the rank, counted from 1, of each query's first right answer."""
    hits = [rank for rank in ranks if rank]
    success = {cutoff: sum(rank <= cutoff for rank in hits) / len(ranks) for cutoff in CUTOFFS}
    return Score(success, sum(1 / rank for rank in hits) / len(ranks))


def evaluate(
    queries: Sequence[Labelled], scope: Scope, executor: Executor, model: str | None, platform: bool, notes: list[str]
) -> Scored:
    views = views_for(scope, Question())
    if len(views) != 1:
        raise ApimineError("name the queries' language with --language" if views else scope.nothing("source file"))
    notes += problem_notes(scope.problems())
    index = SearchIndex(scope, views[0], executor, notes)
    models: dict[str, Meaning | None] = {"search with model": Embedder(model)} if model else {}
    models["search"] = None
    if any(labelled.functions for labelled in queries):
        kept, ranks = _function_ranks(queries, index.functions(), models)
    else:
        kept, ranks = _api_ranks(queries, ApiSearch(index), models, platform)
    if not kept:
        raise ApimineError("no query has an answer that the corpora know")
    levels: dict[str, dict[str, Score]] = defaultdict(dict)
    for (level, method), found in ranks.items():
        levels[level][method] = score(found)
    return Scored(kept, len(queries) - kept, dict(levels))


class Names:
    """Matches labels with results. A re-exported or an inherited spelling is the same API."""

    def __init__(self, view: View) -> None:
        self._workspace, self.prelude = view.workspace, LANGUAGES[view.language].prelude

    def plain(self, name: str) -> str:
        """Labels may call a constructor by its class's name, and leave out the module that needs no import."""
        return name.strip().replace("()", "").removeprefix(f"{self.prelude}.").removesuffix(CONSTRUCTOR)

    def of_labels(self, labels: Sequence[str]) -> set[str]:
        written = [label.strip().replace("()", "") for label in labels]
        with deep_recursion():
            declared = [name for label in written for name in self._workspace.declared_names(label)]
        return set(map(self.plain, [*written, *declared]))

    def of_result(self, entry: Entry) -> set[str]:
        """Javadoc spells a constructor `java.io.File.File`."""
        api = self.plain(entry.api)
        return {api, self.plain(entry.declared), *[f"{api}.{api.split('.')[-1]}"] * entry.api.endswith(CONSTRUCTOR)}


def _first(results: Sequence[Collection[str]], answers: set[str]) -> int | None:
    """Each result is given by all its names."""
    return next((rank for rank, names in enumerate(results, 1) if not answers.isdisjoint(names)), None)


def _function_ranks(
    queries: Sequence[Labelled], search: FunctionSearch, models: dict[str, Meaning | None]
) -> tuple[int, _Ranks]:
    paths = {file.path for file in search.view.files}
    kept = [item for item in queries if any({name, name.rpartition(":")[0]} & paths for name in item.functions)]
    ranks: _Ranks = defaultdict(list)
    for labelled in kept:
        for method, meaning in models.items():
            rows = [search.at(number)[1] for number, _ in search.rank(Question(labelled.query), DEPTH, meaning)]
            names = [(row.path, f"{row.path}:{row.name}") for row in rows]
            ranks["function", method].append(_first(names, set(labelled.functions)))
    return len(kept), ranks


def _api_ranks(
    queries: Sequence[Labelled], search: ApiSearch, models: dict[str, Meaning | None], platform: bool
) -> tuple[int, _Ranks]:
    def classes_of(number: int) -> tuple[str, ...]:
        """The class or module that a result belongs to; for a class, itself and what holds it."""
        api = entries[number].api.removesuffix(CONSTRUCTOR)
        return *[names.plain(api)] * (KINDS[catalogue.kinds[number]] == "class"), names.plain(api.rpartition(".")[0])

    catalogue, names = search.catalogue, Names(search.view)
    entries = catalogue.entries(range(catalogue.size))
    is_known = catalogue.is_offered & (catalogue.is_platform | (not platform))
    known = {classes_of(number)[0] for number in np.flatnonzero(is_known).tolist()}
    if not known:
        return 0, {}
    baselines = _baselines(search, entries, is_known)

    def results(question: Question) -> Iterator[tuple[str, Sequence[int]]]:
        candidates = search.candidates(question, DEPTH)
        for method, meaning in models.items():
            yield method, [ranked.number for ranked in search.rank(question, candidates, DEPTH, meaning)]
        yield from ((method, rank(question)) for method, rank in baselines.items())

    ranks: _Ranks = defaultdict(list)
    kept = 0
    for labelled in queries:
        apis = names.of_labels(labelled.apis)
        classes = set(map(names.plain, labelled.classes)) or {api.rpartition(".")[0] or names.prelude for api in apis}
        classes |= apis & known
        if classes.isdisjoint(known):
            continue
        kept += 1
        for method, found in results(Question(labelled.query)):
            owners = list(map(classes_of, found))
            ranks["method", method].append(_first([names.of_result(entries[number]) for number in found], apis))
            ranks["class of a result", method].append(_first(owners, classes))
            ranks["class", method].append(_first(list({owner[0]: owner for owner in owners}.values()), classes))
    return kept, ranks


def _baselines(
    search: ApiSearch, entries: Sequence[Entry], is_known: NDArray[np.bool]
) -> dict[str, Callable[[Question], Sequence[int]]]:
    """They offer only APIs of the kind that answers, which search is not told."""
    texts = [" ".join([*api.split(".")[-2:], *{each[1] for each in overloads}]) for _, api, overloads in entries]
    vectoriser = TfidfVectorizer(analyzer=terms, dtype=np.float32)
    by_term = vectoriser.fit_transform(texts).T.tocsr()
    popular = best(np.where(is_known, search.catalogue.caller_counts, -np.inf), DEPTH).tolist()

    def by_doc_comments(question: Question) -> Sequence[int]:
        cosines = (vectoriser.transform([question.task]) @ by_term).toarray()[0]
        return list(best(np.where(is_known, cosines, -np.inf), DEPTH).tolist())

    return {"doc comments": by_doc_comments, "popularity": lambda question: popular}
