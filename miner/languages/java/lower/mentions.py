"""The names written in code, each with the import that lets another file spell it the same way."""

from tree_sitter import Node

from apimine.groum.form import Mention, Target
from apimine.languages.java.resolve.classes import ClassInfo, ClassType, Scope, import_line
from apimine.languages.java.resolve.types import JavaType
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import text

_NAMES = g.kinds("identifier type_identifier scoped_type_identifier")
_PAIR = g.kind("element_value_pair")
_VALUE_LISTS = g.kinds("annotation_argument_list element_value_array_initializer")


def of_type(node: Node, type: JavaType, scope: Scope, code: bytes) -> Mention:
    if not isinstance(type, ClassType):
        return Mention(node.start_byte, node.end_byte, text(node, code), "project", "")
    head = scope.find(text(node, code).partition(".")[0].partition("<")[0].strip())
    line = import_line(head.cls) if isinstance(head, ClassType) else ""
    return Mention(node.start_byte, node.end_byte, type.name, type.origin, line)


def of_static(node: Node, target: Target, cls: ClassInfo) -> Mention:
    """A static member that is written without its class."""
    line = f"import static {target.api};" if cls.is_api and "." in target.owner else ""
    return Mention(node.start_byte, node.end_byte, target.api, target.origin, line)


def in_types(root: Node, scope: Scope, code: bytes) -> tuple[list[Mention], list[Node]]:
    """The types and annotations named under a node, and the expressions that those annotations hold."""
    found = []
    values: list[Node] = []
    pending = [root]
    while pending:
        node = pending.pop()
        children = g.parts(node)
        if node.kind_id in _NAMES or node.kind_id in g.ANNOTATIONS:
            name = g.optional(node, g.NAME) or node
            type = scope.parse(text(name, code))
            found.append(of_type(name, type, scope, code))
            pending += [child for child in children if child.kind_id not in _NAMES and child != name]
        elif node.kind_id in _VALUE_LISTS:
            for child in children:
                value = g.required(child, g.VALUE) if child.kind_id == _PAIR else child
                is_nested = value.kind_id in _VALUE_LISTS or value.kind_id in g.ANNOTATIONS
                (pending if is_nested else values).append(value)
        else:
            pending += children
    return found, values
