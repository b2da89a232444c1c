"""Groups the calls of an API in one function by the object that they work on."""

from collections.abc import Iterable
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.graph import Groum, Node
from apimine.groum.passage import Passage

_LONGEST_CHAIN = 100  # of calls that is followed back to its object


class Occurrence(NamedTuple):
    """One usage with all its context: the file's code, the function, its Groum and the API's nodes in that."""

    language: str
    code: bytes
    function: form.Function
    groum: Groum
    calls: list[Node]


def usages(groum: Groum, calls: Iterable[form.Call], passage: Passage | None = None) -> list[list[Node]]:
    """Groups calls on the same object: reading a first line and then the rest in a loop is one usage.

    In the `passage` of a doctest, each call whose output is shown stands alone.
    """
    groups: dict[Node, list[Node]] = {}
    for call in sorted(calls, key=lambda call: groum.calls[call].index):
        node = groum.calls[call]
        groups.setdefault(node if passage and passage.is_printed(call.at) else _subject(node), []).append(node)
    return list(groups.values())


def _subject(call: Node) -> Node:
    """The object that a call works on, seen through chains such as `a.append(x).append(y)`."""
    assert isinstance(call.source, form.Call)
    owner = call.source.target.owner
    for _ in range(_LONGEST_CHAIN):
        if not call.inputs or call.inputs[0][0] != "receiver":
            return call.outputs[0][1] if call.outputs and call.outputs[0][1].label == owner else call
        receiver = call.inputs[0][1]
        maker = receiver.inputs[0][1] if receiver.inputs else None
        if maker and maker.label == "<enter>" and maker.inputs and maker.inputs[0][1].label == receiver.label:
            receiver = maker.inputs[0][1]  # `with` has bound the manager itself
            maker = receiver.inputs[0][1] if receiver.inputs else None
        if not (maker and isinstance(maker.source, form.Call) and maker.source.receiver and owner):
            break
        if maker.source.target.owner != owner:
            break
        call = maker
    return receiver
