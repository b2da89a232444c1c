"""The steps that a use takes, such as using its result or closing it, for comparing one use with many."""

from enum import Enum, auto
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence
from apimine.usage.attachments import Relation, attachments, is_attached
from apimine.usage.slicer import COMPARISONS, TRANSPARENT, call_of, caught_types, operator_of

ANY = ""  # the name of a step that is taken with any method or exception

_MOST_VALUES = 40
_HANDING_ON = frozenset({"RETURN", "YIELD", "THROW", "<store>", "<list>", "<dict>", "<collect>"})


class Kind(Enum):
    """In the order in which differences are told."""

    AWAITS = auto()
    USES_RESULT = auto()
    CLOSES_RESULT = auto()
    TESTS_RESULT = auto()
    CALLS_ON_RESULT = auto()
    CLOSES_RECEIVER = auto()
    CALLS_BEFORE = auto()  # on the receiver, as are the next two
    CALLS_AFTER = auto()
    CALLS_IN_FINALLY = auto()
    CATCHES = auto()
    PASSES = auto()
    IN_LOOP = auto()
    DECLARES = auto()


class Step(NamedTuple):
    kind: Kind
    name: str = ANY


class Steps(NamedTuple):
    taken: frozenset[Step]
    # Whether all that happens to the value is in sight: it is not returned, stored, wrapped or given from outside.
    keeps_result: bool
    keeps_receiver: bool
    may_pass: frozenset[str] | None  # the parameters that it passes by position; None if it unpacks arguments
    is_partial: bool  # a method reference or code in documentation, whose other steps are elsewhere or left out


def steps_of(occurrence: Occurrence) -> Steps:
    taken: set[Step] = set()
    keeps_result = keeps_receiver = True
    calls = list(map(call_of, occurrence.calls))
    for node, call in zip(occurrence.calls, calls, strict=True):
        taken.update(Step(Kind.PASSES, keyword) for keyword in call.keywords if keyword.isidentifier())
        if is_attached(call):
            found = [each for each in attachments(occurrence, node) if not each.is_local]
            told = [each for each in found if each.relation in (Relation.WITH, Relation.OVERRIDING)]
            taken.update(Step(Kind.DECLARES, f"{each.relation} `{each.name}`") for each in told)
        elif isinstance(call, form.Call):
            result = _users([value for _, value in node.outputs])
            taken |= _of_result(node, result) | _of_receiver(node, occurrence) | _of_surroundings(node)
            keeps_result &= not _is_stored(node) and not _is_handed_on(result)
            keeps_receiver &= _is_local([value for role, value in node.inputs if role == "receiver"])
    first = calls[0]
    unpacks = any(isinstance(value, form.Operation) and value.operator == "spread" for value in first.arguments)
    by_position = first.target.parameter_names[: len(first.arguments) - sum(map(bool, first.keywords))]
    may_pass = None if unpacks else frozenset(by_position)
    is_partial = first.is_reference or occurrence.function.passage is not None
    return Steps(frozenset(taken), keeps_result, keeps_receiver, may_pass, is_partial)


def _users(values: list[Node]) -> list[tuple[str, Node]]:
    """What takes the values, seen through casts, `await` and `with`."""
    found = []
    for value in values:
        for role, user in (*value.outputs, *value.carried):
            found.append((role, user))
            if operator_of(user) in TRANSPARENT and len(values) < _MOST_VALUES:
                values += [result for _, result in user.outputs]
    return found


def _of_result(node: Node, users: list[tuple[str, Node]]) -> set[Step]:
    outermost = [each for each in node.statement.expressions if node.statement.kind == "expression"]
    is_only_awaited = any(operator_of(user) == "await" and user.source in outermost for _, user in users)
    taken = {Step(Kind.USES_RESULT)} if node.outputs and not is_only_awaited else set()
    for role, user in users:
        operator = operator_of(user)
        if _closes(role, user):
            taken.add(Step(Kind.CLOSES_RESULT))
        elif operator == "await":
            taken.add(Step(Kind.AWAITS))
        elif role == "condition" or operator in COMPARISONS or operator == "not" or user.label == "ASSERT":
            taken.add(Step(Kind.TESTS_RESULT))
        elif role == "receiver" and isinstance(user.source, form.Call):
            taken.add(Step(Kind.CALLS_ON_RESULT, user.source.target.name))
    return taken


