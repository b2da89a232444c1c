"""Parses Python with tree-sitter, and reads the parts of its nodes that several stages need."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from apimine.languages.python.syntax.repair import EQUALS_FORMAT, repaired, without_rejected

DEFINITIONS = frozenset({"function_definition", "class_definition", "decorated_definition"})
# Statements and clauses that hold statements of the same scope.
COMPOUNDS = frozenset({
    "block", "if_statement", "elif_clause", "else_clause", "for_statement", "while_statement", "try_statement",
    "except_clause", "finally_clause", "with_statement", "match_statement", "case_clause", "ERROR",
})  # fmt: skip
SEQUENCES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "expression_list", "tuple", "list"})
# The grammar takes `type(x).name = value` for a type alias.
_TYPE_CALL = re.compile(rb"type\((?<=[\s;:]type\()(?=[^\n=]{1,200}\)[.\[][^\n=()]{1,200} ?=[^=])")
# At each comment it looks past all the comments that follow, so a long run of them is joined into one line.
_COMMENT_LINES = re.compile(rb"\n[ \t]*+#.*+(?:\n[ \t]*+(?:#.*+|(?=\n))){100,}+")


class ParameterNodes(NamedTuple):
    name: Node
    kind: str  # positional, either, keyword, * or **
    annotation: Node | None
    default: Node | None


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_python.language()))


def parse(code: bytes) -> Node:
    return parse_noting_losses(code)[0]


@lru_cache(1)  # a file's declarations are often read just after it has been parsed for its functions
def parse_noting_losses(code: bytes) -> tuple[Node, list[tuple[int, int]]]:
    """The tree, and the spans of the valid expressions that it lacks because the grammar rejects them.

    Text that the grammar would misread is first rewritten at the same length, so a node's text may differ from `code`.
    """
    code = _COMMENT_LINES.sub(lambda found: b"\n" + found[0][1:].replace(b"\n", b" "), code)
    if b"type(" in code:
        code = _TYPE_CALL.sub(b"typE(", code)
    root = _parser().parse(code).root_node
    if (root.has_error or (b":=" in code and EQUALS_FORMAT.search(code))) and (mended := repaired(code)) != code:
        code, root = mended, _parser().parse(mended).root_node
    if not root.has_error:
        return root, []
    errors = [node.byte_range for node in errors_in(root)]
    code, lost = without_rejected(code, errors, lambda statement: not _parser().parse(statement).root_node.has_error)
    return _parser().parse(code).root_node if lost else root, lost


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def parts(node: Node) -> list[Node]:
    """The named children, without comments and line continuations."""
    return [child for child in node.named_children if not child.is_extra]


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires."""
    child = node.child_by_field_name(name)
    if child is None:
        raise SyntaxError(f"{node.type} has no {name}")
    return child


def unwrap(node: Node) -> Node:
    """What is inside parentheses, or inside the grammar's wrapper of an annotation or an `as` target."""
    while node.type in ("parenthesized_expression", "type", "as_pattern_target") and (inner := parts(node)):
        node = inner[0]
    return node


def undecorated(node: Node) -> Node:
    return field(node, "definition") if node.type == "decorated_definition" else node


def decorators(node: Node) -> list[Node]:
    children = node.named_children if node.type == "decorated_definition" else ()
    return [parts(child)[0] for child in children if child.type == "decorator"]


def is_async(node: Node) -> bool:
    first = node.child(0)
    return first is not None and first.type == "async"


def split_alias(node: Node) -> tuple[Node, Node | None]:
    """The two sides of `value as target`."""
    node = unwrap(node)
    if node.type == "as_pattern":
        return parts(node)[0], unwrap(field(node, "alias"))
    return node, None


def parameters(node: Node | None) -> list[ParameterNodes]:
    found: list[ParameterNodes] = []
    kind = "either"
    for child in parts(node) if node else ():
        shape = child.type
        if shape == "positional_separator":
            found = [parameter._replace(kind="positional") for parameter in found]
        elif shape == "keyword_separator":
            kind = "keyword"
        else:
            name = parts(child)[0] if shape.endswith("_parameter") else child
            annotation, default = child.child_by_field_name("type"), child.child_by_field_name("value")
            if name.type.endswith("splat_pattern"):
                stars = "*" if name.type == "list_splat_pattern" else "**"
                found.append(ParameterNodes(parts(name)[0], stars, annotation, default))
                kind = "keyword"
            else:
                found.append(ParameterNodes(name, kind, annotation, default))
    return found


def type_parameters(definition: Node) -> list[str]:
    """The names in `def f[T, *Ts]` or `class C[T: int]`."""
    listed = definition.child_by_field_name("type_parameters")
    names = []
    for node in parts(listed) if listed else ():
        while node.named_child_count:
            node = node.named_children[0]
        names.append(text(node))
    return names


def definitions(node: Node) -> Iterator[Node]:
    """The functions and classes of one scope, however deep in its compound statements."""
    pending = node.named_children[::-1]
    while pending:
        child = pending.pop()
        if child.type in DEFINITIONS:
            yield undecorated(child)
        elif child.type in COMPOUNDS:
            pending += child.named_children[::-1]


def errors_in(node: Node, *, with_bodies: bool = True) -> Iterator[Node]:
    """The outermost syntax errors, in order. One among type parameters does no harm, and is left out."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        elif node.has_error and node.type != "type_parameter":
            body = None if with_bodies or node.type not in DEFINITIONS else node.child_by_field_name("body")
            pending += [child for child in reversed(node.children) if child != body]


def first_error(node: Node) -> int:
    """The offset of the first syntax error in a node; of the node itself if it has none."""
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node.start_byte


def is_broken(node: Node, *, with_bodies: bool) -> bool:
    return next(errors_in(node, with_bodies=with_bodies), None) is not None
