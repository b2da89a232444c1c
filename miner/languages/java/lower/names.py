"""Lowers names: variables, fields, `this`, and the types and packages that qualify them."""

import re

from tree_sitter import Node

from apimine.groum.form import Access, Expression, Read, Target, used_as
from apimine.languages.java.lower import mentions
from apimine.languages.java.lower.context import Context, Frame, Rules, type_of
from apimine.languages.java.resolve.classes import ClassInfo, ClassType, member_type, unknown_class
from apimine.languages.java.resolve.members import Field, field_of
from apimine.languages.java.resolve.snippets import FIELD
from apimine.languages.java.resolve.types import INT, ArrayType, JavaType
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import required
from apimine.languages.java.syntax.headers import PROTECTED, PUBLIC, STATIC

RULES = Rules()

_PACKAGE = re.compile(rb"[a-z]\w*(?:\s*\.\s*[a-z_]\w*)*")


def _looks_like_class(name: str) -> bool:
    return name[:1].isupper() and not name.isupper()


def _variable(cx: Context, node: Node, name: str) -> Expression | None:
    start, end = node.start_byte, node.end_byte
    frame: Frame | None = cx.frame
    while frame:
        variable = frame.locals.get(name)
        if variable is None and (field := field_of(frame.cls, name)):
            if field.flags & STATIC and field.declaring.root is not cx.file and field.target.origin != "project":
                return _imported(cx, node, field_of(field.declaring, name) or field)
            variable = cx.field_variable(field)
        if variable is not None:
            return Read(start, end, variable.type, variable)
        frame = frame.outer
    named = cx.file.static_imports(name)
    for cls in named + cx.file.static_wildcards:
        if (field := field_of(cls, name)) and field.flags & STATIC:
            return _imported(cx, node, field)
    if name.isupper() and not named and (supplier := cx.file.static_supplier(name, may_be_inherited=True)):
        named = [supplier]
    for cls in named:
        if not cls.is_complete and not _looks_like_class(name):
            target = Target(name, cls.name, cls.origin)
            cx.mentions += [mentions.of_static(node, target, cls)] if cx.detailed else []
            return access(cx, node, None, target)
    return None


def _imported(cx: Context, node: Node, field: Field) -> Access:
    if cx.detailed:
        cx.mentions.append(mentions.of_static(node, field.target, field.cls))
    return access(cx, node, field.type, field)


def access(
    cx: Context, node: Node, type: JavaType | None, member: Field | Target, receiver: Expression | None = None
) -> Access:
    """It counts as a use unless the field is this file's own, or an object's that other packages cannot see."""
    if isinstance(member, Field):
        target = member.target
        is_use = member.declaring.root is not cx.file and bool(member.flags & (STATIC | PUBLIC | PROTECTED))
    else:
        target, is_use = used_as("access", member), bool(member.owner) and not member.owner.endswith("[]")
    at = (g.optional(node, g.FIELD) or node).start_byte
    found = Access(node.start_byte, node.end_byte, type, target, at, receiver)
    if is_use:
        cx.other_uses.append(found)
    return found


def _free(cx: Context, node: Node, name: str) -> Read:
    variable = cx.free_variable(name)
    return Read(node.start_byte, node.end_byte, variable.type, variable)


