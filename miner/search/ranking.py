"""Ranks the APIs of one language. `benchmarks/fit_search.py` fits the network in `ranking.npz`."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from apimine.search import conversions
from apimine.search.catalogue import Entry
from apimine.search.embedding import Meaning
from apimine.search.evidence import Evidence, Popularity
from apimine.search.fields import CONSTRUCTOR
from apimine.search.index import SearchIndex
from apimine.search.question import Question
from apimine.search.tables import Floats, Integers, best
from apimine.search.words import words

_MOST_READ = 200  # characters of a question; each of its terms takes several arrays over all APIs
RERANKED = 60  # the best candidates, which a model reads
# Policy, which no labelled question shows. Scores are log odds.
_UNDECLARED = -2.0  # for a library that the current project does not depend on, unless the question names it
_ASKED_SIGNATURE = 20.0


class Network(NamedTuple):
    """One hidden layer, beside a linear term."""

    names: Sequence[str]  # of the measures, in the order of the weights
    hidden: Floats
    bias: Floats
    output: Floats
    linear: Floats
    meaning: float  # the weight of a model's cosine

    def scores(self, measures: Mapping[str, Floats]) -> Floats:
        inputs = np.column_stack([measures[name] for name in self.names])
        return np.asarray(np.maximum(inputs @ self.hidden + self.bias, 0) @ self.output + inputs @ self.linear)


@cache
def network() -> Network:
    with files("apimine.search").joinpath("ranking.npz").open("rb") as file, np.load(file) as stored:
        return Network(**{name: stored[name] for name in Network._fields})


class Candidates(NamedTuple):
    numbers: Integers
    entries: list[Entry]
    measures: dict[str, Floats]
    caller_fit: Floats  # how well the words describe each caller in the corpora


class RankedApi(NamedTuple):
    number: int
    entry: Entry
    score: float


class ApiSearch:
    def __init__(self, index: SearchIndex, dependencies: Sequence[str] = ()) -> None:
        """`dependencies` are the packages that the current project declares."""
        self.view, self.catalogue = index.view, index.apis()
        self._index, self._popularity = index, Popularity(self.catalogue)
        self._dependencies = tuple(f"{package}." for package in dependencies)

    def candidates(self, question: Question, count: int = 0) -> Candidates:
        evidence = Evidence(self.catalogue, self._popularity, Question(question.task[:_MOST_READ], question.signature))
        typed = self._signature_fit(question) if question.signature else np.ones(self.catalogue.size, np.float32)
        found = evidence.candidates(typed * self.catalogue.is_offered, count)
        entries = self.catalogue.entries(found.tolist())
        measures = evidence.measures(found, entries) | {"asked signature": typed[found] * bool(question.signature)}
        return Candidates(found, entries, measures, evidence.caller_fit)

    def rank(self, question: Question, candidates: Candidates, count: int, meaning: Meaning | None) -> list[RankedApi]:
        numbers, entries, measures, _ = candidates
        if not entries:
            return []
        scores = network().scores(measures) + _ASKED_SIGNATURE * measures["asked signature"]
        scores += _UNDECLARED * self._is_undeclared(candidates)
        if meaning and question.terms:
            first = best(scores, RERANKED)
            cosines = meaning(question.task, [text_for_model(entries[at]) for at in first])
            scores[first] += network().meaning * (cosines - cosines.min())
        return [RankedApi(int(numbers[at]), entries[at], float(scores[at])) for at in best(scores, count)]

    def _is_undeclared(self, candidates: Candidates) -> Floats:
        """An environment holds the dependencies of dependencies too, which the project should not start to use."""
        numbers, entries, measures, _ = candidates
        if not self._dependencies:
            return np.zeros(len(numbers), np.float32)
        own = [at for at, corpus in enumerate(self.view.corpora) if corpus.is_current_project]
        is_welcome = self.catalogue.declared_in(own)[numbers] | self.catalogue.is_platform[numbers]
        is_welcome |= np.array([entry.api.startswith(self._dependencies) for entry in entries])
        return np.asarray(~is_welcome * (1 - measures["library is named"]), np.float32)

    def _signature_fit(self, question: Question) -> Floats:
        """Where a function declares no type, the signature that its data flow shows."""
        catalogue = self.catalogue
        fit, is_untyped = conversions.signature_fit(catalogue.apis, question), catalogue.total("is_untyped") > 0
        functions = self._index.functions({each.corpus for each in catalogue.segments if each.apis["is_untyped"].any()})
        numbers, inferred = (
            catalogue.numbers_of(functions.records["key"]),
            conversions.signature_fit(functions.tables, question),
        )
        np.maximum.at(fit, numbers[numbers >= 0], (inferred * is_untyped[numbers])[numbers >= 0])
        return fit


def text_for_model(entry: Entry) -> str:
    steps = entry.api.removesuffix(CONSTRUCTOR).split(".")
    summary = next(filter(None, [overload[1] for overload in entry.overloads]), "")
    return f"{' '.join(words(' '.join(steps[-2:])))}: {summary[:160]}"
