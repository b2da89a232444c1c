"""Lowers what has a body of its own: class members, lambdas, and anonymous and local classes."""

import re
from typing import NamedTuple

from tree_sitter import Node

from apimine.groum.form import (
    Assign,
    Closure,
    ClosureKind,
    Expression,
    Heading,
    Read,
    Statement,
    Variable,
    WrittenParameter,
)
from apimine.languages.java.lower import attached
from apimine.languages.java.lower.context import Context, Exit, Frame, Rules, type_of
from apimine.languages.java.lower.expressions import merged_type
from apimine.languages.java.lower.statements import statements
from apimine.languages.java.resolve.classes import ClassInfo, ClassType, Scope
from apimine.languages.java.resolve.inference import Signature, signature_of
from apimine.languages.java.resolve.members import field_of
from apimine.languages.java.resolve.overloading import Shape
from apimine.languages.java.resolve.types import VOID, JavaType
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax import headers
from apimine.languages.java.syntax.declarations import body_record, class_record
from apimine.languages.java.syntax.grammar import optional, required, text

RULES = Rules()

_RECEIVER_PARAMETER = g.kind("receiver_parameter")
_COMPACT_CONSTRUCTOR = g.kind("compact_constructor_declaration")
_SIGNATURE_PARTS = g.kinds("modifiers type_parameters throws superclass super_interfaces extends_interfaces")
_STATEMENT_EXPRESSIONS = g.kinds("method_invocation object_creation_expression assignment_expression update_expression")
_NESTED_CODE = g.CLASSES | {g.LAMBDA, g.CLASS_BODY}
_RETURN = g.kind("return_statement")
_THROW = g.kind("throw_statement")
_MAY_USE = re.compile(rb"[({+]|::|=[^\"]*?[A-Za-z]")  # a call, a body or a constant


class Code(NamedTuple):
    name: str
    parameters: list[Variable]
    body: list[Statement]
    returns: JavaType | None = None


def has_code(member: Node, code: bytes) -> bool:
    """Whether a class member can hold a use, apart from those attached to it."""
    kind = member.kind_id
    if kind == g.METHOD or kind in g.CONSTRUCTORS:
        return optional(member, g.BODY) is not None
    if kind in g.FIELDS or kind == g.ENUM_CONSTANT:
        return _MAY_USE.search(code, (optional(member, g.TYPE) or member).start_byte, member.end_byte) is not None
    return kind in g.INITIALISERS


def kind_of(member: Node) -> ClosureKind:
    kind = member.kind_id
    if kind == g.METHOD or kind in g.CONSTRUCTORS:
        return "method" if kind == g.METHOD else "constructor"
    if kind in g.INITIALISERS or kind == g.ENUM_CONSTANT:
        return "initialiser" if kind in g.INITIALISERS else "enum constant"
    return "field" if kind in g.FIELDS else "method"


def member_code(cx: Context, node: Node, with_body: bool = True) -> Code:
    """Lowers a member of the class of the current frame; without the body, only a method's signature."""
    kind = node.kind_id
    if kind in g.INITIALISERS:
        is_static = kind != g.BLOCK
        return Code("<clinit>" if is_static else "<init>", [], statements(cx, g.parts(node)[-1] if is_static else node))
    if kind == g.ENUM_CONSTANT:
        cx.mention_modifiers(node)
        value = cx.expression(node)
        return Code(cx.text(required(node, g.NAME)), [], [Statement("expression", value.start, value.end, [value])])
    if kind in g.FIELDS:
        return _field(cx, node)

    scope, returns, count = cx.scope, cx.returns, len(cx.locals)
    if (variables := optional(node, g.TYPE_PARAMETERS)) is not None:
        cx.scope = Scope(scope)
        cx.scope.declare_variables(headers.type_parameters(cx.text(variables)))
    mention_signature(cx, node)
    written = optional(node, g.TYPE)
    result = written and cx.type(written)
    cx.returns = Exit(result)
    parameters = _parameters(cx, _components(node) if kind == _COMPACT_CONSTRUCTOR else optional(node, g.PARAMETERS))
    body = statements(cx, required(node, g.BODY)) if with_body else []
    cx.scope, cx.returns = scope, returns
    cx.forget(count)
    return Code(cx.text(required(node, g.NAME)), parameters, body, result)


