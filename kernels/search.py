"""Breadth-first search from many sources at once: the one loop that NumPy and CuPy cannot share.

NumPy is quick only if it takes all sources a level at a time. A GPU would wait for the host at every level, and real
graphs are up to thousands of levels deep, so there each source gets a thread that runs to its end.

`fill` writes the distance from `sources[i]` to node v into `lengths[v + shifts[i]]`, wherever it finds 0. The cells of
that source begin at `starts[i]`.
"""

import numpy as np

from .backend import CPU, Array

_THREADS = 64  # in a block

CUDA_SOURCE = """
extern "C" __global__ void search(
    const long long* edge_offsets, const long long* targets, long long count, const long long* sources,
    const long long* shifts, const long long* starts, long long* queue, int* lengths
) {
    const long long i = (long long) blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const long long shift = shifts[i];
    long long head = starts[i], tail = head;
    queue[tail++] = sources[i];
    for (int length = 1; head < tail; length++) {
        for (const long long level_end = tail; head < level_end; head++) {
            const long long node = queue[head], last = edge_offsets[node + 1];
            for (long long edge = edge_offsets[node]; edge < last; edge++) {
                const long long target = targets[edge];
                if (lengths[target + shift] == 0) {
                    lengths[target + shift] = length;
                    queue[tail++] = target;
                }
            }
        }
    }
}
"""


class LevelSearch:
    def __init__(self, edge_offsets: Array, targets: Array) -> None:
        self.edge_offsets, self.targets, self.degrees = edge_offsets, targets, np.diff(edge_offsets)
        # An edge is the same jump in every source's cells.
        self.jumps = targets - np.repeat(np.arange(len(self.degrees)), self.degrees)

    def room(self, sizes: Array, edge_counts: Array) -> Array:
        """The elements that a search from one node of each graph holds at most."""
        return sizes + edge_counts

    def fill(self, lengths: Array, sources: Array, shifts: Array, starts: Array) -> None:
        nodes, cells, length = sources, sources + shifts, 0
        while len(nodes):
            length += 1
            edges, origins = CPU.ranges(self.edge_offsets[nodes], self.degrees[nodes])
            cells = cells[origins] + self.jumps[edges]
            # Of the edges that reach a new cell, the one with the lowest ticket goes on.
            new = np.flatnonzero(lengths[cells] == 0)
            cells, tickets = cells[new], np.arange(-len(new), 0, dtype=np.int32)
            np.minimum.at(lengths, cells, tickets)
            won = np.flatnonzero(lengths[cells] == tickets)
            nodes, cells = self.targets[edges[new[won]]], cells[won]
            lengths[cells] = length


class ThreadSearch:
    def __init__(self, edge_offsets: Array, targets: Array) -> None:
        import cupy

        self.xp, self.kernel = cupy, cupy.RawKernel(CUDA_SOURCE, "search")
        # The kernel sees bare pointers, and so neither strides nor types.
        self.edges = [cupy.ascontiguousarray(array, np.int64) for array in (edge_offsets, targets)]

    def room(self, sizes: Array, edge_counts: Array) -> Array:
        return sizes

    def fill(self, lengths: Array, sources: Array, shifts: Array, starts: Array) -> None:
        rows = [self.xp.ascontiguousarray(array, np.int64) for array in (sources, shifts, starts)]
        queue = self.xp.empty(len(lengths), np.int64)
        grid = -(-len(sources) // _THREADS)
        self.kernel((grid,), (_THREADS,), (*self.edges, np.int64(len(sources)), *rows, queue, lengths))
