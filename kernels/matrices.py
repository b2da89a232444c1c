"""From graphs to a kernel matrix on the host, on whichever device suits."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .backend import CPU, Backend
from .batch import GraphBatch
from .device import agree, run, spots
from .features import Features
from .paths import sp_features
from .products import gram
from .subtrees import wl_features


def weisfeiler_lehman(
    batch: GraphBatch, iterations: int = 3, normalize: bool = True, device: str = "auto"
) -> NDArray[np.float64]:
    """The Gram matrix of the Weisfeiler-Lehman subtree kernel; see `wl_features`."""
    work = estimate_work(len(batch), len(batch.node_labels) * (iterations + 1))
    return _matrix(batch, lambda graphs, backend: wl_features(graphs, iterations, backend), normalize, device, work)


def shortest_path(
    batch: GraphBatch, bridge: int = 2, normalize: bool = True, device: str = "auto"
) -> NDArray[np.float64]:
    """The Gram matrix of the shortest-path kernel; see `sp_features`. A graph without paths has a row of zeros."""
    work = estimate_work(len(batch), int((batch.sizes**2).sum()) // 2 * bridge)
    return _matrix(batch, lambda graphs, backend: sp_features(graphs, bridge, backend), normalize, device, work)


def estimate_work(graphs: int, occurrences: int) -> float:
    """Roughly the CPU's seconds for counting this many occurrences of features and forming the Gram matrix."""
    return 1e-7 * occurrences + 2e-8 * graphs**2


def _matrix(
    batch: GraphBatch, feature_map: Callable[[GraphBatch, Backend], Features], normalize: bool, device: str, work: float
) -> NDArray[np.float64]:
    def compute(graphs: GraphBatch, backend: Backend) -> NDArray[np.float64]:
        features = feature_map(graphs, backend)
        return np.asarray(gram(features.normalized() if normalize else features, on_host=True))

    def check(matrix: NDArray[np.float64]) -> bool:
        rows = spots(len(batch))
        return agree(matrix[np.ix_(rows, rows)], compute(batch.take(rows), CPU))

    return run(lambda backend: compute(batch, backend), check, device, work)