def heading_of(member: Node, code: bytes) -> Heading:
    kind = member.kind_id
    if kind != g.METHOD and kind not in g.CONSTRUCTORS:
        return Heading("field" if kind in g.FIELDS else "enum constant" if kind == g.ENUM_CONSTANT else "initialiser")
    children = {part.type: part for part in g.parts(member)}
    modifiers = (
        [part for part in children["modifiers"].children if not part.is_extra] if "modifiers" in children else []
    )
    variables, returns = optional(member, g.TYPE_PARAMETERS), optional(member, g.TYPE)
    listed = optional(member, g.PARAMETERS)
    return Heading(
        "function" if kind == g.METHOD else "constructor",
        [part.byte_range for part in modifiers if part.kind_id in g.ANNOTATIONS],
        [part.byte_range for part in (*modifiers, variables) if part and part.kind_id not in g.ANNOTATIONS],
        returns and returns.byte_range,
        [_written(parameter, code) for parameter in (_parameter_nodes(listed) if listed else ())],
        [part.byte_range for part in g.parts(children["throws"])] if "throws" in children else (),
    )


def _written(parameter: Node, code: bytes) -> WrittenParameter:
    written, holder = g.parameter_parts(parameter)
    return WrittenParameter(text(required(holder, g.NAME), code), (written.start_byte, parameter.end_byte))


def _components(constructor: Node) -> Node | None:
    record = constructor.parent and constructor.parent.parent
    return record and optional(record, g.PARAMETERS)


def mention_signature(cx: Context, node: Node) -> None:
    if cx.detailed:
        for part in g.parts(node):
            if part.kind_id in _SIGNATURE_PARTS:
                cx.mention(part)


def _field(cx: Context, node: Node) -> Code:
    cx.mention_modifiers(node)
    cx.type(required(node, g.TYPE))
    names, assignments = [], []
    for declarator in node.children_by_field_id(g.DECLARATOR):
        name, value = required(declarator, g.NAME), optional(declarator, g.VALUE)
        names.append(cx.text(name))
        field = field_of(cx.frame.cls, names[-1])
        variable = cx.field_variable(field) if field else cx.free_variable(names[-1])
        target = Read(name.start_byte, name.end_byte, variable.type, variable)
        lowered = value and cx.expression(value, type_of(variable))
        assignments.append(Assign(name.start_byte, declarator.end_byte, variable.type, target, lowered, True))
    return Code(names[0], [], [Statement("expression", node.start_byte, node.end_byte, [*assignments])])


def _parameters(cx: Context, node: Node | None, inferred: list[JavaType | None] | None = None) -> list[Variable]:
    found: list[Variable] = []
    for parameter in _parameter_nodes(node) if node else ():
        type, holder = None, parameter
        if parameter.child_count:
            cx.mention_modifiers(parameter)
            written, holder = g.parameter_parts(parameter)
            type = cx.declared_type(written)
            if type and parameter.kind_id == g.SPREAD_PARAMETER:
                type = type.array
        if type is None and inferred and len(found) < len(inferred):
            type = inferred[len(found)]
        found.append(cx.declare(holder, type, is_parameter=True))
    return found


def _parameter_nodes(node: Node) -> list[Node]:
    if not node.child_count:  # the one name of `x -> …`
        return [node]
    return [part for part in g.parts(node) if part.kind_id != _RECEIVER_PARAMETER]


