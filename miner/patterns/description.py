"""What workers keep of each usage."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from apimine.examples.traits import FirstLook, first_look, has_test_double
from apimine.index.uses import Site
from apimine.usage.facts import Fact, facts_of
from apimine.usage.slicer import slice_of
from apimine.usage.slices import PackedSlice


class Described(NamedTuple):
    slice: PackedSlice
    facts: tuple[Fact, ...]
    look: FirstLook
    has_test_double: bool
    item: Hashable = None  # what a method compares, if not the slice


@dataclass(frozen=True)
class Describer:
    represent: Callable[[Site], Hashable] | None = None

    def __call__(self, site: Site) -> Described:
        sliced = slice_of(site)
        item = self.represent(site) if self.represent else None
        return Described(sliced.packed(), facts_of(site, sliced), first_look(site), has_test_double(site), item)
