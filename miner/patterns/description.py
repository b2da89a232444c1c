"""What workers keep of each usage."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from apimine.examples.traits import FirstLook, first_look, has_test_double
from apimine.groum.usages import Occurrence
from apimine.usage.facts import Fact, Way, facts_of, way_of
from apimine.usage.slicer import slice_of
from apimine.usage.slices import PackedSlice

if TYPE_CHECKING:
    from apimine.usage.steps import Steps


class Described(NamedTuple):
    slice: PackedSlice
    facts: tuple[Fact, ...]
    look: FirstLook
    has_test_double: bool
    way: Way
    item: Hashable = None  # from `represent`: what a method compares, or what a site names the usage by
    steps: "Steps | None" = None  # only where a user's own code is compared with the uses


@dataclass(frozen=True)
class Describer:
    represent: Callable[[Occurrence], Hashable] | None = None
    steps_of: "Callable[[Occurrence], Steps] | None" = None

    def __call__(self, occurrence: Occurrence) -> Described:
        sliced = slice_of(occurrence)
        item = self.represent(occurrence) if self.represent else None
        return Described(
            sliced.packed(),
            facts_of(occurrence, sliced),
            first_look(occurrence),
            has_test_double(occurrence),
            way_of(occurrence),
            item,
            self.steps_of(occurrence) if self.steps_of else None,
        )
