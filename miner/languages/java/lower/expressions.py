"""Lowers literals, operators, assignments and patterns."""

from typing import Literal

from tree_sitter import Node

from apimine.groum.form import Assign, Conditional, Constant, Expression, Operation, Read
from apimine.languages.java.lower.context import Context, Rules, type_of
from apimine.languages.java.resolve.classes import CLASS, STRING, ClassType, member_type
from apimine.languages.java.resolve.conversions import boxed, common_type, promoted
from apimine.languages.java.resolve.members import overloads_of
from apimine.languages.java.resolve.types import BOOLEAN, CHAR, DOUBLE, FLOAT, INT, LONG, NULL, ArrayType, JavaType
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import optional, required

RULES = Rules()

_TESTS = {"==": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "&&": "and", "||": "or"}
_SHIFTS = ("<<", ">>", ">>>")
_WORDS: dict[int, tuple[Literal["string", "boolean", "null"], JavaType | None]] = {
    g.kind("string_literal"): ("string", STRING),
    g.kind("character_literal"): ("string", CHAR),
    g.kind("true"): ("boolean", BOOLEAN),
    g.kind("false"): ("boolean", BOOLEAN),
    g.kind("null_literal"): ("null", None),
}
_RECORD_PATTERN = g.kind("record_pattern")
_SIZE = g.kind("dimensions_expr")


def value_type(value: Expression) -> JavaType | None:
    """Unlike `type_of`, this tells `null` from a value of unknown type."""
    if value.type is None and isinstance(value, Constant):
        return NULL
    return type_of(value)


def merged_type(values: list[Expression]) -> JavaType | None:
    """The type of a choice between values; NULL if they are all `null`."""
    merged = value_type(values[0]) if values else None
    for value in values[1:]:
        merged = common_type(merged, value_type(value))
    if merged is NULL and not all(isinstance(value, Constant) for value in values):
        return None
    return merged


