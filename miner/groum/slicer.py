"""The part of a Groum that belongs to one usage of an API.

A slice follows data flow outwards from the calls, and tags each node with its role. Data nodes are contracted, and
nodes with equal tags merged, so equal usages give equal slices however often a step is repeated.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.graph import Groum, Link, Node

MAX_DEPTH = 3
MAX_NEIGHBOURS = 12  # uses of one object on each side of the call; keeps a slice small in a huge function
MAX_CALLS = 8  # of one usage
NEARBY = 12  # nodes on each side in which unconnected calls are noticed

# Settings: what the function that holds a usage is to the API, if more than a caller.
SUBCLASS = "subclass"  # it calls through `super`
WRAPPER = "wrapper"  # it has the same name, and only passes the call on

_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "in", "instanceof"})
_SCALINGS = frozenset({"*", "/", "//", "<<", ">>", "%"})
_JUMPS = frozenset({"RETURN", "THROW", "BREAK", "CONTINUE"})
_REPORTING = re.compile(
    r"(?:\w+\.)*(?:assert\w*|print(?:ln|f)?|log\w?|trace|debug|info|warn(?:ing)?|error|fine[rst]*|severe)"
)
_SUPER = "builtins.super.new"  # it makes no object worth a mention
_TRANSPARENT = frozenset({"and", "or", "not", "await", "enter", "spread", "other"})


class Step(NamedTuple):
    """A node of a slice: `result` `passed to` `append`."""

    subject: str  # call, receiver, argument or result: which object of the call the step was reached through
    relation: str
    name: str


class Slice(NamedTuple):
    """In canonical order, so that equal slices compare equal. The first step is the call."""

    steps: tuple[Step, ...]
    depths: tuple[int, ...]  # 0 for what touches the call's own objects
    edges: tuple[tuple[int, int], ...]  # directed away from the call


@dataclass(slots=True)
class TracedSlice:
    slice: Slice
    nodes: dict[Step, list[Node]]  # the first is one at the step's depth


def usages(groum: Groum, calls: Iterable[form.Call]) -> list[list[Node]]:
    """Groups calls on the same object: reading a first line and then the rest in a loop is one usage."""
    groups: dict[Node, list[Node]] = {}
    for node in sorted([groum.calls[call] for call in calls], key=_index):
        groups.setdefault(_subject(node), []).append(node)
    return list(groups.values())


def _subject(call: Node) -> Node:
    """The object that a call works on, seen through chains such as `a.append(x).append(y)`."""
    assert isinstance(call.source, form.Call)
    owner = call.source.target.owner
    for _ in range(MAX_NEIGHBOURS * MAX_CALLS):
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


def slice_around(
    groum: Groum, calls: Sequence[Node], is_noise: Callable[[form.Target], bool], setting: str = ""
) -> TracedSlice:
    """`calls` are one usage; calls and fields for which `is_noise` holds are left out."""
    slicer = _Slicer(calls, is_noise)
    if setting:
        slicer.note(_CALL, _step("call", "serves", setting), 0, calls[0])
    for call in calls[:MAX_CALLS]:
        slicer.around(call)
    for call in calls[:MAX_CALLS]:
        slicer.context(call)
    slicer.consequences(groum)
    slicer.nearby(groum.nodes[max(calls[0].index - NEARBY, 0) : calls[0].index + NEARBY])
    steps = (_CALL, *sorted(slicer.depths))
    position = {step: index for index, step in enumerate(steps)}
    edges = tuple(sorted([_shared_edge(position[parent], position[child]) for parent, child in slicer.edges]))
    depths = (0, *[slicer.depths[step] for step in steps[1:]])
    return TracedSlice(Slice(steps, depths, edges), {_CALL: list(calls), **slicer.nodes})


_CALL = Step("call", "is", "")
# One object for equal steps, which many slices then hold, and a pickle sends, only once.
_step = lru_cache(1 << 14)(Step)
_is_reporting = lru_cache(1 << 12)(_REPORTING.fullmatch)


@lru_cache(1 << 12)
def _shared_edge(parent: int, child: int) -> tuple[int, int]:
    return parent, child


class _Slicer:
    def __init__(self, calls: Sequence[Node], is_noise: Callable[[form.Target], bool]) -> None:
        self.is_noise = is_noise
        self.first, self.api = calls[0].index, calls[0].label
        self.depths: dict[Step, int] = {}
        self.nodes: dict[Step, list[Node]] = {}
        self.edges: set[tuple[Step, Step]] = set()
        self.calls = set(calls)
        self.reached: dict[Node, int] = {}
        self.expanded: dict[Node, int] = {}
        self.decided: dict[Node, Step] = {}
        if len(calls) > 1:
            self.note(_CALL, _step("call", "repeated", ""), 0, calls[1])

    def note(self, parent: Step, step: Step, depth: int, node: Node) -> Step:
        if depth < self.depths.get(step, MAX_DEPTH + 1):
            self.depths[step] = depth
            self.nodes.setdefault(step, []).insert(0, node)
        else:
            self.nodes.setdefault(step, []).append(node)
        if parent != step:
            self.edges.add((parent, step))
        return step

    def is_new(self, node: Node, depth: int) -> bool:
        if node in self.calls or self.reached.get(node, MAX_DEPTH + 1) <= depth:
            return False
        self.reached[node] = depth
        return True

    def name(self, action: Node) -> str | None:
        source = action.source
        if not isinstance(source, form.MEMBER_USES):
            return action.label
        if source.target.name == "__call__":
            return "<call>"
        return None if self.is_noise(source.target) or source.target.api == _SUPER else short_name(source)

    def around(self, call: Node) -> None:
        source = call.source
        assert isinstance(source, form.Call)
        self.note(_CALL, _step("call", "takes", _arity(source)), 0, call)
        self.note(_CALL, _step("call", "named", source.target.name), 0, call)
        if source.target.parameters is not None:
            overload = f"{source.target.name}({', '.join(source.target.parameters)})"
            self.note(_CALL, _step("call", "overload", overload), 0, call)
        for role, value in call.inputs:
            if isinstance(method := value.source, form.Closure) and method.name and method in source.arguments:
                self.note(_CALL, _step("call", "overrides", method.name), 0, value.inputs[0][1])
                continue
            self.origin(_CALL, "receiver" if role == "receiver" else "argument", value, 0)
            if role.endswith("="):
                self.note(_CALL, _step("call", "keyword", role), 0, call)
            if isinstance(value.source, form.Constant) and len(value.source.text) <= 8 and role != "receiver":
                self.note(
                    _CALL, _step("argument", "literal", role + " " + value.source.text.replace("'", '"')), 0, value
                )
        for _, value in call.outputs:
            self.uses(_CALL, "result", value, 0)
        for role, value in call.inputs:
            self.uses(_CALL, "receiver" if role == "receiver" else "argument", value, 0)

    def origin(self, parent: Step, subject: str, value: Node, depth: int, relation: str = "from") -> None:
        """Where a value comes from."""
        maker = value.inputs[0][1] if value.inputs else None
        name = self.name(maker) if maker else None
        if maker is None or name is None:
            kind = _kind_of(value, maker)
            if parent is _CALL:
                self.note(parent, _step(subject, "is", kind), depth, value)
            elif depth == 1 and relation == "from":
                self.note(parent, _step(subject, "made of", kind), depth, value)
            return
        if not self.is_new(maker, depth):
            return
        operator = _operator(maker)
        if operator != "cast" and operator not in _TRANSPARENT:
            parent = self.note(parent, _step(subject, relation, name), depth, maker)
            depth += 1
            if depth == 1 and isinstance(maker.source, form.Call):
                self.note(parent, _step(subject, "made with", f"{name}/{len(maker.source.arguments)}"), depth, maker)
        if depth <= MAX_DEPTH:
            for _, source in maker.inputs[:MAX_NEIGHBOURS]:
                self.origin(parent, subject, source, depth, relation)
                if operator == "cast" and relation == "from":
                    self.uses(parent, subject, source, depth)

    def uses(self, parent: Step, subject: str, value: Node, depth: int) -> None:
        """What else happens to a value."""
        if self.expanded.get(value, MAX_DEPTH + 1) <= depth:
            return
        self.expanded[value] = depth
        for role, user in (*self.closest(value.outputs), *value.carried):
            if user.kind == "control":
                relation = "decides" if role == "condition" else "ends in"
                step = self.note(parent, _step(subject, relation, user.label), depth, user)
                if subject == "result" and user.label == "IF" and depth <= 1:
                    self.decided.setdefault(user, step)
            elif user in self.calls:
                if subject == "result" and role == "receiver":
                    self.note(parent, _step("call", "chained", ""), depth, user)
            elif self.is_new(user, depth):
                self.use(parent, subject, role, user, depth)

    def closest(self, links: list[Link]) -> list[Link]:
        if len(links) <= MAX_NEIGHBOURS:
            return links
        middle = bisect_left(links, self.first, key=lambda link: link[1].index)
        return links[max(middle - MAX_NEIGHBOURS, 0) : middle + MAX_NEIGHBOURS]

    def use(self, parent: Step, subject: str, role: str, user: Node, depth: int) -> None:
        name = self.name(user)
        # Another usage of the same API that happens to share an argument is no part of this one.
        if name is None or (subject == "argument" and user.label == self.api):
            return
        operator = _operator(user)
        onward = depth + 1
        if operator == "not" and subject == "result":
            parent, onward = self.note(parent, _step(subject, "negated", ""), depth, user), depth
        elif operator in _TRANSPARENT or (operator in _SCALINGS and _is_by_constant(user)):
            onward = depth
        elif _is_reporting(name):
            self.note(parent, _step(subject, "reported", "assertion" if "assert" in name else "output"), depth, user)
            return
        elif operator in _COMPARISONS:
            parent, onward = self.note(parent, _step(subject, "compared", _compared_with(user)), depth, user), depth
        elif operator == "cast":
            cast_to = user.outputs[0][1].label.rpartition(".")[2]
            parent, onward = self.note(parent, _step(subject, "cast", cast_to), depth, user), depth
        else:
            if role != "receiver":
                relation = "passed to"
            elif subject == "result":
                relation = "then"
            elif _is_query(user):
                relation = "asked"
            else:
                relation = "first" if user.index < self.first else "then"
            parent = self.note(parent, _step(subject, relation, name), depth, user)
            if relation == "then" and any(control.label == "FINALLY" for control, _ in user.controls()):
                self.note(parent, _step("call", "finally", ""), depth, user)
            if onward <= MAX_DEPTH and (subject == "result" or role == "receiver"):
                for _, other in user.inputs[:MAX_NEIGHBOURS]:
                    if other not in self.expanded:
                        self.origin(parent, subject, other, onward, "with")
        if onward <= MAX_DEPTH:
            for _, value in user.outputs:
                self.uses(parent, subject, value, onward)

    def context(self, call: Node) -> None:
        """The control structures around the call."""
        loops = 0
        for level, (control, arm) in enumerate(call.controls()):
            if level > MAX_NEIGHBOURS:
                break
            if control.label == "LOOP":
                drives = arm == "header" or any(self.feeds(test) for _, test in control.inputs)
                if drives or not loops:
                    self.note(_CALL, _step("call", "drives" if drives else "inside", "LOOP"), min(loops, 1), control)
                loops += 1
            elif control.label not in ("IF", "SWITCH", "TRY"):
                self.note(_CALL, _step("call", "inside", control.label), min(level, MAX_DEPTH), control)
            elif control.label == "TRY":
                for clause in control.statement.clauses:
                    for caught in caught_types(clause):
                        self.note(_CALL, _step("call", "catches", caught), min(level, MAX_DEPTH), control)
            if control.label == "CLOSURE":
                break

    def consequences(self, groum: Groum) -> None:
        """What the branches that the result decides lead to: a jump, or more work on the call's objects."""
        for branch, step in self.decided.items():
            for node in groum.nodes[branch.index + 1 : branch.index + 3 * NEARBY]:
                if node.within is branch and node.label in _JUMPS:
                    self.note(step, _step("result", "guards", node.label), 1, node)
                elif node.within is branch and self.reached.get(node) == 0 and (name := self.name(node)):
                    self.note(step, _step("result", "guards", name), 1, node)

    def feeds(self, test: Node) -> bool:
        return bool(test.inputs) and test.inputs[0][1] in self.reached

    def nearby(self, nodes: list[Node]) -> None:
        """Static calls close by, such as `Class.forName` before `getConnection`, which no data flow connects."""
        for node in nodes:
            source = node.source
            if (
                node.kind == "action"
                and isinstance(source, form.Call)
                and source.receiver is None
                and node.label != self.api
            ):
                name = self.name(node)
                if name and _may_prepare(node, source) and not _is_reporting(name) and self.is_new(node, MAX_DEPTH):
                    self.note(_CALL, _step("call", "near", name), 0, node)


