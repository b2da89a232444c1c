"""The tree-sitter parser, and the ids of its node kinds and fields, which are quicker to compare than names."""

import re
from collections.abc import Callable
from typing import cast

import tree_sitter_java
from tree_sitter import Language, Node, Parser

GRAMMAR = Language(tree_sitter_java.language())
PARSER = Parser(GRAMMAR)

# Regular expressions for a block comment, and for a line comment or a string or character literal.
COMMENT = rb"/\*[^*]*+\*++(?:[^/*][^*]*+\*++)*+/"
OPAQUE = rb'//[^\n]*+|"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"|' + rb"'(?:[^'\\\n]++|\\.)*+'"
# In broken code, a comment that is not closed ends with the text and a string with its line.
LITERAL_OR_COMMENT = re.compile(rb"""%s|%s|/\*.*|["'][^\n]*+""" % (OPAQUE, COMMENT), re.DOTALL)


def kind(name: str) -> int:
    return cast(int, GRAMMAR.id_for_node_kind(name, True))


def kinds(names: str) -> frozenset[int]:
    return frozenset(map(kind, names.split()))


def _field(name: str) -> int:
    return cast(int, GRAMMAR.field_id_for_name(name))


ALTERNATIVE = _field("alternative")
ARGUMENTS = _field("arguments")
ARRAY = _field("array")
BODY = _field("body")
CONDITION = _field("condition")
CONSEQUENCE = _field("consequence")
CONSTRUCTOR = _field("constructor")
DECLARATOR = _field("declarator")
DIMENSIONS = _field("dimensions")
FIELD = _field("field")
INDEX = _field("index")
INIT = _field("init")
LEFT = _field("left")
NAME = _field("name")
OBJECT = _field("object")
OPERAND = _field("operand")
OPERATOR = _field("operator")
PARAMETERS = _field("parameters")
PATTERN = _field("pattern")
RESOURCES = _field("resources")
RIGHT = _field("right")
TYPE = _field("type")
TYPE_ARGUMENTS = _field("type_arguments")
TYPE_PARAMETERS = _field("type_parameters")
UPDATE = _field("update")
VALUE = _field("value")

BLOCK = kind("block")
CLASS_BODY = kind("class_body")
ENUM_CONSTANT = kind("enum_constant")
ERROR = kind("ERROR")
FIELD_ACCESS = kind("field_access")
IDENTIFIER = kind("identifier")
LAMBDA = kind("lambda_expression")
LOCAL_VARIABLE = kind("local_variable_declaration")
METHOD = kind("method_declaration")
METHOD_REFERENCE = kind("method_reference")
MODIFIERS = kind("modifiers")
PARENTHESES = kind("parenthesized_expression")
SPREAD_PARAMETER = kind("spread_parameter")
THIS = kind("this")

ANNOTATIONS = kinds("annotation marker_annotation")
CLASSES = kinds(
    "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration"
)
COMMENTS = kinds("line_comment block_comment")
CONSTRUCTORS = kinds("constructor_declaration compact_constructor_declaration")
FIELDS = kinds("field_declaration constant_declaration")
INITIALISERS = kinds("block static_initializer")
TYPES = kinds(
    "type_identifier scoped_type_identifier generic_type array_type annotated_type "
    "integral_type floating_point_type boolean_type void_type"
)
_ENUM_MEMBERS = kind("enum_body_declarations")

optional = Node.child_by_field_id
# A field that the grammar requires is there even after a syntax error, if only as a node of no width.
required = cast(Callable[[Node, int], Node], optional)


def text(node: Node, code: bytes) -> str:
    return code[node.start_byte : node.end_byte].decode()


def parts(node: Node) -> list[Node]:
    """The named children, without comments and skipped text."""
    return [child for child in node.named_children if not child.is_extra]


def members(body: Node, within_errors: bool = True) -> list[Node]:
    """What a class body or a file declares. A node of unparsed text comes before what can be saved from it."""
    found = []
    for child in body.named_children:
        kind_id = child.kind_id
        if kind_id not in COMMENTS:
            found.append(child)
            if kind_id == _ENUM_MEMBERS or (kind_id == ERROR and within_errors):
                found += members(child, within_errors)
    return found


def parameter_parts(parameter: Node) -> tuple[Node, Node]:
    """A formal parameter's type, and the node that holds its name and any brackets after that."""
    if parameter.kind_id != SPREAD_PARAMETER:
        return required(parameter, TYPE), parameter
    children = parts(parameter)
    return children[children[0].kind_id == MODIFIERS], children[-1]