def _of_receiver(node: Node, occurrence: Occurrence) -> set[Step]:
    call, code = call_of(node), occurrence.code
    if call.receiver is None or call.receiver.start == call.receiver.end:
        return set()
    values = [value for role, value in node.inputs if role == "receiver"]
    # `lock.readLock()` gives a new value each time, so the same text counts as the same object too.
    written = code[call.receiver.start : call.receiver.end]
    users = _users(list(values)) + [
        ("receiver", other)
        for use, other in occurrence.groum.calls.items()
        if use.receiver and use.receiver.end - use.receiver.start == len(written)
        if code.startswith(written, use.receiver.start)
    ]
    is_entered = any(operator_of(maker) == "enter" for value in values for _, maker in value.inputs)
    taken = {Step(Kind.CLOSES_RECEIVER)} if is_entered else set()
    for role, user in users:
        if user not in occurrence.calls and _closes(role, user):
            taken.add(Step(Kind.CLOSES_RECEIVER))
        elif user not in occurrence.calls and role == "receiver" and isinstance(user.source, form.Call):
            is_before = user.index < node.index and _closure_of(user) in (None, _closure_of(node))
            name, kind = user.source.target.name, Kind.CALLS_BEFORE if is_before else Kind.CALLS_AFTER
            taken |= {Step(kind, name), Step(kind)}
            if kind is Kind.CALLS_AFTER and any(control.label == "FINALLY" for control, _ in user.controls()):
                taken.add(Step(Kind.CALLS_IN_FINALLY, name))
    return taken


def _closure_of(node: Node) -> Node | None:
    return next((control for control, _ in node.controls() if control.label == "CLOSURE"), None)


def _of_surroundings(node: Node) -> set[Step]:
    is_iterated = any(operator_of(user) == "each" for _, value in node.outputs for _, user in value.outputs)
    taken = set()
    for control, arm in node.controls():
        if control.label == "CLOSURE":
            break
        if control.label == "LOOP" and not (is_iterated and arm == "header"):
            taken.add(Step(Kind.IN_LOOP))
        elif control.label == "TRY" and arm == "body":
            for clause in control.statement.clauses:
                names = (ANY, *caught_types(clause)) if clause.kind == "catch" else ()
                taken.update(Step(Kind.CATCHES, name) for name in names)
    return taken


def _closes(role: str, user: Node) -> bool:
    """As a resource, by `close()`, or by a helper such as `closeQuietly` or `closing`."""
    if isinstance(user.source, form.Call):
        target = user.source.target
        name = target.owner.rpartition(".")[2] if target.name == "new" else target.name
        return name in ("close", "aclose") if role == "receiver" else "clos" in name.lower()
    return operator_of(user) == "enter" or (role == "resource" and user.label != "SYNCHRONIZED")


def _is_handed_on(users: list[tuple[str, Node]]) -> bool:
    """A constructor that takes a value may close it later, as a `BufferedReader` does."""
    return any(
        (user.label in _HANDING_ON and role != "receiver")
        or (isinstance(user.source, form.Call) and user.source.target.name == "new" and not _closes(role, user))
        for role, user in users
    )


def _is_stored(node: Node) -> bool:
    """Whether the call's statement assigns its value to a field."""
    return any(
        isinstance(each, form.Assign) and each.value is node.source and isinstance(each.target, form.Read)
        and each.target.variable.kind == "field"
        for each in form.own_expressions(node.statement)
    )  # fmt: skip


def _is_local(values: list[Node]) -> bool:
    """Whether the function makes the object, and keeps it."""
    makers = [maker for value in values for _, maker in value.inputs]
    is_made = any(isinstance(maker.source, form.Call) or operator_of(maker) == "enter" for maker in makers)
    return is_made and not any(map(_is_stored, makers)) and not _is_handed_on(_users(list(values)))