def short_name(action: form.Call | form.Access) -> str:
    """`readLine`, `new File`, `Paths.get`. Without a receiver's type, so that unresolved calls match resolved ones."""
    target = action.target
    owner = simple_name(target.owner)
    if target.name == "new" and action.receiver is None:
        return owner if target.owner.startswith("builtins.") and owner.islower() else f"new {owner}"
    return target.name if action.receiver or owner in ("", "builtins") else f"{owner}.{target.name}"


@cache
def simple_name(owner: str) -> str:
    """A class with those around it but without its package; the end of a module's name."""
    classes = re.search(r"(?:^|\.)(_*[A-Z].*)", owner)
    return classes[1] if classes else ".".join(owner.split(".")[-2:]).removeprefix("builtins.")


def caught_types(clause: form.Clause) -> list[str]:
    if clause.kind != "catch":
        return []
    values = [item.value if isinstance(item, form.Assign) else item for item in clause.header]
    return [value.type.name.rpartition(".")[2] for value in values if value and value.type]


def _may_prepare(action: Node, call: form.Call) -> bool:
    """A call that is made for its value has other business, and built-in functions are close to everything."""
    is_used = any(value.outputs for _, value in action.outputs)
    return not is_used and call.target.name != "new" and call.target.owner not in ("", "builtins")


