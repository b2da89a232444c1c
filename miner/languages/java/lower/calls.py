"""Lowers calls, constructions and method references, and resolves what they call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from apimine.groum.form import Call, Expression, Read, Target
from apimine.languages.java.lower import attached, mentions
from apimine.languages.java.lower.bodies import Lambda, anonymous_class
from apimine.languages.java.lower.context import Context, Frame, Rules, type_of
from apimine.languages.java.lower.expressions import value_type
from apimine.languages.java.lower.names import qualified_super, qualifier, unresolved
from apimine.languages.java.resolve.classes import CLASS, OBJECT, ClassInfo, ClassType, is_raw, member_type
from apimine.languages.java.resolve.conversions import as_supertype
from apimine.languages.java.resolve.inference import Inference, Signature, signature_of
from apimine.languages.java.resolve.members import Method, Overloads, overloads_of
from apimine.languages.java.resolve.overloading import Argument, Choice, Shape, choose
from apimine.languages.java.resolve.types import VOID, ArrayType, JavaType, Wildcard, bound
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import optional, required
from apimine.languages.java.syntax.headers import PRIVATE, PROTECTED, PUBLIC

RULES = Rules()

# Those whose type can depend on the type expected of them.
_ADAPTABLE = g.kinds("method_invocation object_creation_expression ternary_expression switch_expression")
_SUPER = g.kind("super")


class Site(NamedTuple):
    """The methods that a call can mean, and the type whose members they are."""

    receiver: ClassType
    overloads: Overloads


class Applied(NamedTuple):
    choice: Choice | None
    arguments: list[Expression]
    type: JavaType | None
    expected: Sequence[JavaType | None] = ()


def _site(cx: Context, type: JavaType | None, name: str) -> Site | None:
    receivers = cx.receivers(type)
    for receiver in receivers:
        overloads = receiver.cls.overloads.get(name) or overloads_of(receiver.cls, name)
        if overloads.methods:
            return Site(receiver, overloads)
    return Site(receivers[0], overloads_of(receivers[0].cls, name)) if receivers else None


def _candidates(cx: Context, site: Site | None, count: int) -> list[Method]:
    if site is None:
        return []
    if cx.snippet:
        cx.snippet.note_use(site.receiver.cls, site.overloads.name, count)
    found = site.overloads.taking(count)
    if len(found) > 1 and not site.overloads.is_public:
        return [method for method in found if _is_accessible(cx, method)] or found
    return found


def _is_accessible(cx: Context, method: Method) -> bool:
    if method.flags & PRIVATE:
        return method.declaring.root is cx.file
    return bool(method.flags & (PUBLIC | PROTECTED)) or method.declaring.package == cx.file.package


def _choose(cx: Context, candidates: list[Method], arguments: list[Argument]) -> Choice:
    if len(candidates) == 1 and not candidates[0].is_variadic:
        return Choice(candidates[0], False)
    key = tuple(candidates), tuple([type.erased if isinstance(type, ClassType) else type for type in arguments])
    choice = cx.choices.get(key)
    if choice is None:
        choice = cx.choices[key] = choose(candidates, key[1])
    return choice


def _apply(cx: Context, site: Site | None, node: Node, expected: JavaType | None) -> Applied:
    """Lowers a call's arguments, chooses the overload, and infers the result."""
    argument_list = optional(node, g.ARGUMENTS)
    nodes = g.parts(argument_list) if argument_list is not None else []
    candidates = _candidates(cx, site, len(nodes))
    if site is None or not candidates:
        return Applied(None, [cx.expression(argument) for argument in nodes], None)
    only = candidates[0] if len(candidates) == 1 and not candidates[0].is_variadic else None
    if only and not only.is_open:
        lowered = [cx.expression(argument, only.parameters[i]) for i, argument in enumerate(nodes)]
        return Applied(Choice(only, False), lowered, only.returns, only.parameters)

    inference = _inference(cx, only, site, node, expected) if only else None
    arguments: list[Expression | Lambda | Reference] = []
    for position, argument in enumerate(nodes):
        while (kind := argument.kind_id) == g.PARENTHESES:
            argument = g.parts(argument)[0]
        if kind == g.LAMBDA or kind == g.METHOD_REFERENCE:
            arguments.append(Lambda(cx, argument) if kind == g.LAMBDA else Reference(cx, argument))
        elif only and inference:
            formal = only.parameters[position]
            value = cx.expression(argument, bound(inference.current(formal)) if kind in _ADAPTABLE else None)
            inference.learn(formal, type_of(value))
            arguments.append(value)
        else:
            arguments.append(cx.expression(argument))

    if only:
        choice = Choice(only, False)
    else:
        choice = _choose(cx, candidates, [value_type(a) if isinstance(a, Expression) else a.shape() for a in arguments])
    method = choice.method
    formals = [method.parameter(i, True) for i in range(len(nodes))] if choice.spreads else method.parameters
    if not only and method.is_open:
        inference = _inference(cx, method, site, node, expected)
        for formal, given in zip(formals, arguments, strict=True):
            if isinstance(given, Expression):
                inference.learn(formal, type_of(given))
    lowered = [
        given if isinstance(given, Expression) else _pass_function(given, formals[position], inference)
        for position, given in enumerate(arguments)
    ]
    result = inference.result() if inference else method.returns
    wanted: Sequence[JavaType | None] = ()
    if cx.detailed and choice.is_certain:
        wanted = [bound(inference.current(formal)) or formal.erased for formal in formals] if inference else formals
    return Applied(choice, lowered, result if choice.result_is_certain else None, wanted)


