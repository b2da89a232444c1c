"""Scores the patterns of an answer against labels."""

import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from apimine.corpora.snippets import without_root
from apimine.errors import AmbiguousQueryError, ApimineError, NoUsesError
from apimine.evaluation.labels import Labels
from apimine.evaluation.methods import answer
from apimine.evaluation.partitions import Scores, score
from apimine.index.query import Query
from apimine.index.scope import Scope
from apimine.patterns.answer import Answer, Location
from apimine.patterns.request import Request

if TYPE_CHECKING:
    from apimine.index.executor import Executor


class Result(NamedTuple):
    labels: Labels
    missed: list[str]  # labelled ids that are no use in the answer
    patterns: dict[str, int]  # by method
    scores: dict[str, Scores]


def scopes_by_api(scope: Scope) -> Callable[[str], Scope]:
    """Gives each API its scope. Where a corpus folder holds `<API>.jsonl`, only that file is mined for the API."""
    scopes: dict[tuple[str, ...], Scope] = {}  # shared, since a scope keeps its corpora open

    def scope_of(api: str) -> Scope:
        own = [(os.path.join(folder, f"{api}.jsonl"), os.fspath(folder)) for folder in scope.corpus]
        corpus = tuple(file if os.path.isfile(file) else folder for file, folder in own)
        return scopes.setdefault(corpus, replace(scope, corpus=corpus))

    return scope_of


def evaluate(
    sets: Sequence[Labels],
    methods: Sequence[str],
    settings: Request,
    scope: Scope,
    start_executor: "Callable[[], Executor]",
    notes: list[str],
) -> list[Result]:
    """An API that the corpora do not use is scored with all of its ids missed."""
    scope_of = scopes_by_api(scope)
    results = []
    for labels in sets:
        if len(labels.usage_of) < 2:
            notes.append(f"skipped {labels.api} in {labels.file}: one labelled use makes no pair")
            continue
        try:
            Query.parse(labels.api)
        except ApimineError as error:
            notes.append(f"skipped labels in {labels.file}: {error}")
            continue
        answers: dict[str, Answer | None] = dict.fromkeys(methods)
        try:
            for method in methods:
                request = replace(settings, api=labels.api, method=method)
                answers[method] = answer(request, scope_of(labels.api), start_executor)
        except NoUsesError as nothing:
            notes.append(" ".join([f"{nothing}.", *nothing.hints]))
        except AmbiguousQueryError as error:
            notes.append(f"skipped {labels.file}: {error}: {', '.join(error.candidates)}")
            continue
        results.append(_result(labels, answers))
    return results


def _result(labels: Labels, answers: dict[str, Answer | None]) -> Result:
    result = Result(labels, [], {}, {})
    missed: set[str] = set()
    for method, found in answers.items():
        cluster_of = _clusters_by_id(found) if found else {}
        clusters = {name: cluster_of.get(without_root(name), cluster_of.get(_tidy(name))) for name in labels.usage_of}
        missed.update(name for name, cluster in clusters.items() if cluster is None)
        result.patterns[method] = len(found.patterns) if found else 0
        patterns = [cluster if isinstance(cluster, int) else None for cluster in clusters.values()]
        result.scores[method] = score(list(labels.usage_of.values()), patterns)
    return result._replace(missed=sorted(missed))


def _clusters_by_id(found: Answer) -> dict[str, Hashable]:
    """Maps each way of writing a use's id to its pattern's number. An uncommon use is a cluster of its own."""
    clusters: dict[Location, Hashable] = {location: location for location in found.uncommon}
    for number, pattern in enumerate(found.patterns):
        clusters.update(dict.fromkeys(pattern.members, number))
    by_id: dict[str, Hashable] = {}
    in_order = sorted(clusters)
    for form in ("{1}", "{1}:{2}", "{1}:{2}:{3}", "{0}/{1}", "{0}/{1}:{2}", "{0}/{1}:{2}:{3}"):
        for location in in_order:
            by_id.setdefault(form.format(*location), clusters[location])
    return by_id


def _tidy(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")
