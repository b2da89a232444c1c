"""The APIs of one language in all corpora. An API has one number here, however many segments know it."""

from collections.abc import Container, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apimine.search.fields import CONSTRUCTOR, Overload
from apimine.search.segments import KINDS, ApiRow, Segment
from apimine.search.tables import Floats, Integers, Tables, best

_MOST_CALLERS = 2000  # of one API, in which its companions are counted
_CLOSE, _AGAIN = 0.15, 4  # the least cosine and the fewest shared callers of a companion


class Entry(NamedTuple):
    """What all segments know of one API."""

    declared: str
    api: str  # the name to show
    overloads: list[Overload]


class Catalogue:
    """Each array has a value for each API. Callers are numbered segment after segment."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self._records = np.concatenate([segment.apis for segment in segments])
        self.keys, self._numbers = np.unique(self._records["key"], return_inverse=True)
        self.size = len(self.keys)
        self.apis = Tables([segment.api_table for segment in segments], self._numbers)
        self.callers = Tables([segment.caller_table for segment in segments])
        self.caller_counts = self.total("callers")
        self.kinds = self.highest("kind")
        self.is_platform = self.total("is_platform") > 0
        self.is_offered = self.kinds != KINDS.index("module")
        self.libraries = self._groups("library")
        self.owners = self._groups("owner")  # a class counts as its own owner
        owner_keys = self.highest("owner")
        nearest = self.numbers_of(owner_keys)
        self.owner_numbers = np.where(nearest >= 0, nearest, np.arange(self.size))

    def total(self, column: str) -> Floats:
        return np.bincount(self._numbers, self._records[column], self.size).astype(np.float32)

    def highest(self, column: str) -> Integers:
        merged = np.zeros(self.size, self._records.dtype[column])
        np.maximum.at(merged, self._numbers, self._records[column])
        return merged

    def _groups(self, column: str) -> Integers:
        return np.unique(self.highest(column), return_inverse=True)[1]

    def declared_in(self, corpora: Container[int | None]) -> NDArray[np.bool]:
        """Whether one of the corpora at these positions has its source."""
        is_here = [each.apis["is_declared"] & (each.corpus in corpora) for each in self.segments]
        return np.bincount(self._numbers, np.concatenate(is_here), self.size) > 0

    def numbers_of(self, keys: NDArray[np.integer]) -> Integers:
        """-1 for a key that is no API's."""
        if not self.size:
            return np.full(len(keys), -1)
        found = np.minimum(np.searchsorted(self.keys, keys), self.size - 1)
        return np.where(self.keys[found] == keys, found, -1)

    def entries(self, numbers: Sequence[int]) -> list[Entry]:
        places = [self._places(number) for number in numbers]
        rows: dict[tuple[int, int], ApiRow] = {}
        for at, segment in enumerate(self.segments):
            wanted = [place for found in places for place in found if place[0] == at]
            rows.update(zip(wanted, map(ApiRow._make, segment.api_table.rows([row for _, row in wanted])), strict=True))
        return [_entry([rows[place] for place in found]) for found in places]

    def _places(self, number: int) -> list[tuple[int, int]]:
        """The segments that know an API, each with its row there."""
        return list(map(self.apis.place, self._order[self._bounds[number] : self._bounds[number + 1]].tolist()))

    @cached_property
    def _order(self) -> Integers:
        return np.argsort(self._numbers, kind="stable")

    @cached_property
    def _bounds(self) -> Integers:
        return np.append(0, np.bincount(self._numbers).cumsum())

    @cached_property
    def caller_records(self) -> NDArray[np.void]:
        return np.concatenate([segment.callers for segment in self.segments])

    def used_by(self, callers: Integers) -> tuple[Integers, Integers]:
        """For each use in these callers: the API, and the position of the caller among them."""
        apis, positions = [], []
        for at, segment in enumerate(self.segments):
            start, end = self.callers.starts[at : at + 2]
            here = np.flatnonzero((start <= callers) & (callers < end))
            rows = segment.uses["api"][segment.uses_of(callers[here] - start)]
            apis.append(self._numbers[self.apis.starts[at] + rows])
            positions.append(np.repeat(here, segment.degrees[callers[here] - start]))
        return np.concatenate(apis), np.concatenate(positions)

    def callers_of(self, number: int) -> tuple[Integers, Integers]:
        """The callers of an API, and the offset of its first use in each."""
        callers, offsets = [], []
        for at, row in self._places(number):
            segment = self.segments[at]
            uses = np.flatnonzero(segment.uses["api"] == row)
            callers.append(self.callers.starts[at] + segment.callers_of(uses))
            offsets.append(segment.uses["offset"][uses])
        return np.concatenate(callers), np.concatenate(offsets)

    def file_of(self, caller: int) -> tuple[int, str]:
        """Its corpus and path."""
        at, row = self.callers.place(caller)
        segment = self.segments[at]
        assert segment.corpus is not None
        return segment.corpus, segment.paths[segment.callers["file"][row]]

    def companions(self, number: int, count: int) -> list[int]:
        """The APIs that share most callers with it, by their cosine. The platform's APIs keep to each other."""
        callers = self.callers_of(number)[0]
        step = 1 + len(callers) // _MOST_CALLERS
        together = step * np.bincount(self.used_by(callers[::step])[0], minlength=self.size)
        together[number] = 0
        cosines = (together / np.sqrt((self.caller_counts + 3) * (len(callers) + 3))).astype(np.float32)
        is_usual = (cosines >= _CLOSE) & (together >= _AGAIN) & (self.is_platform >= self.is_platform[number])
        return list(best(np.where(is_usual, cosines, -np.inf), count).tolist())


def _entry(rows: Sequence[ApiRow]) -> Entry:
    documented = max(rows, key=lambda row: (any(overload[1] for overload in row.overloads), len(row.overloads)))
    api, spellings = documented.api, [spelt for row in rows for spelt in row.spellings]
    if spellings[:1] == [api + CONSTRUCTOR]:  # a class that inherits its constructor
        api = spellings[0]
    # Users know `pandas.core.generic.NDFrame.head` by the class that they call it on.
    library, depth = api.partition(".")[0], api.count(".")
    shorter = [spelt for spelt in spellings if spelt.startswith(f"{library}.") and spelt.count(".") < depth - 1]
    return Entry(documented.declared, shorter[0] if shorter else api, documented.overloads)
