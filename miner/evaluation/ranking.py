"""Classification and retrieval metrics, for similarity scores against yes-or-no labels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

Scores = NDArray[np.floating]
Truths = NDArray[np.bool_]


class Decisions(NamedTuple):
    precision: float
    recall: float
    f1: float
    macro_f1: float  # the mean F1 of both classes


def decisions(predicted: Truths, truth: Truths) -> Decisions:
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, predicted, labels=[True, False], zero_division=0
    )
    return Decisions(float(precision[0]), float(recall[0]), float(f1[0]), float(f1.mean()))


def best_threshold(scores: Scores, truth: Truths) -> float:
    """The threshold with the best macro F1, halfway between two scores."""
    values, position = np.unique(scores, return_inverse=True)
    # With each value as the threshold: the true and false positives, and the true negatives.
    hits = np.bincount(position, truth)[::-1].cumsum()[::-1]
    alarms = np.bincount(position, ~truth)[::-1].cumsum()[::-1]
    passes, errors = (~truth).sum() - alarms, alarms + truth.sum() - hits
    best = int(sum(2 * right / (2 * right + errors).clip(1) for right in (hits, passes)).argmax())  # type: ignore[union-attr]
    return float(values[best] + values[max(best - 1, 0)]) / 2


def roc_auc(scores: Scores, truth: Truths) -> float:
    """0 if the pairs are all of one class, where it is undefined."""
    return float(metrics.roc_auc_score(truth, scores)) if truth.any() and not truth.all() else 0.0


def retrieval(scores: Scores, is_relevant: Truths) -> tuple[Scores, Scores]:
    """Average precision at R and reciprocal rank, for each query (row) that has R > 0 relevant candidates.

    Among equal scores, the irrelevant candidates rank first.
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
