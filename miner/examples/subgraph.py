"""The part of a Groum that an example shows."""

from collections.abc import Iterator

from apimine.examples.excerpt import Excerpt
from apimine.examples.model import Graph, GraphNode
from apimine.groum import form
from apimine.groum.graph import Node
from apimine.usage.names import simple_name

MOST_STEPS = 10  # actions and control nodes; those closest to the call stay
_MOST_INPUTS = 4  # of one step
_MOST_USERS = 100  # of one object


def shown_graph(excerpt: Excerpt) -> Graph:
    occurrence = excerpt.outline.occurrence
    first = occurrence.calls[0]

    def is_shown(node: Node) -> bool:
        return excerpt.shows(node) and node.label != "RETURN"

    chosen, waiting = {first}, [first]
    for step in waiting:  # outwards from the call; the list grows on the way
        for node in _neighbours(step):
            if len(chosen) < MOST_STEPS and node not in chosen and is_shown(node):
                chosen.add(node)
                waiting.append(node)
    flows = [
        (value, node, role)
        for node in chosen
        if node.label != "LOOP"  # its header stands inside it
        for role, value in node.inputs[:_MOST_INPUTS]
        if node in occurrence.calls or not isinstance(value.source, form.Constant)
    ]
    values = {value for value, _, _ in flows} | {value for _, value in first.outputs}
    flows += [(maker, value, role) for value in values for role, maker in value.inputs if maker in chosen]
    nodes = sorted(chosen | values, key=lambda node: node.index)
    position = {node: number for number, node in enumerate(nodes)}

    def described(node: Node) -> GraphNode:
        within, arm = next(((position[outer], arm) for outer, arm in node.controls() if outer in chosen), (None, ""))
        return GraphNode(node.kind, _label(node), within, arm, node in occurrence.calls)

    edges = {(position[source], position[target], role) for source, target, role in flows}
    return Graph(tuple(map(described, nodes)), tuple(sorted(edges)))


def _neighbours(step: Node) -> Iterator[Node]:
    """The control nodes around a step, and the steps that make or use its objects."""
    yield from (outer for outer, _ in step.controls())
    for _, value in (*step.outputs, *step.inputs):
        yield from (node for _, node in (*value.inputs, *value.outputs[:_MOST_USERS]))


def _label(node: Node) -> str:
    if node.kind == "data":
        return simple_name(node.label).removeprefix("builtins.")
    if isinstance(node.source, form.Call | form.Access):
        owner = simple_name(node.source.target.owner).removeprefix("builtins.")
        return node.source.target.name if owner in ("", "builtins") else f"{owner}.{node.source.target.name}"
    return node.label
