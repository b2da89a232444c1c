"""Groups usages by graph kernels and spectral clustering, and scores each within its group."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from apimine import kernels
from apimine.groum.slicer import Slice
from apimine.index.uses import Usage
from apimine.kernels import spectral
from apimine.kernels.counting import SPREAD, mix
from apimine.kernels.spectral import Matrix
from apimine.patterns import edits
from apimine.patterns.description import Described
from apimine.patterns.methods import Method
from apimine.patterns.salience import TUNING, Graph, Tuning, weighted_graphs

MOST_PATTERNS = 10
SMALLEST_SHARE = 0.01  # of the usages; a smaller cluster is uncommon
SINGLES_UP_TO = 12  # among so few usages, even a single one is a pattern
TYPICAL = 0.75  # a usage is uncommon if it is less like its cluster than this, the average member being 1
SIMILAR_TOKENS = 0.85  # the least edit similarity that joins two usages
SPECIFICITY_WEIGHT = 0.2
SUBTREES, PATHS = 0.15, 0.3  # the scale of WL's first iteration and of the shortest paths, the bare labels' being 1

Labels = NDArray[np.int64]

_AFFINITIES: dict[str, spectral.Affinity] = {
    "cosine": spectral.cosine,
    "squared": lambda products, rows, columns: spectral.cosine(products, rows, columns) ** 2,
    "distance": lambda products, rows, columns: 0.5 ** (abs(rows + columns - 2 * products) ** 0.5 / 3),
    "overlap": lambda products, rows, columns: products / ((rows + columns - abs(rows - columns)) / 2 + 1e-12),
    "jaccard": lambda products, rows, columns: products / (rows + columns - products + 1e-12),
}


class Member(NamedTuple):
    usage: Usage[Described]
    centrality: float
    specificity: float
    position: Sequence[float] = ()  # in the spectral embedding

    @property
    def score(self) -> float:
        return self.centrality - SPECIFICITY_WEIGHT * self.specificity


class _Points(NamedTuple):
    graphs: list[Graph]  # distinct, in canonical order
    rows: Labels  # each usage's graph
    sizes: Labels  # each graph's number of usages
    votes: Matrix  # each graph's weight


class _Grouping(NamedTuple):
    """All that comes back from the device: a few numbers for each graph."""

    labels: Labels
    centralities: Matrix
    typicality: Matrix
    embedding: spectral.Embedding | None


def cluster(
    usages: Sequence[Usage[Described]], method: Method, count: int | None, device: str, tuning: Tuning = TUNING
) -> list[list[Member]]:
    """The clusters, largest first. A usage that is in none is uncommon."""
    points = _points(usages, method, tuning)
    batch = kernels.GraphBatch.from_lists(points.graphs)
    labels, centralities, typicality, embedding = _checked_grouping(batch, points, method, count, device, tuning)
    if method.is_ours and count is None:
        labels = _without_uncommon(labels, points.sizes, typicality >= TYPICAL)
    specificities = _specificities(batch, labels, points.sizes).round(9).tolist()
    positions = embedding.vectors * embedding.values.clip(0) if embedding else np.empty((len(batch), 0))
    clusters: dict[int, list[Member]] = {}
    scores = list(zip(labels.tolist(), centralities.round(9).tolist(), specificities, positions.tolist(), strict=True))
    for usage, row in zip(usages, points.rows.tolist(), strict=True):
        label, centrality, specificity, position = scores[row]
        if label >= 0:
            clusters.setdefault(label, []).append(Member(usage, centrality, specificity, position))
    return sorted(clusters.values(), key=len, reverse=True)[: count or MOST_PATTERNS]


def _points(usages: Sequence[Usage[Described]], method: Method, tuning: Tuning) -> _Points:
    # One author's habit, repeated all through a file, counts for less than as many independent uses.
    in_file = Counter(usage.file for usage in usages)
    votes = [in_file[usage.file] ** -0.5 if method.is_ours else 1 for usage in usages]
    numbers: dict[Hashable, int] = {}
    items = np.array([numbers.setdefault(usage.description.item, len(numbers)) for usage in usages])
    if method.is_ours:
        slices = cast("list[Slice]", list(numbers))
        graphs = weighted_graphs(slices, np.bincount(items, votes).round(9).tolist(), tuning)
    else:
        graphs = cast("list[Graph]", list(numbers))
    distinct = sorted(set(graphs))
    position = {graph: index for index, graph in enumerate(distinct)}
    rows = np.array([position[graph] for graph in graphs])[items]
    return _Points(distinct, rows, np.bincount(rows), np.bincount(rows, votes).astype(float).round(9))


def _features(batch: kernels.GraphBatch, method: Method, backend: kernels.Backend) -> kernels.Features:
    if method.kernel == "labels":
        return kernels.wl_features(batch, 0, backend)
    if method.kernel == "paths":
        return kernels.sp_features(batch, 2, backend)
    subtrees = kernels.wl_features(batch, 1, backend)
    subtrees = subtrees.scale_columns(1 - (1 - SUBTREES) * subtrees.levels)
    if method.kernel == "subtrees":
        return subtrees
    return kernels.stack([subtrees, kernels.sp_features(batch, 2, backend).scale_rows(PATHS)])


def _checked_grouping(
    batch: kernels.GraphBatch, points: _Points, method: Method, count: int | None, device: str, tuning: Tuning
) -> _Grouping:
    def job(backend: kernels.Backend) -> _Grouping:
        return _grouping(_features(batch, method, backend), points, method, count, tuning)

    def check(result: _Grouping) -> bool:
        def on_cpu(rows: Labels) -> kernels.Features:
            return _features(batch.take(rows), method, kernels.CPU)

        return (
            result.embedding is not None
            and spectral.is_sound(result.embedding, on_cpu, _AFFINITIES[method.affinity])
            and bool(np.isfinite(result.centralities + result.typicality).all())
        )

    if method.affinity not in _AFFINITIES:
        return job(kernels.CPU)
    occurrences = int((batch.sizes**2).sum()) + 50 * len(batch)
    return kernels.run(job, check, device, kernels.estimate_work(min(len(batch), spectral.LANDMARKS), occurrences))


def _grouping(
    features: kernels.Features, points: _Points, method: Method, count: int | None, tuning: Tuning
) -> _Grouping:
    embedding = None
    if method.affinity == "equal":
        labels = np.arange(features.rows)
    elif method.affinity == "edits":
        pairs = edits.similar_pairs([names[0] for names, _, _ in points.graphs], SIMILAR_TOKENS)
        labels = edits.density_clusters(features.rows, pairs)
    else:
        dimensions = max(count or 0, MOST_PATTERNS + 1)
        embedding = spectral.embed(features, points.votes, dimensions, _AFFINITIES[method.affinity])
        distinct = max(int((embedding.values[:MOST_PATTERNS] >= tuning.distinct).sum()), 1)
        labels = spectral.partition(embedding, points.votes, count or distinct, diffusion=method.is_ours)
    if method.is_ours and count is None:
        labels = _merged(features, labels, points.votes, tuning)
    scores = _centralities(features.normalized() if method.is_ours else features, labels, points.sizes)
    return _Grouping(labels, *scores, embedding)


def _merged(features: kernels.Features, labels: Labels, votes: Matrix, tuning: Tuning) -> Labels:
    """Joins clusters whose greatest difference is small beside the weightiest feature that they share."""
    backend, clusters = features.backend, int(labels.max()) + 1
    steps = features.keep_columns(features.levels == 0)
    sums = backend.sum_by(_cells(steps, labels), steps.scale_rows(votes).value, clusters * steps.columns)
    totals = backend.to_host(sums).reshape(clusters, steps.columns)
    votes = np.bincount(labels, votes).astype(float)
    while len(votes) > 1 and steps.columns:
        means = totals / votes[:, None]
        margins = abs(means[:, None] - means).max(axis=2) - tuning.same * np.minimum(means[:, None], means).max(axis=2)
        margins[np.tril_indices(len(votes))] = np.inf
        kept, gone = np.unravel_index(margins.round(9).argmin(), margins.shape)
        if margins[kept, gone] >= 0:
            break
        totals[kept] += totals[gone]
        votes[kept] += votes[gone]
        totals, votes = np.delete(totals, gone, axis=0), np.delete(votes, gone)
        labels = np.where(labels == gone, kept, labels - (labels > gone))
    return labels


def _cells(features: kernels.Features, labels: Labels) -> kernels.Array:
    """Where each entry falls in a table with a row for each cluster."""
    return features.backend.xp.asarray(labels)[features.row] * features.columns + features.column


def _squash(values: Matrix) -> Matrix:
    """2·sigmoid - 1."""
    return np.tanh(values / 2)


def _centralities(features: kernels.Features, labels: Labels, sizes: Labels) -> tuple[Matrix, Matrix]:
    """The paper's centrality; and the mean similarity to the cluster, over that of an average member."""
    # Each graph meets only its own cluster's sum of features, so there is one sum for each cluster and column.
    backend = features.backend
    cells, sums = backend.xp.unique(_cells(features, labels), return_inverse=True)
    totals = backend.sum_by(sums, features.scale_rows(sizes).value, len(cells))[sums]
    similarity = backend.to_host(backend.sum_by(features.row, features.value * totals, len(labels)))
    own = backend.to_host(features.squared_norms())
    members = np.bincount(labels, sizes)[labels]
    average = np.bincount(labels, similarity * sizes)[labels] / members
    return _squash((similarity - own) / members), (similarity + 1e-12) / (average + 1e-12)


