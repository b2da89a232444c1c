"""The map of an API's uses: their spectral embedding, projected to two dimensions so that patterns stand apart."""

from collections.abc import Sequence

import numpy as np

from apimine.patterns.answer import Location
from apimine.patterns.members import Member
from apimine.site.model import Spot

_CELLS = 40  # along a side; uses in one cell are one spot
_MOST_SPOTS = 20  # of a pattern
_RIDGE = 0.02  # keeps the projection from blowing up directions in which the centres hardly differ


def spots(patterns: Sequence[Sequence[tuple[Member, Location]]]) -> list[tuple[Spot, ...]]:
    """For each pattern, its largest spots. The projection is linear, and sends the patterns' centres near a circle."""
    if len(patterns) < 2:
        return [() for _ in patterns]
    points = [np.array([member.position for member, _ in members]) for members in patterns]
    points = [rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12) for rows in points]
    centres = np.array([rows.mean(axis=0) for rows in points])
    angles = 2 * np.pi * (np.arange(len(centres)) / len(centres) + 0.55)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    projection = centres.T @ np.linalg.solve(centres @ centres.T + _RIDGE * np.eye(len(centres)), circle)
    flat = [(rows @ projection).round(6) for rows in points]
    low, high = np.vstack(flat).min(axis=0), np.vstack(flat).max(axis=0)
    found = []
    for members, rows in zip(patterns, flat, strict=True):
        scaled = (rows - (low + high) / 2) / np.maximum(high - low, 1) + 0.5
        cells: dict[tuple[int, int], Spot] = {}
        for (member, location), (x, y) in zip(members, (scaled * _CELLS).round().astype(int).tolist(), strict=True):
            spot = cells.get((x, y)) or Spot(x / _CELLS, y / _CELLS, 0, location)
            cells[x, y] = spot._replace(uses=spot.uses + len(member.usage.offsets))
        found.append(tuple(sorted(cells.values(), key=lambda spot: -spot.uses)[:_MOST_SPOTS]))
    return found
