"""How well patterns agree with labelled usages."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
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
    """An item whose pattern is None is in none, and pairs with nothing."""
    placed = [(label, pattern) for label, pattern in zip(truth, patterns, strict=True) if pattern is not None]
    both, in_truth, in_found = _pairs(placed), _pairs(truth), _pairs(pattern for _, pattern in placed)
    if both == in_truth == in_found:
        return Scores(1.0, 1.0, 1.0, 1.0, *_coverage_and_repeats(Counter(truth), placed))
    chance = in_truth * in_found / (len(truth) * (len(truth) - 1) // 2)
    middle = (in_truth + in_found) / 2
    pairwise = both / (in_found or 1), both / (in_truth or 1), both / middle, (both - chance) / (middle - chance)
    return Scores(*pairwise, *_coverage_and_repeats(Counter(truth), placed))


def _coverage_and_repeats(sizes: Counter[Hashable], placed: Sequence[tuple[Hashable, Hashable]]) -> tuple[float, float]:
    """Of two labels that are equally common in a pattern, the one with more items overall counts."""
    cells = Counter(placed)
    commonest = {pattern: label for label, pattern in sorted(cells, key=lambda cell: (cells[cell], sizes[cell[0]]))}
    shown, usages = set(commonest.values()), {label for label, size in sizes.items() if size > 1}
    return len(shown & usages) / len(usages) if usages else 1.0, 1 - len(shown) / len(commonest) if commonest else 0.0


def mean(scores: Sequence[Scores]) -> Scores:
    return Scores(*map(fmean, zip(*scores, strict=True)))


def _pairs(groups: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())
