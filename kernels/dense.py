"""Feature vectors that have few zeros, with the part of the interface of `Features` that clustering needs."""

from dataclasses import dataclass

import numpy as np

from .backend import Array, Backend


@dataclass(frozen=True, eq=False)
class DenseFeatures:
    backend: Backend
    matrix: Array  # a row for each graph, on the backend's device

    @property
    def rows(self) -> int:
        return len(self.matrix)

    def take(self, rows: Array) -> "DenseFeatures":
        return DenseFeatures(self.backend, self.matrix[self.backend.xp.asarray(rows, dtype=np.int64)])

    def between(self, start: int, stop: int) -> "DenseFeatures":
        return DenseFeatures(self.backend, self.matrix[start:stop])

    def squared_norms(self) -> Array:
        return (self.matrix * self.matrix).sum(axis=1)

    def normalized(self) -> "DenseFeatures":
        """With rows of length 1. A row of zeros stays so."""
        squares = self.squared_norms()
        return DenseFeatures(self.backend, self.matrix / self.backend.xp.sqrt(squares + (squares == 0))[:, None])

    def dot(self, other: Array) -> Array:
        return self.matrix @ self.backend.floats(other)

    def transposed_dot(self, other: Array) -> Array:
        return self.matrix.T @ self.backend.floats(other)
