"""What a function takes and gives, in the kinds of `languages.kinds`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from apimine.errors import ApimineError
from apimine.groum import form
from apimine.groum.builder import build
from apimine.groum.graph import Node
from apimine.languages import LANGUAGES, kinds_of
from apimine.languages.kinds import Kinds

_OPERATORS = {
    **dict.fromkeys(("<==>", "<!=>", "<<>", "<<=>", "<not>", "<and>", "<in>", "<instanceof>"), "boolean"),
    **dict.fromkeys(("<list>", "<collect>"), "list"),
    "<concat>": "text",
    "<dict>": "map",
}
_ARITHMETIC = frozenset(f"<{sign}>" for sign in ("+", "-", "*", "/", "//", "%", "**", "&", "|", "^", "~", "<<", ">>"))
_CONTAINING = frozenset({"<index>", "<each>", "<store>"})
_LONGEST = 1000  # characters of a signature to search for
_LARGEST_INFERRED = 100_000  # bytes of a function
_MOST_INPUTS = 64
_REACH = 3  # operators to look through for a value's kind
_MOST_LINKS = 8  # of one value that are looked at
_FAMILIES = {"array": "list", "set": "list", "character": "text", "float": "integer"}


class Signature(NamedTuple):
    inputs: tuple[str, ...]  # "?" where the kind is unknown
    outputs: tuple[str, ...]

    def __str__(self) -> str:
        return f"{', '.join(self.inputs) or '()'} -> {', '.join(self.outputs) or '()'}"


def parse(text: str) -> Signature:
    """`byte[] -> String`, `str, int -> list[str]`; a side may be empty."""
    plain = text.replace("→", "->")
    sides = plain.split("->")
    if len(sides) != 2 or len(text) > _LONGEST:
        raise ApimineError(f"{text[:80]!r} is not a signature; write it like 'byte[] -> String' or 'str, int -> list'")
    for _ in range(plain.count("<") + plain.count("[")):
        sides = [re.sub(r"<[^<>]*>|\[[^\[\]]+\]", "", side) for side in sides]
    inputs, outputs = (tuple(filter(None, map(kind_named, re.split("[,()]", side)))) for side in sides)
    if not inputs and not outputs:
        raise ApimineError(f"the signature {text[:80]!r} names no type")
    return Signature(inputs, outputs)


def kind_named(written: str) -> str:
    """The kind of a type of any language."""
    written = written.strip()
    tables = [kinds_of(language) for language in LANGUAGES]
    knowing = [kinds for kinds in tables if written.rpartition(".")[2] in kinds.types]
    return (knowing or tables)[0].of(written)


def declared(inputs: Sequence[str], output: str, kinds: Kinds) -> Signature:
    """From types as they are written."""
    taken = [kinds.of(written) or "?" for written in inputs[:_MOST_INPUTS]]
    return Signature(tuple(taken), tuple(filter(None, [kinds.of(output)])))


def infer(function: form.Function, kinds: Kinds) -> Signature:
    """Declared types where there are any; else what the data flow shows.

    Without parameters, the inputs are the variables that come from outside. Without a result, the outputs are what is
    printed, else the inputs that are changed, else the last value that is made and never used.
    """
    parameters = function.parameters[:_MOST_INPUTS]
    inputs = [_of_type(parameter.type, kinds) for parameter in parameters]
    result = _of_type(function.returns, kinds)
    if result and inputs and all(inputs):
        return Signature(tuple(inputs), (result,))
    try:
        nodes = build(function).nodes if function.end - function.start <= _LARGEST_INFERRED else []
    except RecursionError:
        nodes = []
    given = {node.source.variable: node for node in nodes if isinstance(node.source, form.Read) and not node.inputs}
    if inputs:
        used = [given.get(parameter) for parameter in parameters]
        inputs = [kind or (node and _kind(node, kinds)) or "?" for kind, node in zip(inputs, used, strict=True)]
    else:
        outside = [node for variable, node in given.items() if variable.kind in ("free", "field")]
        inputs = _distinct(outside, kinds)
    if result:
        return Signature(tuple(inputs), (result,))
    outputs = next(filter(None, _outputs(nodes, list(given.values()), kinds)), [])
    return Signature(tuple(inputs), tuple(_distinct(outputs, kinds) or ["?"] * bool(outputs)))


def _of_type(type: form.Type | None, kinds: Kinds) -> str:
    return kinds.of(type.name) if type else ""


def _distinct(nodes: Iterable[Node], kinds: Kinds) -> list[str]:
    return list(dict.fromkeys(filter(None, [_kind(node, kinds) for node in nodes])))[:_MOST_LINKS]


def _called(node: Node) -> str:
    return node.source.target.name if node.kind == "action" and isinstance(node.source, form.Call) else ""


def _outputs(nodes: Sequence[Node], given: Sequence[Node], kinds: Kinds) -> Iterator[list[Node]]:
    yield [
        value
        for node in nodes
        if node.label in ("RETURN", "YIELD") and all(control.label != "CLOSURE" for control, _ in node.controls())
        for _, value in node.inputs
        if value.label != "null"
    ]
    printing = [node for node in nodes if _called(node) in kinds.printers]
    yield [value for node in printing for role, value in node.inputs if role.startswith("argument")]
    # A call whose result is not used is there for its effect on the receiver.
    yield [value for value in given if any(role == "receiver" and not user.outputs for role, user in value.outputs)]
    yield [node for node in nodes if node.kind == "data" and node.inputs and not (node.outputs or node.carried)][-1:]


def _kind(value: Node, kinds: Kinds) -> str:
    return _by_origin(value, kinds, _REACH) or _by_use(value, kinds)


def _by_origin(value: Node, kinds: Kinds, reach: int) -> str:
    if found := kinds.of(value.label):
        return found
    for _, maker in value.inputs:
        if maker.label in _ARITHMETIC and reach:
            operands = [_by_origin(operand, kinds, reach - 1) for _, operand in maker.inputs[:_MOST_LINKS]]
            return next(filter(None, operands), "integer")
        return _OPERATORS.get(maker.label) or kinds.results.get(_called(maker), "")
    return ""


def _by_use(value: Node, kinds: Kinds) -> str:
    """A method's name says more than an operator does, and any sequence can be indexed."""
    guesses: list[tuple[int, str]] = []
    for role, user in value.outputs[:_MOST_LINKS]:
        if role == "receiver" and (kind := kinds.receivers.get(_called(user))):
            guesses.append((0, kind))
        elif role == "argument 1" and (kind := kinds.arguments.get(user.label)):
            guesses.append((2 if kind == "list" else 1, kind))
        elif user.label in _CONTAINING:
            guesses.append((3, "integer") if role == "later operand" else (2, "list"))
        elif user.label in _ARITHMETIC or user.label in ("<<>", "<<=>", "<==>", "<!=>"):
            others = [kinds.of(other.label) for _, other in user.inputs[:_MOST_LINKS]]
            guesses.append((3, next(filter(None, others), "integer")))
    return min(guesses, key=lambda guess: guess[0])[1] if guesses else ""


def family(kind: str) -> str:
    return _FAMILIES.get(kind, kind)


def similarity(left: Signature, right: Signature) -> float:
    """From 0 to 1; inputs and outputs count equally, and the order of either does not."""
    return (_overlap(left.inputs, right.inputs) + _overlap(left.outputs, right.outputs)) / 2


def _overlap(left: Sequence[str], right: Sequence[str]) -> float:
    """Pairs equal kinds, then related ones, then unknown ones with whatever is left."""
    mine, theirs, total = list(left), list(right), 0.0
    for worth, fits in (
        (1.0, lambda a, b: a == b != "?"),
        (0.75, lambda a, b: family(a) == family(b) != "?"),
        (0.5, lambda a, b: "?" in (a, b)),
    ):
        for kind in list(mine):
            if partner := next((other for other in theirs if fits(kind, other)), None):
                mine.remove(kind)
                theirs.remove(partner)
                total += worth
    return total / max(len(left), len(right)) if left or right else 1.0
