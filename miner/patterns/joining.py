"""The fitted decision whether two clusters are one usage. It looks at the sample alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from apimine.kernels.spectral import Matrix
from apimine.patterns.features import Sample, Weighted
from apimine.patterns.graphs import Indices


class Evidence(NamedTuple):
    sample: Sample
    weighted: Weighted
    affinities: Matrix  # among the sample's usages, with zeros on the diagonal

    @classmethod
    def of(cls, sample: Sample, weighted: Weighted, vectors: Matrix) -> "Evidence":
        products = vectors @ vectors.T
        affinities = weighted.model.kernel.probability(products, products.diagonal()[:, None], products.diagonal())
        np.fill_diagonal(affinities, 0)
        return cls(sample, weighted, affinities)


def pair_traits(evidence: Evidence, labels: Indices) -> tuple[Indices, Indices, Matrix]:
    """For each two clusters: the larger, the smaller, and a row of traits."""
    names, labels = np.unique(labels, return_inverse=True)
    membership, count = np.eye(len(names))[labels], len(labels)
    sizes = membership.sum(axis=0)
    first, second = np.triu_indices(len(names), 1)
    large, small = np.where(sizes[first] < sizes[second], [second, first], [first, second])

    def log_odds(probabilities: Matrix) -> Matrix:
        return np.log((probabilities + 1e-6) / (1 - probabilities + 1e-6))

    def means(values: Matrix) -> Matrix:
        return np.asarray(membership.T @ values / sizes[:, None])

    sums = membership.T @ evidence.affinities @ membership
    inside = log_odds((sums.diagonal() + 0.5) / (sizes * (sizes - 1) + 1))
    outside = log_odds((sums.sum(axis=1) - sums.diagonal()) / np.maximum(sizes * (count - sizes), 1))
    weighted = evidence.weighted
    shares, weights = means(weighted.present.astype(float)), weighted.weights
    difference = shares[large] - shares[small]
    files, projects = (means(np.eye(ids.max() + 1)[ids]) for ids in (evidence.sample.files, evidence.sample.projects))
    of_each = [inside, outside, np.log(sizes / count), (files**2).sum(axis=1), (projects**2).sum(axis=1)]
    of_both = [
        log_odds(sums[large, small] / (sizes[large] * sizes[small])),
        np.sqrt((difference.clip(0) ** 2 * weights).max(axis=1, initial=0)),  # the best feature of the larger alone
        np.sqrt((difference.clip(None, 0) ** 2 * weights).max(axis=1, initial=0)),
        ((np.minimum(shares[large], shares[small]) - weighted.shares) * weights).max(axis=1, initial=0),
        np.linalg.norm(difference * weights, axis=1),
        np.minimum(files[large], files[small]).sum(axis=1),
        np.full(len(large), np.log(count)),
        np.full(len(large), np.log(len(names))),
    ]
    traits = [*of_both, *(values[side] for values in of_each for side in (large, small))]
    return names[large], names[small], np.column_stack(traits)


def joins(evidence: Evidence, labels: Indices, weights: Matrix) -> Iterator[tuple[float, int, int]]:
    """Joins the likeliest pair again and again. Gives the probability, the label that stays and the one that goes."""
    while len(set(labels.tolist())) > 1:
        large, small, traits = pair_traits(evidence, labels)
        odds = (traits @ weights[:-1] + weights[-1]).round(9)
        best = int(odds.argmax())
        yield float(1 / (1 + np.exp(-odds[best]))), int(large[best]), int(small[best])
        labels = np.where(labels == small[best], large[best], labels)
