"""The object-usage graph (Groum; Nguyen et al., FSE 2009) of one function."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from apimine.groum.form import Expression, Statement, Use

Kind: TypeAlias = Literal["action", "data", "control"]
Link: TypeAlias = "tuple[str, Node]"

SUBJECT = "subject"  # the role of the closure, exception or class that a use is attached to


class Node:
    """An action (call, construction, field access, operator, attached use), an object, or a control structure.

    Data flows along `inputs` and `outputs`, with the roles `receiver`, `argument 1`, `keyword=`, `operand`,
    `condition`, `definition` and `subject`.
    """

    __slots__ = ("arm", "carried", "index", "inputs", "kind", "label", "outputs", "source", "statement", "within")

    def __init__(
        self,
        index: int,
        kind: Kind,
        label: str,
        source: Expression | None,
        statement: Statement,
        within: "Node | None",
        arm: str,
    ) -> None:
        self.index = index
        self.kind = kind
        self.label = label
        self.source = source
        self.statement = statement
        self.within = within  # the nearest control node around this one
        self.arm = arm  # which part of it: `header`, `body`, `then`, `else`, `case`
        self.inputs: list[Link] = []
        self.outputs: list[Link] = []  # by rising index
        # Flow into a loop's next round. It is no edge, because the graph has no cycles.
        self.carried: tuple[Link, ...] = ()

    @property
    def span(self) -> tuple[int, int]:
        place = self.source or self.statement
        return place.start, place.end

    def controls(self) -> Iterator[tuple["Node", str]]:
        """The control nodes around this one, innermost first, each with the arm that holds it."""
        node = self
        while node.within is not None:
            yield node.within, node.arm
            node = node.within

    def __repr__(self) -> str:
        return f"<{self.index} {self.label}>"


@dataclass(slots=True)
class Groum:
    nodes: list[Node]
    order: list[tuple[Node, Node]]  # pairs of calls, field accesses and control nodes that run one after the other
    calls: dict[Use, Node]  # the uses of every kind
    by_api: dict[str, list[Node]]  # the same, by API
    handlers: dict[Node, list[Node]]  # of each `TRY`: its `CATCH` and `FINALLY` nodes
    call_count: int  # of the uses that are calls

    def release(self) -> None:
        """Cuts the links, so that the nodes are freed at once. Collecting their cycles would take far longer."""
        for node in self.nodes:
            node.inputs.clear()
            node.outputs.clear()
            node.carried = ()

    def edges(self) -> list[tuple[int, int, str]]:
        edges = [(earlier.index, later.index, "order") for earlier, later in self.order]
        for node in self.nodes:
            edges += [(source.index, node.index, role) for role, source in node.inputs]
            # A loop's header decides the loop, so it has an edge to the loop node and none from it.
            if node.within is not None and node.kind != "data" and node.arm != "header":
                edges.append((node.within.index, node.index, node.arm))
        return edges
