"""The sparse matrix Φ of a feature map: a row for each graph, a column for each feature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .backend import Array, Backend

_STACK_SALT = 0xD6E8FEB86659FD93


class Trace(NamedTuple):
    """Every occurrence of a feature, ordered by column. Nodes have their numbers in the batch."""

    column: Array
    source: Array  # where the path starts, or the root of the WL subtree
    target: Array  # where the path ends, or the root again


@dataclass(frozen=True, eq=False)
class Features:
    """Flat arrays on the backend's device. Methods take arrays from the host or that device, and change nothing."""

    backend: Backend
    rows: int
    row: Array  # row and value list the entries, ordered by column and row; no place comes twice
    value: Array
    offsets: Array  # column c has the entries from offsets[c] up to offsets[c + 1]
    keys: Array  # of each column: a 64-bit hash that is the same in every batch
    levels: Array  # of each column: the WL iteration, or the length of the longest paths that count in it
    trace: Trace | None = None

    @property
    def columns(self) -> int:
        return len(self.keys)

    @cached_property
    def column(self) -> Array:
        """The column of each entry."""
        xp = self.backend.xp
        return xp.repeat(xp.arange(self.columns), xp.diff(self.offsets))

    def scale_rows(self, factors: Array) -> "Features":
        """Multiplies each row by its own factor, or all by one number."""
        return self._scale(factors, self.rows, self.row)

    def scale_columns(self, factors: Array) -> "Features":
        return self._scale(factors, self.columns, self.column)

    def _scale(self, factors: Array, count: int, index: Array) -> "Features":
        factors = self.backend.xp.broadcast_to(self.backend.floats(factors), (count,))
        return replace(self, value=self.value * factors[index])

    def squared_norms(self) -> Array:
        """The diagonal of ΦΦᵀ."""
        return self.backend.sum_by(self.row, self.value * self.value, self.rows)

    def normalized(self) -> "Features":
        """With rows of length 1. A row of zeros stays so."""
        squares = self.squared_norms()
        return self.scale_rows(1 / self.backend.xp.sqrt(squares + (squares == 0)))

    def frequencies(self, weights: Array | None = None) -> Array:
        """For each column, the number of rows that have an entry in it, or the sum of those rows' weights."""
        if weights is None:
            return self.backend.xp.diff(self.offsets)
        return self.backend.sum_by(self.column, self.backend.floats(weights)[self.row], self.columns)

    def keep_columns(self, mask: Array) -> "Features":
        """Drops the columns where `mask` is false."""
        xp = self.backend.xp
        mask = xp.asarray(mask, dtype=bool)
        trace = self.trace
        if trace is not None:
            kept = xp.flatnonzero(mask[trace.column])
            trace = Trace((xp.cumsum(mask) - 1)[trace.column[kept]], trace.source[kept], trace.target[kept])
        return replace(self.select_columns(xp.flatnonzero(mask)), trace=trace)

    def select_columns(self, columns: Array) -> "Features":
        """These columns, in this order, with no trace."""
        backend = self.backend
        columns = backend.xp.asarray(columns, dtype=np.int64)
        starts = self.offsets[columns]
        counts = self.offsets[columns + 1] - starts
        kept, _ = backend.ranges(starts, counts)
        entries = self.row[kept], self.value[kept], backend.offsets(counts)
        return Features(backend, self.rows, *entries, self.keys[columns], self.levels[columns])

    def take(self, rows: Array) -> "Features":
        """These rows, in this order, with all the columns and no trace."""
        backend, xp = self.backend, self.backend.xp
        rows = xp.asarray(rows, dtype=np.int64)
        copies = backend.sum_by(rows, xp.ones_like(rows), self.rows)
        wanted = xp.flatnonzero((copies > 0)[self.row])
        old = self.row[wanted]
        places, owners = backend.ranges(backend.offsets(copies)[old], copies[old])
        row, kept = xp.argsort(rows)[places], wanted[owners]
        order = xp.argsort(self.column[kept] * len(rows) + row)
        entries = row[order], self.value[kept[order]], xp.searchsorted(kept, self.offsets)
        return Features(backend, len(rows), *entries, self.keys, self.levels)

    def between(self, start: int, stop: int) -> "Features":
        """The same as `take` for a run of rows, without sorting."""
        xp = self.backend.xp
        kept = xp.flatnonzero((self.row >= start) & (self.row < stop))
        entries = self.row[kept] - start, self.value[kept], xp.searchsorted(kept, self.offsets)
        return Features(self.backend, min(stop, self.rows) - start, *entries, self.keys, self.levels)

    def to(self, backend: Backend) -> "Features":
        """A copy on another backend."""

        def move(array: Array) -> Array:
            return backend.xp.asarray(self.backend.to_host(array))

        entries = move(self.row), backend.floats(move(self.value)), move(self.offsets)
        trace = self.trace and Trace(*map(move, self.trace))
        return Features(backend, self.rows, *entries, move(self.keys), move(self.levels), trace)

    def dot(self, dense: Array) -> Array:
        """Φ·X, for a matrix X with a row for each column of Φ."""
        return self._dot(self.row, self.column, self.rows, dense)

    def transposed_dot(self, dense: Array) -> Array:
        """Φᵀ·X, for a matrix X with a row for each row of Φ."""
        return self._dot(self.column, self.row, self.columns, dense)

    def _dot(self, row: Array, column: Array, rows: int, dense: Array) -> Array:
        # The row of a large graph has a million terms, too many to add up in single precision.
        value, dense = (self.backend.xp.asarray(array, dtype=np.float64) for array in (self.value, dense))
        return self.backend.floats(self.backend.sparse_dot(row, column, value, rows, dense))

    def origins(self, column: int) -> tuple[Array, Array]:
        """The `source` and `target` nodes of every occurrence of one column."""
        if self.trace is None:
            raise ValueError("these features were made without trace=True")
        xp = self.backend.xp
        start, stop = self.backend.to_host(xp.searchsorted(self.trace.column, xp.arange(column, column + 2))).tolist()
        return self.trace.source[start:stop], self.trace.target[start:stop]


def stack(parts: Sequence[Features]) -> Features:
    """Features of the same graphs side by side, so that their Gram matrices add up.

    Keys are shifted by a constant for each position, so parts may share keys. The trace survives if all parts have one.
    """
    backend, rows = parts[0].backend, parts[0].rows
    if any(part.rows != rows for part in parts):
        raise ValueError("features to stack must have the same number of rows")
    join = backend.xp.concatenate
    firsts = np.cumsum([0, *(part.columns for part in parts[:-1])]).tolist()
    placed = zip(parts, firsts, strict=True)
    traces = [part.trace._replace(column=part.trace.column + first) for part, first in placed if part.trace]
    return Features(
        backend,
        rows,
        join([part.row for part in parts]),
        join([part.value for part in parts]),
        backend.offsets(join([part.frequencies() for part in parts])),
        join([part.keys + np.uint64(index * _STACK_SALT % 2**64) for index, part in enumerate(parts)]),
        join([part.levels for part in parts]),
        Trace(*map(join, zip(*traces, strict=True))) if len(traces) == len(parts) else None,
    )
