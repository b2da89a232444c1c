"""The feature map of the shortest-path kernel (Borgwardt and Kriegel, ICDM 2005) with the Brownian bridge."""

from collections.abc import Iterator

import numpy as np

from .backend import CPU, Array, Backend
from .batch import GraphBatch
from .counting import SPREAD, Occurrences, count, mix
from .features import Features
from .search import LevelSearch, ThreadSearch


def sp_features(batch: GraphBatch, bridge: int = 2, backend: Backend = CPU, *, trace: bool = False) -> Features:
    """A column for each (source's label, target's label, level); a path adds the product of its ends' weights.

    A shortest path of length d counts at the levels d .. d + bridge - 1. Two paths with the same end labels therefore
    share max(0, bridge - |d1 - d2|) columns, which is the Brownian bridge. Edge labels play no part.
    """
    if bridge < 1:
        raise ValueError(f"bridge must be 1 or more, not {bridge}")
    return count(_occurrences(batch, bridge, backend), len(batch), backend, trace)


def _occurrences(batch: GraphBatch, bridge: int, backend: Backend) -> Iterator[Occurrences]:
    xp = backend.xp
    labels, weights = xp.asarray(batch.node_labels), backend.floats(batch.node_weights) if batch.weighted else None
    as_source = mix(labels * SPREAD)
    graph = xp.repeat(xp.arange(len(batch)), xp.asarray(batch.sizes))
    for source, target, level in _shortest_paths(batch, graph, backend.block // bridge, backend):
        if bridge > 1:
            level = (level[:, None] + xp.arange(bridge, dtype=np.int32)).ravel()
            source, target = xp.repeat(source, bridge), xp.repeat(target, bridge)
        key = as_source[source] + labels[target] + level.astype(np.uint64) * SPREAD
        value = None if weights is None else weights[source] * weights[target]
        yield Occurrences(key, graph[source], value, level, source, target)


def _shortest_paths(
    batch: GraphBatch, graph: Array, budget: int, backend: Backend
) -> Iterator[tuple[Array, Array, Array]]:
    """Source, target and length of all shortest paths, in order of source, searching from many sources at once."""
    xp = backend.xp
    node_offsets, edge_offsets = xp.asarray(batch.node_offsets), xp.asarray(batch.edge_offsets)
    search = (ThreadSearch if backend.name == "gpu" else LevelSearch)(edge_offsets, xp.asarray(batch.edge_targets))
    sizes, edge_counts = xp.diff(node_offsets), xp.diff(edge_offsets[node_offsets])
    starters = xp.flatnonzero(xp.diff(edge_offsets))
    for block in backend.blocks(search.room(sizes, edge_counts)[graph[starters]], max(budget, 1)):
        # Each source has a row of cells, one for each node of its graph.
        sources = starters[block]
        widths = sizes[graph[sources]]
        ends = xp.cumsum(widths)
        shifts = ends - node_offsets[graph[sources] + 1]  # from a node's number to its cell
        lengths = xp.zeros(int(ends[-1]), np.int32)  # 0 until the cell is reached
        lengths[sources + shifts] = -1
        search.fill(lengths, sources, shifts, ends - widths)
        reached = xp.flatnonzero(lengths > 0)
        counts = xp.diff(xp.searchsorted(reached, ends), prepend=0)
        yield xp.repeat(sources, counts), reached - xp.repeat(shifts, counts), lengths[reached]
