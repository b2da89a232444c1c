"""Spectral clustering of weighted points (Ng, Jordan and Weiss, NIPS 2001), straight from their features."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .backend import Array
from .dense import DenseFeatures
from .device import agree, spots
from .features import Features
from .products import gram

Points: TypeAlias = Features | DenseFeatures
Matrix: TypeAlias = NDArray[np.float64]
# From inner products and the squared norms of their rows and columns to similarities between 0 and 1.
Affinity: TypeAlias = Callable[[Array, Array, Array], Array]

LANDMARKS = 400  # more points than this are embedded through a sample, so that no n × n matrix is formed
_RESTARTS = 6
_ROUNDS = 40
_FITTED_POINTS = 3000  # k-means places its centres by a sample of this size
_TINY = 1e-12


class Embedding(NamedTuple):
    values: Matrix  # the leading eigenvalues of the normalised affinity, falling from 1
    vectors: Matrix  # a row for each point
    landmarks: NDArray[np.int64]
    spots: NDArray[Any]  # the affinities of a few points to a few landmarks, for `is_sound`
    residual: float  # of the eigenvectors


def cosine(products: Array, rows: Array, columns: Array) -> Array:
    return products / (rows * columns + _TINY) ** 0.5


def embed(features: Points, weights: Matrix, dimensions: int, affinity: Affinity = cosine) -> Embedding:
    """The same as if each point stood there `weight` times. Only the result leaves the features' device."""
    backend, xp = features.backend, features.backend.xp
    landmarks, masses = _sample(weights, max(LANDMARKS, 2 * dimensions))
    chosen, mass = features.take(landmarks), backend.floats(masses)
    among = _affinities(chosen, chosen, affinity)
    checked, against = spots(features.rows), xp.asarray(spots(len(landmarks)))
    sampled = [among[against[:, None], against]] if len(landmarks) == features.rows else []
    # Even a point without features is like itself; that also keeps every degree above zero.
    among[xp.arange(len(landmarks)), xp.arange(len(landmarks))] = 1
    degrees = among @ mass
    scale = xp.sqrt(mass / degrees)
    normalised = among * scale * scale[:, None]
    # A dense solver, since iterative ones fail on the repeated eigenvalues of a disconnected graph.
    values, vectors = xp.linalg.eigh(normalised)
    values, vectors = values[::-1][:dimensions], vectors[:, ::-1][:, :dimensions]
    residual = float(abs(normalised @ vectors - vectors * values).max())
    # Eigenvectors of the random walk, which extend to any point as a mean over its neighbours (Nyström).
    walk = vectors / xp.sqrt(mass * degrees)[:, None]
    rows = xp.empty((features.rows, len(values)), backend.dtype)
    if len(landmarks) < features.rows:
        height = max(backend.block // len(landmarks), 1)
        for top in range(0, features.rows, height):
            near = _affinities(features.between(top, top + height), chosen, affinity)
            sampled.append(near[xp.asarray(checked[checked // height == top // height] - top)[:, None], against])
            near *= mass
            rows[top : top + height] = near @ walk / (near.sum(axis=1)[:, None] * xp.maximum(values, 1e-3) + _TINY)
    rows[xp.asarray(landmarks)] = walk
    values, rows, seen = map(backend.to_host, (values, rows, xp.concatenate(sampled)))
    return Embedding(values.astype(float), rows.astype(float), landmarks, seen, residual)


def is_sound(embedding: Embedding, features_of: Callable[[NDArray[np.int64]], Points], affinity: Affinity) -> bool:
    """Spot-checks an embedding from the GPU. `features_of` computes the features of some points on the CPU."""
    rows, columns = spots(len(embedding.vectors)), embedding.landmarks[spots(len(embedding.landmarks))]
    expected = _affinities(features_of(rows), features_of(columns), affinity)
    return embedding.residual < 1e-3 and bool(np.isfinite(embedding.vectors).all()) and agree(embedding.spots, expected)


def _affinities(rows: Points, columns: Points, affinity: Affinity) -> Array:
    if isinstance(rows, DenseFeatures) and isinstance(columns, DenseFeatures):
        products = rows.dot(columns.matrix.T)
    else:
        assert isinstance(rows, Features)
        assert isinstance(columns, Features)
        products = gram(rows) if rows is columns else gram(rows, columns)
    return affinity(products, rows.squared_norms()[:, None], columns.squared_norms())


def _sample(weights: Matrix, count: int) -> tuple[NDArray[np.int64], Matrix]:
    """At most `count` points, evenly spaced by weight, and the weight that each stands for."""
    if len(weights) <= count:
        return np.arange(len(weights)), weights
    # A heavy point counts once and keeps its own weight; the rest share the remaining places.
    heavy = np.zeros(len(weights), bool)
    heavy[np.argsort(-weights, kind="stable")[: count // 2]] = True
    heavy &= weights * count > weights.sum()
    light = np.flatnonzero(~heavy)
    places = count - int(heavy.sum())
    step = weights[light].sum() / places
    hits = light[np.searchsorted(np.cumsum(weights[light]), (np.arange(places) + 0.5) * step)]
    masses = np.where(heavy, weights, np.bincount(hits, minlength=len(weights)) * step)
    return np.flatnonzero(masses), masses[masses > 0]


def partition(embedding: Embedding, weights: Matrix, count: int, *, diffusion: bool = False) -> NDArray[np.int64]:
    """Labels from 0 for at most `count` clusters.

    With `diffusion` all eigenvectors count, each by its eigenvalue (Coifman and Lafon, 2006). The clusters then change
    less with their number than when the first `count` all count the same.
    """
    points = embedding.vectors * embedding.values.clip(0) if diffusion else embedding.vectors[:, :count]
    return k_means(points / (np.linalg.norm(points, axis=1, keepdims=True) + _TINY), weights, count)


def k_means(points: Matrix, weights: Matrix, count: int) -> NDArray[np.int64]:
    """The best of a few seeded runs of weighted k-means++."""
    if count == 1:
        return np.zeros(len(points), np.int64)
    fitted, masses = _sample(weights, _FITTED_POINTS)
    sample, chance = points[fitted], _Chance()
    runs = [_lloyd(sample, masses, _seeds(sample, masses, count, chance)) for _ in range(_RESTARTS)]
    _, centres = min(runs, key=lambda run: round(run[0], 9))
    labels: NDArray[np.int64] = np.unique(_distances(points, centres).argmin(axis=1), return_inverse=True)[1]
    return labels


class _Chance:
    """Evenly spread numbers between 0 and 1, the same in every NumPy version."""

    def __init__(self) -> None:
        self.drawn = 0

    def pick(self, masses: Matrix, count: int) -> NDArray[np.int64]:
        fractions = (np.arange(self.drawn + 1, self.drawn + count + 1) * (5**0.5 - 1) / 2) % 1
        self.drawn += count
        return np.asarray(np.searchsorted(np.cumsum(masses), fractions * masses.sum()))


def _seeds(points: Matrix, weights: Matrix, count: int, chance: _Chance) -> Matrix:
    chosen = [int(chance.pick(weights, 1)[0])]
    nearest = _distances(points, points[chosen])[:, 0]
    while len(chosen) < count and nearest.max() > 1e-9:
        options = chance.pick(weights * nearest, 3)
        outcomes = np.minimum(nearest[:, None], _distances(points, points[options]))
        best = int((weights @ outcomes).round(9).argmin())
        chosen.append(int(options[best]))
        nearest = outcomes[:, best]
    return points[chosen]


def _lloyd(points: Matrix, weights: Matrix, centres: Matrix) -> tuple[float, Matrix]:
    labels = None
    for _ in range(_ROUNDS):
        distances = _distances(points, centres)
        closest = distances.argmin(axis=1)
        if labels is not None and (closest == labels).all():
            break
        labels = closest
        membership = np.eye(len(centres))[labels] * weights[:, None]
        sizes = membership.sum(axis=0)
        centres = np.where(sizes[:, None] > 0, membership.T @ points / (sizes[:, None] + _TINY), centres)
    return float(weights @ distances.min(axis=1)), centres


def _distances(points: Matrix, centres: Matrix) -> Matrix:
    """Squared, and rounded so that ties fall the same way on every device."""
    squares = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
    return np.asarray(np.maximum(squares, 0).round(10))
