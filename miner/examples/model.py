"""The plain data of an example."""

from typing import NamedTuple


class Listing(NamedTuple):
    """A piece of code."""

    code: str
    marked: tuple[int, ...]  # its lines that call the API, from 1


class GraphNode(NamedTuple):
    kind: str  # action, data or control
    label: str
    within: int | None  # the control node around it
    arm: str  # which part of that: `header`, `body`, `then`, `else`, `case`
    is_api: bool


class Graph(NamedTuple):
    """The part of a function's Groum that an example shows. Nodes stand in the order in which they run."""

    nodes: tuple[GraphNode, ...] = ()
    edges: tuple[tuple[int, int, str], ...] = ()  # of data flow, with their roles
    captions: tuple[str, ...] = ()  # for each node, what a drawing calls it
