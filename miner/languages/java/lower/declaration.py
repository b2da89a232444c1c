"""Lowers the declaration of a class: the function that holds the uses attached to the class and its members."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from apimine.groum.form import LONGEST_SHARED, Attached, Closure, Function, Statement
from apimine.languages.java.lower import attached
from apimine.languages.java.lower.bodies import kind_of, member_code, mention_signature
from apimine.languages.java.lower.context import Context
from apimine.languages.java.resolve.classes import ClassInfo
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import optional, required

_MEMBERS = g.FIELDS | g.CONSTRUCTORS | g.INITIALISERS | g.kinds("annotation_type_element_declaration")
MEMBERS = _MEMBERS | {g.METHOD, g.ENUM_CONSTANT}
_FEW_MEMBERS = 6  # a class with no more has the code of all, since an example may show it whole


def head_end(member: Node) -> int:
    """Where the part of a member ends that can hold attached uses."""
    if member.kind_id in g.INITIALISERS:
        return member.start_byte
    if member.kind_id in g.FIELDS or member.kind_id == g.ENUM_CONSTANT:
        return (optional(member, g.TYPE) or required(member, g.NAME)).start_byte
    body = optional(member, g.BODY)
    return member.end_byte if body is None else body.start_byte


def is_short(member: Node) -> bool:
    return member.end_byte - head_end(member) <= LONGEST_SHARED


def lowered(
    cx: Context,
    node: Node | None,
    members: Sequence[Node],
    function_of: Callable[[Node], Function | None],
    is_whole: bool,
) -> Function | None:
    """None if nothing is attached. `node` is None for the members of a snippet, which stand in no class.

    Unless `is_whole`, `members` are only some, and the class's own uses are left to another analysis.
    """
    cls = cx.frame.cls
    uses = [attached.of_member(cx, member) if _is_sound(member) else [] for member in members]
    count = len(cx.other_uses)
    own = _header(cx, cls, node) if node else []
    if not is_whole:
        del cx.other_uses[count:]
    if not cx.other_uses:
        return None
    calls, is_small = [*cx.other_uses], len(members) <= _FEW_MEMBERS
    body = [_member(cx, member, found, function_of, is_small) for member, found in zip(members, uses, strict=True)]
    start, end = (node or members[0]).start_byte, (node or members[-1]).end_byte
    if node:
        body = [Statement("other", start, end, [Closure(start, end, None, [], body, cls.simple_name, "class", own)])]
    return Function(cls.simple_name, cls.name, start, end, [], body, calls, is_declaration=True)


def _is_sound(member: Node) -> bool:
    return member.kind_id in MEMBERS and not member.has_error


def _header(cx: Context, cls: ClassInfo, node: Node) -> list[Attached]:
    cx.scope = cls.header_scope if cls.variables else cls.parent
    mention_signature(cx, node)
    found = attached.of_class(cx, cls, node)
    cx.scope = cls
    components = optional(node, g.PARAMETERS)
    for component in g.parts(components) if components else ():
        found += attached.annotations(cx, component, "record component")
        if cx.detailed:
            cx.mention_modifiers(component)
            cx.mention(g.parameter_parts(component)[0])
    return found


def _member(
    cx: Context, node: Node, uses: list[Attached], function_of: Callable[[Node], Function | None], is_small: bool
) -> Statement:
    start, end, kind = node.start_byte, node.end_byte, kind_of(node)
    if not _is_sound(node) or not (uses or is_small or kind not in ("method", "initialiser")):
        return Statement("elsewhere", start, end, [])
    named = optional(node, g.DECLARATOR) or node
    name = "" if kind == "initialiser" else cx.text(required(named, g.NAME))
    closure = Closure(start, end, None, [], [], name, kind, uses)
    statement = Statement("other", start, end, [closure])
    function = function_of(node) if is_short(node) else None
    if function:
        cx.mentions += function.mentions
    if kind in ("field", "enum constant"):
        if function:
            statement.expressions[:0] = function.body[0].expressions
        elif cx.detailed:
            member_code(cx, node)
    elif function:
        closure.parameters, closure.body, closure.returns = function.parameters, function.body, function.returns
    elif kind == "initialiser":
        return Statement("elsewhere", start, end, [])
    else:
        if cx.detailed:
            closure.returns = member_code(cx, node, with_body=False).returns
        if (block := optional(node, g.BODY)) is not None:
            closure.body = [Statement("elsewhere", block.start_byte + 1, block.end_byte - 1, [])]
    return statement
