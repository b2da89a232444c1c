"""Gram matrices of sparse features."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from .backend import CPU, Array
from .features import Features


def gram(a: Features, b: Features | None = None, *, on_host: bool = False) -> Array:
    """A·Bᵀ, or A·Aᵀ, as a dense matrix on the features' device. Columns are matched by key.

    With `on_host` it is gathered in main memory, and the device holds only one strip of it at a time.
    """
    backend, xp = a.backend, a.backend.xp
    home, move = (CPU.xp, backend.to_host) if on_host else (xp, xp.asarray)
    product = home.empty((a.rows, (b or a).rows), backend.dtype)
    if b is not None:
        for rows, strip in _strips(*_aligned(a, b), backend.dtype):
            product[rows] = move(strip)
        return product
    squares = a.squared_norms()
    for rows, strip in _strips(a, None, np.float32 if _exact_in_float32(a, squares) else backend.dtype):
        corner = strip[:, rows]
        strip[:, rows] = xp.where(xp.tri(len(corner), dtype=bool), corner, corner.T)
        product[rows, : rows.stop] = move(strip)
        product[: rows.start, rows] = move(strip[:, : rows.start].T)
    diagonal = home.arange(a.rows)
    product[diagonal, diagonal] = move(squares)
    return product


def _exact_in_float32(features: Features, squares: Array) -> bool:
    """Whether all sums off the diagonal are whole numbers below 2**24. Single precision is twice as fast."""
    xp = features.backend.xp
    longest = xp.sqrt(xp.sort(squares)[-2:])  # their product bounds the sums, by Cauchy-Schwarz
    return bool(longest.prod() < 2**24) and bool((features.value == xp.rint(features.value)).all())


def _strips(a: Features, b: Features | None, dtype: DTypeLike) -> Iterator[tuple[slice, Array]]:
    """A·Bᵀ a few rows at a time. Without B, each strip ends at the diagonal, and is right only below it.

    Frequent columns go through a dense product. A rare one adds only to the pairs of rows that hold it.
    """
    backend, xp = a.backend, a.backend.xp
    frequent, rare = _split(a, b)
    dense_a, rare_a = _dense(a.select_columns(frequent), dtype), a.select_columns(rare)
    dense_b = dense_a if b is None else _dense(b.select_columns(frequent), dtype)
    rare_b = rare_a if b is None else b.select_columns(rare)

    # Each rare entry of A meets a run of entries of B: its column, or without B the part of its column above it.
    bits = len(rare_a.row).bit_length()
    packed = xp.sort(rare_a.row << bits | xp.arange(len(rare_a.row)))  # by row, to be cut into strips
    row, entry = packed >> bits, packed & ((1 << bits) - 1)
    column, value = rare_a.column[entry], rare_a.value.astype(dtype)[entry]
    starts = rare_b.offsets[column]
    counts = (entry if b is None else rare_b.offsets[column + 1]) - starts
    partner_values = rare_b.value.astype(dtype)

    height = max(backend.stream // max(rare_b.rows, 1), 128)  # fewer rows starve the dense product
    cuts = backend.to_host(xp.searchsorted(row, xp.arange(0, a.rows + height, height))).tolist()
    for top, first, last in zip(range(0, a.rows, height), cuts, cuts[1:], strict=False):
        rows = slice(top, min(top + height, a.rows))
        width = rows.stop if b is None else b.rows
        cells = (dense_a[rows] @ dense_b[:width].T).ravel()
        for block in backend.blocks(counts[first:last], backend.stream):
            part = slice(first + block.start, first + block.stop)
            partners, owners = backend.ranges(starts[part], counts[part])
            places = ((row[part] - top) * width)[owners]
            places += rare_b.row[partners]
            terms = value[part][owners]
            terms *= partner_values[partners]
            xp.add.at(cells, places, terms)
        yield rows, cells.reshape(rows.stop - top, width)


def _split(a: Features, b: Features | None) -> tuple[Array, Array]:
    """The frequent columns and the rare ones. Those that join no two rows, often most, are in neither."""
    backend, other = a.backend, b or a
    in_a = a.frequencies()
    in_b = in_a - 1 if b is None else b.frequencies()
    shared = backend.xp.flatnonzero(in_b > 0)
    pairs = in_a[shared] * in_b[shared]
    least = backend.dense_from**2 * a.rows * other.rows
    room = 4 * max(backend.block, len(a.value) + len(other.value))
    while int((pairs > least).sum()) * max(a.rows, other.rows) > room:
        least *= 2
    return shared[pairs > least], shared[pairs <= least]


def _dense(features: Features, dtype: DTypeLike) -> Array:
    dense = features.backend.xp.zeros((features.rows, features.columns), dtype)
    dense[features.row, features.column] = features.value
    return dense


def _aligned(a: Features, b: Features) -> tuple[Features, Features]:
    """Both with just the columns that they share, numbered alike."""
    if a.keys is b.keys:
        return a, b
    xp = a.backend.xp
    keys, order = a.backend.sort(xp.concatenate([a.keys, b.keys]))
    twins = xp.flatnonzero(keys[1:] == keys[:-1])
    return a.select_columns(order[twins]), b.select_columns(order[twins + 1] - a.columns)
