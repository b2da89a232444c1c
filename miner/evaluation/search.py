"""Scores search against queries with known answers, beside baselines."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from apimine.errors import ApimineError
from apimine.evaluation import sheets
from apimine.index.executor import Executor
from apimine.index.scope import Scope, problem_notes
from apimine.languages import LANGUAGES
from apimine.search.answering import Finder, load_model, views_for
from apimine.search.index import segments_of
from apimine.search.matching import best
from apimine.search.question import MAX_LENGTH, Question
from apimine.search.ranking import Meaning, Ranker
from apimine.search.segments import ApiRow, Sought
from apimine.search.tables import Floats
from apimine.search.words import terms

CUTOFFS = (1, 3, 5, 10)
DEPTH = 100  # results looked at

Method: TypeAlias = Callable[[Question], Sequence[int]]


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
    sought: Sought = "functions" if any(labelled.functions for labelled in queries) else "apis"
    meaning, ranker = load_model(model), Ranker(segments_of(scope, views[0], sought, executor, notes))
    if sought == "functions":
        finders = {"search": Finder(views[0], ranker, None)}
        finders |= {"search with model": Finder(views[0], ranker, meaning)} if meaning else {}
        kept, ranks = _function_ranks(queries, finders, ranker)
    else:
        kept, ranks = _api_ranks(queries, ranker, meaning, LANGUAGES[views[0].language].prelude, platform)
    if not kept:
        raise ApimineError("no query has an answer that the corpora know")
    levels: dict[str, dict[str, Score]] = defaultdict(dict)
    for (level, method), found in ranks.items():
        levels[level][method] = score(found)
    return Scored(kept, len(queries) - kept, dict(levels))


_Ranks: TypeAlias = dict[tuple[str, str], list[int | None]]


def _first(results: Sequence[Collection[str]], answers: set[str]) -> int | None:
    """Each result is given by all its names."""
    return next((rank for rank, names in enumerate(results, 1) if not answers.isdisjoint(names)), None)


def _function_ranks(queries: Sequence[Labelled], finders: dict[str, Finder], ranker: Ranker) -> tuple[int, _Ranks]:
    def names(number: int) -> tuple[str, str]:
        row = ranker.function(number)[1]
        return row.path, f"{row.path}:{row.name}"

    paths = {file.path for file in finders["search"].view.files}
    kept = [item for item in queries if any({name, name.rpartition(":")[0]} & paths for name in item.functions)]
    ranks: _Ranks = defaultdict(list)
    for labelled in kept:
        for method, finder in finders.items():
            found = finder.rank(Question(labelled.query), DEPTH, functions=True)
            ranks["function", method].append(_first([names(number) for number, _ in found], set(labelled.functions)))
    return len(kept), ranks


def _api_ranks(
    queries: Sequence[Labelled], ranker: Ranker, meaning: Meaning | None, prelude: str, platform: bool
) -> tuple[int, _Ranks]:
    def plain(name: str) -> str:
        """Labels call a constructor by its class's name, and leave out the module that needs no import."""
        return name.strip().replace("()", "").removeprefix(f"{prelude}.").removesuffix(".new")

    def methods_named(api: str) -> set[str]:
        return {plain(api), f"{plain(api)}.{api.split('.')[-2]}"} if api.endswith(".new") else {plain(api)}

    def classes_named(api: str) -> tuple[str, ...]:
        return plain(api.rpartition(".")[0]), plain(api.removesuffix(".new").rpartition(".")[0])

    rows = ranker.api_rows(range(ranker.size))
    is_known = ranker.priors["platform"] > 0 if platform else np.ones(ranker.size, bool)
    known = {plain(rows[number].api.rpartition(".")[0]) for number in np.flatnonzero(is_known)}
    if not known:
        return 0, {}
    methods = _methods(ranker, rows, is_known, meaning)
    ranks: _Ranks = defaultdict(list)
    kept = 0
    for labelled in queries:
        apis = set(map(plain, labelled.apis))
        classes = set(map(plain, labelled.classes)) or {api.rpartition(".")[0] or prelude for api in apis}
        classes |= apis & known
        if classes.isdisjoint(known):
            continue
        kept += 1
        for name, method in methods.items():
            found = [rows[number].api for number in method(Question(labelled.query))]
            owners = list(map(classes_named, found))
            ranks["method", name].append(_first(list(map(methods_named, found)), apis))
            ranks["class of a result", name].append(_first(owners, classes))
            ranks["class", name].append(_first(list({owner[0]: owner for owner in owners}.values()), classes))
    return kept, ranks


def _methods(
    ranker: Ranker, rows: Sequence[ApiRow], is_known: NDArray[np.bool], meaning: Meaning | None
) -> dict[str, Method]:
    """The baselines offer only APIs of the kind that answers, which search is not told."""

    def search(model: Meaning | None) -> Method:
        return lambda question: [at for at, _ in ranker.apis(question, ranker.described(question), DEPTH, model)]

    cosines, uses = _doc_search(rows), np.array(list(map(ranker.uses, range(ranker.size))), np.float32)
    popular = best(np.where(is_known, uses, -np.inf), DEPTH).tolist()
    return {
        **({"search with model": search(meaning)} if meaning else {}),
        "search": search(None),
        "doc comments": lambda question: best(np.where(is_known, cosines(question), -np.inf), DEPTH).tolist(),
        "popularity": lambda question: popular,
    }


def _doc_search(rows: Sequence[ApiRow]) -> Callable[[Question], Floats]:
    """TF-IDF cosine with each API's class name, own name and summaries."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    values: list[int] = []
    ends = [0]
    for row in rows:
        counts = Counter(terms(" ".join([*row.api.split(".")[-2:], *{found[1] for found in row.overloads}])))
        columns += [numbers[term] for term in counts]
        values += counts.values()
        ends.append(len(columns))
    rarity = np.log(len(rows) / np.bincount(columns)) + 1
    weights, holders = np.array(values) * rarity[columns], np.repeat(np.arange(len(rows)), np.diff(ends))
    units = np.asarray(weights / np.sqrt(np.bincount(holders, weights**2))[holders], np.float32)
    by_term = csc_array((units, (holders, np.array(columns))), shape=(len(rows), len(numbers)))

    def cosines(question: Question) -> Floats:
        asked = [numbers[term] for term in question.terms if term in numbers]
        return np.asarray(by_term[:, asked] @ rarity[asked], np.float32)

    return cosines
