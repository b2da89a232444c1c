"""Finds the uses that are attached to declarations: annotations, supertypes, overrides and lambdas' interfaces."""

from dataclasses import replace

from tree_sitter import Node

from apimine.groum.form import Attached, Expression, Operation, Target, UseKind, class_target
from apimine.languages.java.lower.context import Context
from apimine.languages.java.resolve.classes import OBJECT, ClassInfo, ClassType
from apimine.languages.java.resolve.members import Method, overloads_of
from apimine.languages.java.resolve.types import JavaType
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import optional, required
from apimine.languages.java.syntax.headers import ABSTRACT, PRIVATE, PROTECTED, PUBLIC, STATIC

_PAIR = g.kind("element_value_pair")
_ARRAY = g.kind("element_value_array_initializer")
_SUPERCLASS = g.kind("superclass")
_INTERFACES = g.kinds("super_interfaces extends_interfaces")
_SCOPED_NAME = g.kind("scoped_identifier")
_REMARKS = {
    name: replace(class_target("annotation", name, "platform"), is_remark=True)
    for name in ("java.lang.Override", "java.lang.SuppressWarnings")
}


def last_name(node: Node) -> Node:
    """`Entry` in `Map.Entry<K, V>`."""
    while (node.kind_id in g.TYPES or node.kind_id == _SCOPED_NAME) and (parts := g.parts(node)):
        node = parts[0] if node.type in ("generic_type", "array_type") else parts[-1]
    return node


def _use(cx: Context, node: Node, target: Target, at: int) -> Attached:
    use = Attached(node.start_byte, node.end_byte, None, target, at, None)
    cx.other_uses.append(use)
    return use


def class_use(cx: Context, kind: UseKind, written: Node) -> list[Attached]:
    """The use of the class that a type or a name stands for; none for a type variable."""
    type = cx.scope.parse(cx.text(written))
    if not isinstance(type, ClassType) or not type.name:
        return []
    return [_use(cx, written, class_target(kind, type.name, type.origin), last_name(written).start_byte)]


def annotations(cx: Context, declaration: Node, on: str = "") -> list[Attached]:
    modifiers = declaration.child(0) if declaration.child_count else None
    if modifiers is None or modifiers.kind_id != g.MODIFIERS:
        return []
    found = [node for node in modifiers.named_children if node.kind_id in g.ANNOTATIONS and not node.has_error]
    return [use for node in found for use in _annotation(cx, node, on)]


def _annotation(cx: Context, node: Node, on: str) -> list[Attached]:
    found = class_use(cx, "annotation", required(node, g.NAME))
    for use in found:
        use.start, use.end, use.on = node.start_byte, node.end_byte, on
        use.target = _REMARKS.get(use.target.owner, use.target)
        if (listed := optional(node, g.ARGUMENTS)) is not None:
            elements = [_element(cx, part) for part in g.parts(listed)]
            use.keywords, use.arguments = [key for key, _ in elements], [value for _, value in elements]
    return found


def _element(cx: Context, node: Node) -> tuple[str, Expression]:
    """`@A(value = x)` is the same as `@A(x)`."""
    if node.kind_id != _PAIR:
        return "", _value(cx, node)
    key = cx.text(g.parts(node)[0])
    return "" if key == "value" else key, _value(cx, required(node, g.VALUE))


def _value(cx: Context, node: Node) -> Expression:
    if node.kind_id == _ARRAY:
        return Operation(node.start_byte, node.end_byte, None, "list", [_value(cx, part) for part in g.parts(node)])
    if node.kind_id in g.ANNOTATIONS:
        return Operation(node.start_byte, node.end_byte, None, "other", [*_annotation(cx, node, "annotation")])
    return cx.expression(node)


