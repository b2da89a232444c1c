"""Scores a clustering against labels: pairwise precision, recall and F1, ARI, coverage and repeats."""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple


class Scores(NamedTuple):
    precision: float  # this and the next three count pairs of items
    recall: float
    f1: float
    ari: float  # adjusted Rand index (Hubert and Arabie, 1985): 0 by chance, 1 for equal groupings
    coverage: float  # of the labels with two items or more, the share that are the commonest in some pattern
    repeats: float  # the share of the patterns whose commonest label an earlier one has too


def score(truth: Sequence[Hashable], patterns: Sequence[Hashable | None]) -> Scores:
    """An item whose pattern is None counts as a cluster of its own, and as no pattern."""
    from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix  # slow to import

    labels = _numbered(truth)
    clusters = _numbered([(None, at) if pattern is None else pattern for at, pattern in enumerate(patterns)])
    (_, wrong), (missed, right) = pair_confusion_matrix(labels, clusters).tolist()
    pairwise = 1.0, 1.0, 1.0
    if wrong or missed:
        pairwise = right / (right + wrong or 1), right / (right + missed or 1), 2 * right / (2 * right + wrong + missed)
    placed = [(label, pattern) for label, pattern in zip(truth, patterns, strict=True) if pattern is not None]
    return Scores(
        *pairwise, float(adjusted_rand_score(labels, clusters)), *_coverage_and_repeats(Counter(truth), placed)
    )


def _numbered(labels: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def _coverage_and_repeats(sizes: Counter[Hashable], placed: Sequence[tuple[Hashable, Hashable]]) -> tuple[float, float]:
    """Of two labels that are equally common in a pattern, the one with more items overall counts."""
    cells = Counter(placed)
    commonest = {pattern: label for label, pattern in sorted(cells, key=lambda cell: (cells[cell], sizes[cell[0]]))}
    shown, usages = set(commonest.values()), {label for label, size in sizes.items() if size > 1}
    return len(shown & usages) / len(usages) if usages else 1.0, 1 - len(shown) / len(commonest) if commonest else 0.0


def mean(scores: Sequence[Scores]) -> Scores:
    return Scores(*map(fmean, zip(*scores, strict=True)))
