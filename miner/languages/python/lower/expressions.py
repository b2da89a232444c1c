"""Lowers expressions to the shared form, working out their values on the way."""

from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from apimine.groum.form import (
    Access,
    Assign,
    Call,
    Clause,
    Closure,
    Conditional,
    Constant,
    Expression,
    Inline,
    Operation,
    Read,
    Statement,
    Target,
    Variable,
)
from apimine.languages.python.lower.frames import Frame
from apimine.languages.python.lower.uses import Uses
from apimine.languages.python.resolve.aliases import function_of
from apimine.languages.python.resolve.overloads import Arguments
from apimine.languages.python.resolve.values import (
    Class,
    External,
    Instance,
    Module,
    Overloads,
    Scope,
    Super,
    Value,
    join,
    present,
)
from apimine.languages.python.syntax import grammar, terms
from apimine.languages.python.syntax.grammar import field, parts, unwrap

_CONSTANT_KINDS: dict[str, Any] = {
    "integer": "number", "float": "number", "true": "boolean", "false": "boolean", "none": "null", "ellipsis": "null",
}  # fmt: skip
_OPERATORS = {"is": "==", "is not": "!=", "<>": "!=", "//": "/", "**": "other", "@": "other"}
_CONTAINERS = {"list": "list", "list_pattern": "list", "set": "set"}
# These take a class only as a type.
_TYPE_TESTS = frozenset({"builtins.isinstance", "builtins.issubclass", "builtins.super.new", "typing.cast"})


