"""From the shared form to a Groum.

Data nodes stand for values, not variables, so names and temporaries leave no trace.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from apimine.groum import form
from apimine.groum.graph import SUBJECT, Groum, Kind, Node

Values: TypeAlias = tuple[Node, ...]  # the objects that an expression may stand for
Bindings: TypeAlias = dict[form.Variable, Values]

# Bounds on what many branches can pile up at one join, so that the graph stays linear in the code.
MAX_VALUES = 6
MAX_PREDECESSORS = 16

_SYMMETRIC = frozenset({"==", "!=", "+", "*", "&", "|", "^", "and", "or"})
_MIRRORED = {">": "<", ">=": "<="}
_JUMPS = frozenset({"return", "throw", "break", "continue"})
_ARGUMENTS = [f"argument {position}" for position in range(1, 33)]


def build(function: form.Function) -> Groum:
    builder = _Builder(form.Statement("block", function.start, function.end, []))
    builder.run(function.body)
    plain_calls = sum([isinstance(use, form.Call) for use in builder.calls])
    return Groum(builder.nodes, builder.order, builder.calls, builder.by_api, builder.handlers, plain_calls)


class _Builder:
    def __init__(self, whole: form.Statement) -> None:
        self.nodes: list[Node] = []
        self.order: list[tuple[Node, Node]] = []
        self.calls: dict[form.Use, Node] = {}
        self.by_api: dict[str, list[Node]] = {}
        self.handlers: dict[Node, list[Node]] = {}
        self.bound: Bindings = {}
        self.given: Bindings = {}  # values that come from outside the function
        self.trail: list[tuple[form.Variable, Values]] = []  # earlier bindings, to undo a branch without copying
        self.latest: Values = ()  # what ran last; empty after a jump
        self.has_jumped = False
        self.yielded: list[Node] | None = None
        self.statement = whole
        self.within: Node | None = None
        self.arm = ""

    def add(self, kind: Kind, label: str, source: form.Expression | None) -> Node:
        node = Node(len(self.nodes), kind, label, source, self.statement, self.within, self.arm)
        self.nodes.append(node)
        return node

    def follow(self, node: Node) -> Node:
        for earlier in self.latest:
            self.order.append((earlier, node))
        self.latest = (node,)
        return node

    def data(self, source: form.Expression) -> Node:
        return self.add("data", source.type.name if source.type else "?", source)

    def result(self, action: Node, source: form.Expression) -> Values:
        value = self.data(source)
        _connect((action,), "definition", value)
        return (value,)

    def bind(self, variable: form.Variable, values: Values) -> None:
        self.trail.append((variable, self.bound.get(variable, ())))
        self.bound[variable] = values

    # Expressions

    def evaluate(self, expression: form.Expression) -> Values:
        return _EXPRESSIONS[type(expression)](self, expression)

    def read(self, read: form.Read) -> Values:
        values = self.bound.get(read.variable) or self.given.get(read.variable)
        if values is None:
            values = self.given[read.variable] = (self.data(read),)
        return values

    def constant(self, constant: form.Constant) -> Values:
        values = (self.add("data", "null", constant) if constant.kind == "null" else self.data(constant),)
        for use in constant.attached:
            self.attach(use, values)
        return values

    def note(self, use: form.Use, node: Node) -> Node:
        self.calls[use] = node
        self.by_api.setdefault(use.target.api, []).append(node)
        return node

    def act(self, use: form.Use) -> Node:
        receiver = self.evaluate(use.receiver) if use.receiver else ()
        arguments = [self.evaluate(argument) for argument in use.arguments]
        node = self.note(use, self.add("action", use.target.api, use))
        if isinstance(use, form.Attached):
            node.inputs += [("receiver", value) for value in receiver]
        else:
            _connect(receiver, "receiver", self.follow(node))
        for position, values in enumerate(arguments):
            keyword = use.keywords[position] if use.keywords else ""
            _connect(values, f"{keyword}=" if keyword else _ARGUMENTS[min(position, len(_ARGUMENTS) - 1)], node)
        return node

    def attach(self, use: form.Use, subject: Values = ()) -> Values:
        """The node links to what it is attached to, but not the other way round, as it does nothing to that value."""
        self.act(use).inputs += [(SUBJECT, value) for value in subject]
        return ()

    def call(self, call: form.Call) -> Values:
        return self.result(self.act(call), call)

    def access(self, access: form.Access) -> Values:
        receiver = self.evaluate(access.receiver) if access.receiver else ()
        node = self.note(access, self.add("action", access.target.api, access))
        _connect(receiver, "receiver", node)
        return self.result(node, access)

    def operation(self, operation: form.Operation) -> Values:
        operator = operation.operator
        if operator == "caught":
            return self.caught(operation)
        operands = [self.evaluate(operand) for operand in operation.operands]
        if operator in _MIRRORED:
            operator = _MIRRORED[operator]
            operands.reverse()
        node = self.add("action", f"<{operator}>", operation)
        for position, values in enumerate(operands):
            _connect(values, "operand" if position == 0 or operator in _SYMMETRIC else "later operand", node)
        return self.result(node, operation)

    def caught(self, caught: form.Operation) -> Values:
        computed = self.values([each for each in caught.operands if not isinstance(each, form.Attached)])
        node = self.add("action", "<caught>", caught)
        _connect(computed, "operand", node)
        exception = self.result(node, caught)
        for use in caught.operands:
            if isinstance(use, form.Attached):
                self.attach(use, exception)
        return exception

    def assign(self, assign: form.Assign) -> Values:
        values = self.evaluate(assign.value) if assign.value else ()
        self.store(assign.target, values)
        return values

    def store(self, target: form.Expression, values: Values) -> None:
        if isinstance(target, form.Read):
            self.bind(target.variable, values)
        elif isinstance(target, form.Operation) and target.operator in ("list", "spread"):
            for part in target.operands:
                node = self.add("action", "<part>", None)
                _connect(values, "operand", node)
                self.store(part, self.result(node, part))
        else:
            holders = [self.evaluate(child) for child in form.children(target)]
            node = self.add("action", "<store>", target)
            if isinstance(target, form.Access):
                self.note(target, node)
            for position, holder in enumerate(holders):
                _connect(holder, "later operand" if position else "receiver", node)
            _connect(values, "operand", node)

    def conditional(self, choice: form.Conditional) -> Values:
        branch = self.control("IF", self.evaluate(choice.test))
        values: list[Node] = []
        self.alternatives(
            branch,
            [
                ("then", lambda: values.extend(self.evaluate(choice.then))),
                ("else", lambda: values.extend(self.evaluate(choice.otherwise))),
            ],
            is_exhaustive=True,
        )
        return tuple(dict.fromkeys(values))[:MAX_VALUES]

    def closure(self, closure: form.Closure) -> Values:
        node = self.add("control", "CLOSURE", closure)
        outside = self.latest, self.has_jumped, self.yielded
        self.latest, self.yielded = (), None
        self.attempt(node, "body", lambda: self.run(closure.body))
        self.latest, self.has_jumped, self.yielded = outside
        values = self.result(node, closure)
        for use in closure.attached:
            self.attach(use, values)
        return values

    def inline(self, inline: form.Inline) -> Values:
        outside, values = self.yielded, list[Node]()
        self.yielded = values
        self.run([inline.statement])
        self.yielded = outside
        if inline.statement.kind == "switch":
            return tuple(dict.fromkeys(values))[:MAX_VALUES]
        node = self.add("action", "<collect>", inline)
        _connect(tuple(values), "operand", node)
        return self.result(node, inline)

    # Statements

    def run(self, statements: Sequence[form.Statement]) -> None:
        outer = self.statement
        for statement in statements:
            self.statement = statement
            _STATEMENTS.get(statement.kind, _Builder.plain)(self, statement)
        self.statement = outer

    def values(self, expressions: Sequence[form.Expression]) -> Values:
        return tuple([value for expression in expressions for value in self.evaluate(expression)])

    def effects(self, expressions: Sequence[form.Expression]) -> None:
        for expression in expressions:
            if isinstance(expression, form.Call):
                self.act(expression)
            else:
                self.evaluate(expression)

    def control(self, label: str, values: Values, role: str = "condition") -> Node:
        node = self.follow(self.add("control", label, None))
        _connect(values, role, node)
        return node

    def plain(self, statement: form.Statement) -> None:
        self.effects(statement.expressions)
        for clause in statement.clauses:
            self.clause(clause)

    def clause(self, clause: form.Clause) -> None:
        self.effects(clause.header)
        self.run(clause.body)

    def leave(self, statement: form.Statement) -> None:
        values = self.values(statement.expressions)
        if statement.kind == "yield" and self.yielded is not None:
            self.yielded += values
            return
        self.control(statement.kind.upper(), values, "operand")
        if statement.kind in _JUMPS:
            self.has_jumped = statement.kind in ("return", "throw")
            self.latest = () if self.has_jumped else self.latest

    def attempt(self, control: Node, arm: str, action: Callable[[], object]) -> Bindings:
        """Runs one arm, then undoes its assignments and returns them."""
        mark = len(self.trail)
        self.inside(control, arm, action)
        changed = {variable: self.bound[variable] for variable, _ in self.trail[mark:]}
        while len(self.trail) > mark:
            variable, earlier = self.trail.pop()
            self.bound[variable] = earlier
        return changed

    def inside(self, control: Node, arm: str, action: Callable[[], object]) -> None:
        outer = self.within, self.arm
        self.within, self.arm = control, arm
        action()
        self.within, self.arm = outer

    def alternatives(
        self, control: Node, arms: Sequence[tuple[str, Callable[[], object]]], *, is_exhaustive: bool
    ) -> None:
        entry, entered_after_jump = self.latest, self.has_jumped
        outcomes: list[Bindings] = [] if is_exhaustive or entered_after_jump else [{}]
        exits = list(entry) if outcomes else []
        for arm, action in arms:
            self.latest, self.has_jumped = entry, False
            changed = self.attempt(control, arm, action)
            if not self.has_jumped:
                outcomes.append(changed)
                exits += self.latest
        self.has_jumped = not outcomes
        self.latest = tuple(dict.fromkeys(exits))[-MAX_PREDECESSORS:]
        self.join(outcomes)

    def join(self, outcomes: list[Bindings]) -> None:
        assigned: dict[form.Variable, list[Values]] = {}
        for outcome in outcomes:
            for variable, values in outcome.items():
                assigned.setdefault(variable, []).append(values)
        for variable, versions in assigned.items():
            if len(versions) < len(outcomes):
                versions.insert(0, self.current(variable))
            self.bind(variable, tuple(dict.fromkeys([value for values in versions for value in values]))[:MAX_VALUES])

    def current(self, variable: form.Variable) -> Values:
        return self.bound.get(variable) or self.given.get(variable, ())

    def arm_of(self, clause: form.Clause) -> tuple[str, Callable[[], object]]:
        return clause.kind, lambda: self.clause(clause)

    def branch(self, statement: form.Statement) -> None:
        node = self.control(statement.kind.upper(), self.values(statement.expressions))
        arms = [self.arm_of(clause) for clause in statement.clauses]
        has_default = any(clause.kind != "then" and not clause.header for clause in statement.clauses)
        self.has_jumped = False
        self.alternatives(node, arms, is_exhaustive=has_default)

    def loop(self, statement: form.Statement) -> None:
        body, *rest = statement.clauses
        self.effects(statement.expressions)
        node = self.add("control", "LOOP", None)
        self.inside(node, "header", lambda: _connect(self.values(body.header), "condition", node))
        self.follow(node)

        def repeat() -> None:
            self.run(body.body)
            if statement.kind == "loop":
                self.effects(body.footer)
            else:
                for test in self.values(body.footer):
                    test.carried += (("condition", node),)

        changed = self.attempt(node, "body", repeat)
        for variable, values in changed.items():
            readers = [
                link
                for entering in self.current(variable)
                for link in entering.outputs[-MAX_PREDECESSORS:]
                if link[1].index >= node.index
            ]
            for value in values:
                value.carried = (*value.carried, *readers)[:MAX_PREDECESSORS]
        self.has_jumped = False
        self.latest = self.latest or (node,)
        self.join([changed] if statement.kind == "do" else [changed, {}])
        for clause in rest:
            self.inside(node, "else", self.arm_of(clause)[1])
            self.has_jumped = False

    def guarded(self, statement: form.Statement) -> None:
        """`try`, `with` and `synchronized`. Handlers see the objects that the body made, as clean-up code expects."""
        node = self.control(statement.kind.upper(), self.values(statement.expressions), "resource")
        # An `else` continues the body, so it comes before the handlers that it excludes.
        for clause in sorted(statement.clauses, key=lambda clause: clause.kind in ("catch", "finally")):
            if clause.kind == "catch":
                handler = Node(len(self.nodes), "control", "CATCH", None, statement, node, "catch")
                self.nodes.append(handler)
                self.handlers.setdefault(node, []).append(handler)
                self.alternatives(handler, [("body", self.arm_of(clause)[1])], is_exhaustive=False)
            elif clause.kind == "finally":
                has_jumped, self.has_jumped = self.has_jumped, False
                cleanup = self.follow(Node(len(self.nodes), "control", "FINALLY", None, statement, node, "finally"))
                self.nodes.append(cleanup)
                self.handlers.setdefault(node, []).append(cleanup)
                self.inside(cleanup, "body", self.arm_of(clause)[1])
                self.has_jumped |= has_jumped
            else:
                self.inside(node, *self.arm_of(clause))


def _connect(values: Values, role: str, node: Node) -> None:
    for value in values:
        value.outputs.append((role, node))
        node.inputs.append((role, value))


_EXPRESSIONS: dict[type, Callable[[_Builder, Any], Values]] = {
    form.Read: _Builder.read,
    form.Constant: _Builder.constant,
    form.Call: _Builder.call,
    form.Access: _Builder.access,
    form.Attached: _Builder.attach,
    form.Operation: _Builder.operation,
    form.Assign: _Builder.assign,
    form.Conditional: _Builder.conditional,
    form.Closure: _Builder.closure,
    form.Inline: _Builder.inline,
}
_STATEMENTS: dict[str, Callable[[_Builder, form.Statement], None]] = {
    **dict.fromkeys((*_JUMPS, "assert", "yield"), _Builder.leave),
    **dict.fromkeys(("if", "switch"), _Builder.branch),
    **dict.fromkeys(("loop", "do"), _Builder.loop),
    **dict.fromkeys(("try", "with", "synchronized"), _Builder.guarded),
}