def of_class(cx: Context, cls: ClassInfo, declaration: Node) -> list[Attached]:
    """Its annotations and supertypes. `cx.scope` must be the scope around the class."""
    found = annotations(cx, declaration, declaration.type.removesuffix("_declaration").replace("_", " "))
    for part in declaration.named_children:
        if part.kind_id == _SUPERCLASS or part.kind_id in _INTERFACES:
            for written in g.parts(part if part.kind_id == _SUPERCLASS else g.parts(part)[0]):
                type = cx.scope.parse(cx.text(written))
                if isinstance(type, ClassType) and type.name:
                    target = class_target("subtype", type.name, type.origin, "", implemented(cls, type.cls))
                    found.append(_use(cx, written, target, last_name(written).start_byte))
                    found[-1].on = "subclass" if part.kind_id == _SUPERCLASS else _implementer(cls)
    return found


def _implementer(cls: ClassInfo) -> str:
    return "interface" if cls.is_interface else "implementation"


def implemented(cls: ClassInfo, supertype: ClassInfo) -> tuple[str, ...]:
    """The supertype's own supertypes that declare a method of the class: `FileVisitor` for a `SimpleFileVisitor`."""
    names = cls.record[2].keys() - OBJECT.cls.record[2].keys() - {"new"}
    return tuple([type.name for type in supertype.lineage[1:] if not names.isdisjoint(type.cls.record[2])])


def of_member(cx: Context, member: Node) -> list[Attached]:
    """The annotations on a member of the current class and on its parameters, and the method that it overrides."""
    found = annotations(cx, member)
    listed = optional(member, g.PARAMETERS)
    if listed is not None and cx.code.find(b"@", listed.start_byte, listed.end_byte) >= 0:
        found += [use for parameter in g.parts(listed) for use in annotations(cx, parameter, "parameter")]
    if member.kind_id == g.METHOD and (target := overridden(cx.frame.cls, member, cx.code)):
        name = required(member, g.NAME)
        found.append(_use(cx, name, target, name.start_byte))
        found[-1].end = required(member, g.PARAMETERS).end_byte
    return found


def overridden(cls: ClassInfo, method: Node, code: bytes) -> Target | None:
    """The nearest declaration that a method with a body overrides. Its `supertypes` are all others that have it."""
    body = optional(method, g.BODY)
    if body is None or not cls.name:
        return None
    written = required(method, g.NAME)
    name = code[written.start_byte : written.end_byte].decode()
    header = code[method.start_byte : body.start_byte].decode()
    if any(name in type.cls.record[2] for type in cls.lineage[1:]):
        own = Method(name, header, cls, cls.generic)
        others = [each for each in overloads_of(cls, name).methods if each.declaring is not cls and not each.is_static]
        if not own.flags & (STATIC | PRIVATE) and (same := [each for each in others if own.overrides(each)]):
            return _override_of(cls, same)
    if "@Override" in header and len(unseen := [type for type in cls.lineage[1:] if not type.cls.is_known]) == 1:
        return Target(name, unseen[0].name, unseen[0].origin, kind="override")
    return None


def _override_of(cls: ClassInfo, methods: list[Method]) -> Target:
    nearest, declaring = methods[0], {method.declaring.name for method in methods}
    owner = nearest.declaring
    holders = [type.name for type in cls.lineage[1:] if not declaring.isdisjoint(type.cls.ancestors)]
    origin = owner.origin if nearest.flags & (PUBLIC | PROTECTED) else "project"
    others = tuple([name for name in holders if name != owner.name])
    target = Target(nearest.name, owner.name, origin, owner.name, others, nearest.target_parameters, kind="override")
    return replace(target, is_abstract=bool(nearest.flags & ABSTRACT))


def of_lambda(cx: Context, node: Node, interface: JavaType | None) -> list[Attached]:
    """A lambda does not name its interface, so the use stands at its first parameter, or inside `()`."""
    if not isinstance(interface, ClassType) or not (interface.cls.is_interface or not interface.cls.is_known):
        return []
    first = listed = required(node, g.PARAMETERS)
    if parameters := g.parts(listed):
        first = g.parameter_parts(parameters[0])[1] if parameters[0].child_count else parameters[0]
    at = (optional(first, g.NAME) or first).start_byte + (bool(listed.child_count) and not parameters)
    return [_use(cx, listed, class_target("lambda", interface.name, interface.origin), at)]
