"""From a request to its results: choose the languages, rank, and fetch what is shown."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from apimine.corpora import defaults
from apimine.corpora.settings import current_project
from apimine.errors import ApimineError, SourcesChangedError
from apimine.examples import traits
from apimine.examples.choice import Candidate, ExampleRequest, best_example
from apimine.examples.finished import finished_example
from apimine.examples.listing import whole_function
from apimine.groum.builder import build
from apimine.groum.usages import Occurrence
from apimine.index.executor import Executor
from apimine.index.query import Matcher, Query
from apimine.index.scope import Scope, is_test, problem_notes
from apimine.index.uses import Usage, UseReader
from apimine.index.view import Positions, View, deep_recursion
from apimine.patterns.answer import Example, Location
from apimine.patterns.mining import example_of
from apimine.redaction import mask_prose, masked_declaration
from apimine.search import signatures
from apimine.search.index import segments_of
from apimine.search.question import Question
from apimine.search.ranking import Caller, Meaning, Ranked, Ranker
from apimine.search.request import ApiResult, FunctionResult, Request, Results
from apimine.search.segments import ApiRow, Sought
from apimine.search.signatures import Signature
from apimine.search.tables import Floats
from apimine.search.words import terms, words
from apimine.usage.roles import Role, Step, Subject
from apimine.usage.slicer import slice_of
from apimine.usage.slices import label_of

_EXAMPLE_CANDIDATES = 3
_HANDICAP = 0.5  # how much better an example must read to displace one that the words fit better
_MISFIT = 1.5  # and more so for the gap between their fits
_DRIVES_LOOP = label_of(Step(Subject.RESULT, Role.DECIDES, "LOOP"))
_COMPANIONS = 3
_STRAY = 0.02  # a language with a smaller share of the files is searched only on request
_MOST_LISTED = 100_000  # bytes of a function whose code is shown
_MOST_CODE = 400  # bytes of a function that a model reads


def answer(request: Request, scope: Scope, executor: Executor, notes: list[str]) -> Results:
    question = Question(request.words, signatures.parse(request.signature) if request.signature else None)
    if not question.terms and not question.signature:
        raise ApimineError('say what to search for, such as "read a file line by line", or give --signature')
    notes += problem_notes(scope.problems())
    meaning = load_model(request.model)
    views = views_for(scope, question)
    if views and question.language and question.language not in [view.language for view in views]:
        notes.append(f"no {question.language.title()} code is searched; the results are in another language")
    sought: Sought = "functions" if request.functions else "apis"
    finders = [Finder(view, Ranker(segments_of(scope, view, sought, executor, notes)), meaning) for view in views]
    ranked = [(finder, item) for finder in finders for item in finder.rank(question, request.limit, request.functions)]
    ranked = sorted(ranked, key=lambda pair: -pair[1].score)[: request.limit]
    with deep_recursion():
        found = [
            finder.function(item, with_code) if request.functions else finder.api(question, item, with_code)
            for place, (finder, item) in enumerate(ranked)
            for with_code in [request.examples is None or place < request.examples]
        ]
    searched = [
        corpus.name for at, corpus in enumerate(scope.corpora) if any(view.listings[at].entries for view in views)
    ]
    partly = {segment.corpus for finder in finders for segment in finder.ranker.segments if segment.is_sample}
    sampled = [corpus.name for at, corpus in enumerate(scope.corpora) if at in partly]
    return Results(request, tuple(searched), tuple(view.language for view in views), tuple(found), tuple(sampled))


def load_model(name: str | None) -> Meaning | None:
    if name is None:
        return None
    from apimine.search.embedding import Embedder

    return Embedder(name)


def views_for(scope: Scope, question: Question) -> list[View]:
    """The language that the words name; else those of the corpora, or of the current project among the defaults."""
    views = scope.views()
    if named := [view for view in views if view.language == question.language]:
        return named
    counts = [sum(file.corpus == 0 for file in view.files) for view in views]
    if not (any(counts) and defaults.uses_defaults(scope.corpus) and current_project(Path.cwd())):
        counts = [len(view.files) for view in views]
    return [view for view, count in zip(views, counts, strict=True) if count >= _STRAY * sum(counts)]


class Finder:
    """Searches one language."""

    def __init__(self, view: View, ranker: Ranker, meaning: Meaning | None) -> None:
        self.view = view
        self.ranker = ranker
        self._meaning = meaning
        self._described: Floats
        self._analysed = lru_cache(4)(lambda file: view.partition(file).workspace.analyse(file))

    def rank(self, question: Question, count: int, functions: bool) -> list[Ranked]:
        if functions:
            return self.ranker.functions(question, count, self._meaning, self._text)
        self._described = self.ranker.described(question)
        return self.ranker.apis(question, self._described, count, self._meaning)

    def api(self, question: Question, ranked: Ranked, with_example: bool) -> ApiResult:
        ranker, number = self.ranker, ranked.number
        row, *companions = ranker.api_rows([number, *ranker.usual_companions(number, _COMPANIONS)])
        declaration, summary, signature = _overload(row, question)
        callers = ranker.best_callers(number, self._described, _EXAMPLE_CANDIDATES) if with_example else []
        return ApiResult(
            api=row.api,
            language=self.view.language,
            score=ranked.score,
            declaration=masked_declaration(self.view.language, declaration),
            signature=signature,
            summary=mask_prose(summary),
            callers=ranker.uses(number),
            used_with=tuple(companion.api for companion in companions),
            example=self._example(row.api, callers) if callers else None,
        )

    def _example(self, api: str, callers: Sequence[Caller]) -> Example | None:
        view = self.view
        # The index says which call is meant, so its name alone must match, whatever the receiver.
        name = ".".join(api.split(".")[-2 if api.endswith(".new") else -1 :])
        reader = UseReader(view, Matcher(Query(name), frozenset(), is_class=False))
        candidates = []
        for place, caller in enumerate(callers):
            file = view.file(caller.corpus, caller.row.path)
            usage = Usage(file, zlib.crc32(view.text(file)), (caller.offset,), (), caller.row.name, b"", False, None)
            handicap = _HANDICAP * place + _MISFIT * (callers[0].fit - caller.fit)
            candidates.append(Candidate(usage, traits.of_place(file.path, is_test(file), False), -handicap))
        try:
            candidates = _with_usual_loop(reader, candidates)
            chosen = best_example(reader, ExampleRequest(api, candidates, telling=[_DRIVES_LOOP]))
        except SourcesChangedError:
            return None
        if chosen is None:
            return None
        shown = candidates[chosen.position].usage
        file, (offset,) = shown.file, shown.offsets
        corpus = view.corpora[file.corpus]
        location = Location(corpus.name, file.path, *Positions(view.text(file)).at(offset), file.project)
        return example_of(finished_example(chosen), location, corpus.provenance(file.path), 0, 0)

    def function(self, ranked: Ranked, with_code: bool) -> FunctionResult:
        view = self.view
        corpus, row = self.ranker.function(ranked.number)
        file = view.file(corpus, row.path)
        code, listing = view.text(file), None
        for function in self._analysed(file).functions if with_code and row.end - row.start <= _MOST_LISTED else ():
            if (function.start, function.end) == (row.start, row.end):
                occurrence = Occurrence(view.language, code, function, build(function), [])
                listing = whole_function(occurrence)
        location = Location(view.corpora[corpus].name, row.path, *Positions(code).at(row.start), file.project)
        signature, summary = str(Signature(row.inputs, row.outputs)), mask_prose(row.summary)
        return FunctionResult(row.name, view.language, ranked.score, signature, summary, location, listing)

    def _text(self, number: int) -> str:
        corpus, row = self.ranker.function(number)
        if row.summary:
            return f"{' '.join(words(row.name))}: {row.summary}"
        code = self.view.text(self.view.file(corpus, row.path))[row.start : min(row.end, row.start + _MOST_CODE)]
        return " ".join(code.decode(errors="ignore").split())


def _with_usual_loop(reader: UseReader, candidates: list[Candidate]) -> list[Candidate]:
    """An example should drive a loop if most of the best callers do. All else that they share may be chance."""
    driving = []
    for candidate in candidates:
        with suppress(LookupError, RecursionError):
            driving += [candidate] * (_DRIVES_LOOP in slice_of(reader.occurrence(candidate.usage)).labels)
    return driving if 2 * len(driving) > len(candidates) else candidates


def _overload(row: ApiRow, question: Question) -> tuple[str, str, str]:
    """The declaration, summary and signature of the overload that fits best."""

    def fit(overload: tuple[str, str, tuple[str, ...], tuple[str, ...]]) -> tuple[float, int, bool, int]:
        declaration, summary, inputs, outputs = overload
        wanted = question.signature or question.implied
        typed = signatures.similarity(wanted, Signature(inputs, outputs)) if wanted else 0
        return typed, len({*question.terms} & {*terms(f"{declaration} {summary}")}), bool(summary), -len(inputs)

    if not row.overloads:
        return "", "", ""
    declaration, summary, inputs, outputs = max(row.overloads, key=fit)
    return declaration, summary, str(Signature(inputs, outputs))