@RULES.expression("string_literal character_literal true false null_literal")
def _literal(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    start, end = node.start_byte, node.end_byte
    kind, type = _WORDS[node.kind_id]
    return Constant(start, end, type, kind, cx.code[start:end].decode())


@RULES.expression("decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal")
def _integer(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    start, end = node.start_byte, node.end_byte
    text = cx.code[start:end].decode()
    return Constant(start, end, LONG if text[-1:] in ("l", "L") else INT, "number", text)


@RULES.expression("decimal_floating_point_literal hex_floating_point_literal")
def _fraction(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    text = cx.text(node)
    return Constant(node.start_byte, node.end_byte, FLOAT if text[-1:] in ("f", "F") else DOUBLE, "number", text)


@RULES.expression("class_literal")
def _class_literal(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    type = ClassType(CLASS.cls, (boxed(cx.type(g.parts(node)[0])),))
    return Constant(node.start_byte, node.end_byte, type, "class", cx.text(node))


@RULES.expression("parenthesized_expression")
def _parentheses(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    return cx.expression(g.parts(node)[0], expected)


@RULES.expression("ERROR")
def _other(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    operands = [cx.expression(part) for part in g.parts(node) if part.kind_id in cx.rules.expressions]
    return Operation(node.start_byte, node.end_byte, None, "other", operands)


def _arithmetic(start: int, end: int, operator: str, left: Expression, right: Expression) -> Operation:
    first, second = type_of(left), type_of(right)
    if operator == "+" and ((first and first.name == STRING.name) or (second and second.name == STRING.name)):
        operands = left.operands if isinstance(left, Operation) and left.operator == "concat" else [left]
        operands += right.operands if isinstance(right, Operation) and right.operator == "concat" else [right]
        return Operation(start, end, STRING, "concat", operands)
    return Operation(start, end, promoted(first, first if operator in _SHIFTS else second), operator, [left, right])


@RULES.expression("binary_expression")
def _binary(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    left = cx.expression(required(node, g.LEFT))
    right = cx.expression(required(node, g.RIGHT))
    operator = required(node, g.OPERATOR).type
    if operator in _TESTS:
        return Operation(node.start_byte, node.end_byte, BOOLEAN, _TESTS[operator], [left, right])
    return _arithmetic(node.start_byte, node.end_byte, operator, left, right)


@RULES.expression("unary_expression")
def _unary(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    start, end = node.start_byte, node.end_byte
    operator = required(node, g.OPERATOR).type
    operand = cx.expression(required(node, g.OPERAND))
    if operator == "!":
        return Operation(start, end, BOOLEAN, "not", [operand])
    if operator != "~" and isinstance(operand, Constant) and operand.kind == "number":
        return Constant(start, end, operand.type, "number", cx.text(node))
    return Operation(start, end, promoted(type_of(operand), type_of(operand)), operator, [operand])


def _updated(cx: Context, node: Node, place: Node, operator: str, operand: Node | None) -> Assign:
    start, end = node.start_byte, node.end_byte
    calls = len(cx.calls)
    target = cx.expression(place)
    if isinstance(target, Read):
        old: Expression = Read(target.start, target.end, target.type, target.variable)
    else:  # a call must stand in the tree only once
        old = target if len(cx.calls) == calls else Operation(target.start, target.end, target.type, "other", [])
    change = Constant(end, end, INT, "number", "1") if operand is None else cx.expression(operand)
    return Assign(start, end, target.type, target, _arithmetic(start, end, operator, old, change))


@RULES.expression("update_expression")
def _update(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    operator = "+" if any(child.type == "++" for child in node.children) else "-"
    return _updated(cx, node, g.parts(node)[0], operator, None)


@RULES.expression("assignment_expression")
def _assignment(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    operator = required(node, g.OPERATOR).type
    if operator != "=":
        return _updated(cx, node, required(node, g.LEFT), operator[:-1], required(node, g.RIGHT))
    target = cx.expression(required(node, g.LEFT))
    value = cx.expression(required(node, g.RIGHT), type_of(target))
    if target.type is None and cx.snippet and isinstance(target, Read) and target.variable.kind == "free":
        target.type = target.variable.type = value.type
    return Assign(node.start_byte, node.end_byte, target.type, target, value)


@RULES.expression("ternary_expression")
def _ternary(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    test = cx.expression(required(node, g.CONDITION))
    then = cx.expression(required(node, g.CONSEQUENCE), expected)
    otherwise = cx.expression(required(node, g.ALTERNATIVE), expected)
    type = merged_type([then, otherwise])
    return Conditional(node.start_byte, node.end_byte, None if type is NULL else type, test, then, otherwise)


@RULES.expression("cast_expression")
def _cast(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    types = [cx.type(written) for written in node.children_by_field_id(g.TYPE)]
    value = cx.expression(required(node, g.VALUE), types[0])
    return Operation(node.start_byte, node.end_byte, types[0], "cast", [value])


@RULES.expression("array_access")
def _index(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    array, index = cx.expression(required(node, g.ARRAY)), cx.expression(required(node, g.INDEX))
    type = array.type.element if isinstance(array.type, ArrayType) else None
    return Operation(node.start_byte, node.end_byte, type, "index", [array, index])


@RULES.expression("array_initializer")
def _elements(cx: Context, node: Node, expected: JavaType | None) -> Operation:
    element = expected.element if isinstance(expected, ArrayType) else None
    operands = [cx.expression(part, element) for part in g.parts(node)]
    return Operation(node.start_byte, node.end_byte, expected, "list", operands)


@RULES.expression("array_creation_expression")
def _new_array(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    type = cx.type(required(node, g.TYPE))
    sizes = []
    for brackets in node.children_by_field_id(g.DIMENSIONS):
        if brackets.kind_id == _SIZE:
            sizes.append(cx.expression(g.parts(brackets)[-1]))
        for _ in range(1 if brackets.kind_id == _SIZE else cx.text(brackets).count("[")):
            type = type.array
    elements = optional(node, g.VALUE)
    if elements is None:
        return Operation(node.start_byte, node.end_byte, type, "array", sizes)
    literal = cx.expression(elements, type)
    literal.start = node.start_byte
    return literal


@RULES.expression("instanceof_expression")
def _instanceof(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    value = cx.expression(required(node, g.LEFT))
    if (record := optional(node, g.PATTERN)) is not None:
        value = pattern(cx, record, [value])
    elif (name := optional(node, g.NAME)) is not None:
        value = _matched(_binding(cx, name, cx.type(required(node, g.RIGHT))), [value])
    elif cx.detailed:
        cx.mention(required(node, g.RIGHT))
    return Operation(node.start_byte, node.end_byte, BOOLEAN, "instanceof", [value])


def pattern(cx: Context, node: Node, subject: list[Expression]) -> Assign:
    """Assigns the variables that a type or record pattern binds."""
    return _matched(_bindings(cx, node, None), subject)


def _matched(target: Expression, subject: list[Expression]) -> Assign:
    start, end = (subject[0].start, subject[0].end) if subject else (target.start, target.start)
    part = Operation(start, end, target.type, "part", subject)
    return Assign(target.start, target.end, target.type, target, part, True)


def _binding(cx: Context, name: Node, type: JavaType | None) -> Read:
    return Read(name.start_byte, name.end_byte, type, cx.declare(name, type))


def _bindings(cx: Context, node: Node, component: JavaType | None) -> Expression:
    parts = g.parts(node)
    if node.kind_id != _RECORD_PATTERN:
        written = cx.declared_type(parts[0]) if len(parts) > 1 else None
        return _binding(cx, parts[-1], written or component)
    record = cx.type(parts[0])
    if isinstance(component, ClassType) and component.name == record.name:
        record = component
    inner = g.parts(parts[-1])
    types: list[JavaType | None] = [None] * len(inner)
    if isinstance(record, ClassType) and (canonical := overloads_of(record.cls, "new").taking(len(inner))):
        for position, declared in enumerate(canonical[0].parameters[: len(inner)]):
            types[position] = member_type(declared, record)
    operands = [_bindings(cx, part, type) for part, type in zip(inner, types, strict=True)]
    return Operation(node.start_byte, node.end_byte, record, "list", operands)