@RULES.expression("identifier")
def _identifier(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    start, end = node.start_byte, node.end_byte
    name = cx.code[start:end].decode()
    variable = cx.locals.get(name)
    if variable is not None:
        return Read(start, end, variable.type, variable)
    return _variable(cx, node, name) or _free(cx, node, name)


@RULES.expression("this")
def _this(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    return Read(node.start_byte, node.end_byte, cx.frame.this.type, cx.frame.this)


@RULES.expression("super")
def _super(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    cls = cx.frame.cls
    return Read(node.start_byte, node.end_byte, cls.superclass if cls.name else None, cx.frame.this)


def qualified_super(cx: Context, type: JavaType, start: int, end: int) -> Read:
    """`Outer.super` or `Interface.super`."""
    if frame := cx.frame_named(type.name):
        return Read(start, end, frame.cls.superclass, frame.this)
    return Read(start, end, cx.frame.cls.ancestors.get(type.name, type), cx.frame.this)


def qualifier(cx: Context, node: Node) -> Expression | JavaType:
    """What stands before a dot: a value, or a type."""
    kind = node.kind_id
    if kind == g.IDENTIFIER:
        start, end = node.start_byte, node.end_byte
        name = cx.code[start:end].decode()
        variable = cx.locals.get(name)
        if variable is not None:
            return Read(start, end, variable.type, variable)
        if value := _variable(cx, node, name):
            return value
        found = cx.scope.find(name)
        if found is None and not _looks_like_class(name):
            return _free(cx, node, name)
        found = found or unknown_class(name, "unknown").raw
    elif kind == g.FIELD_ACCESS:
        count = len(cx.mentions)
        selected = _select(cx, node, may_be_class=True)
        if isinstance(selected, Expression):
            return selected
        found = selected
        del cx.mentions[count:]  # the whole name replaces that of the outer class
    else:
        rules = cx.rules.expressions  # not through `cx.expression`, whose frames would shorten the longest chain
        return (rules.get(kind) or rules[g.ERROR])(cx, node, None)
    if cx.detailed:
        cx.mentions.append(mentions.of_type(node, found, cx.scope, cx.code))
    return found


@RULES.expression("field_access")
def _field_access(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    selected = _select(cx, node, may_be_class=False)
    assert isinstance(selected, Expression)
    return selected


def _in_package(cx: Context, holder: Node, name: str) -> ClassInfo | None:
    """The class that a name is if `holder` is a package."""
    if not _PACKAGE.fullmatch(cx.code, holder.start_byte, holder.end_byte):
        return None
    package = "".join(cx.text(holder).split())
    head = package.partition(".")[0]
    count, uses = len(cx.mentions), len(cx.other_uses)
    if head in ("this", "super") or _variable(cx, holder, head) or cx.scope.find(head):
        del cx.mentions[count:], cx.other_uses[uses:]
        return None
    found = cx.file.top_level(package, name)
    return found or (
        unknown_class(f"{package}.{name}", "library") if "." in package and _looks_like_class(name) else None
    )


def _select(cx: Context, node: Node, may_be_class: bool) -> Expression | JavaType:
    start, end = node.start_byte, node.end_byte
    holder, name_node = required(node, g.OBJECT), required(node, g.FIELD)
    name = cx.text(name_node)
    if may_be_class and name[:1].isupper() and (cls := _in_package(cx, holder, name)):
        return cls.raw
    left = qualifier(cx, holder)
    if isinstance(left, JavaType):
        if name == "this":
            this = (cx.frame_named(left.name) or cx.frame).this
            return Read(start, end, this.type, this)
        if b"super" not in cx.code[holder.end_byte : name_node.start_byte]:
            return _static_member(cx, node, left, name, may_be_class)
        left = qualified_super(cx, left, start, holder.end_byte)

    type = type_of(left)
    is_own = isinstance(left, Read) and left.variable.kind == "this"
    if isinstance(type, ArrayType):
        return access(cx, node, INT, Target(name, type.name, "platform", type.name), left)
    receivers = [cx.frame.cls.generic] if is_own and type is None else cx.receivers(type)
    for receiver in receivers:
        if field := field_of(receiver.cls, name):
            if is_own:
                variable = cx.field_variable(field)
                return Read(start, end, variable.type, variable)
            return access(cx, node, field.type and member_type(field.type, receiver), field, left)
    if is_own:
        return _free(cx, node, name)
    return access(cx, node, None, unresolved(cx, name, receivers[0].cls if receivers else None), left)


def _static_member(cx: Context, node: Node, type: JavaType, name: str, may_be_class: bool) -> Expression | JavaType:
    if not isinstance(type, ClassType):
        return access(cx, node, None, Target(name))
    cls = type.cls
    if cx.snippet:
        cx.snippet.note_use(cls, name, FIELD)
    if field := field_of(cls, name):
        return access(cx, node, field.type, field)
    if may_be_class and (cls.member_class(name) or _looks_like_class(name)):
        return cls.descend([name]).raw
    return access(cx, node, None, unresolved(cx, name, cls))


def unresolved(cx: Context, name: str, cls: ClassInfo | None) -> Target:
    """The target for a member that a class is not known to have."""
    if cls is None or not cls.name:
        return Target(name)
    if not cls.is_known:
        return Target(name, cls.name, cls.origin)
    if not cls.is_complete:
        missing = tuple(type.name for type in cls.lineage if not type.cls.is_known and type.name != cls.name)
        return Target(name, cls.name, supertypes=missing)
    if cx.snippet and cx.snippet.guessed.get(cls.simple_name) is cls:
        return Target(name, cls.simple_name)  # some other class of the same name
    return Target(name)
