"""Reads the few constructs that carry a value from the syntax tree of a file, for Java and Python alike.

The shared form will not do here: it holds one function, without annotations, defaults or commented-out code.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from apimine.languages import vocabulary_of
from apimine.redaction.shapes import HOLE

STRINGS = frozenset({"string", "string_literal", "character_literal"})
NUMBERS = frozenset({"integer", "decimal_integer_literal", "hex_integer_literal"})
COMMENTS = frozenset({"comment", "line_comment", "block_comment"})
CALLS = frozenset({
    "call", "method_invocation", "object_creation_expression", "explicit_constructor_invocation", "enum_constant",
    "annotation",
})  # fmt: skip
LISTS = frozenset({
    "list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern", "list_pattern", "array_initializer",
    "element_value_array_initializer",
})  # fmt: skip
FUNCTIONS = frozenset({"function_definition", "method_declaration", "constructor_declaration", "record_declaration"})
# The fields that hold what is named and its value.
BINDINGS = {
    **dict.fromkeys(("assignment", "augmented_assignment", "assignment_expression"), ("left", "right")),
    **dict.fromkeys(("for_statement", "for_in_clause"), ("left", "right")),
    **dict.fromkeys(("variable_declarator", "resource", "enhanced_for_statement"), ("name", "value")),
    **dict.fromkeys(("named_expression", "default_parameter", "typed_default_parameter"), ("name", "value")),
    "annotation_type_element_declaration": ("name", "value"),
}
PAIRS = {"pair": ("key", "value"), "element_value_pair": ("key", "value"), "keyword_argument": ("name", "value")}
MEMBERS = {"attribute": ("object", "attribute"), "field_access": ("object", "field")}
INDEXES = {"subscript": ("value", "subscript"), "array_access": ("array", "index")}
ARGUMENT_LISTS = frozenset({"argument_list", "annotation_argument_list"})

_TOKENS = STRINGS | NUMBERS | COMMENTS
_LONGEST_UNCLOSED = 1000  # characters
_TOKEN_START = re.compile(r"""["'#]|/[/*]|\b\d""")
_OPENING = re.compile(r"""[A-Za-z]{0,2}("{3}|'{3}|"|')""")
_NEARBY = 300  # characters
_NAME = re.compile(r"[A-Za-z_$][\w$]*")


class Fragment(NamedTuple):
    """A stretch of a template: text of a literal from `start` on, or a `HOLE` for the value of `node`."""

    node: Node
    start: int
    text: str


class Argument(NamedTuple):
    """Of a call; also an element of a list or an entry of a dictionary."""

    value: Node
    keyword: str = ""


class Call(NamedTuple):
    name: str  # for a construction, the class
    at: int  # where the name starts
    receiver: Node | None
    arguments: list[Argument]


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def fields(node: Node, names: tuple[str, str]) -> tuple[Node | None, Node | None]:
    return node.child_by_field_name(names[0]), node.child_by_field_name(names[1])


def operator_of(node: Node) -> str:
    if node.type == "concatenated_string":
        return "+"
    sign = node.child_by_field_name("operator") or node.child_by_field_name("operators")
    return sign.type if sign else ""