class Lambda:
    """A lambda, whose parameters get their types only once its functional interface is known."""

    def __init__(self, cx: Context, node: Node) -> None:
        self._cx = cx
        self._node = node
        self._lowered: tuple[Expression, Signature] | None = None

    def shape(self) -> Shape:
        arity = len(_parameter_nodes(required(self._node, g.PARAMETERS)))
        body = required(self._node, g.BODY)
        if body.kind_id == g.BLOCK:
            return Shape(frozenset([arity]), _returns_value(body))
        if body.kind_id not in _STATEMENT_EXPRESSIONS:
            return Shape(frozenset([arity]), True)
        # With no parameters to infer, the body can tell `Runnable` from `Callable`.
        is_void = not arity and self.finish(None)[1][1] is VOID
        return Shape(frozenset([arity]), False if is_void else None)

    def finish(self, functional: JavaType | None) -> tuple[Expression, Signature]:
        """The closure, with the parameter and result types that it shows the function to have."""
        self._lowered = self._lowered or self._lower(functional)
        closure = self._lowered[0]
        closure.type = functional
        if isinstance(closure, Closure) and not closure.attached:
            closure.attached = attached.of_lambda(self._cx, self._node, functional)
        return self._lowered

    def _lower(self, functional: JavaType | None) -> tuple[Expression, Signature]:
        cx, node = self._cx, self._node
        inferred, result = signature_of(functional) or ([], None)
        returns, count = cx.returns, len(cx.locals)
        exit = cx.returns = Exit(result)
        parameters = _parameters(cx, required(node, g.PARAMETERS), inferred)
        written = required(node, g.BODY)
        if written.kind_id == g.BLOCK:
            body = statements(cx, written)
        else:
            value = cx.expression(written, result)
            exit.values.append(value)
            body = [Statement("return", value.start, value.end, [value])]
        cx.returns = returns
        cx.forget(count)
        closure = Closure(node.start_byte, node.end_byte, functional, parameters, body)
        return closure, ([type_of(parameter) for parameter in parameters], merged_type(exit.values))


def _returns_value(block: Node) -> bool | None:
    """None if the block only throws."""
    pending = [block]
    while pending:
        node = pending.pop()
        if node.kind_id == _RETURN:
            return bool(g.parts(node))
        pending += [child for child in node.named_children if child.kind_id not in _NESTED_CODE]
    return None if any(last.kind_id == _THROW for last in g.parts(block)[-1:]) else False


@RULES.expression("lambda_expression")
def _lambda(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    return Lambda(cx, node).finish(expected)[0]


def anonymous_class(cx: Context, body: Node, supertype: ClassType) -> tuple[list[Expression], ClassInfo]:
    cls = ClassInfo(supertype.name, cx.file.package, cx.scope, body_record("class _", g.members(body), cx.code))
    cls.is_local = cls.is_anonymous = True
    cls.supertypes, cls.parents, cls.origin, cls.outer = [supertype], [supertype.cls], supertype.origin, None
    return _closures(cx, cls, body), cls


@RULES.statement("class_declaration interface_declaration enum_declaration record_declaration")
def _local_class(cx: Context, node: Node) -> Statement:
    cx.scope = Scope(cx.scope)  # the block around puts the old one back
    cls = ClassInfo(cx.text(required(node, g.NAME)), cx.file.package, cx.scope, class_record(node, cx.code))
    cls.is_local = True
    cx.scope.names[cls.name] = cls.raw
    return Statement("other", node.start_byte, node.end_byte, _inner_class(cx, cls, node))


def _inner_class(cx: Context, cls: ClassInfo, node: Node) -> list[Expression]:
    """A class inside a function: its members, and then a closure without code for what its header uses."""
    mention_signature(cx, node)
    uses = attached.of_class(cx, cls, node)
    header = Closure(node.start_byte, node.end_byte, None, [], [], cls.simple_name, "class", uses)
    return [*_closures(cx, cls, required(node, g.BODY)), *[header] * bool(uses)]


@RULES.statement("method_declaration")
def _stray_method(cx: Context, node: Node) -> Statement:
    """Only a damaged snippet has a method among statements."""
    return Statement("other", node.start_byte, node.end_byte, [_closure(cx, node)] if has_code(node, cx.code) else [])


def _closure(cx: Context, member: Node) -> Closure:
    name, parameters, body, returns = member_code(cx, member)
    uses = attached.of_member(cx, member)
    return Closure(member.start_byte, member.end_byte, None, parameters, body, name, kind_of(member), uses, returns)


def _closures(cx: Context, cls: ClassInfo, body: Node) -> list[Expression]:
    frame, scope = cx.frame, cx.scope
    cx.enter(Frame(cls, frame))
    cx.scope = cls
    found: list[Expression] = []
    for member in g.members(body):
        if member.kind_id in g.CLASSES:
            if nested := cls.own_class(cx.text(required(member, g.NAME))):
                found += _inner_class(cx, nested, member)
        elif member.kind_id in g.FIELDS or has_code(member, cx.code):
            found.append(_closure(cx, member))
    cx.enter(frame)
    cx.scope = scope
    return found
