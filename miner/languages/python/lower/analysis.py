"""Splits a file into functions and scripts, and lowers those that are asked for."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from tree_sitter import Node

from apimine.groum.form import Call, Expression, Function, Heading, Span, Statement, WrittenParameter
from apimine.languages.base import Unit, lines_at
from apimine.languages.naming import is_set_up_outside
from apimine.languages.python.lower import declaration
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
from apimine.languages.python.syntax.grammar import field, parts, text

_Result = TypeVar("_Result")
_Scope = TypeVar("_Scope", bound=Scope)

_FIELD_MAKERS = ("dataclasses", "builtins.property", "functools.cached_property")


class Analysis:
    def __init__(self, context: Context, root: Node, places: list[int] | None, lost: Sequence[Span] = ()) -> None:
        """`lost` has the spans of the expressions that the parser left out."""
        self._context = context
        self._root = root
        self._places = places
        self._lowered: dict[Node, Function | None] = {}  # by definition, or by the block of a script
        self._classes: dict[Node, Class] = {}
        self._blocks: dict[Scope, Node] = {}  # the bodies of those classes
        self._defined: dict[Scope, Counter[str]] = {}
        self._skipped: list[int] = []  # for each function that is lost, the offset of its error
        self._lost = lost
        self._assignments: dict[Node, dict[str, list[tuple[object, Node | None]]]] = {}

    def run(self) -> Unit:
        pending: list[tuple[Node, Scope]] = [(self._root, self._context.module)]
        declarations: list[Function | None] = []
        while pending:
            block, scope = pending.pop()
            definitions = [node for node in grammar.definitions(block) if node.child_by_field_name("name")]
            if self._places is None or self._count(block.byte_range) > sum(map(self._count_own, definitions)):
                self.script(block, scope)
            for node in definitions:
                outer, is_class = declaration.outermost(node), node.type == "class_definition"
                if not self._is_wanted(outer.byte_range):
                    continue
                if is_class and (cls := self._attempt(self._class, node, scope)):
                    pending.append((field(node, "body"), cls))
                    declarations.append(self._attempt(self._class_declaration, outer, cls))
                elif not is_class:
                    # A parameter's annotation can be what brings a class into a function.
                    if self._is_wanted((declaration.head(outer)[1], node.end_byte)):
                        self.function(node, scope)
                    is_member = type(scope) is Class and outer.parent == block
                    if not is_member and self._is_wanted(declaration.head(outer)):
                        declarations.append(self._attempt(self._function_declaration, outer, scope))
        functions = [each for each in self._lowered.values() if each and (each.calls or each.name[0] != "<")]
        functions += [each for each in declarations if each and each.calls]
        lines = lines_at(self._context.code, self._skipped + [span[0] for span in self._lost if self._is_wanted(span)])
        return Unit(sorted(functions, key=lambda function: function.start), len(self._skipped), lines)

    def function(self, definition: Node, scope: Scope) -> Function | None:
        if definition not in self._lowered:
            self._lowered[definition] = self._attempt(self._function, definition, scope)
        return self._lowered[definition]

    def script(self, block: Node, scope: Scope) -> Function | None:
        if block not in self._lowered:
            self._lowered[block] = self._attempt(self._script, block, scope)
        return self._lowered[block]

    def inner_class(self, definition: Node, scope: Scope) -> Function | None:
        """The declaration of a class in a class, with all its members, even if nothing is attached to it."""
        cls = self._class(definition, scope)
        return self._declared_class(declaration.outermost(definition), cls, None, is_optional=False)

    def _count(self, span: Span) -> int:
        places = self._places or []
        return bisect_left(places, span[1]) - bisect_left(places, span[0])

    def _is_wanted(self, span: Span) -> bool:
        return self._places is None or self._count(span) > 0

    def _count_own(self, definition: Node) -> int:
        """The places in a definition that are not the enclosing script's."""
        head = declaration.head(declaration.outermost(definition))
        return self._count(head) + self._count(field(definition, "body").byte_range)

    def _attempt(self, step: Callable[[Node, _Scope], _Result], node: Node, scope: _Scope) -> _Result | None:
        try:
            return step(node, scope)
        except (SyntaxError, RecursionError):
            self._skipped.append(grammar.first_error(node))
            return None

    def _class(self, node: Node, scope: Scope) -> Class:
        if node not in self._classes:
            name = text(field(node, "name"))
            cls = self._context.inference.class_of(Symbol(scope, name))
            # Of several classes of one name, the scope keeps one.
            if cls is None or self._names(scope)[name] > 1:
                data = declare_class(node)
                cls = cls if cls and data == scope.names[name][0] else Class(name, data, scope)
            self._classes[node], self._blocks[cls] = cls, field(node, "body")
        return self._classes[node]

    def _names(self, scope: Scope) -> Counter[str]:
        """How often the scope defines each name."""
        if scope not in self._defined:
            names = [
                node.child_by_field_name("name") for node in grammar.definitions(self._blocks.get(scope, self._root))
            ]
            self._defined[scope] = Counter(text(name) for name in names if name)
        return self._defined[scope]

    def _class_declaration(self, node: Node, cls: Class) -> Function | None:
        """The uses attached to a member are described by that member alone, but an example can show the whole class."""
        if node.has_error and grammar.is_broken(grammar.undecorated(node), with_bodies=False):
            return None
        if self._is_wanted(declaration.head(node)):
            return self._declared_class(node, cls, None)
        members = parts(field(grammar.undecorated(node), "body"))
        wanted = [
            member
            for member in members
            if self._is_wanted(member.byte_range) and self._is_wanted(declaration.head(member))
        ]
        return self._declared_class(node, cls, None if self._context.is_detailed else wanted) if wanted else None

    def _declared_class(
        self, node: Node, cls: Class, wanted: list[Node] | None, is_optional: bool = True
    ) -> Function | None:
        lowering = self._declaring(cls.parent or cls)
        statement = declaration.of_class(lowering, self, node, cls, wanted, is_optional)
        return self._declaration(cls.name, node, statement, lowering, cls) if statement else None

    def _function_declaration(self, node: Node, scope: Scope) -> Function | None:
        lowering, name = self._declaring(scope), text(field(grammar.undecorated(node), "name"))
        statement = declaration.of_function(lowering, self, node, scope)
        return self._declaration(name, node, statement, lowering, scope) if statement else None

    def _declaring(self, scope: Scope) -> Statements:
        return Statements(self._context, Frame(scope, "class"))

    def _declaration(self, name: str, node: Node, statement: Statement, lowering: Statements, scope: Scope) -> Function:
        function = Function(name, "", node.start_byte, node.end_byte, [], [statement], [], is_declaration=True)
        function.heading = Heading("declaration")
        return self._finished(function, lowering, scope)

    def _script(self, block: Node, scope: Scope) -> Function:
        is_module = scope is self._context.module
        lowering = Statements(self._context, Frame(scope, "script" if is_module else "class"))
        lowering.is_script = True
        body: list[Statement] = []
        damaged = [block] * block.is_error
        for node in block.named_children:
            if node.has_error and grammar.is_broken(node, with_bodies=False):
                # A broken function is counted when its turn comes.
                damaged += [node] * (node.type != "function_definition")
            elif not node.is_extra and (not block.is_error or node.type.endswith(("_statement", "_definition"))):
                body.append(lowering.statement(node))
        self._skipped += map(grammar.first_error, damaged[:1])
        function = Function("<module>" if is_module else "<class>", "", block.start_byte, block.end_byte, [], body, [])
        if self._context.is_detailed and block.parent and not is_module:
            function.heading = _heading(block.parent, lowering, scope)
        return self._finished(function, lowering, scope)

    def _function(self, node: Node, scope: Scope) -> Function:
        if node.has_error and grammar.is_broken(node, with_bodies=True):
            raise SyntaxError
        outer = declaration.outermost(node)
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
        return self._finished(function, lowering, scope)

    def _finished(self, function: Function, lowering: Statements, scope: Scope) -> Function:
        function.owner = self._context.targets.spelling.of(scope) if self._context.module.name else ""
        function.calls = sorted([*lowering.calls, *lowering.other_uses], key=lambda call: call.at)
        if self._context.is_detailed:
            block = self._blocks.get(scope, self._root)
            done: set[str] = set()
            while keys := [key for key in lowering.fields if key not in done]:
                done.update(keys)
                for key in keys:
                    self._fill_initial(
                        lowering, key, *((block, scope) if key[:1] == "." else (self._root, scope.module))
                    )
            for variable in lowering.fields.values():
                span = function.start, function.end
                variable.is_set_up_elsewhere = bool(variable.initial) and is_set_up_outside(
                    variable.name, self._context.code, span
                )
            function.mentions = sorted({m.start: m for m in lowering.mentions}.values(), key=lambda m: m.start)
        return function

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
    """Of a `def` in this scope, or of the class that is the scope. The names in it are noted as mentions."""
    decorators = grammar.decorators(definition.parent) if definition.parent else []
    calls, others = len(lowering.calls), len(lowering.other_uses)
    is_class = definition.type == "class_definition"
    with lowering.inside(Frame((is_class and scope.parent) or scope, "class")):
        lowering.header(definition)
        if is_class and type(scope) is Class:
            lowering.bases(definition, scope)
        # A decorator that is a variable, such as `@app.route`, means nothing outside its file.
        decorators = [node for node in decorators if not any(variables_in(lowering.expression(node)))]
    del lowering.calls[calls:], lowering.other_uses[others:]  # they are the enclosing script's or the declaration's
    spans, name = [node.byte_range for node in decorators], field(definition, "name")
    if is_class:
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