def _arity(call: form.Call) -> str:
    if call.is_reference:
        return "reference"
    if any(isinstance(argument, form.Operation) and argument.operator == "spread" for argument in call.arguments):
        return "unpacked"
    return str(positional_count(call))


def positional_count(call: form.Call) -> int:
    return len(call.arguments) - sum(map(bool, call.keywords)) - sum(map(_is_method, call.arguments))


def _is_method(argument: form.Expression) -> bool:
    """Of an anonymous class, whose construction takes its methods as arguments."""
    return isinstance(argument, form.Closure) and bool(argument.name)


def _operator(action: Node) -> str:
    source = action.source
    if isinstance(source, form.Operation):
        return source.operator
    return "other" if isinstance(source, form.Call) and source.passes_on else ""


def _is_by_constant(operation: Node) -> bool:
    """A change of unit, such as `bytes / (1024 * 1024)`."""

    def is_constant(value: Node) -> bool:
        source = value.source
        if isinstance(source, form.Operation):
            return all(isinstance(operand, form.Constant) for operand in source.operands)
        return isinstance(source, form.Constant) or (isinstance(source, form.Read) and source.variable.name.isupper())

    return any(is_constant(value) for _, value in operation.inputs)


def _kind_of(value: Node, maker: Node | None) -> str:
    """What can be said of a value that no call of a library made."""
    source = value.source
    if isinstance(source, form.Constant):
        return "zero" if source.text == "0" else _constant_kind(source)
    if isinstance(source, form.Read) and source.variable.kind == "this":
        return "this"
    return "new" if maker and maker.label.endswith(".new") and maker.label != _SUPER else "given"


def _is_query(action: Node) -> bool:
    """Whether a call is made for its value, so that it matters little whether it comes before or after."""
    return bool(action.outputs) and (
        action.outputs[0][1].label != action.inputs[0][1].label or action.inputs[0][1].label == "?"
    )


def _constant_kind(constant: form.Constant) -> str:
    return "character" if constant.type and constant.type.name == "char" else constant.kind


def _compared_with(comparison: Node) -> str:
    constants = [
        _constant_kind(value.source) for _, value in comparison.inputs if isinstance(value.source, form.Constant)
    ]
    return constants[0] if constants else "value"


def _index(node: Node) -> int:
    return node.index
