"""Seeded, counterbalanced orders and sides."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

from apimine.study.key import TASKS, Item, Turn

_Thing = TypeVar("_Thing")


def seeded(*purpose: object) -> Random:
    """Each draw has a generator of its own, so that adding an API or a participant changes no other draw."""
    return Random("/".join(map(str, purpose)))


def shuffled(things: Sequence[_Thing], *purpose: object) -> list[_Thing]:
    return seeded(*purpose).sample(things, len(things))


def balanced_order(things: Sequence[_Thing], participant: int, *purpose: object) -> list[_Thing]:
    """A row of a balanced Latin square (Williams, 1949). Participants 2k and 2k + 1 get opposite orders.

    After n participants, or 2n if n is odd, each of n things has had each place, and has followed each other thing,
    equally often.
    """
    count = len(things)
    # Where n is even, the second half of the square is the first half backwards.
    rows = shuffled(range(count if count % 2 else count // 2), *purpose, "rows")
    shift = rows[participant // 2 % len(rows)]
    base = shuffled(things, *purpose)
    row = [base[(shift + ((place + 1) // 2 if place % 2 else -place // 2)) % count] for place in range(count)]
    return row[::-1] if participant % 2 else row


def turns(items: Mapping[str, Item], participant: int, seed: int) -> list[Turn]:
    """The form of one participant, counted from 0."""
    swapped = _swapped(items, participant, seed)
    found = []
    for task in TASKS:
        names = [name for name, item in items.items() if item.task == task]
        for name in balanced_order(names, participant, seed, task) if names else ():
            uses = range(len(items[name].panels[0]))
            order = balanced_order(uses, participant, seed, name) if task == "labelling" else ()
            found.append(Turn(name, name in swapped, tuple(order)))
    return found


def _swapped(items: Mapping[str, Item], participant: int, seed: int) -> set[str]:
    """The comparisons with sides exchanged: half of those against each tool. The next participant gets the rest."""
    by_rival: dict[str, list[str]] = {}
    for name, item in items.items():
        if item.task == "comparison":
            by_rival.setdefault(item.conditions[1], []).append(name)
    mixed = [name for names in by_rival.values() for name in shuffled(names, seed, "sides", participant // 2, names[0])]
    return set(mixed[participant % 2 :: 2])
