"""Follows data and control flow outwards from the calls of one usage, and notes each step with its role."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from apimine.groum import form
from apimine.groum.graph import SUBJECT, Link, Node
from apimine.groum.usages import Occurrence, closure_of, subject_of
from apimine.languages.naming import is_constant
from apimine.usage.attachments import Relation, attachments, holder_of, is_attached, site_of
from apimine.usage.names import overload_of, short_name, simple_name, stems_in, stems_of
from apimine.usage.roles import Role, Subject
from apimine.usage.slices import NO_PARENT, Slice

MOST_CALLS = 6  # of one usage
DEEPEST = 2  # steps of data flow beyond the call's own objects
NEIGHBOURS = 6  # uses of one object on each side of the call
NEARBY = 16  # Groum nodes on each side in which calls are noticed without data flow
BODY_NODES = 24  # of a branch, handler, loop or lambda
MOST_INPUTS = 6
LINES_ABOVE, LINES_BELOW = 2, 3

COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "in", "instanceof"})
TRANSPARENT = frozenset({"and", "or", "await", "enter", "other", "cast"})
_LITERAL_PART = re.compile(r"[A-Za-z]{2,}|\\\\?.|%[\d.#0-]*[A-Za-z]|\[\^|[^\w\s\"']")
_LONGEST_LITERAL = 24
_LONGEST_TEXT = 300  # bytes of a literal, a statement or a line that are searched for words
_MOST_PARTS = 10
_FEW_CALLS = 3
_CALL, _RECEIVER, _ARGUMENT, _RESULT, _SURROUNDINGS = Subject
# The model knows no roles for declarations, so each relation takes that of the most similar step around a call.
_ATTACHMENT_STEPS = {
    Relation.WITH: (_RESULT, Role.CALLED_AFTER),
    Relation.OVERRIDING: (_ARGUMENT, Role.KEYWORD),
    Relation.SETTING: (_ARGUMENT, Role.KEYWORD),
    Relation.INNER_CLASS: (_ARGUMENT, Role.KEYWORD),
    Relation.FIELDS_FROM: (_ARGUMENT, Role.MADE_BY),
    Relation.MEMBERS_MARKED: (_ARGUMENT, Role.MADE_BY),
    Relation.IN_CLASS_MARKED: (_SURROUNDINGS, Role.NEAR_BEFORE),
    Relation.AROUND: (_RECEIVER, Role.MADE_BY),
}


def slice_of(occurrence: Occurrence) -> Slice:
    slicer = _Slicer(occurrence)
    calls = occurrence.calls[:MOST_CALLS]
    for call in calls:
        slicer.call(call)
    slicer.words(calls[0])
    if occurrence.function.is_declaration:  # the other members of its class say nothing of the use
        return slicer.slice
    for call in calls:
        slicer.controls(call)
    slicer.nearby(calls[0])
    return slicer.slice


def call_of(node: Node) -> form.Use:
    assert isinstance(node.source, form.Use)
    return node.source


def operator_of(action: Node) -> str:
    """Empty for a call or a field access."""
    source = action.source
    if isinstance(source, form.Operation):
        return source.operator
    if isinstance(source, form.Call) and source.passes_on:
        return "other"
    return action.label[1:-1] if action.label.startswith("<") else ""


def caught_types(clause: form.Clause) -> list[str]:
    values = [item.value if isinstance(item, form.Assign) else item for item in clause.header]
    return [value.type.name.rpartition(".")[2] for value in values if value and value.type]


class _Slicer:
    def __init__(self, occurrence: Occurrence) -> None:
        self.occurrence = occurrence
        self.slice = Slice()
        self.add = self.slice.add
        self.calls = set(occurrence.calls)
        self.first = occurrence.calls[0]
        self.methods: set[str] = set()
        self.followed: set[Node] = set()  # values whose uses have been noted

    def member(self, parent: int, subject: Subject, role: Role, node: Node, with_words: bool = False) -> int:
        """Notes a call or a field access."""
        source = node.source
        assert isinstance(source, form.MEMBER_USES)
        is_local = source.target.origin == "project"
        position = self.add(parent, subject, role, short_name(source, self.occurrence.language), node, is_local)
        if with_words:
            name = source.target.name
            for word in stems_of(source.target.owner.rpartition(".")[2] if name == "new" else name):
                self.add(position, subject, Role.NAME_WORD, word, node)
        return position

    # The call

    def call(self, node: Node) -> None:
        call, add = call_of(node), self.add
        root = add(NO_PARENT, _CALL, Role.METHOD, call.target.name, node)
        if call.target.name in self.methods:
            add(root, _CALL, Role.REPEATED, "", node)
        self.methods.add(call.target.name)
        if isinstance(call, form.Call) or call.target.kind == "annotation":
            add(root, _CALL, Role.ARITY, _arity(call), node)
        if overload := overload_of(call.target):
            add(root, _CALL, Role.OVERLOAD, overload, node)
        if call.target.name == self.occurrence.function.name and isinstance(call, form.Call):
            add(root, _CALL, Role.WRAPS, "", node)
        inputs: list[tuple[int, Subject, Node]] = []
        for role, value in node.inputs[: 2 * MOST_INPUTS]:
            if role == "receiver":
                inputs.append((root, _RECEIVER, value))
            elif role == SUBJECT:
                continue
            else:
                slot = Role.KEYWORD if role.endswith("=") else Role.POSITION
                name = "1" if role == "operand" else role.removeprefix("argument ")  # what is stored in a field
                inputs.append((add(root, _ARGUMENT, slot, name, node), _ARGUMENT, value))
            self.origin(*inputs[-1], 0)
        self.names(root, node)
        if is_attached(call) and call.target.kind != "anonymous":
            self.attached(root, node)
        if self.occurrence.function.is_declaration:
            return
        if (subject_value := subject_of(node)) is not None:
            self.uses(root, _RESULT, subject_value, 0)
        elif not any(value.outputs or value.carried for _, value in node.outputs):
            add(root, _RESULT, Role.DISCARDED, "", node)
        for _, value in node.outputs:
            self.uses(root, _RESULT, value, 0)
        for parent, subject, value in inputs:
            self.uses(parent, subject, value, 0)

    def attached(self, root: int, node: Node) -> None:
        """What the use stands on, what stands with it, and what the code does that it declares."""
        kind, holder = call_of(node).target.kind, holder_of(node)
        if kind in ("annotation", "decorator"):
            self.add(root, _RESULT, Role.ENDS_IN, site_of(node), node)
        for relation, name, other, is_local in attachments(self.occurrence, node):
            if relation in _ATTACHMENT_STEPS:
                position = self.add(root, *_ATTACHMENT_STEPS[relation], name, other, is_local)
                if relation is Relation.OVERRIDING and (method := holder_of(other)):
                    self.body(position, _ARGUMENT, method)
        if holder and kind not in ("annotation", "subtype") and site_of(node) != "class":
            self.body(self.add(root, _ARGUMENT, Role.SOURCE, "lambda", holder), _ARGUMENT, holder)

    def names(self, root: int, node: Node) -> None:
        """The words in the variables that the call takes and gives."""
        call, code, add = call_of(node), self.occurrence.code, self.add
        written = [(_ARGUMENT, argument) for argument in call.arguments[:MOST_INPUTS]]
        written += [(_RECEIVER, call.receiver)] if call.receiver else []
        for assign in form.own_expressions(node.statement):
            if isinstance(assign, form.Assign) and assign.start <= call.start < assign.end:
                written.append((_RESULT, assign.target))
                if isinstance(assign.target, form.Read) and assign.target.variable.kind == "field":
                    add(root, _RESULT, Role.STORED, "field", node)
                target = code[assign.target.start : assign.target.end]
                if any(
                    code[each.start : each.end] == target for _, each in written[:-1] if isinstance(each, form.Read)
                ):
                    add(root, _RESULT, Role.STORED, "back", node)
        for subject, expression in written:
            if isinstance(expression, form.Read | form.Access) and expression.end - expression.start < _LONGEST_TEXT:
                for word in stems_in(code[expression.start : expression.end]):
                    add(root, subject, Role.NAME_WORD, word, node)

    # Data flow

    def origin(self, parent: int, subject: Subject, value: Node, depth: int) -> None:
        """Where a value comes from."""
        add, source = self.add, value.source
        if not depth and value.label != "?":
            is_local = bool(source and source.type and source.type.origin == "project")
            add(parent, subject, Role.TYPE, simple_name(value.label), value, is_local)
        if not value.inputs:
            if isinstance(source, form.Constant):
                self.literal(parent, subject, value, source, depth)
            elif isinstance(source, form.Read) and is_constant(source.variable.name):
                add(parent, subject, Role.SOURCE, "constant", value)
                add(parent, subject, Role.CONSTANT, source.variable.name, value, True)
            elif isinstance(source, form.Read):
                add(parent, subject, Role.SOURCE, source.variable.kind, value)
            return
        maker = value.inputs[0][1]
        made = maker.source
        if maker.kind == "control":
            assert isinstance(made, form.Closure)
            self.body(add(parent, subject, Role.SOURCE, f"lambda {made.name}".strip(), maker), subject, maker)
            return
        if operator := operator_of(maker):
            if operator not in TRANSPARENT:
                parent, depth = add(parent, subject, Role.COMPUTED_BY, operator, maker), depth + 1
        elif isinstance(made, form.Access) and made.receiver is None:
            add(parent, subject, Role.SOURCE, "constant", maker)
            self.member(parent, subject, Role.CONSTANT, maker)
        elif maker not in self.calls:
            if not depth:
                add(parent, subject, Role.SOURCE, _maker_kind(made), maker)
            parent, depth = self.member(parent, subject, Role.MADE_BY, maker, not depth), depth + 1
            if depth == 1 and isinstance(made, form.Call):
                add(parent, subject, Role.MADE_WITH, str(len(made.arguments)), maker)
        else:
            return
        if depth <= DEEPEST:
            for _, earlier in maker.inputs[: MOST_INPUTS if depth < DEEPEST else 2]:
                self.origin(parent, subject, earlier, depth)

    def literal(self, parent: int, subject: Subject, value: Node, constant: form.Constant, depth: int) -> None:
        kind = self.add(parent, subject, Role.SOURCE, constant.kind, value)
        text = constant.text[:_LONGEST_TEXT].replace("'", '"')
        if constant.kind == "string":
            text = text.lstrip("rRbBuU")
        if len(text) <= _LONGEST_LITERAL and constant.kind != "null":
            self.add(parent, subject, Role.LITERAL, text, value)
        if constant.kind == "string" and depth < DEEPEST:
            for part in list(dict.fromkeys(_LITERAL_PART.findall(text)))[:_MOST_PARTS]:
                self.add(kind, subject, Role.LITERAL_PART, part.lower() if part.isalpha() else part, value)

    def uses(self, parent: int, subject: Subject, value: Node, depth: int) -> None:
        """What else happens to a value."""
        if value in self.followed:
            return
        self.followed.add(value)
        for role, user in (*self.closest(value.outputs), *value.carried):
            if user.kind == "control":
                is_test = role == "condition"
                position = self.add(parent, subject, Role.DECIDES if is_test else Role.ENDS_IN, user.label, user)
                if subject is _RESULT and user.label != "RETURN":
                    self.body(position, subject, user)
            elif user not in self.calls:
                self.use(parent, subject, role, value, user, depth)

    def closest(self, links: list[Link]) -> list[Link]:
        if len(links) <= NEIGHBOURS:
            return links
        middle = bisect_left(links, self.first.index, key=lambda link: link[1].index)
        return links[max(middle - NEIGHBOURS, 0) : middle + NEIGHBOURS]

    def use(self, parent: int, subject: Subject, role: str, value: Node, user: Node, depth: int) -> None:
        add, operator, onward = self.add, operator_of(user), depth + 1
        if operator == "cast":
            add(parent, subject, Role.CAST_TO, simple_name(user.outputs[0][1].label), user)
        if operator in TRANSPARENT:
            onward = depth
        elif operator:
            is_test = operator in COMPARISONS or operator == "not"
            parent = add(parent, subject, Role.COMPARED if is_test else Role.OPERAND_OF, operator, user)
            onward -= is_test
        else:
            if role != "receiver":
                relation = Role.PASSED_TO
            elif isinstance(user.source, form.Access):
                relation = Role.ATTRIBUTE
            else:
                relation = Role.CALLED_BEFORE if user.index < self.first.index else Role.CALLED_AFTER
            parent = self.member(parent, subject, relation, user, not depth and subject is not _ARGUMENT)
            if relation is Role.PASSED_TO and subject is _RESULT and len(user.inputs) > 1:
                add(parent, subject, Role.POSITION, role.removeprefix("argument "), user)
            if not depth and user.within is not self.first.within and user.within:
                add(parent, subject, Role.INSIDE, user.within.label, user)
        if subject is _RESULT and not depth and operator not in TRANSPARENT:
            for _, other in user.inputs[:MOST_INPUTS]:
                if other is not value:
                    self.origin(parent, subject, other, DEEPEST)
        if onward <= (DEEPEST if subject is _RESULT else 0):
            for _, result in user.outputs:
                self.uses(parent, subject, result, onward)

    # Control flow

    def body(self, parent: int, subject: Subject, control: Node) -> None:
        """What a branch, handler, loop or lambda does first."""
        inside, is_empty = {control}, True
        for node in self.occurrence.groum.nodes[control.index + 1 : control.index + BODY_NODES]:
            if node.within not in inside:
                break
            if node.kind == "control":
                inside.add(node)
                self.add(parent, subject, Role.DOES, node.label, node)
            elif node.kind == "data" or node in self.calls or isinstance(node.source, form.Attached):
                continue
            elif isinstance(node.source, form.Call):
                self.member(parent, subject, Role.TESTS if node.arm == "header" else Role.DOES, node)
            elif operator := operator_of(node):
                self.add(parent, subject, Role.TESTS if node.arm == "header" else Role.DOES, operator, node)
            is_empty = False
        if is_empty:
            self.add(parent, subject, Role.DOES, "", control)

    def controls(self, call: Node) -> None:
        """The control structures around the call, each below the one that it holds."""
        parent = self.add(NO_PARENT, _CALL, Role.METHOD, call_of(call).target.name, call)
        if not call.within:
            self.add(parent, _SURROUNDINGS, Role.INSIDE, "", call)
        for level, (control, arm) in zip(range(4), call.controls(), strict=False):
            name = f"{control.label} {arm}" if arm in ("header", "else") else control.label
            if arm in ("catch", "finally"):
                continue
            parent = self.add(parent, _SURROUNDINGS, Role.INSIDE, name, control)
            if control.label == "TRY":
                self.handlers(parent, control)
            elif control.label == "CLOSURE":
                for _, user in control.outputs[0][1].outputs[:1]:
                    if isinstance(user.source, form.Call):
                        self.member(parent, _SURROUNDINGS, Role.PASSED_TO, user)
            elif level < 2:
                self.tests(parent, [value for _, value in control.inputs], DEEPEST)
                if control.label == "LOOP":
                    self.body(parent, _SURROUNDINGS, control)

    def tests(self, parent: int, values: Iterable[Node], depth: int) -> None:
        for maker in [value.inputs[0][1] for value in values if value.inputs][:MOST_INPUTS]:
            if operator := operator_of(maker):
                position = self.add(parent, _SURROUNDINGS, Role.TESTS, operator, maker)
                if depth:
                    self.tests(position, [value for _, value in maker.inputs], depth - 1)
            elif isinstance(maker.source, form.MEMBER_USES) and maker not in self.calls:
                self.member(parent, _SURROUNDINGS, Role.TESTS, maker)

    def handlers(self, parent: int, attempt: Node) -> None:
        statement = attempt.statement
        clauses = [clause for clause in statement.clauses if clause.kind == "catch"]
        for node in self.occurrence.groum.handlers.get(attempt, ())[:MOST_INPUTS]:
            if node.label == "FINALLY":
                self.body(self.add(parent, _SURROUNDINGS, Role.FINALLY, "", node), _SURROUNDINGS, node)
                continue
            for name in caught_types(clauses.pop(0)) or [""]:
                self.add(parent, _SURROUNDINGS, Role.CATCHES, name, node)
            self.body(self.add(parent, _SURROUNDINGS, Role.CATCHES, "*", node), _SURROUNDINGS, node)

    def nearby(self, first: Node) -> None:
        groum, add = self.occurrence.groum, self.add
        for node in groum.nodes[max(first.index - NEARBY, 0) : first.index + NEARBY]:
            if node.kind == "action" and isinstance(node.source, form.Call) and node.label != first.label:
                role = Role.NEAR_BEFORE if node.index < first.index else Role.NEAR_AFTER
                self.member(NO_PARENT, _SURROUNDINGS, role, node)
        for node in groum.by_api[call_of(first).target.api][: 2 * MOST_CALLS]:
            if node not in self.calls:
                add(NO_PARENT, _CALL, Role.AGAIN, "before" if node.index < first.index else "after", node)
                if node.statement is first.statement:
                    add(NO_PARENT, _CALL, Role.AGAIN, "statement", node)
                elif node.within and node.within.label in ("FINALLY", "CATCH", "LOOP"):
                    add(NO_PARENT, _CALL, Role.AGAIN, node.within.label, node)

    # Words

    def words(self, node: Node) -> None:
        function, code, at = self.occurrence.function, self.occurrence.code, call_of(node).at
        declared = closure_of(node) if function.is_declaration else None
        name = declared.name if declared else function.name
        is_constructor = function.owner.endswith(f".{name}")
        self.add(NO_PARENT, _SURROUNDINGS, Role.FUNCTION, "<init>" if is_constructor else name, node)
        if self.occurrence.groum.call_count <= _FEW_CALLS and not function.is_declaration:
            self.add(NO_PARENT, _SURROUNDINGS, Role.FUNCTION, "<short>", node)
        if function.owner:
            self.add(NO_PARENT, _SURROUNDINGS, Role.CLASS, function.owner, node)
        start, end = _lines_around(code, at, 0, 0, function)
        above, below = _lines_around(code, at, LINES_ABOVE, LINES_BELOW, function)
        for role, stems in (
            (Role.FUNCTION_WORD, stems_of(name)),
            (Role.CLASS_WORD, stems_of(function.owner.rpartition(".")[2])),
            (Role.LINE_WORD, stems_in(code[start:end])),
            (Role.NEAR_WORD, stems_in(code[above:below])),
        ):
            for word in list(stems)[: 4 * _MOST_PARTS]:
                self.add(NO_PARENT, _SURROUNDINGS, role, word, node)


def _lines_around(code: bytes, at: int, above: int, below: int, function: form.Function) -> tuple[int, int]:
    first, last = max(function.start, at - _LONGEST_TEXT), min(function.end, at + _LONGEST_TEXT)
    start = end = at
    for _ in range(above + 1):
        start = max(code.rfind(b"\n", first, start), first)
    for _ in range(below + 1):
        end = found if (found := code.find(b"\n", end + 1, last)) >= 0 else last
    return start, end


def _maker_kind(made: form.Expression | None) -> str:
    if not isinstance(made, form.Call):
        return "attribute"
    return "reference" if made.is_reference else "new" if made.target.name == "new" else "call"


def _arity(call: form.Use) -> str:
    if call.is_reference:
        return "reference"
    if any(isinstance(argument, form.Operation) and argument.operator == "spread" for argument in call.arguments):
        return "unpacked"
    # The construction of an anonymous class takes its methods as arguments.
    methods = sum(isinstance(argument, form.Closure) and bool(argument.name) for argument in call.arguments)
    return str(len(call.arguments) - sum(map(bool, call.keywords)) - methods)
