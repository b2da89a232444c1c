"""Groups the uses of an API in one function by the object that they work on."""

from collections.abc import Iterable
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.graph import SUBJECT, Groum, Node
from apimine.groum.passage import Passage

_LONGEST_CHAIN = 100  # of calls that is followed back to its object


class Occurrence(NamedTuple):
    """One usage with all its context: the file's code, the function, its Groum and the API's nodes in that."""

    language: str
    code: bytes
    function: form.Function
    groum: Groum
    calls: list[Node]


def usages(groum: Groum, calls: Iterable[form.Use], passage: Passage | None = None) -> list[list[Node]]:
    """Groups uses of the same object: reading a first line and then the rest in a loop is one usage.

    In the `passage` of a doctest, each call whose output is shown stands alone.
    """
    nodes = nodes_of(groum, calls)
    wanted = set(nodes)
    groups: dict[Node, list[Node]] = {}
    for node in nodes:
        # In `calendar.get(Calendar.YEAR)`, the constant belongs to the call.
        is_constant = isinstance(node.source, form.Access) and node.source.receiver is None
        takers = [user for _, value in node.outputs for _, user in value.outputs[:1]] if is_constant else []
        lead = next((user for user in takers if user in wanted), node)
        is_printed = passage and isinstance(lead.source, form.Use) and passage.is_printed(lead.source.at)
        groups.setdefault(lead if is_printed else _subject(lead), []).append(node)
    return list(groups.values())


def nodes_of(groum: Groum, calls: Iterable[form.Use]) -> list[Node]:
    """In the order in which they run, but with constants last: the first node leads its usage."""
    ranked = [(isinstance(use, form.Access) and use.receiver is None, groum.calls[use]) for use in calls]
    return [node for _, node in sorted(ranked, key=lambda entry: (entry[0], entry[1].index))]


def subject_of(use: Node) -> Node | None:
    """The value that a use is attached to: that of a closure, a caught exception or a class."""
    return use.inputs[-1][1] if use.inputs and use.inputs[-1][0] == SUBJECT else None


def closure_of(use: Node) -> form.Closure | None:
    """The function, class or member that a use is attached to."""
    subject = subject_of(use)
    return subject.source if subject and isinstance(subject.source, form.Closure) else None


def _subject(call: Node) -> Node:
    """The object that a use works on, seen through chains such as `a.append(x).append(y)`."""
    assert isinstance(call.source, form.Use)
    if attached_to := subject_of(call):
        return attached_to
    owner = call.source.target.owner
    for _ in range(_LONGEST_CHAIN):
        if not call.inputs or call.inputs[0][0] != "receiver":
            return call.outputs[0][1] if call.outputs and call.outputs[0][1].label == owner else call
        receiver = call.inputs[0][1]
        maker = receiver.inputs[0][1] if receiver.inputs else None
        if maker and maker.label == "<enter>" and maker.inputs and maker.inputs[0][1].label == receiver.label:
            receiver = maker.inputs[0][1]  # `with` has bound the manager itself
            maker = receiver.inputs[0][1] if receiver.inputs else None
        if not (maker and isinstance(maker.source, form.MEMBER_USES) and maker.source.receiver and owner):
            break
        if maker.source.target.owner != owner:
            break
        call = maker
    return receiver