def _specificities(batch: kernels.GraphBatch, labels: Labels, sizes: Labels) -> Matrix:
    """How rare each graph's edges are in its cluster. An edge is known by the labels of its ends."""
    edge_counts = np.diff(batch.edge_offsets[batch.node_offsets])
    graph = np.repeat(np.arange(len(batch)), edge_counts)
    sources = np.repeat(batch.node_labels, np.diff(batch.edge_offsets))
    keys = mix(sources + labels[graph].astype(np.uint64) * SPREAD) + batch.node_labels[batch.edge_targets]
    _, kinds = np.unique(keys, return_inverse=True)
    members = np.bincount(labels + 1, sizes)[labels + 1]
    rarity = np.log(members[graph] / np.bincount(kinds, sizes[graph])[kinds])
    return _squash(np.bincount(graph, rarity, len(batch)) / np.maximum(edge_counts, 1))


def _without_uncommon(labels: Labels, sizes: Labels, is_typical: NDArray[np.bool_]) -> Labels:
    total = sizes.sum()
    if total <= SINGLES_UP_TO:
        return labels
    members = np.bincount(labels, sizes * is_typical)
    is_large = members >= min(max(2, SMALLEST_SHARE * total), members.max())
    return np.where(is_typical & is_large[labels], labels, -1)
