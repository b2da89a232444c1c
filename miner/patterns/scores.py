"""Centrality and specificity, as Gu, Zhang and Kim define them (ASE 2019)."""

import numpy as np

from apimine import kernels
from apimine.kernels.counting import SPREAD, mix
from apimine.kernels.spectral import Matrix, Points
from apimine.patterns.graphs import Indices


def squash(values: Matrix) -> Matrix:
    """2·sigmoid - 1."""
    return np.tanh(values / 2)


def centralities(features: Points, labels: Indices, sizes: Indices) -> tuple[Matrix, Matrix]:
    """The centrality; and the mean similarity to the cluster, over that of an average member.

    `sizes` say how many usages each row stands for.
    """
    backend = features.backend
    similarity = _products_with_own_cluster(features, labels, sizes)
    own = backend.to_host(features.squared_norms())
    members = np.bincount(labels, sizes)[labels]
    average = np.bincount(labels, similarity * sizes)[labels] / members
    return squash((similarity - own) / members), (similarity + 1e-12) / (average + 1e-12)


def _products_with_own_cluster(features: Points, labels: Indices, sizes: Indices) -> Matrix:
    """Of each row with the sum of its cluster's rows."""
    backend, clusters = features.backend, int(labels.max()) + 1
    if isinstance(features, kernels.DenseFeatures):
        sums = features.transposed_dot(np.eye(clusters)[labels] * sizes[:, None])
        return backend.to_host(features.dot(sums))[np.arange(len(labels)), labels]
    cells = backend.xp.asarray(labels)[features.row] * features.columns + features.column
    count = clusters * features.columns
    if count > len(cells):  # most cells are empty
        distinct, cells = backend.xp.unique(cells, return_inverse=True)
        count = len(distinct)
    totals = backend.sum_by(cells, features.scale_rows(sizes).value, count)[cells]
    return backend.to_host(backend.sum_by(features.row, features.value * totals, len(labels)))


def specificities(batch: kernels.GraphBatch, labels: Indices, sizes: Indices) -> Matrix:
    """How rare each graph's edges are in its cluster. An edge is known by the labels of its ends."""
    edge_counts = np.diff(batch.edge_offsets[batch.node_offsets])
    graph = np.repeat(np.arange(len(batch)), edge_counts)
    sources = np.repeat(batch.node_labels, np.diff(batch.edge_offsets))
    keys = mix(sources + labels[graph].astype(np.uint64) * SPREAD) + batch.node_labels[batch.edge_targets]
    _, kinds = np.unique(keys, return_inverse=True)
    members = np.bincount(labels + 1, sizes)[labels + 1]
    rarity = np.log(members[graph] / np.bincount(kinds, sizes[graph])[kinds])
    return squash(np.bincount(graph, rarity, len(batch)) / np.maximum(edge_counts, 1))