class Expressions(Uses):
    def expression(self, node: Node) -> Expression:
        return _LOWERINGS.get(node.type, Expressions._other)(self, node)

    def operation(self, node: Node, operator: str, operands: list[Expression], value: Value = None) -> Expression:
        return self.holding(Operation(node.start_byte, node.end_byte, None, operator, operands), value)

    def annotation(self, node: Node | None) -> list[Expression]:
        """Notes the names in an annotation. It is part of the form only if it calls something."""
        if node is None or not (self.is_detailed or b"(" in self.code[node.start_byte : node.end_byte]):
            return []
        count, outer, self.in_annotation = len(self.calls), self.in_annotation, True
        lowered = self.expression(node)
        self.in_annotation = outer
        return [lowered] if len(self.calls) > count else []

    def assign(self, span: Node, target: Node, value: Expression, declared: Value = None) -> Expression:
        held = declared or self.values.get(value)
        lowered = self.target(target, held)
        if declared and type(lowered) is Read:
            self.declared[lowered.variable] = declared
        return self.holding(Assign(span.start_byte, span.end_byte, None, lowered, value), held)

    def target(self, node: Node, value: Value) -> Expression:
        node = unwrap(node)
        kind = node.type
        if kind in grammar.SEQUENCES:
            items = []
            for position, item in enumerate(parts(node)):
                items.append(self.target(item, self.inference.part(value, position)))
            return self.operation(node, "list", items)
        if kind in ("list_splat_pattern", "list_splat"):
            return self.target(parts(node)[0], self.inference.container("list", []))
        if kind == "identifier":
            name = self.text(node)
            found = self.resolve(name)[0] if value and not present(value) else None
            if type(found) in (Module, External):
                # `except ImportError: module = None` does not hide the import.
                return self.read(node, Variable(name, None, "local"))
            variable = self.bind(name)
        else:
            lowered = self.expression(node)
            if type(lowered) is not Read:
                return lowered
            variable = lowered.variable
        self.store(variable, value if present(value) else self.declared.get(variable) or value)
        return self.read(node, variable)

    def call(self, span: Node, callee: Node, given: list[tuple[str, Node]]) -> Expression:
        callee = unwrap(callee)
        if callee.type == "list_splat":  # the grammar reads `*f()` as `(*f)()`
            callee = parts(callee)[0]
        target, at, receiver, function = self._callee(callee)
        arguments = [self.expression(node) for _, node in given]
        keywords = [keyword for keyword, _ in given]
        values = Arguments([self.values.get(argument) for argument in arguments], keywords)
        names = ["" if keyword[:1] == "*" else keyword for keyword in keywords]
        call = Call(span.start_byte, span.end_byte, None, target, at, receiver, arguments, names if any(names) else ())
        self.calls.append(call)
        call.is_on_base = type(self.values.get(receiver) if receiver else None) is Super or _initialises_base(call)
        if target.api not in _TYPE_TESTS:
            for argument in arguments:
                self.attach_class(argument, "value")
        if target.name in terms.MODULE_LOADERS and terms.kind_of(loaded := terms.term(span)) == "import":
            return self.holding(call, self.inference.evaluate(loaded, self.frame))
        if function is None:
            return call
        if given and self.inference.is_cast(function):
            call.passes_on = arguments[1] if keywords == ["", ""] else None
            return self.holding(call, self.inference.annotation(terms.term(given[0][1]), self.frame))
        return self.holding(call, self.inference.call(function, values, self.frame))

    def _callee(self, node: Node) -> tuple[Target, int, Expression | None, Value]:
        if node.type == "attribute":
            receiver, value = self._receiver(node)
            attribute = field(node, "attribute")
            name = self.text(attribute)
            if type(value) is Overloads and not value.receiver and "property" in value.routines[0].marks:
                value = Instance(self.inference.standard("builtins.property"))  # as in `@name.setter`
            target = self.targets.member(value, name, is_call=True)
            if type(receiver) is Access and receiver.receiver is None:
                target = self.targets.through(receiver.target, value, target)
            return target, attribute.start_byte, receiver, self.inference.attribute(value, name)
        if node.type != "identifier":
            receiver = self.expression(node)
            function = self.values.get(receiver)
            return self.targets.member(function, "__call__", is_call=True), node.end_byte, receiver, function
        name = self.text(node)
        found, scope = self.resolve(name)
        if isinstance(found, Variable):
            function = self.flow.values.get(found)
            if found.kind != "parameter" and (renamed := function_of(function)):  # after `dumps = json.dumps`
                return self.targets.defined(renamed, is_call=True), node.start_byte, self.read(node, found), function
            local = function.routines[0] if type(function) is Overloads else function
            # A nested function or class is no API, but neither is it unknown.
            is_nested = isinstance(local, Scope) and type(local.parent) is Frame and local.name == name
            target = Target(name, "", "project", scope.qualified) if is_nested else self.targets.unknown(name)
            return target, node.start_byte, self.read(node, found), function
        definition = self.mention(node, found, scope)
        return self.targets.defined(definition, is_call=True), node.start_byte, None, self.inference.value(definition)

    def _receiver(self, attribute: Node) -> tuple[Expression | None, Value]:
        """What is before the dot, unless it only names a module or class; and its value."""
        node = field(attribute, "object")
        receiver = self.expression(parts(node)[0] if node.type == "list_splat" else node)
        value = self.values.get(receiver)
        is_name = type(receiver) is Constant or (type(receiver) is Access and receiver.receiver is None)
        if is_name and type(value) in (Module, External, Class):
            self.forget(receiver)
            return None, value
        return receiver, value

    def _call(self, node: Node) -> Expression:
        return self.call(node, field(node, "function"), terms.arguments(node))

    def _name(self, node: Node) -> Expression:
        name = self.text(node)
        found, scope = self.resolve(name)
        if isinstance(found, Variable):
            if found.kind == "free" and name.startswith("__") and name.endswith("__"):  # `__name__`, `__file__`
                return self._static(node, self.targets.unknown(name), None)
            return self.read(node, found)
        if not self.in_annotation and self.is_global_variable(found):
            return self.read(node, self.global_variable(name))
        definition = self.mention(node, found, scope)
        return self._static(node, self.targets.defined(definition, is_call=False), self.inference.value(definition))

    def _static(self, node: Node, target: Target, value: Value) -> Expression:
        if type(value) is Class:
            constant = Constant(node.start_byte, node.end_byte, None, "class", self.text(node))
            self.classes[constant] = target
            return self.holding(constant, value)
        return self.access(node.start_byte, node, target, None, value)

    def _attribute(self, node: Node) -> Expression:
        receiver, value = self._receiver(node)
        name = self.text(field(node, "attribute"))
        if type(receiver) is Read and receiver.variable.kind == "this":
            return self.read(node, self.field(f".{name}", lambda: self.inference.attribute(value, name)))
        target, result = self.targets.member(value, name, is_call=False), self.inference.attribute(value, name)
        if receiver is None:
            return self._static(node, target, result)
        return self.access(node.start_byte, node, target, receiver, result)

    def dotted(self, names: list[Node]) -> Expression:
        """A dotted name in a pattern."""
        lowered = self.expression(names[0])
        for node in names[1:]:
            value, name = self.values.get(lowered), self.text(node)
            target = self.targets.member(value, name, is_call=False)
            self.forget(lowered)
            receiver = lowered if type(lowered) is Read else None
            lowered = self.access(lowered.start, node, target, receiver, self.inference.attribute(value, name))
        return lowered

    def _constant(self, node: Node) -> Expression:
        constant = Constant(node.start_byte, node.end_byte, None, _CONSTANT_KINDS[node.type], self.text(node))
        return self.holding(constant, self.inference.constant(terms.term(node)))

    def _string(self, node: Node) -> Expression:
        value = self.inference.constant(terms.literal(node))
        inserted = []
        pending = node.named_children[::-1] if value.literal is None else []
        while pending:
            part = pending.pop()
            if part.type in ("interpolation", "format_expression"):
                inserted.append(self.expression(field(part, "expression")))
                pending += part.children_by_field_name("format_specifier")
            elif part.type in ("string", "format_specifier"):
                pending += part.named_children[::-1]
        if inserted:
            return self.operation(node, "concat", inserted, value)
        return self.holding(Constant(node.start_byte, node.end_byte, None, "string", self.text(node)), value)

    def _operands(self, node: Node) -> list[Expression]:
        return [self.expression(part) for part in parts(node)]

    def _other(self, node: Node) -> Expression:
        return self.operation(node, "other", self._operands(node))

    def _inner(self, node: Node) -> Expression:
        return self.expression(parts(node)[0])

    def _slice(self, node: Node) -> Expression:
        return self.operation(node, "other", self._operands(node), self.inference.constant(terms.CONSTANTS["slice"]))

    def _spread(self, node: Node) -> Expression:
        return self.operation(node, "spread", self._operands(node))

    def _sequence(self, node: Node) -> Expression:
        items = self._operands(node)
        value = self.inference.container(_CONTAINERS.get(node.type, "tuple"), [self.values.get(item) for item in items])
        return self.operation(node, "list", items, value)

    def _dictionary(self, node: Node) -> Expression:
        entries = [self._operands(part) if part.type == "pair" else [self.expression(part)] for part in parts(node)]
        sides = [join([self.values.get(entry[side]) for entry in entries]) for side in (0, -1)]
        operands = [operand for entry in entries for operand in entry]
        return self.operation(node, "dict", operands, self.inference.container("dict", sides))

    def _subscript(self, node: Node) -> Expression:
        operands = self._operands(node)
        subject, *indexes = [self.values.get(operand) for operand in operands]
        return self.operation(node, "index", operands, self.inference.index(subject, indexes))

    def arithmetic(self, node: Node, operator: str, left: Expression, right: Expression) -> Expression:
        value = self.inference.binary(operator, self.values.get(left), self.values.get(right))
        if operator in ("+", "%") and type(value) is Instance and value.cls.name == "str":
            # A long chain of `+` leans left, so its list is taken over, not copied.
            pieces = left.operands if type(left) is Operation and left.operator == "concat" else [left]
            pieces += right.operands if type(right) is Operation and right.operator == "concat" else [right]
            return self.operation(node, "concat", pieces, value)
        return self.operation(node, _OPERATORS.get(operator, operator), [left, right], value)

    def _binary(self, node: Node) -> Expression:
        left, right = self.expression(field(node, "left")), self.expression(field(node, "right"))
        return self.arithmetic(node, field(node, "operator").type, left, right)

    def _unary(self, node: Node) -> Expression:
        if self.code[node.start_byte] == ord("*"):  # see `syntax/repair.py`
            return self._spread(node)
        operand = self.expression(field(node, "argument"))
        value = self.values.get(operand)
        value = value._replace(literal=None) if type(value) is Instance else None
        if type(operand) is Constant and operand.kind == "number":
            return self.holding(Constant(node.start_byte, node.end_byte, None, "number", self.text(node)), value)
        return self.operation(node, field(node, "operator").type, [operand], value)

    def _not(self, node: Node) -> Expression:
        return self.operation(node, "not", self._operands(node), self.inference.constant(terms.CONSTANTS[node.type]))

    def _comparison(self, node: Node) -> Expression:
        operator = field(node, "operators").type
        operands = self._operands(node)
        value: Value = self.inference.constant(terms.CONSTANTS[node.type])
        if operator == "not in":
            return self.operation(node, "not", [self.operation(node, "in", operands, value)], value)
        left = present(self.values.get(operands[0]))
        if operator not in ("in", "is", "is not") and not (type(left) is Instance and left.cls.module.is_standard):
            value = None  # arrays, data frames and query builders compare to their own kind
        return self.operation(node, _OPERATORS.get(operator, operator), operands, value)

    def _boolean(self, node: Node) -> Expression:
        operator = field(node, "operator").type
        left = self.expression(field(node, "left"))
        right = self._narrowed(field(node, "right"), left, operator == "and")
        values = [self.values.get(left) if operator == "or" else None, self.values.get(right)]
        return self.operation(node, operator, [left, right], join(values))

    def _narrowed(self, node: Node, test: Expression, holds: bool) -> Expression:
        # Only the nearest tests of a long chain are read, which keeps the work linear.
        while type(test) is Operation and test.operator in ("and", "or") and test.end - test.start > 1000:
            test = test.operands[-1]
        narrowed = self.narrowing(test, holds)
        if not narrowed:
            return self.expression(node)
        with self.flow.branch(narrowed) as outcome:
            lowered = self.expression(node)
        self.flow.merge([outcome], may_skip=True)
        return lowered

    def _conditional(self, node: Node) -> Expression:
        first, condition, second = parts(node)
        test = self.expression(condition)
        then, otherwise = self._narrowed(first, test, True), self._narrowed(second, test, False)
        lowered = Conditional(node.start_byte, node.end_byte, None, test, then, otherwise)
        return self.holding(lowered, join([self.values.get(then), self.values.get(otherwise)]))

    def _await(self, node: Node) -> Expression:
        operands = self._operands(node)
        return self.operation(node, "await", operands, self.inference.awaited(self.values.get(operands[0])))

    def _assignment(self, node: Node) -> Expression:
        target, annotation = field(node, "left"), node.child_by_field_name("type")
        calls = self.annotation(annotation)
        declared = annotation and self.inference.annotation(terms.term(annotation), self.frame)
        if value := node.child_by_field_name("right"):
            given = self.expression(value)
            if target.type == "identifier" and type(given) is Access and given.target.kind == "value":
                self.forget(given)  # only another name for the function; its calls are the uses
            lowered = self.assign(node, target, given, declared)
        else:
            variable = self.target(target, declared)
            if type(variable) is Read:
                self.declared[variable.variable] = declared
            lowered = Assign(node.start_byte, node.end_byte, variable.type, variable, None, declares=True)
        return self.operation(node, "other", [*calls, lowered]) if calls else lowered

    def _augmented(self, node: Node) -> Expression:
        count, left = len(self.calls), field(node, "left")
        target = self.expression(left)
        # A call in the target must stand in the tree only once.
        is_pure = len(self.calls) == count
        old = self.read(left, target.variable) if type(target) is Read else target if is_pure else None
        operator, right = field(node, "operator").type[:-1], self.expression(field(node, "right"))
        value = self.arithmetic(node, operator, old or self.operation(left, "other", []), right)
        held = self.values.get(value) or self.values.get(target)
        if type(target) is Read:
            self.store(target.variable, held)
        return self.holding(Assign(node.start_byte, node.end_byte, None, target, value), held)

    def _named(self, node: Node) -> Expression:
        value = self.expression(field(node, "value"))
        frame = self.frame
        while frame.kind == "comprehension" and type(frame.parent) is Frame:
            frame = frame.parent
        with self.inside(frame):
            return self.assign(node, field(node, "name"), value)

    def _lambda(self, node: Node) -> Expression:
        listed = grammar.parameters(node.child_by_field_name("parameters"))
        defaults = [self.expression(parameter.default) for parameter in listed if parameter.default]
        with self.inside(Frame(self.frame, "function")), self.flow.branch():
            parameters = [self.parameter(self.text(parameter.name), None) for parameter in listed]
            value = self.expression(field(node, "body"))
        body = [Statement("return", value.start, value.end, [value])]
        closure = Closure(node.start_byte, node.end_byte, None, parameters, body)
        return self.operation(node, "other", [*defaults, closure]) if defaults else closure

    def parameter(self, name: str, value: Value) -> Variable:
        variable = self.frame.variables[name] = Variable(name, self.targets.type(value), "parameter")
        self.frame.names[name] = [None]
        self.flow.values[variable] = value
        return variable

    def each(self, loop: Node) -> Expression:
        """`target = each(iterable)`, for a `for` statement or clause."""
        target, *sources = [
            field(loop, "left"),
            *[node for node in loop.children_by_field_name("right") if node.is_named],
        ]
        iterables = [self.expression(source) for source in sources]
        value = self.inference.element(self.values.get(iterables[0]), grammar.is_async(loop))
        lowered = self.assign(target, target, self.operation(sources[0], "each", iterables, value))
        lowered.end = sources[-1].end_byte
        return lowered

    def _comprehension(self, node: Node) -> Expression:
        element, *clauses = parts(node)
        start, end = node.start_byte, node.end_byte
        body: list[Statement] = []
        outermost = body
        with self.inside(Frame(self.frame, "comprehension")), self.flow.branch():
            for clause in clauses:
                inner: list[Statement] = []
                if clause.type == "for_in_clause":
                    body.append(
                        Statement("loop", start, end, [], [Clause("body", start, end, [self.each(clause)], inner)])
                    )
                else:
                    test = self._inner(clause)
                    self.flow.update(self.narrowing(test, True))
                    body.append(Statement("if", start, end, [test], [Clause("then", start, end, [], inner)]))
                body = inner
            items = self._operands(element) if element.type == "pair" else [self.expression(element)]
        result = self.operation(element, "dict", items) if element.type == "pair" else items[0]
        body.append(Statement("yield", result.start, result.end, [result]))
        values = [self.values.get(item) for item in items]
        if node.type in terms.COMPREHENSIONS:
            value = self.inference.container(terms.COMPREHENSIONS[node.type], values)
        else:
            value = Instance(self.inference.standard("typing.Generator"), (values[0],))
        return self.holding(Inline(start, end, None, outermost[0]), value)