def _inference(cx: Context, method: Method, site: Site, node: Node, expected: JavaType | None) -> Inference:
    inference = Inference(method, site.receiver, expected)
    if method.variables and (written := optional(node, g.TYPE_ARGUMENTS)) is not None:
        inference.fix([cx.scope.parse(cx.text(argument)) for argument in g.parts(written)])
    return inference


def _pass_function(function: "Lambda | Reference", formal: JavaType, inference: Inference | None) -> Expression:
    if inference is None:
        return function.finish(formal)[0]
    value, (parameters, result) = function.finish(bound(inference.current(formal)))
    if signature := signature_of(formal):
        for declared, actual in zip(signature[0], parameters, strict=False):
            inference.learn(declared, actual, is_hint=True)
        inference.learn(signature[1], result)
    value.type = bound(inference.current(formal))
    return value


def _target(cx: Context, name: str, site: Site | None, choice: Choice | None, is_qualified: bool = True) -> Target:
    if choice is None:
        return unresolved(cx, name, site and site.receiver.cls)
    method = choice.method
    if not method.cls.is_known or not method.declaring.name:
        return unresolved(cx, name, method.cls)
    if not choice.is_certain:
        return method.uncertain_target(is_qualified)
    return method.target if is_qualified else method.unqualified_target


def _kept(receiver: Expression | None) -> Expression | None:
    """A static call or a construction has no receiver, but calls inside one that is written must stay in the tree."""
    return None if isinstance(receiver, Read) else receiver


def _record(cx: Context, node: Node, at: int, target: Target, receiver: Expression | None, applied: Applied) -> Call:
    if target.parameters is None and target.owner:
        types = [argument.type.name if argument.type else "" for argument in applied.arguments]
        target = replace(target, argument_types=tuple(types))
    call = Call(node.start_byte, node.end_byte, applied.type, target, at, receiver, applied.arguments)
    if cx.detailed:
        call.expected = applied.expected
        if (written := optional(node, g.TYPE_ARGUMENTS)) is not None:
            cx.mention(written)
    cx.calls.append(call)
    return call


