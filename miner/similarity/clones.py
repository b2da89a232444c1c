"""Groups of copied, renamed and edited functions."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from apimine.patterns.edits import Pairs, density_clusters, similar_pairs
from apimine.similarity.functions import Function, matrix_of
from apimine.similarity.kernel import pair_products
from apimine.similarity.sketches import BAND, BANDS, candidates

LONGEST_ALIGNED = 200_000  # weighted tokens; the time of an alignment grows with the square


class Member(NamedTuple):
    function: Function
    similarity: float  # to the most similar other member

    @property
    def identity(self) -> tuple[bytes, Any]:
        """Equal for identical copies. The text alone would miss a Python statement that moved into a block."""
        return self.function.text, self.function.data


class Group(NamedTuple):
    kind: Literal["identical", "renamed", "edited"]
    members: list[Member]

    @property
    def redundant_lines(self) -> int:
        """Those of all members but the longest."""
        lines = [member.function.lines for member in self.members]
        return sum(lines) - max(lines)


def find_clones(functions: Sequence[Function], method: str, threshold: float) -> list[Group]:
    """The groups with the most redundant lines come first."""
    numbers: dict[Any, int] = {}
    rows = np.array([numbers.setdefault(function.data, len(numbers)) for function in functions], np.int64)
    if not numbers:
        return []
    distinct = sorted(numbers)  # so that the pairs tried do not depend on the order of files
    rows = np.argsort([numbers[data] for data in distinct])[rows]
    pairs = (_token_pairs if method == "tokens" else _graph_pairs)(distinct, threshold)
    best = (np.bincount(rows) > 1).astype(float)
    for ends in (pairs.left, pairs.right):
        np.maximum.at(best, ends, pairs.similarity.round(3))
    labels = density_clusters(len(distinct), pairs)[rows]
    clusters: dict[int, list[Member]] = {}
    for index in np.flatnonzero(np.bincount(labels)[labels] > 1).tolist():
        clusters.setdefault(labels[index], []).append(Member(functions[index], float(best[rows[index]])))
    return sorted(map(_group, clusters.values()), key=lambda group: -group.redundant_lines)


def _token_pairs(sequences: Sequence[str], threshold: float) -> Pairs:
    rows = np.flatnonzero([len(sequence) <= LONGEST_ALIGNED for sequence in sequences])
    left, right, similarity = similar_pairs([sequences[row] for row in rows.tolist()], threshold)
    return Pairs(rows[left], rows[right], similarity)


def _graph_pairs(rows: Sequence[tuple[bytes, bytes, bytes]], threshold: float) -> Pairs:
    sketch = np.frombuffer(b"".join([row[2] for row in rows]), np.uint16).reshape(-1, BANDS * BAND)
    left, right = candidates(sketch, threshold)
    scores = pair_products(matrix_of(rows), left, right).clip(max=1)
    kept = scores.round(3) >= threshold
    return Pairs(left[kept], right[kept], scores[kept])


def _group(members: list[Member]) -> Group:
    if len({member.identity for member in members}) == 1:
        return Group("identical", members)
    return Group("renamed" if len({member.function.data for member in members}) == 1 else "edited", members)
