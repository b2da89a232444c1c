"""The part of a Groum that an example shows."""

from collections.abc import Iterator

from apimine.examples.excerpt import Excerpt
from apimine.examples.model import Graph, GraphNode
from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence
from apimine.languages import LANGUAGES
from apimine.redaction import masked_code
from apimine.usage.names import simple_name

MOST_STEPS = 10  # actions and control nodes; those closest to the call stay
_MOST_INPUTS = 4  # of one step
_MOST_USERS = 100  # of one object
_LONGEST_QUOTE = 26  # characters of code in a caption
_OPERATIONS = {
    "<each>": "each element", "<caught>": "exception", "<part>": "unpack", "<concat>": "join strings",
    "<store>": "assign", "<index>": "[…]", "<spread>": "unpack", "<collect>": "add element",
}  # fmt: skip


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
        return GraphNode(node.kind, _label(node, occurrence.language), within, arm, node in occurrence.calls)

    edges = {(position[source], position[target], role) for source, target, role in flows}
    captions = tuple(_caption(node, occurrence) for node in nodes)
    return Graph(tuple(map(described, nodes)), tuple(sorted(edges)), captions)


def _neighbours(step: Node) -> Iterator[Node]:
    """The control nodes around a step, and the steps that make or use its objects."""
    yield from (outer for outer, _ in step.controls())
    for _, value in (*step.outputs, *step.inputs):
        yield from (node for _, node in (*value.inputs, *value.outputs[:_MOST_USERS]))


def _label(node: Node, language: str) -> str:
    """Free of the author's names, so that examples can be compared by their graphs."""
    if node.kind == "data":
        return _class_name(node.label, language)
    if isinstance(node.source, form.Use) and node.source.target.is_class:
        return _class_name(node.source.target.owner, language)
    if isinstance(node.source, form.Use):
        return f"{_class_name(node.source.target.owner, language)}.{node.source.target.name}".removeprefix(".")
    return node.label


def _class_name(qualified: str, language: str) -> str:
    prelude = LANGUAGES[language].prelude
    return "" if qualified == prelude else simple_name(qualified.removeprefix(f"{prelude}."))


def _caption(node: Node, occurrence: Occurrence) -> str:
    """The label, or where that is only an internal term, words that a reader finds in the example."""
    source, row = node.source, LANGUAGES[occurrence.language]
    if node.kind == "control":
        word = node.label.lower()
        return (source.name or "lambda") if isinstance(source, form.Closure) else dict(row.keywords).get(word, word)
    if node.kind == "data" and node.label in ("?", "null", row.top_type):
        return _value_caption(node)
    if node.label == "<other>":
        text = " ".join(masked_code(occurrence, *node.span).split())
        return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
    # By its type, since `hmac.new` is a function.
    made = source.type.name if isinstance(source, form.Call) and source.type else ""
    if node.kind == "action" and node.label == f"{made}.new":
        return row.construction.format(_class_name(made, occurrence.language))
    label = _label(node, occurrence.language)
    return _OPERATIONS.get(label) or (label[1:-1] if label.startswith("<") else label)


def _value_caption(value: Node) -> str:
    """For a value whose type says nothing: the name that it has in the code, or else what kind of value it is."""
    source = value.source
    if isinstance(source, form.Read):
        return source.variable.name
    if isinstance(source, form.Constant):
        return source.text if source.kind == "null" else source.kind
    for each in form.own_expressions(value.statement):
        if isinstance(each, form.Assign) and each.value is source and isinstance(each.target, form.Read):
            return each.target.variable.name
    if isinstance(source, form.Access):
        return source.target.name
    return "function" if isinstance(source, form.Closure) else "result"