class Source:
    """A parsed file. `text` has one character for each byte, so that offsets are the same in both."""

    def __init__(self, language: str, code: bytes) -> None:
        self.language = language
        self.text = code.decode("ascii", "surrogateescape")
        self.root = vocabulary_of(language).parse(code)
        self._parents: dict[Node, Node | None] = {}
        self._names: dict[Node, dict[str, list[int]]] = {}
        self._definitions: dict[str, list[Node]] = {}

    def text_of(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]

    def before(self, node: Node, length: int) -> str:
        return self.text[max(node.start_byte - length, 0) : node.start_byte]

    def around(self, node: Node) -> str:
        return self.before(node, _NEARBY) + self.text[node.end_byte : node.end_byte + _NEARBY]

    def parent(self, node: Node) -> Node | None:
        """tree-sitter finds a parent by walking down from the root, which is slow in a long chain of sums or calls."""
        if node not in self._parents:
            self._parents[node] = node.parent
        return self._parents[node]

    def tokens(self, start: int, end: int) -> Iterator[tuple[int, int, Node | None]]:
        """The strings, numbers and comments that start in a range. A string that is not closed has no node."""
        signs = [found.start() for found in _TOKEN_START.finditer(self.text, start, end)]
        pending = [self.root.descendant_for_byte_range(start, end) or self.root]
        while pending:
            node = pending.pop()
            at = bisect_left(signs, node.start_byte)
            if at == len(signs) or signs[at] >= node.end_byte:
                continue
            if node.type in _TOKENS:
                yield node.start_byte, node.end_byte, node
            elif children := node.children:
                self._parents.update(dict.fromkeys(children, node))
                pending += reversed(children)
            elif self.root.has_error and self.text.startswith(('"', "'", "/*"), signs[at]):
                line = self.text[signs[at] : min(signs[at] + _LONGEST_UNCLOSED, end)].partition("\n")[0]
                yield signs[at], signs[at] + len(line), None

    def fragments(self, node: Node) -> list[Fragment]:
        """A string's text without its quotes, with holes for the fields of an f-string. Any other node is one hole."""
        opening = _OPENING.match(self.text, node.start_byte) if node.type in STRINGS else None
        if opening is None:
            return [Fragment(node, node.start_byte, HOLE)]
        found, at = [], opening.end()
        for field in node.named_children if "f" in opening[0].lower() else ():
            if field.type == "interpolation" and (value := field.child_by_field_name("expression")):
                found += [Fragment(node, at, self.text[at : field.start_byte]), Fragment(value, value.start_byte, HOLE)]
                at = field.end_byte
        return [*found, Fragment(node, at, self.text[at : node.end_byte].removesuffix(opening[1]))]

    def content(self, node: Node) -> str:
        """The text of a string; empty for anything else."""
        return "".join(fragment.text for fragment in self.fragments(node)) if node.type in STRINGS else ""

    def operands(self, node: Node) -> list[Node]:
        """What `a + b + c` and adjacent strings join, in order. For any other node, the node itself."""
        found, pending = [], [node]
        while pending:
            node = pending.pop()
            if operator_of(node) == "+" or node.type == "parenthesized_expression":
                pending += reversed(parts(node))
            else:
                found.append(node)
        return found

    def call(self, node: Node) -> Call:
        name, receiver = fields(node, ("name", "object"))
        if name is None:
            name = node.child_by_field_name("function") or node.child_by_field_name("type")
            if name and name.type in MEMBERS:
                receiver, name = fields(name, MEMBERS[name.type])
        listed = node.child_by_field_name("arguments")
        arguments = (
            [] if listed is None else self.entries(listed) if listed.type in ARGUMENT_LISTS else [Argument(listed)]
        )
        if name is None or name.type in CALLS:
            return Call("", node.start_byte, name, arguments)
        written = self.text[name.start_byte : min(name.end_byte, name.start_byte + 200)].partition("<")[0]
        simple = written.rpartition(".")[2]
        return Call(simple, name.start_byte + len(written) - len(simple), receiver, arguments)

    def entries(self, node: Node) -> list[Argument]:
        """Of an argument list, a list or a dictionary."""
        found = []
        for part in parts(node):
            key, value = fields(part, PAIRS[part.type]) if part.type in PAIRS else (None, part)
            if value:
                found.append(Argument(value, self.name_of(key)))
        return found

    def name_of(self, node: Node | None) -> str:
        """What a value is called: `password` for `self.password`, `row["password"]` and `row.get("password")`."""
        while node is not None:
            if node.type == "identifier":
                return self.text_of(node)
            if node.type in STRINGS:
                text = self.content(node)
                is_sentence = text.count(" ") > 1 and not text.rstrip().endswith(":")  # a prompt names its answer
                return "" if len(text) > 100 or is_sentence or re.search(r"[%{/\0]", text) else text
            if node.type in CALLS:
                call = self.call(node)
                if (
                    call.arguments
                    and call.arguments[-1].value.type in STRINGS
                    and call.name.startswith(("get", "find", "input", "read", "prompt"))
                ):
                    node = call.arguments[0].value
                elif call.receiver and re.fullmatch(
                    r"r?strip|trim|lower|toString|getText|text|get|[de][en]code", call.name
                ):
                    node = call.receiver
                else:
                    return call.name
            else:
                names = MEMBERS.get(node.type) or INDEXES.get(node.type)
                node = fields(node, names)[1] if names else None
        return ""

    def function_around(self, node: Node) -> Node | None:
        found = None
        outer: Node | None = self.root
        while outer is not None and outer != node:
            found = outer if outer.type in FUNCTIONS else found
            outer = outer.child_with_descendant(node)
        return found

    def occurrences(self, name: str, scope: Node) -> Iterator[Node]:
        """The identifiers with this name in a function or in the whole file."""
        if scope not in self._names:
            self._names[scope] = defaultdict(list)
            for found in _NAME.finditer(self.text, scope.start_byte, scope.end_byte):
                self._names[scope][found[0]].append(found.start())
        for at in self._names[scope].get(name, ()):
            node = scope.descendant_for_byte_range(at, at + len(name))
            if node and node.type == "identifier":
                yield node

    def constant(self, node: Node) -> Node:
        """The string that a variable is first given in the file; otherwise the node itself."""
        for use in islice(self.occurrences(self.text_of(node), self.root), 3) if node.type == "identifier" else ():
            value = (
                fields(use.parent, BINDINGS[use.parent.type])[1] if use.parent and use.parent.type in BINDINGS else None
            )
            if value and value.type in STRINGS:
                return value
        return node

    def definitions(self, name: str) -> list[Node]:
        """The functions and constructors of this name in the file. A data class stands for its constructor."""
        if name not in self._definitions:
            self._definitions[name] = list(self._find_definitions(name))
        return self._definitions[name]

    def _find_definitions(self, name: str) -> Iterator[Node]:
        for node in self.occurrences(name, self.root):
            owner = node.parent
            if owner and owner.type == "class_definition":
                yield next((found.parent for found in self.occurrences("__init__", owner) if found.parent), owner)
            elif owner and owner.type in FUNCTIONS:
                yield owner

    def parameters(self, function: Node) -> list[str]:
        if function.type == "class_definition":
            return re.findall(r"(?m)^[ \t]+(\w+): ", self.text_of(function))
        listed = function.child_by_field_name("parameters")
        named = [part.child_by_field_name("name") or part for part in (parts(listed) if listed else ())]
        names = [found[0] for part in named if (found := _NAME.search(self.text_of(part)))]
        return names[1:] if names[:1] in (["self"], ["cls"]) else names
