"""From packed slices to the batch of graphs that the kernels take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apimine.kernels import CPU, GraphBatch
from apimine.kernels.counting import SPREAD
from apimine.usage.slices import PackedSlice

Indices = NDArray[np.int64]
Hashes = NDArray[np.uint32]

UNKNOWN = 0  # the label of a rare step that leads to a common one


class Forest(NamedTuple):
    """The steps of many slices, as flat arrays."""

    slices: int
    row: Indices  # the slice that each step belongs to
    labels: Hashes
    kinds: NDArray[np.uint16]
    parents: Indices  # -1 for a root

    @classmethod
    def of(cls, slices: Sequence[PackedSlice]) -> "Forest":
        labels, kinds, parents = (b"".join(part) for part in zip(*slices, strict=True))
        sizes = np.array([len(each.parents) // 2 for each in slices])
        row, own = np.repeat(np.arange(len(slices)), sizes), np.frombuffer(parents, np.int16)
        shifted = np.where(own < 0, -1, own + CPU.offsets(sizes)[row])
        return cls(len(slices), row, np.frombuffer(labels, np.uint32), np.frombuffer(kinds, np.uint16), shifted)

    def occurrences(self) -> tuple[Indices, Hashes]:
        """Each slice's distinct labels, as rows and labels, ordered by row."""
        pairs = np.unique(self.row << 32 | self.labels)
        return pairs >> 32, pairs.astype(np.uint32)

    def depths(self) -> Indices:
        depths, above = np.zeros(len(self.row), np.int64), self.parents
        while (has_more := above >= 0).any():
            depths += has_more
            above = np.where(has_more, self.parents[above], -1)
        return depths

    def pruned(self, vocabulary: Hashes) -> "Forest":
        """Just the steps with these labels, and the steps that lead to them."""
        is_known = np.isin(self.labels, vocabulary)
        is_kept, above = is_known.copy(), self.parents[is_known]
        while len(above := above[above >= 0]):
            above = above[~is_kept[above]]
            is_kept[above] = True
            above = self.parents[above]
        parents = np.where(self.parents < 0, -1, (np.cumsum(is_kept) - 1)[self.parents])
        labels = np.where(is_known, self.labels, np.uint32(UNKNOWN))
        return Forest(self.slices, self.row[is_kept], labels[is_kept], self.kinds[is_kept], parents[is_kept])

    def batch(self) -> GraphBatch:
        """Edges lead from a step to its children."""
        steps, children = len(self.row), np.flatnonzero(self.parents >= 0)
        sources = self.parents[children]
        return GraphBatch(
            CPU.offsets(np.bincount(self.row, minlength=self.slices)),
            self.labels.astype(np.uint64) * SPREAD,
            np.ones(steps),
            CPU.offsets(np.bincount(sources, minlength=steps)),
            children[np.argsort(sources, kind="stable")],
            np.zeros(len(children), np.uint64),
        )
