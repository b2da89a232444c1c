"""The representations of snippets, and the scorers that `eval clones` compares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from apimine.evaluation.clone_labels import Snippet
from apimine.evaluation.clone_tasks import Task
from apimine.evaluation.ranking import roc_auc
from apimine.index.recursion import deep_recursion
from apimine.languages import vocabulary_of
from apimine.patterns import edits
from apimine.similarity import kernel, scorers
from apimine.similarity.graph import PropertyGraph, build
from apimine.similarity.kernel import Sparse
from apimine.similarity.scorers import Dense, Labelled, Rows, Scorer

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NAMED_KINDS = ("call", "field", "name", "instanceof")
_MOST_EDIT_PAIRS = 2_000_000
_BAG_WIDTH = 1000


@dataclass
class Representations:
    snippets: Sequence[Snippet]
    is_masked: bool

    @cached_property
    def graphs(self) -> list[PropertyGraph]:
        with deep_recursion():
            return [self._graph(language, code) for language, code, _ in self.snippets]

    def _graph(self, language: str, code: bytes) -> PropertyGraph:
        try:
            graph = build(language, code, vocabulary_of(language).parse(code))
        except RecursionError:
            return PropertyGraph()
        if self.is_masked:
            graph.details = [
                "" if kind in _NAMED_KINDS else detail for kind, detail in zip(graph.kinds, graph.details, strict=True)
            ]
        return graph

    @cached_property
    def tokens(self) -> list[list[edits.Lexeme]]:
        found = [edits.lexemes(language, code) for language, code, _ in self.snippets]
        if self.is_masked:
            return [[token._replace(text="_") if token.kind == "name" else token for token in some] for some in found]
        return found

    @cached_property
    def graph_vectors(self) -> Sparse:
        return kernel.to_sparse(kernel.vectors(self.graphs))

    @cached_property
    def graph_counts(self) -> list[Sparse]:
        return [kernel.to_sparse(features) for features in kernel.feature_maps(self.graphs)]

    @cached_property
    def grams(self) -> list[Sparse]:
        """Of one, two and three tokens."""
        texts = [[token.text for token in some] for some in self.tokens]
        return [scorers.bags(zip(*(some[at:] for at in range(n)), strict=False) for some in texts) for n in (1, 2, 3)]

    @cached_property
    def identifiers(self) -> Sparse:
        return scorers.bags([token.text.lower() for token in some if token.kind == "name"] for some in self.tokens)

    @cached_property
    def words(self) -> Sparse:
        """The parts of names and strings."""
        texts = (" ".join([token.text for token in some]) for some in self.tokens)
        return scorers.bags(map(str.lower, _WORD.findall(text)) for text in texts)

    @cached_property
    def sequences(self) -> list[str]:
        return [edits.encode(some) for some in self.tokens]


class _Edits(NamedTuple):
    sequences: list[str]

    def pairs(self, left: Rows, right: Rows) -> Dense:
        return np.array(
            [edits.similarity(self.sequences[a], self.sequences[b]) for a, b in zip(left, right, strict=True)]
        )

    def table(self, queries: Rows, candidates: Rows) -> Dense | None:
        if len(queries) * len(candidates) > _MOST_EDIT_PAIRS:
            return None
        return edits.similarities(*([self.sequences[row] for row in rows] for rows in (queries, candidates)))


class _BoostedBags:
    """Gradient boosting on how many of the two snippets have each common identifier."""

    def __init__(self, identifiers: Sparse, training: Labelled) -> None:
        commonest = np.argsort(-scorers.document_frequencies(identifiers[training.rows]), kind="stable")[:_BAG_WIDTH]
        self.bags = (identifiers[:, commonest].toarray() > 0).astype(np.uint8)
        self.model = HistGradientBoostingClassifier(max_iter=200, early_stopping=False, random_state=0)
        self.model.fit(self.bags[training.left] + self.bags[training.right], training.is_clone)

    def pairs(self, left: Rows, right: Rows) -> Dense:
        return np.asarray(self.model.predict_proba(self.bags[left] + self.bags[right])[:, 1])

    def table(self, queries: Rows, candidates: Rows) -> None:
        return None


def scorer(method: str, task: Task, data: Representations) -> Scorer:
    tested = task.test.rows if task.search is None else np.union1d(task.test.rows, np.union1d(*task.search))
    match method:
        case "graph":
            return scorers.Cosine(data.graph_vectors)
        case "edits":
            return _Edits(data.sequences)
        case "tfidf":
            return scorers.Cosine(scorers.tf_idf(scorers.side_by_side(data.grams), tested))
        case "identifiers":
            return _BoostedBags(data.identifiers, task.train)
    parts = data.graph_counts if method == "graph-fitted" else data.grams
    pools = [task.dev.rows, tested]
    whitened = scorers.Whitened([*parts, data.words], task.train, pools)
    if task.setting == "transfer":  # the classes would know none of the other language's names
        return scorers.profiles(whitened, pools)
    classes = scorers.classes([parts[0], data.words, data.identifiers], task.train)
    left, right, truth = task.dev
    choices: list[Scorer] = [whitened, classes]
    return max(choices, key=lambda choice: roc_auc(choice.pairs(left, right), truth))
