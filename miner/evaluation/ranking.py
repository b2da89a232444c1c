"""Measures of scores against yes-or-no labels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]
Truths = NDArray[np.bool_]


class Decisions(NamedTuple):
    precision: float
    recall: float
    f1: float
    macro_f1: float  # the mean F1 of both classes


def decisions(predicted: Truths, truth: Truths) -> Decisions:
    hits, passes = int((predicted & truth).sum()), int((~predicted & ~truth).sum())
    errors = len(truth) - hits - passes
    f1, other_f1 = (2 * right / max(2 * right + errors, 1) for right in (hits, passes))
    return Decisions(hits / max(int(predicted.sum()), 1), hits / max(int(truth.sum()), 1), f1, (f1 + other_f1) / 2)


def best_threshold(scores: Scores, truth: Truths) -> float:
    """The one with the best macro F1, halfway between two scores."""
    values, position = np.unique(scores, return_inverse=True)
    hits = np.bincount(position, truth)[::-1].cumsum()[::-1]
    alarms = np.bincount(position, ~truth)[::-1].cumsum()[::-1]
    passes, errors = (~truth).sum() - alarms, alarms + truth.sum() - hits
    best = int(sum(2 * right / (2 * right + errors).clip(1) for right in (hits, passes)).argmax())  # type: ignore[union-attr]
    return float(values[best] + values[max(best - 1, 0)]) / 2


def roc_auc(scores: Scores, truth: Truths) -> float:
    others = np.sort(scores[~truth])
    below = sum(np.searchsorted(others, scores[truth], side).sum() for side in ("left", "right"))
    return float(below / 2 / max(len(others) * int(truth.sum()), 1))


def retrieval(scores: Scores, is_relevant: Truths) -> tuple[Scores, Scores]:
    """For each row with something relevant: average precision at R, the number of those; and the reciprocal rank.

    Ties count against the method.
    """
    precisions, reciprocals = [], []
    for row, relevant in zip(scores, is_relevant, strict=True):
        if count := int(relevant.sum()):
            found = np.arange(1, count + 1)
            others = np.sort(row[~relevant])
            ranks = found + len(others) - np.searchsorted(others, np.sort(row[relevant])[::-1])
            precisions.append((found / ranks)[ranks <= count].sum() / count)
            reciprocals.append(1 / ranks[0])
    return np.array(precisions), np.array(reciprocals)