@RULES.expression("method_invocation")
def _invocation(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    name_node = required(node, g.NAME)
    at = name_node.start_byte
    name = cx.code[at : name_node.end_byte].decode()
    holder = optional(node, g.OBJECT)
    if holder is None and name in ("super", "this"):  # after other statements; see `syntax/repair.py`
        return _delegation(cx, node, expected)
    if holder is None:
        return _unqualified(cx, node, name_node, name, expected)
    left = qualifier(cx, holder)
    if isinstance(left, JavaType) and b"super" in cx.code[holder.end_byte : at]:
        left = qualified_super(cx, left, holder.start_byte, holder.end_byte)
    receiver, type = (None, left) if isinstance(left, JavaType) else (left, type_of(left))

    if name == "clone" and isinstance(type, ArrayType):
        target = Target(name, type.name, "platform", type.name, parameters=())
        return _record(cx, node, at, target, receiver, _apply(cx, None, node, None)._replace(type=type))
    # Even a value of unknown type has the methods of Object, whose results lead on to known APIs.
    site = _site(cx, type or OBJECT, name)
    applied = _apply(cx, site, node, expected)
    if name == "getClass" and not applied.arguments:
        applied = applied._replace(type=ClassType(CLASS.cls, (Wildcard((type or OBJECT).erased),)))
    if applied.choice and applied.choice.method.is_static:
        receiver = _kept(receiver)
    call = _record(cx, node, at, _target(cx, name, site, applied.choice) if type else Target(name), receiver, applied)
    call.is_on_base = holder.kind_id == _SUPER
    return call


def _unqualified(cx: Context, node: Node, name_node: Node, name: str, expected: JavaType | None) -> Call:
    at = name_node.start_byte
    frame: Frame | None = cx.frame
    while frame and not overloads_of(frame.cls, name).methods:
        frame = frame.outer
    cls = frame.cls if frame else _static_import(cx, node, name)
    site = Site(cls.generic, overloads_of(cls, name)) if cls else None
    applied = _apply(cx, site, node, expected)
    method = applied.choice and applied.choice.method
    target = _target(cx, name, site, applied.choice, is_qualified=False)
    if cls is None and not cx.frame.cls.is_complete:
        target = unresolved(cx, name, cx.frame.cls.superclass.cls if cx.frame.cls.is_anonymous else cx.frame.cls)
    if cls and (frame is None or (method and method.is_static)):
        if cx.detailed and (frame is None or (method and method.declaring is not cls)):
            cx.mentions.append(mentions.of_static(name_node, target, method.declaring if method else cls))
        return _record(cx, node, at, target, None, applied)
    this = (frame or cx.frame).this
    return _record(cx, node, at, target, Read(at, at, this.type, this), applied)


def _static_import(cx: Context, node: Node, name: str) -> ClassInfo | None:
    named, wildcards = cx.file.static_imports(name), cx.file.static_wildcards
    if not named and not wildcards:
        return None
    count = len(g.parts(required(node, g.ARGUMENTS)))
    for cls in named + wildcards:
        if any(method.is_static for method in overloads_of(cls, name).taking(count)):
            return cls
    if named:
        return named[0]
    frame: Frame | None = cx.frame
    while frame and frame.cls.is_complete:
        frame = frame.outer
    return cx.file.static_supplier(name, may_be_inherited=frame is not None)


def _construction(
    cx: Context,
    node: Node,
    at: int,
    type: JavaType | None,
    outer: Expression | None = None,
    expected: JavaType | None = None,
    is_diamond: bool = False,
) -> Call:
    body = next((part for part in node.children[-1:] if part.kind_id == g.CLASS_BODY), None)
    implements = body is not None and isinstance(type, ClassType) and type.cls.is_interface
    site = None if implements else _site(cx, type, "new")
    applied = _apply(cx, site, node, expected)
    target = _target(cx, "new", site, applied.choice)
    if isinstance(type, ClassType):
        if implements:
            target = Target("new", type.name, type.origin, type.name, parameters=())
        if is_diamond:
            type = applied.type or (expected and as_supertype(expected, type.name)) or _unknown_arguments(type)
    if body is not None and isinstance(type, ClassType):
        closures, cls = anonymous_class(cx, body, type)
        applied.arguments.extend(closures)
        wanted = [*applied.expected, *[None] * len(closures)] if applied.expected else ()
        applied = applied._replace(expected=wanted)
        if node.kind_id != g.ENUM_CONSTANT:
            target = replace(target, kind="anonymous", supertypes=attached.implemented(cls, type.cls))
        type = cls.raw
    return _record(cx, node, at, target, _kept(outer), applied._replace(type=type))


def _unknown_arguments(type: ClassType) -> ClassType:
    return ClassType(type.cls, (None,) * len(type.cls.variables))


@RULES.expression("object_creation_expression")
def _creation(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    written = required(node, g.TYPE)
    first = node.child(0)
    outer = cx.expression(first) if first is not None and first.is_named else None
    text = cx.text(written)
    enclosing = type_of(outer) if outer else None
    type = enclosing.cls.parse(text) if isinstance(enclosing, ClassType) else cx.type(written)
    is_diamond = text.endswith(">") and text[:-1].rstrip().endswith("<")
    return _construction(cx, node, attached.last_name(written).start_byte, type, outer, expected, is_diamond)


@RULES.expression("explicit_constructor_invocation")
def _delegation(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    keyword, cls = optional(node, g.CONSTRUCTOR) or required(node, g.NAME), cx.frame.cls
    outer = optional(node, g.OBJECT)
    type = None if not cls.name else cls.generic if cx.text(keyword) == "this" else cls.superclass
    call = _construction(cx, node, keyword.start_byte, type, outer and cx.expression(outer))
    call.end = required(node, g.ARGUMENTS).end_byte
    call.is_on_base = keyword.kind_id != g.THIS
    return call


@RULES.expression("enum_constant")
def _enum_constant(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    return _construction(cx, node, required(node, g.NAME).start_byte, cx.frame.cls.raw)


class Reference:
    """A method reference, which can be resolved only once its functional interface is known."""

    def __init__(self, cx: Context, node: Node) -> None:
        self._cx = cx
        self._node = node
        holder, name_node = node.children[0], node.children[-1]
        self._name = cx.text(name_node)
        self._at = attached.last_name(holder).start_byte if self._name == "new" else name_node.start_byte
        left: Expression | JavaType
        if holder.kind_id not in g.TYPES:
            left = qualifier(cx, holder)
        elif cx.text(holder).endswith(".super"):
            left = qualified_super(cx, cx.type(g.parts(holder)[0]), holder.start_byte, holder.end_byte)
        else:
            left = cx.type(holder)
        self._receiver: Expression | None = None if isinstance(left, JavaType) else left
        self._type: JavaType | None = left if isinstance(left, JavaType) else type_of(left)
        self._site = _site(cx, self._type, self._name)

    def _is_unbound(self, method: Method) -> bool:
        """Whether the function's first argument is the receiver."""
        return self._receiver is None and not method.is_static and method.name != "new"

    def shape(self) -> Shape:
        methods = self._site.overloads.methods if self._site else []
        if not methods or isinstance(self._type, ArrayType) or any(method.is_variadic for method in methods):
            return Shape(None, None)
        arities = frozenset(method.arity + self._is_unbound(method) for method in methods)
        return Shape(arities, False if all(method.returns is VOID for method in methods) else None)

    def finish(self, functional: JavaType | None) -> tuple[Expression, Signature]:
        """The reference, with the parameter and result types that it shows the function to have."""
        cx, site, type = self._cx, self._site, self._type
        found: Signature = [], None
        if isinstance(type, ArrayType) and self._name in ("new", "clone"):
            target, found = Target(self._name, type.name, type.origin, type.name), ([], type)
        else:
            signature = signature_of(functional)
            choice = site and self._choose(site, signature and signature[0])
            target = _target(cx, self._name, site, choice)
            if site and choice:
                found = self._types(site, choice, signature or ([], None))
            elif self._name == "new":
                found = [], type
        node = self._node
        call = Call(node.start_byte, node.end_byte, functional, target, self._at, self._receiver, [], is_reference=True)
        cx.calls.append(call)
        return call, found

    def _choose(self, site: Site, given: list[JavaType | None] | None) -> Choice | None:
        cx, methods = self._cx, site.overloads.methods
        if given is None:
            alike = all(method.arity == methods[0].arity for method in methods)
            is_certain = bool(methods) and alike and len(site.overloads.taking(methods[0].arity)) == 1
            return Choice(methods[0], False, is_certain, is_certain) if methods else None
        direct = [method for method in site.overloads.taking(len(given)) if not self._is_unbound(method)]
        unbound = [method for method in site.overloads.taking(len(given) - 1) if given and self._is_unbound(method)]
        if unbound and (not direct or given[0] is None or as_supertype(given[0], site.receiver.name)):
            return _choose(cx, unbound, [*given[1:]])
        return _choose(cx, direct, [*given]) if direct else None

    def _types(self, site: Site, choice: Choice, signature: Signature) -> Signature:
        method, receiver, given = choice.method, site.receiver, signature[0]
        parameters: list[JavaType | None] = [None if type.is_open else type for type in method.parameters]
        if self._is_unbound(method):
            if is_raw(receiver):
                receiver = (as_supertype(given[0], receiver.name) if given else None) or _unknown_arguments(receiver)
            parameters, given = [receiver, *parameters], given[1:]
        if not choice.result_is_certain:
            return [], None
        if not method.variables and method.name != "new":
            return parameters, member_type(method.returns, receiver)
        inference = Inference(method, receiver, signature[1])
        for formal, actual in zip(method.parameters, given, strict=False):
            inference.learn(formal, actual)
        return parameters, inference.result()


@RULES.expression("method_reference")
def _reference(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    return Reference(cx, node).finish(expected)[0]