def _initialises_base(call: Call) -> bool:
    first = call.arguments[0] if call.arguments else None
    return call.target.name == "__init__" and type(first) is Read and first.variable.kind == "this"


_LOWERINGS: dict[str, Callable[[Expressions, Node], Expression]] = {
    "identifier": Expressions._name,
    "attribute": Expressions._attribute,
    "call": Expressions._call,
    "subscript": Expressions._subscript,
    "slice": Expressions._slice,
    "dictionary": Expressions._dictionary,
    "binary_operator": Expressions._binary,
    "unary_operator": Expressions._unary,
    "not_operator": Expressions._not,
    "comparison_operator": Expressions._comparison,
    "boolean_operator": Expressions._boolean,
    "conditional_expression": Expressions._conditional,
    "await": Expressions._await,
    "assignment": Expressions._assignment,
    "augmented_assignment": Expressions._augmented,
    "named_expression": Expressions._named,
    "lambda": Expressions._lambda,
    **dict.fromkeys(_CONSTANT_KINDS, Expressions._constant),
    **dict.fromkeys(("string", "concatenated_string"), Expressions._string),
    **dict.fromkeys(("parenthesized_expression", "type", "member_type", "chevron"), Expressions._inner),
    **dict.fromkeys(terms.SPLATS, Expressions._spread),
    **dict.fromkeys((*grammar.SEQUENCES, "set"), Expressions._sequence),
    **dict.fromkeys((*terms.COMPREHENSIONS, "generator_expression"), Expressions._comprehension),
}
