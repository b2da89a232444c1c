"""Similarity models for `eval clones`, trained on labelled pairs. They take any sparse matrix of counts."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse, special
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer

from apimine.similarity.kernel import Sparse, pair_products

Rows = NDArray[np.int64]
Dense = NDArray[np.floating]

_MOST_DIFFERENCES = 6000  # the Cholesky factor has their square
_RIDGE = 1.0
_CROWD = 20  # the nearest neighbours that tell how crowded a snippet's surroundings are
_ANCHORS = 2000
_MIN_DOCUMENTS = 5  # snippets that must have a feature before `classes` uses it
_CLASSES, _RESTARTS, _STEPS, _STEP, _DECAY = 16, 3, 150, 0.2, 0.1
BLOCK = 1000


class Labelled(NamedTuple):
    left: Rows
    right: Rows
    is_clone: NDArray[np.bool_]

    @property
    def rows(self) -> Rows:
        return np.union1d(self.left, self.right)

    def where(self, kept: NDArray[np.bool_]) -> "Labelled":
        return Labelled(self.left[kept], self.right[kept], self.is_clone[kept])


class Scorer(Protocol):
    def pairs(self, left: Rows, right: Rows) -> Dense: ...

    def table(self, queries: Rows, candidates: Rows) -> Dense | None:
        """None if scoring all pairs would take too long."""


def bags(items: Iterable[Iterable[Hashable]]) -> Sparse:
    """A row of counts for each sequence of terms. A spare column keeps the matrix from being empty."""
    counters = [Counter(map(str, terms)) for terms in items]
    counts: Sparse = sparse.csr_array(DictVectorizer(dtype=np.float32, sort=False).fit_transform([*counters, {"": 1}]))
    counts = counts[:-1]
    counts.sort_indices()
    return counts


def document_frequencies(counts: Sparse) -> Rows:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def tf_idf(counts: Sparse, pool: Rows) -> Sparse:
    """Rows of length 1, with the document frequencies of the rows in `pool`."""
    return sparse.csr_array(TfidfTransformer().fit(counts[pool]).transform(counts))


def _damped_tf_idf(counts: Sparse, pool: Rows) -> Sparse:
    """The same with logarithmic counts and the square root of the IDF, so that rare features weigh less."""
    weighting = TfidfTransformer(sublinear_tf=True).fit(counts[pool])
    weighting.idf_ = np.sqrt(weighting.idf_ - 0.9)  # scikit-learn's IDF starts at 1
    return sparse.csr_array(weighting.transform(counts))


def side_by_side(parts: Sequence[Sparse]) -> Sparse:
    return sparse.csr_array(sparse.hstack(parts, format="csr"))


def products(left: Sparse, right: Sparse) -> Dense:
    """`left @ right.T` as a dense array. Columns that are mostly filled are multiplied densely, which is faster."""
    is_frequent = document_frequencies(left) * document_frequencies(right) > left.shape[0] * right.shape[0] / 1000
    rare = (left[:, ~is_frequent] @ right[:, ~is_frequent].T).toarray()
    return np.asarray(rare + left[:, is_frequent].toarray() @ right[:, is_frequent].toarray().T)


class Cosine(NamedTuple):
    vectors: Sparse

    def pairs(self, left: Rows, right: Rows) -> Dense:
        return pair_products(self.vectors, left, right)

    def table(self, queries: Rows, candidates: Rows) -> Dense:
        return products(self.vectors[queries], self.vectors[candidates])


class Whitened:
    """A cosine that discounts the ways in which clones differ from one another, such as idiom and style.

    It is within-class covariance normalisation (Hatch, Kajarekar and Stolcke, 2006) in its dual form: with the clones'
    differences D, the product of x and y is x·y - (Dx)ᵀ(DDᵀ + ridge)⁻¹(Dy). A pair's score is centred on the pool's
    mean cosines. A search marks down a candidate that is near to many, as CSLS does (Conneau et al., ICLR 2018).
    """

    def __init__(self, parts: Sequence[Sparse], training: Labelled, pools: Sequence[Rows]) -> None:
        known = np.unique(np.concatenate([training.rows, *pools]))
        damped = [_damped_tf_idf(part, known) for part in parts]
        self.vectors = vectors = side_by_side(damped) * np.float32(len(parts) ** -0.5)
        clones = training.where(training.is_clone)
        chosen = np.random.default_rng(0).permutation(len(clones.left))[:_MOST_DIFFERENCES]
        differences = (vectors[clones.left[chosen]] - vectors[clones.right[chosen]]) * np.float32(0.5**0.5)
        scatter = products(differences, differences)
        scatter[np.diag_indices(len(scatter))] += _RIDGE
        factor = linalg.cholesky(scatter, lower=True, overwrite_a=True)
        self.nuisance = np.zeros((vectors.shape[0], len(factor)), np.float32)
        self.norms = np.ones(vectors.shape[0])
        self.crowding, self.offsets = np.zeros((2, vectors.shape[0]))
        for pool in pools:
            for rows in blocks(pool):
                along = products(vectors[rows], differences).T
                self.nuisance[rows] = linalg.solve_triangular(factor, along, lower=True, check_finite=False).T
                self.norms[rows] = np.sqrt((1 - (self.nuisance[rows] ** 2).sum(axis=1)).clip(1e-6))
            for rows in blocks(pool):
                cosines = self.cosines(rows, pool)
                self.offsets[rows] = cosines.mean(axis=1)
                self.crowding[rows] = np.sort(cosines, axis=1)[:, -_CROWD:].mean(axis=1)
            self.offsets[pool] -= self.offsets[pool].mean() / 2

    def cosines(self, queries: Rows, candidates: Rows) -> Dense:
        """0 for a snippet with itself."""
        whole = products(self.vectors[queries], self.vectors[candidates])
        whole -= self.nuisance[queries] @ self.nuisance[candidates].T
        return np.asarray(whole * (queries[:, None] != candidates) / self.norms[queries, None] / self.norms[candidates])

    def pairs(self, left: Rows, right: Rows) -> Dense:
        shared = [
            (self.nuisance[a] * self.nuisance[b]).sum(axis=1) for a, b in zip(blocks(left), blocks(right), strict=True)
        ]
        cosines = (
            (pair_products(self.vectors, left, right) - np.concatenate(shared)) / self.norms[left] / self.norms[right]
        )
        return np.asarray(cosines - self.offsets[left] - self.offsets[right])

    def table(self, queries: Rows, candidates: Rows) -> Dense:
        return self.cosines(queries, candidates) - self.crowding[candidates] / 2


class Embedded:
    def __init__(self, points: Dense) -> None:
        self.points = points

    def pairs(self, left: Rows, right: Rows) -> Dense:
        return np.asarray((self.points[left] * self.points[right]).sum(axis=1))

    def table(self, queries: Rows, candidates: Rows) -> Dense:
        return np.asarray(self.points[queries] @ self.points[candidates].T)


def profiles(whitened: Whitened, pools: Sequence[Rows]) -> Embedded:
    """Second-order similarity: two snippets score high if they resemble the same other snippets.

    That correlation has much the same scale in any body of code, so a threshold carries over to another language.
    """
    points = np.zeros((len(whitened.norms), _ANCHORS), np.float32)
    for pool in pools:
        anchors = np.random.default_rng(0).permutation(pool)[:_ANCHORS]
        for rows in blocks(pool):
            centred = whitened.cosines(rows, anchors) - whitened.offsets[rows, None] - whitened.offsets[anchors]
            centred *= rows[:, None] != anchors
            points[rows, : len(anchors)] = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)
    return Embedded(points)


def classes(parts: Sequence[Sparse], training: Labelled) -> Embedded:
    """A latent-class model: the probability that two snippets are in the same one of a few learnt families.

    It suits data whose clones fall into a few large families that also occur in training.
    """
    rows = training.rows
    counts = side_by_side(parts)
    counts = counts[:, document_frequencies(counts[rows]) >= _MIN_DOCUMENTS]
    sizes = np.diff(counts.indptr) + 1
    # Between presence and unit length: a long function has more evidence, but also more that is beside the point.
    values: Any = np.repeat((sizes * sizes[rows].mean()) ** -0.25, sizes - 1).astype(np.float32)
    features: Sparse = sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
    pairs = Labelled(np.searchsorted(rows, training.left), np.searchsorted(rows, training.right), training.is_clone)
    first = [_fit_classes(features[rows], pairs, seed) for seed in range(_RESTARTS)]
    # A second round leans on the features that mattered in the first.
    emphasis = np.sqrt(np.linalg.norm(first, axis=2).mean(axis=0))[features.indices]
    leaning = features.copy()
    leaning.data *= emphasis * np.sqrt(features.shape[0] / ((values * emphasis) ** 2).sum().clip(1e-9))
    second = [_fit_classes(leaning[rows], pairs, seed) for seed in range(_RESTARTS)]
    scores = [*(features @ weights for weights in first), *(leaning @ weights for weights in second)]
    return Embedded(np.hstack([special.softmax(each, axis=1) for each in scores]) / len(scores) ** 0.5)


def _fit_classes(features: Sparse, pairs: Labelled, seed: int) -> Dense:
    """The weights of a softmax that maximise the pairs' likelihood, by Adam."""
    left, right, is_clone = pairs
    ends = np.concatenate([left, right])
    gather = sparse.csr_array((np.ones(len(ends), np.float32), (ends, np.arange(len(ends)))))
    weights = np.random.default_rng(seed).normal(0, 0.1, (features.shape[1], _CLASSES)).astype(np.float32)
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, _STEPS + 1):
        chances = special.softmax(features @ weights, axis=1)
        same = (chances[left] * chances[right]).sum(axis=1) * 0.998 + 0.001  # any label may be wrong
        slope = np.where(is_clone, -1 / same, 1 / (1 - same))[:, None]
        by_chance = gather @ np.concatenate([slope * chances[right], slope * chances[left]])
        by_score = chances * (by_chance - (by_chance * chances).sum(axis=1, keepdims=True))
        gradient = features.T @ by_score + _DECAY * weights
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        weights -= _STEP * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
    return weights


def blocks(rows: Rows) -> list[Rows]:
    return [rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK)]
