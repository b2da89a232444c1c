"""From a request to its results: choose the languages, rank, and fetch what is shown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from apimine.corpora import defaults
from apimine.corpora.settings import current_project
from apimine.errors import ApimineError, SourcesChangedError
from apimine.examples.listing import whole_function
from apimine.groum.builder import build
from apimine.groum.usages import Occurrence
from apimine.index.executor import Executor
from apimine.index.positions import Positions
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope, problem_notes
from apimine.index.view import View
from apimine.patterns.answer import Location
from apimine.redaction import mask_prose, masked_declaration
from apimine.search import examples, signatures
from apimine.search.embedding import Embedder, Meaning
from apimine.search.fields import Overload
from apimine.search.functions import FunctionSearch
from apimine.search.index import SearchIndex
from apimine.search.question import Question
from apimine.search.ranking import ApiSearch, RankedApi
from apimine.search.results import ApiResult, FunctionResult, Request, Results
from apimine.search.segments import KINDS
from apimine.search.signatures import Signature
from apimine.search.tables import Floats, Ranked
from apimine.search.words import terms

_SHORTLISTS = (12, 8, 8, 4)  # the callers that are tried as an example: for the first results, and for each later one
_COMPANIONS = 3
_STRAY = 0.02  # a language with a smaller share of the files is searched only on request
_MOST_LISTED = 100_000  # bytes of a function whose code is shown


class _Hit(NamedTuple):
    score: float
    result: Callable[[int], ApiResult | FunctionResult]  # from the number of callers to try; with 0, without code


def answer(
    request: Request, scope: Scope, dependencies: Mapping[str, Sequence[str]], executor: Executor, notes: list[str]
) -> Results:
    """`dependencies` has, by language, the packages that the current project declares."""
    question = Question(request.words, signatures.parse(request.signature) if request.signature else None)
    if not question.terms and not question.signature:
        raise ApimineError('say what to search for, such as "read a file line by line", or give --signature')
    notes += problem_notes(scope.problems())
    meaning = Embedder(request.model) if request.model else None
    views = views_for(scope, question)
    if views and question.language and question.language not in [view.language for view in views]:
        notes.append(f"no {question.language.title()} code is searched; the results are in another language")
    hits: list[_Hit] = []
    sampled: set[int] = set()
    for view in views:
        index = SearchIndex(scope, view, executor, notes)
        if request.functions:
            functions = index.functions()
            sampled.update(segment.corpus for segment in functions.segments if segment.is_sample)
            ranked = functions.rank(question, request.limit, meaning)
            hits += [_Hit(each.score, partial(_function_result, functions, each)) for each in ranked]
        else:
            hits += _api_hits(ApiSearch(index, dependencies[view.language]), question, request.limit, meaning, executor)
    hits = sorted(hits, key=lambda hit: -hit.score)[: request.limit]
    with deep_recursion():
        found = [
            hit.result(
                _SHORTLISTS[min(place, len(_SHORTLISTS) - 1)] * (request.examples is None or place < request.examples)
            )
            for place, hit in enumerate(hits)
        ]
    names = dict(enumerate(corpus.name for corpus in scope.corpora))
    searched = tuple(name for at, name in names.items() if any(view.listings[at].entries for view in views))
    languages = tuple(view.language for view in views)
    return Results(request, searched, languages, tuple(found), tuple(names[at] for at in sorted(sampled)))


def views_for(scope: Scope, question: Question) -> list[View]:
    """The language that the words name; else those of the corpora, or of the current project among the defaults."""
    views = scope.views()
    if named := [view for view in views if view.language == question.language]:
        return named
    counts = [sum(file.corpus == 0 for file in view.files) for view in views]
    if not (any(counts) and defaults.uses_defaults(scope.corpus) and current_project(Path.cwd())):
        counts = [len(view.files) for view in views]
    return [view for view, count in zip(views, counts, strict=True) if count >= _STRAY * sum(counts)]


def _api_hits(
    search: ApiSearch, question: Question, count: int, meaning: Meaning | None, executor: Executor
) -> Iterator[_Hit]:
    candidates = search.candidates(question, count)
    for ranked in search.rank(question, candidates, count, meaning):
        yield _Hit(ranked.score, partial(_api_result, search, question, ranked, candidates.caller_fit, executor))


def _api_result(
    search: ApiSearch, question: Question, ranked: RankedApi, fit: Floats, executor: Executor, tried: int
) -> ApiResult:
    view, catalogue, (number, entry, score) = search.view, search.catalogue, ranked
    declaration, summary, *signature = max(entry.overloads, key=partial(_fit, question), default=("", "", (), ()))
    example = None
    if tried and (uses := examples.shortlist(view, catalogue, number, fit, tried)):
        with suppress(SourcesChangedError):
            example = examples.example_among(view, entry.api, KINDS[catalogue.kinds[number]] == "class", uses, executor)
    return ApiResult(
        api=entry.api,
        language=view.language,
        score=score,
        declaration=masked_declaration(view.language, declaration),
        signature=str(Signature(*signature)) if any(signature) else "",
        summary=mask_prose(summary),
        callers=int(catalogue.caller_counts[number]),
        used_with=tuple(companion.api for companion in catalogue.entries(catalogue.companions(number, _COMPANIONS))),
        example=example,
    )


def _fit(question: Question, overload: Overload) -> tuple[float, int, bool, int]:
    """Orders overloads by their types, then by their words; of equals, the simplest is best."""
    declaration, summary, inputs, outputs = overload
    wanted = question.signature or question.implied
    typed = signatures.similarity(wanted, Signature(inputs, outputs)) if wanted else 0
    return typed, len({*question.terms} & {*terms(f"{declaration} {summary}")}), bool(summary), -len(inputs)


def _function_result(search: FunctionSearch, ranked: Ranked, tried: int) -> FunctionResult:
    view, (file, row) = search.view, search.at(ranked.number)
    code, listing = view.text(file), None
    for function in search.analysed(file) if tried and row.end - row.start <= _MOST_LISTED else ():
        if (function.start, function.end) == (row.start, row.end) and not function.is_declaration:
            listing = whole_function(Occurrence(view.language, code, function, build(function), []))
    location = Location(view.corpora[file.corpus].name, row.path, *Positions(code).at(row.start), file.project)
    summary = mask_prose(row.summary)
    return FunctionResult(row.name, view.language, ranked.score, str(row.signature), summary, location, listing)
