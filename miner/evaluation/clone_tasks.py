"""The experiments of `eval clones`: training, development and test pairs for each language and across languages."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from random import Random
from typing import NamedTuple

import numpy as np

from apimine.evaluation.clone_labels import DEV, SPLITS, TEST, TRAIN, DataSet, Pair, Snippet
from apimine.similarity.scorers import Labelled, Rows


class Search(NamedTuple):
    queries: Rows
    candidates: Rows


class Task(NamedTuple):
    name: str
    setting: str  # within, across, mixed or transfer
    train: Labelled
    dev: Labelled
    test: Labelled
    search: Search | None = None  # where groups say what each query should find


def tasks(snippets: Sequence[Snippet], sets: Sequence[DataSet]) -> list[Task]:
    found = []
    by_language: dict[str, list[Pair]] = {}
    everything: list[Pair] = []
    for data in sets:
        languages = sorted({snippets[row].language for row in data.rows})
        for first, second in [*zip(languages, languages, strict=True), *combinations(languages, 2)]:
            pairs = _pairs(snippets, data, first, second)
            everything += pairs
            if first == second and pairs:
                by_language.setdefault(first, []).extend(pairs)
            name = f"{data.name}: {first}" if first == second else f"{data.name}: {first} to {second}"
            setting = "within" if first == second else "across"
            found.append(_task(name, setting, pairs, pairs, _search(snippets, data, first, second)))
    if len(by_language) > 1:
        found.append(_task(f"{' and '.join(sorted(by_language))} mixed", "mixed", everything, everything))
    for source, target in permutations(sorted(by_language), 2):
        fitted, tested = ([*_balanced(by_language[name])] for name in (source, target))
        found.append(_task(f"fitted on {source}, tested on {target}", "transfer", fitted, tested))
    return [task for task in found if _has_both(task.test) and (task.setting != "transfer" or _has_both(task.dev))]


def _has_both(pairs: Labelled) -> bool:
    return 0 < int(pairs.is_clone.sum()) < len(pairs.is_clone)


def _task(name: str, setting: str, fitted: list[Pair], tested: list[Pair], search: Search | None = None) -> Task:
    def labelled(pairs: list[Pair], split: str) -> Labelled:
        left, right, is_clone = np.array([pair[:3] for pair in pairs if pair.split == split], np.int64).reshape(-1, 3).T
        return Labelled(left, right, is_clone > 0)

    return Task(name, setting, labelled(fitted, TRAIN), labelled(fitted, DEV), labelled(tested, TEST), search)


def _pairs(snippets: Sequence[Snippet], data: DataSet, first: str, second: str) -> list[Pair]:
    """Groups give each snippet one clone and one snippet of another group."""
    wanted = {first, second}
    pairs = [pair for pair in data.pairs if {snippets[pair.left].language, snippets[pair.right].language} == wanted]
    chance = Random(0)
    for split, groups in data.groups.items():
        partners = [[row for row in rows if snippets[row].language == second] for rows in groups.values()]
        pool = [row for rows in partners for row in rows]
        for rows, own in zip(groups.values(), partners, strict=True):
            if len(own) == len(pool) or len(own) < 1 + (first == second):
                continue
            own = chance.sample(own, len(own))
            # Within a language the clones form a ring, whose differences span all that varies in the group.
            lefts = own if first == second else [row for row in rows if snippets[row].language == first]
            for position, row in enumerate(lefts, 1):
                while snippets[other := chance.choice(pool)].group == snippets[row].group:
                    pass
                pairs += [Pair(row, own[position % len(own)], True, split), Pair(row, other, False, split)]
    return pairs


def _search(snippets: Sequence[Snippet], data: DataSet, first: str, second: str) -> Search | None:
    rows = sorted(row for members in data.groups.get(TEST, {}).values() for row in members)
    queries, candidates = ([row for row in rows if snippets[row].language == name] for name in (first, second))
    return Search(np.array(queries, np.int64), np.array(candidates, np.int64)) if rows else None


def _balanced(pairs: Sequence[Pair]) -> Iterator[Pair]:
    for split in SPLITS:
        sides = [[pair for pair in pairs if pair.split == split and pair.is_clone == truth] for truth in (True, False)]
        for side in sides:
            yield from Random(0).sample(side, min(map(len, sides)))
