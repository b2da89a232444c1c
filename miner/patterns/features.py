"""Chooses and weighs the kernel features of one API, and turns each of its usages into a vector.

The Weisfeiler-Lehman kernel gives a feature for each step, and for each step with its set of children. The
shortest-path kernel gives one for each step below another, such as the literal `0` below the first argument. Which of
them tell usages apart differs from API to API, so a network judges each by its roles and by how it is spread over a
sample of the API's uses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apimine import kernels
from apimine.kernels.counting import mix
from apimine.kernels.spectral import Matrix
from apimine.patterns.graphs import UNKNOWN, Forest, Hashes, Indices
from apimine.patterns.model import Lexicon, Model
from apimine.usage.roles import Role, Subject
from apimine.usage.slices import PackedSlice

SAMPLE = 200  # usages from which the weights are learnt
FEW = 12  # usages; among so few, a feature of a single one counts too
SCARCE = 0.015  # a feature that a smaller share of the usages has is left out
MOST_COLUMNS = 256

# The kinds of feature.
STEP, SUBTREE, PATH = range(3)
ALL_KINDS = (STEP, SUBTREE, PATH)
CATEGORIES = (len(Role) + 1) * (len(Subject) + 2) - 1


class Sample(NamedTuple):
    slices: Sequence[PackedSlice]
    files: Indices  # a number for each usage's file
    projects: Indices


class Columns(NamedTuple):
    """The features that some but not all usages of a sample have."""

    vocabulary: Hashes  # the steps that are not scarce
    keys: NDArray[np.uint64]
    present: NDArray[np.bool_]  # a row for each usage
    kinds: Indices
    sources: Hashes  # the label at the start of a path; for the other kinds, the same as the target
    targets: Hashes
    categories: Indices  # four rows of `Network.embeddings` for each
    shapes: Matrix  # the statistics that need no lexicon


def kernel_features(batch: kernels.GraphBatch, backend: kernels.Backend, trace: bool = False) -> list[kernels.Features]:
    return [kernels.wl_features(batch, 1, backend, trace=trace), kernels.sp_features(batch, 2, backend, trace=trace)]


def columns_of(sample: Sample, wanted: Sequence[int] = ALL_KINDS) -> Columns:
    count = len(sample.slices)
    least = 1 if count <= FEW else max(2, SCARCE * count)
    whole = Forest.of(sample.slices)
    labels, holders = np.unique(whole.occurrences()[1], return_counts=True)
    forest = whole.pruned(labels[holders >= least])
    subtrees, paths = kernel_features(forest.batch(), kernels.CPU, trace=True)
    features, kinds = kernels.stack([subtrees, paths]), np.r_[subtrees.levels, np.full(paths.columns, PATH)]
    assert features.trace is not None
    firsts = np.searchsorted(features.trace.column, np.arange(features.columns))
    source, target = features.trace.source[firsts], features.trace.target[firsts]
    depths = np.minimum.reduceat(forest.depths()[features.trace.target], firsts)

    holders, is_named = features.frequencies(), (forest.labels[source] != UNKNOWN) & (forest.labels[target] != UNKNOWN)
    chosen = np.flatnonzero((holders >= least) & (holders < count) & is_named & np.isin(kinds, wanted))
    # A path or subtree that the very same usages have as a simpler feature says nothing more.
    chosen = chosen[np.lexsort((features.levels[chosen], kinds[chosen] == SUBTREE, kinds[chosen] != STEP))]
    holder_sets = np.add.reduceat(mix(features.row.astype(np.uint64) + np.uint64(1)), features.offsets[:-1])
    _, simplest, groups = np.unique(holder_sets[chosen], return_index=True, return_inverse=True)
    is_kept = kinds[chosen] == STEP
    is_kept[simplest] = True
    chosen, twins = chosen[is_kept], np.bincount(groups[is_kept])[groups[is_kept]]

    selected, present = features.select_columns(chosen), np.zeros((count, len(chosen)), bool)
    present[selected.row, selected.column] = True
    kinds, source, target = kinds[chosen], source[chosen], target[chosen]
    source_kind, target_kind = forest.kinds[source].astype(np.int64), forest.kinds[target].astype(np.int64)
    structure = [
        np.log(twins),
        depths[chosen] / 2,
        selected.levels / 2 * (kinds == PATH),
        kinds == SUBTREE,
        kinds == PATH,
    ]
    shapes = np.column_stack([*structure, source_kind % 2, target_kind % 2, *_spread(present, sample)])
    categories = _categories(source_kind // 2, target_kind // 2, kinds == PATH)
    ends = forest.labels[source], forest.labels[target]
    return Columns(np.unique(forest.labels), selected.keys, present, kinds, *ends, categories, shapes)


def _categories(source: Indices, target: Indices, is_path: NDArray[np.bool_]) -> Indices:
    """The target's role, its subject, the two together, and the role at the start of a path."""
    roles, subjects = len(Role), len(Subject)
    start = np.where(is_path, source // subjects + 1, 0)
    parts = [target // subjects, roles + target % subjects, roles + subjects + target]
    return np.column_stack([*parts, roles + subjects + roles * subjects + start])


def _spread(present: NDArray[np.bool_], sample: Sample) -> list[Matrix]:
    """How common each feature is, and how alike its holders are in file, project and other features."""
    values = present.astype(float)
    count, columns = values.shape
    holders = values.sum(axis=0)
    share = holders / count
    standard = (values - share) / np.sqrt(share * (1 - share))

    def likeness(similarity: Matrix) -> tuple[Matrix, Matrix]:
        """Among the holders, and by how much that exceeds their likeness to the rest."""
        np.fill_diagonal(similarity, 0)
        within = (similarity @ values * values).sum(axis=0)
        mean = within / np.maximum(holders * (holders - 1), 1)
        return mean, mean - (similarity.sum(axis=1) @ values - within) / (holders * (count - holders))

    by_file = likeness((sample.files[:, None] == sample.files).astype(float))
    by_project = likeness((sample.projects[:, None] == sample.projects).astype(float))
    by_features = likeness(standard @ standard.T / max(columns, 1))
    sizes = [np.full(columns, value) for value in (np.log(count) - 4.5, np.log(columns + 1) - 6)]
    frequency = [share, np.log(share) / 2 + 1, np.log(holders) / 2 - 1, 4 * share * (1 - share)]
    alike = [np.sqrt(by_file[0]), by_file[1], *by_project, np.tanh(3 * by_features[0]), np.tanh(5 * by_features[1])]
    return [*sizes, *frequency, *alike]


def statistics(columns: Columns, lexicon: Lexicon) -> Matrix:
    """The network's input: the shapes, and how common each feature's steps are around other APIs."""
    source, target = lexicon.rows(columns.sources), lexicon.rows(columns.targets)
    elsewhere = [np.log(lexicon.shares[rows] + 3e-4) / 2 + 3 for rows in (source, target)]
    lift = np.tanh(np.log(columns.present.mean(axis=0) / (lexicon.shares[target] + 1e-3)) / 3)
    return np.column_stack([columns.shapes, *elsewhere, lift, np.log1p(300 * lexicon.spreads[target]) / 3])


@dataclass(frozen=True)
class Weighted:
    """The weightiest columns of one API."""

    model: Model
    columns: Columns
    chosen: Indices
    weights: Matrix  # scaled so that the features' variance over the sample is about 1
    shares: Matrix
    mean_purpose: Matrix

    @classmethod
    def of(cls, columns: Columns, purposes: Matrix, model: Model) -> "Weighted":
        """`purposes` are those of the sample."""
        weights = model.network.weights(statistics(columns, model.lexicon), columns.categories)
        shares = columns.present.mean(axis=0)
        variances = weights**2 * shares * (1 - shares)
        chosen = np.argsort(-variances.round(12), kind="stable")[:MOST_COLUMNS]
        scaled = weights[chosen] / np.sqrt(variances.sum() + model.kernel.faint**2)
        return cls(model, columns, chosen, scaled, shares[chosen], purposes.mean(axis=0))

    @property
    def present(self) -> NDArray[np.bool_]:
        """In the sample."""
        return self.columns.present[:, self.chosen]

    def vectors(self, present: kernels.Array, purposes: Matrix, backend: kernels.Backend) -> kernels.Array:
        kernel = self.model.kernel
        centred = (present - backend.floats(kernel.centring * self.shares)) * backend.floats(self.weights)
        rest = np.c_[kernel.scaled_purposes(purposes - self.mean_purpose), np.full(len(purposes), kernel.plain)]
        return backend.xp.concatenate([centred, backend.floats(rest)], axis=1)

    def features(self, batch: kernels.GraphBatch, purposes: Matrix, backend: kernels.Backend) -> kernels.DenseFeatures:
        """Of any usages of the API, given as a batch that is pruned to the vocabulary."""
        xp, found = backend.xp, kernels.stack(kernel_features(batch, backend))
        keys, wanted = backend.to_host(found.keys), self.columns.keys[self.chosen]
        _, own, places = np.intersect1d(keys, wanted, return_indices=True)
        selected, present = found.select_columns(own), xp.zeros((len(batch), len(wanted)), backend.dtype)
        present[selected.row, xp.asarray(places)[selected.column]] = 1
        return kernels.DenseFeatures(backend, self.vectors(present, purposes, backend))
