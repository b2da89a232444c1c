"""A selection of a function's statements, and what follows from it: the block shown, its inputs, its gaps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from apimine.examples.outline import Block, Outline, Place
from apimine.groum import form
from apimine.groum.graph import Node


@dataclass(frozen=True)
class Excerpt:
    outline: Outline
    top: Block  # the innermost block that holds all the kept statements
    kept: frozenset[Place]  # with every statement between one of them and the top

    @classmethod
    def of(cls, outline: Outline, places: Iterable[Place]) -> "Excerpt":
        kept = set(places)
        lineages = [block.lineage for block in {place.block for place in kept}]
        shared = [level[0] for level in zip(*lineages, strict=False) if len(set(level)) == 1]
        kept.update(block.owner for lineage in lineages for block in lineage[len(shared) :] if block.owner)
        return cls(outline, shared[-1], frozenset(kept))

    def with_(self, places: Iterable[Place]) -> "Excerpt":
        return Excerpt.of(self.outline, self.kept.union(places))

    def shows(self, node: Node) -> bool:
        return self.outline.place_of.get(node.statement) in self.kept

    @cached_property
    def in_order(self) -> list[Place]:
        return sorted(self.kept, key=lambda place: (place.start, -place.end))

    @cached_property
    def blocks(self) -> list[Block]:
        """The top and the blocks of the kept statements."""
        return [self.top, *(block for place in self.in_order for block in place.blocks)]

    @cached_property
    def lines(self) -> int:
        return sum(map(self.outline.lines, self.kept))

    def cuts(self, block: Block) -> Iterator[list[Place]]:
        """The runs of statements in a block that are not kept."""
        return (list(run) for is_kept, run in groupby(block.places, self.kept.__contains__) if not is_kept)

    @cached_property
    def is_whole(self) -> bool:
        cut = (place for block in self.blocks for run in self.cuts(block) for place in run)
        return self.top.owner is None and all(map(self.outline.is_incidental, cut))

    @cached_property
    def inputs(self) -> dict[form.Variable, None]:
        """The variables that the kept statements use but do not make, in the order of their first use."""
        made: set[form.Variable] = set()
        inputs: dict[form.Variable, None] = {}
        for place in self.in_order:
            for variable, declares in place.assigns.items():
                needs_declaration = self.outline.style.is_compiled or variable.kind == "field"
                if declares or not (needs_declaration or place.is_update(variable)):
                    made.add(variable)
            used = (*place.reads, *place.assigns)
            inputs.update({each: None for each in used if each not in made and each.kind != "this"})
        return inputs
