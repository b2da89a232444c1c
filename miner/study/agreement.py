"""How far people agree in sorting an API's uses, and the grouping that they agree on."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import TypeAlias

import numpy as np
from msgspec import Struct
from scipy.optimize import linear_sum_assignment

from apimine.evaluation.sheets import to_csv
from apimine.study.key import Item
from apimine.study.statistics import alpha

Groups: TypeAlias = Mapping[int, str]  # one person's group for each use that they sorted


class SortedUse(Struct):
    id: str
    label: str  # its group in the consensus
    dissenters: list[str]  # who put it elsewhere
    labels: dict[str, str]  # by participant


class Agreement(Struct):
    item: str
    api: str
    participants: int
    groups: int
    alpha: float | None  # nominal, of "together or apart" over all pairs of uses
    ari: float | None  # the mean over pairs of participants
    uses: list[SortedUse]


def agreement(name: str, item: Item, people: Mapping[str, Groups]) -> Agreement:
    uses = sorted({use for groups in people.values() for use in groups})
    votes = [
        [int(groups[left] == groups[right]) for groups in people.values() if left in groups and right in groups]
        for left, right in combinations(uses, 2)
    ]
    consensus = dict(zip(uses, _consensus(len(uses), votes), strict=True))
    names = _names(consensus, people)
    elsewhere = {person: _misplaced(groups, consensus) for person, groups in people.items()}
    found = [
        SortedUse(
            item.panels[0][use].source,
            names[consensus[use]],
            [person for person in people if use in elsewhere[person]],
            {person: groups[use] for person, groups in people.items() if use in groups},
        )
        for use in uses
    ]
    ari = mean_ari([*people.values()], uses)
    return Agreement(name, item.api, len(people), len(names), alpha(votes, "nominal"), ari, found)


def mean_ari(people: Sequence[Groups], uses: Sequence[int]) -> float | None:
    """The mean adjusted Rand index of two people, each time on the uses that both sorted.

    Matrix products give all pairs of people at once. scikit-learn takes a millisecond a pair: minutes for a crowd.
    """
    pairs = list(combinations(uses, 2))
    judged = np.array([[a in groups and b in groups for a, b in pairs] for groups in people], float)
    together = judged * [[groups.get(a) == groups.get(b) for a, b in pairs] for groups in people]
    first, second = np.nonzero(np.triu(judged @ judged.T, 1))
    total, both, either = judged @ judged.T, together @ together.T, together @ judged.T
    chance = either[first, second] * either[second, first] / total[first, second]
    best = (either[first, second] + either[second, first]) / 2
    scores = np.divide(both[first, second] - chance, best - chance, np.ones(len(first)), where=best != chance)
    return fmean(scores) if len(scores) else None


def consensus_csv(agreements: Sequence[Agreement]) -> str:
    """In the form that `apimine eval clusters` reads."""
    rows = [(each.api, use.id, use.label, len(use.dissenters)) for each in agreements for use in each.uses]
    return to_csv([("api", "id", "label", "dissenters"), *rows])


def as_number(name: str) -> str:
    """One spelling for the group names that a spreadsheet takes for the same number: 1, 01, 1.0 and 1,0."""
    return repr(float(name.replace(",", "."))) if re.fullmatch(r"[+-]?\d+(?:[.,]\d*)?", name) else name


def _consensus(count: int, votes: Sequence[Sequence[int]]) -> list[int]:
    """Average linkage: joins two groups while more than half of the votes on their pairs of uses say "together".

    `votes` holds those on each pair. A pair that nobody judged says nothing, which SciPy's `linkage` cannot express.
    """
    tally = np.zeros((2, count, count))  # between two groups: the votes for "together", and all votes
    for (left, right), pair in zip(combinations(range(count), 2), votes, strict=True):
        tally[:, left, right] = tally[:, right, left] = sum(pair), len(pair)
    groups = np.arange(count)
    while (shares := np.triu(tally[0] / np.maximum(tally[1], 1), 1)).max() > 0.5:
        kept, joined = divmod(int(shares.argmax()), count)
        groups[groups == joined] = kept
        tally[:, kept] += tally[:, joined]
        tally[:, :, kept] += tally[:, :, joined]
        tally[:, joined] = tally[:, :, joined] = 0
    return [int(group) for group in groups]


def _names(consensus: Mapping[int, int], people: Mapping[str, Groups]) -> dict[int, str]:
    """The commonest name among each group's uses, numbered where a larger group has it too."""
    names: dict[int, str] = {}
    for group, _ in Counter(consensus.values()).most_common():
        given = Counter(name for groups in people.values() for use, name in groups.items() if consensus[use] == group)
        name = commonest = min(given, key=lambda each: (-given[each], each))
        number = 1
        while as_number(name) in map(as_number, names.values()):  # or saving consensus.csv would join them
            number += 1
            name = f"{commonest} ({number})"
        names[group] = name
    return names


def _misplaced(groups: Groups, consensus: Mapping[int, int]) -> set[int]:
    """The fewest uses that one person would have to move to reach the consensus."""
    _, own = np.unique(list(groups.values()), return_inverse=True)
    common = np.array([consensus[use] for use in groups])
    overlap = np.zeros((own.max() + 1, common.max() + 1))
    np.add.at(overlap, (own, common), 1)
    matched = set(zip(*linear_sum_assignment(overlap, maximize=True), strict=True))
    return {use for use, *pair in zip(groups, own, common, strict=True) if tuple(pair) not in matched}
