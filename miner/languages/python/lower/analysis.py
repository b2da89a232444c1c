"""Splits a file into functions and scripts, and lowers those that are asked for."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from apimine.groum.form import Call, Expression, Function, Heading, Statement, WrittenParameter
from apimine.languages.base import Unit
from apimine.languages.python.lower.frames import Context, Frame, variables_in
from apimine.languages.python.lower.statements import Statements
from apimine.languages.python.resolve.values import Class, Routine, Scope, Symbol
from apimine.languages.python.syntax import grammar
from apimine.languages.python.syntax.declarations import (
    Assignment,
    Bindings,
    declare_class,
    declare_function,
    self_name,
)
from apimine.languages.python.syntax.grammar import field, text

_FIELD_MAKERS = ("dataclasses", "builtins.property", "functools.cached_property")


class Analysis:
    def __init__(self, context: Context, root: Node, places: list[int] | None) -> None:
        self._context = context
        self._root = root
        self._places = places
        self._functions: list[Function] = []
        self._skipped = 0
        self._assignments: dict[Node, dict[str, list[tuple[object, Node | None]]]] = {}

    def run(self) -> Unit:
        pending: list[tuple[Node, Scope]] = [(self._root, self._context.module)]
        while pending:
            block, scope = pending.pop()
            definitions = [node for node in grammar.definitions(block) if node.child_by_field_name("name")]
            bodies = [field(node, "body") for node in definitions]
            names = Counter(field(node, "name").text for node in definitions)
            if self._places is None or self._count(block) > sum(map(self._count, bodies)):
                self._attempt(partial(self._script, block, scope))
            for node, body in zip(definitions, bodies, strict=True):
                # A parameter's annotation can be what brings a class into a function.
                if self._places is not None and not self._count(node if node.type == "function_definition" else body):
                    continue
                if node.type == "function_definition":
                    self._attempt(partial(self._function, node, block, scope))
                else:
                    is_unique = names[field(node, "name").text] == 1
                    self._attempt(partial(self._queue_class, node, scope, is_unique, pending))
        return Unit(sorted(self._functions, key=lambda function: function.start), self._skipped)

    def _count(self, node: Node) -> int:
        places = self._places or []
        return bisect_left(places, node.end_byte) - bisect_left(places, node.start_byte)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except (SyntaxError, RecursionError):
            self._skipped += 1

    def _queue_class(self, node: Node, scope: Scope, is_unique: bool, pending: list[tuple[Node, Scope]]) -> None:
        name = text(field(node, "name"))
        cls = self._context.inference.class_of(Symbol(scope, name))
        # Of several classes of one name, the scope keeps one.
        if cls is None or not is_unique:
            data = declare_class(node)
            cls = cls if cls and data == scope.names[name][0] else Class(name, data, scope)
        pending.append((field(node, "body"), cls))

    def _script(self, block: Node, scope: Scope) -> None:
        is_module = scope is self._context.module
        lowering = Statements(self._context, Frame(scope, "script" if is_module else "class"))
        lowering.is_script = True
        lowering.decorated = (self._context.is_detailed and self._places) or ()
        body: list[Statement] = []
        is_damaged = block.is_error
        for node in block.named_children:
            if node.has_error and grammar.is_broken(node, with_bodies=False):
                # A broken function is counted when its turn comes.
                is_damaged |= node.type != "function_definition"
            elif not node.is_extra and (not block.is_error or node.type.endswith(("_statement", "_definition"))):
                body.append(lowering.statement(node))
        self._skipped += is_damaged
        if lowering.calls:
            name = "<module>" if is_module else "<class>"
            function = Function(name, "", block.start_byte, block.end_byte, [], body, [])
            if self._context.is_detailed and block.parent and not is_module:
                function.heading = _heading(block.parent, lowering, scope.parent or scope)
            self._add(function, lowering, scope, block)

    def _function(self, node: Node, block: Node, scope: Scope) -> None:
        if node.has_error and grammar.is_broken(node, with_bodies=True):
            raise SyntaxError
        outer = node.parent if node.parent and node.parent.type == "decorated_definition" else node
        name = text(field(node, "name"))
        routine = Routine(name, declare_function(outer, in_class=False), scope)
        lowering = Statements(self._context, Frame(routine, "function"))
        heading = _heading(node, lowering, scope) if self._context.is_detailed else Heading()
        parameters = lowering.parameters(routine)
        if routine.takes_self and parameters and routine.signature.parameters[0].kind != "*":
            parameters.pop(0).kind = "this"
        body = lowering.block(field(node, "body"))
        inference = self._context.inference
        returns = self._context.targets.type(inference.annotation(routine.signature.returns, routine))
        end = body[-1].end if body else node.end_byte
        function = Function(name, "", node.start_byte, end, parameters, body, [], returns, heading=heading)
        self._add(function, lowering, scope, block)

    def _add(self, function: Function, lowering: Statements, scope: Scope, block: Node) -> None:
        function.owner = self._context.targets.spelling.of(scope) if self._context.module.name else ""
        function.calls = sorted(lowering.calls, key=lambda call: call.at)
        if self._context.is_detailed:
            done: set[str] = set()
            while keys := [key for key in lowering.fields if key not in done]:
                done.update(keys)
                for key in keys:
                    self._fill_initial(
                        lowering, key, *((block, scope) if key[:1] == "." else (self._root, scope.module))
                    )
            function.mentions = sorted({m.start: m for m in lowering.mentions}.values(), key=lambda m: m.start)
        self._functions.append(function)

    def _fill_initial(self, lowering: Statements, key: str, block: Node, scope: Scope) -> None:
        """Gives a field its value, if the file assigns it once, and from nothing but other fields."""
        if block not in self._assignments:
            self._assignments[block] = _assignments(block, is_class=type(scope) is Class)
        found = self._assignments[block].get(key, [])
        if len(found) != 1 or type(assignment := found[0][0]) is not Assignment:
            return
        method, value = found[0][1], assignment.node
        if value is None or assignment.steps or (method is None and key[:1] != "." and self._is_rebound(key)):
            return
        frame, count = Frame(scope, "function"), len(lowering.mentions)
        with lowering.inside(frame), lowering.flow.branch():
            if method and type(scope) is Class:
                listed = [text(parameter.name) for parameter in grammar.parameters(field(method, "parameters"))]
                for name in (*listed, *Bindings(field(method, "body")).names):
                    lowering.parameter(name, None)
                lowering.parameter(self_name(method), lowering.inference.own_instance(scope)).kind = "this"
            initial = lowering.expression(value)
        unusable = {lowering.fields[key], *frame.variables.values()}
        is_usable = not any(variable in unusable or variable.kind == "free" for variable in variables_in(initial))
        if is_usable and not (method is None and type(scope) is Class and _may_describe_a_field(initial)):
            lowering.fields[key].initial = initial
        else:
            del lowering.mentions[count:]

    def _is_rebound(self, name: str) -> bool:
        return re.search(rb"global [\w, ]*\b%b\b" % re.escape(name.encode()), self._context.code) is not None


def _heading(definition: Node, lowering: Statements, scope: Scope) -> Heading:
    """Of a `def` or `class` in this scope. The names in it are noted as mentions."""
    decorators = grammar.decorators(definition.parent) if definition.parent else []
    calls = len(lowering.calls)
    with lowering.inside(Frame(scope, "class")):
        lowering.header(definition)
        # A decorator that is a variable, such as `@app.route`, means nothing outside its file.
        decorators = [node for node in decorators if not any(variables_in(lowering.expression(node)))]
    del lowering.calls[calls:]  # they are the enclosing script's
    spans, name = [node.byte_range for node in decorators], field(definition, "name")
    if definition.type == "class_definition":
        last = definition.child_by_field_name("superclasses") or name
        return Heading("class", spans, [(definition.start_byte, last.end_byte)])
    parameters = [
        WrittenParameter(
            each.kind * each.kind.startswith("*") + text(each.name),
            (each.name.start_byte, (each.annotation or each.name).end_byte),
            each.default and each.default.byte_range,
        )
        for each in grammar.parameters(definition.child_by_field_name("parameters"))
    ]
    returns = definition.child_by_field_name("return_type")
    lead = [(definition.start_byte, name.start_byte)]
    return Heading("function", spans, lead, returns and returns.byte_range, parameters)


def _may_describe_a_field(value: Expression) -> bool:
    """In a class body, `name = CharField()` says what instances will hold, and is not what they hold."""
    return type(value) is Call and (value.target.origin != "platform" or value.target.owner in _FIELD_MAKERS)


def _assignments(block: Node, *, is_class: bool) -> dict[str, list[tuple[object, Node | None]]]:
    """What a module binds to each name, or a class to each `.attribute`; with the method that does it."""
    found: dict[str, list[tuple[object, Node | None]]] = {}
    methods = [node for node in grammar.definitions(block) if is_class and node.type == "function_definition"]
    for method in (None, *methods):
        names = Bindings(field(method, "body"), self_name(method)).names if method else Bindings(block).names
        for name, bindings in names.items():
            values = [item for item in bindings if not (type(item) is Assignment and item.is_annotation)]
            key = f".{name}" if is_class and method is None else name
            found.setdefault(key, []).extend([(value, method) for value in values])
    return found
