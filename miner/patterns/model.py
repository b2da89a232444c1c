"""The fitted numbers of the usage model. benchmarks/fit_usage_model.py writes them to `usage_model.npz`."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apimine.kernels import Array
from apimine.kernels.spectral import Matrix
from apimine.patterns.graphs import Forest, Hashes, Indices

FILE = Path(__file__).with_name("usage_model.npz")

_PURPOSE_UNIT = 100  # about the length of a purpose vector, which is a sum of small integers


class Lexicon(NamedTuple):
    """What the labelled APIs say about the steps that many of them have. Row 0 stands for every other step."""

    labels: Hashes  # sorted
    shares: Matrix  # of all uses that have the step
    spreads: Matrix  # of the APIs in which some use has it
    # A vector for each step. Their sum over a slice predicts the words in the title of its usage.
    purposes: NDArray[np.int8]

    def rows(self, labels: Hashes) -> Indices:
        rows = np.searchsorted(self.labels, labels).clip(max=len(self.labels) - 1)
        return np.where(self.labels[rows] == labels, rows, 0)

    def purposes_of(self, forest: Forest) -> Matrix:
        slices, labels = forest.occurrences()
        starts = np.searchsorted(slices, np.arange(forest.slices))
        rows = self.rows(labels)
        # Column by column: a whole vector for each step would take gigabytes.
        sums = [np.add.reduceat(column.astype(np.int32)[rows], starts) for column in self.purposes.T]
        return np.column_stack(sums).astype(float)


class Network(NamedTuple):
    """Gives each kernel feature a weight: two rectified layers, the second with a skip connection."""

    embeddings: Matrix  # of a feature's roles and subjects
    first: Matrix  # the last row is the bias, here and below
    second: Matrix
    output: Matrix

    def weights(self, statistics: Matrix, categories: Indices) -> Matrix:
        hidden = (_affine(statistics, self.first) + self.embeddings[categories].sum(axis=1)).clip(0)
        hidden += _affine(hidden, self.second).clip(0)
        return np.asarray(np.exp(_affine(hidden, self.output)[:, 0].clip(max=6) - 2))


class Kernel(NamedTuple):
    """How weighted features become the probability that two uses are one usage."""

    centring: float  # the part of a feature's mean that is taken off it, so that lacking it is also a likeness
    plain: float  # a feature that every use has, which makes plain uses alike
    faint: float  # added to the features' spread before they are scaled by it, so that faint ones stay faint
    faint_purpose: float  # the same for the purpose vector
    purpose: float  # the length of the purpose vector
    cosine: float  # the terms of the logistic function
    squared_cosine: float
    distance: float
    bias: float

    def scaled_purposes(self, apart: Array) -> Array:
        """From the differences between some usages' purposes and the API's average."""
        squares = (apart**2).sum(1)[:, None] + (_PURPOSE_UNIT * self.faint_purpose) ** 2
        return self.purpose * apart / squares**0.5

    def probability(self, products: Array, rows: Array, columns: Array) -> Array:
        """From inner products, and the squared norms of their rows and columns."""
        cosine, distance = products / (rows * columns) ** 0.5, (abs(rows + columns - 2 * products) + 1e-3) ** 0.5
        odds = (self.cosine + self.squared_cosine * abs(cosine)) * cosine + self.distance * distance + self.bias
        return 1 / (1 + np.e**-odds)


class Choices(NamedTuple):
    """How many patterns there are."""

    clusters: float  # that the spectral step makes, before any are joined
    join_from: float  # the probability of being one usage from which two are joined
    typical_from: float  # a use is uncommon if it is less like its cluster than this, the average member being 1
    smallest_share: float  # of the usages; a smaller cluster is uncommon


class Model(NamedTuple):
    lexicon: Lexicon
    network: Network
    kernel: Kernel
    joining: Matrix  # the logistic weights of `joining.pair_traits`, then the bias
    choices: Choices

    def affinity(self, products: Array, rows: Array, columns: Array) -> Array:
        """For the spectral step. Squaring keeps the many faint links from outweighing the few strong ones."""
        return self.kernel.probability(products, rows, columns) ** 2


def _affine(values: Matrix, layer: Matrix) -> Matrix:
    return np.asarray(values @ layer[:-1] + layer[-1])


@cache
def shipped() -> Model:
    with np.load(FILE) as stored:
        arrays = {name: array.astype(float) if array.dtype.kind == "f" else array for name, array in stored.items()}
    return Model(
        Lexicon(*(arrays[name] for name in Lexicon._fields)),
        Network(*(arrays[name] for name in Network._fields)),
        Kernel(*arrays["kernel"].tolist()),
        arrays["joining"],
        Choices(*arrays["choices"].tolist()),
    )
