"""Formats Java statements in the usual way, whatever their author's habits."""

import re
from typing import NamedTuple

from tree_sitter import Node

from apimine.languages.java.grammar import PARSER
from apimine.languages.java.outline import COMMENT, OPAQUE
from apimine.languages.style import Line, Text, Token, Word, leaves

GAP = "// ..."
HOLE = "/* ... */"

_OPENING, _CLOSING = b"class A { A() {\n", b"\n} }"
_STRINGS = frozenset({"string_literal", "character_literal"})
_COMMENTS = frozenset({"line_comment", "block_comment"})
_BODIES = frozenset({"block", "class_body", "switch_block", "constructor_body", "enum_body", "interface_body"})
_NEVER_AFTER = frozenset({"(", "[", ".", "::", "@", "!", "~"})
_NEVER_BEFORE = frozenset({")", "[", "]", ".", "::", ",", ";", "..."})
_AFTER_BRACE = frozenset({"else", "catch", "finally", ")", ",", ";", "."})
_ANGLED = frozenset({"type_arguments", "type_parameters"})
_HUGGING = frozenset({"argument_list", "annotation_argument_list", "record_pattern_body"})
_LABELS = frozenset({"switch_block_statement_group", "labeled_statement"})
_TERMS = frozenset({"identifier", "method_invocation", "field_access", "array_access", "string_literal"})
_WHOLE_VALUES = frozenset({"variable_declarator", "argument_list", "assignment_expression", "parenthesized_expression"})
_LOOSE_OPERATORS = frozenset({"&&", "||", "?", ":", "+"})
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
_FOR_HEADS = frozenset({"for_statement", "resource_specification"})
# In broken code, a comment that is not closed ends with the text and a string with its line.
_TEXT = re.compile(rb"""%s|%s|/\*.*|["'][^\n]*+""" % (OPAQUE, COMMENT), re.DOTALL)


class _Leaf(NamedTuple):
    """A token with what is around it, since asking a node for its parent walks down from the root."""

    node: Node
    kind: str
    group: Node
    parent: str  # the kind of `group`
    grandparent: str


def tokens(code: bytes) -> list[Token]:
    return list(leaves(PARSER.parse(code).root_node, _STRINGS, _COMMENTS))


def texts(code: bytes) -> list[Text]:
    return [Text(*found.span(), found[0].startswith(b"/")) for found in _TEXT.finditer(code)]


def lines(code: bytes) -> list[Line] | None:
    wrapped = _OPENING + code + _CLOSING
    root = PARSER.parse(wrapped).root_node
    if root.has_error:
        return None
    found: list[_Leaf] = []
    _add_leaves(root, root.type, "", found)
    result: list[Line] = []
    previous: _Leaf | None = None
    depth = nesting = 0
    outer_nesting: list[int] = []
    for leaf in found:
        node, kind, group, parent, grandparent = leaf
        start, end = node.byte_range
        text, at = wrapped[start:end].decode(errors="replace"), start - len(_OPENING)
        if not 0 <= at < len(code) or (kind in _COMMENTS and text not in (GAP, HOLE)) or _is_needless(leaf):
            continue
        if kind == "}" and parent in _BODIES:
            depth -= 1 + _has_groups(group)
            nesting = outer_nesting.pop() if outer_nesting else 0
        if previous is None or _starts_line(previous, leaf):
            is_label = parent == "switch_label" and grandparent == "switch_block_statement_group"
            result.append(Line(depth - is_label, []))
        is_spaced = previous is not None and _is_spaced(previous, leaf)
        result[-1].words.append(Word(at, text, is_spaced, _break_rank(previous, leaf, nesting) if previous else 0))
        if kind == "{" and parent in _BODIES:
            depth += 1 + _has_groups(group)
            outer_nesting.append(nesting)
            nesting = 0
        nesting += (kind == "(") - (kind == ")")
        previous = leaf
    return result


def _add_leaves(group: Node, parent: str, grandparent: str, found: list[_Leaf]) -> None:
    for node in group.children:
        kind = node.type
        if node.child_count and kind not in _STRINGS:
            _add_leaves(node, kind, parent, found)
        else:
            found.append(_Leaf(node, kind, group, parent, grandparent))


def _is_needless(leaf: _Leaf) -> bool:
    """Whether it is a parenthesis around a single term or a whole value, or casts a variable's value to Object."""
    token, _, group, parent, outside = leaf
    if parent == "cast_expression" and outside == "variable_declarator":
        return group.children[1].text == b"Object" and token in group.children[:3]
    if parent != "parenthesized_expression" or token.is_named:
        return False
    if outside.endswith("_statement") or outside == "switch_expression":
        return False
    inside = group.named_children[-1].type
    if outside == "binary_expression" and _operator(group.parent) in ("&&", "||"):
        return inside in (*_TERMS, "unary_expression") or _operator(group.named_children[-1]) in _COMPARISONS
    return inside in _TERMS or (outside in _WHOLE_VALUES and inside != "assignment_expression")


def _operator(node: Node | None) -> str:
    operator = node and node.child_by_field_name("operator")
    return operator.type if operator else ""


def _has_groups(body: Node) -> bool:
    """Whether a switch has `case x:` labels, whose statements are indented once more."""
    return body.type == "switch_block" and any(child.type == "switch_block_statement_group" for child in body.children)


def _starts_line(previous: _Leaf, leaf: _Leaf) -> bool:
    before, parent, kind = previous.kind, previous.parent, leaf.kind
    if "line_comment" in (kind, before) or (kind == "}" and leaf.parent in _BODIES):
        return True
    if before == ";":
        is_initialiser = parent == "local_variable_declaration" and previous.grandparent == "for_statement"
        return parent not in _FOR_HEADS and not is_initialiser
    if before == "}" and parent in _BODIES:
        return kind not in _AFTER_BRACE and not (kind == "while" and leaf.parent == "do_statement")
    if before == ":":
        return parent in _LABELS and kind != "{"
    is_override = parent == "marker_annotation" and previous.node.text == b"Override"
    return (before == "{" and parent in _BODIES) or is_override


def _is_spaced(previous: _Leaf, leaf: _Leaf) -> bool:
    before, kind = previous.kind, leaf.kind
    if before in _NEVER_AFTER or kind in _NEVER_BEFORE:
        return False
    outside, parent = previous.parent, leaf.parent
    if kind == "(":
        is_declaration = parent == "formal_parameters" and leaf.grandparent != "lambda_expression"
        if parent in _HUGGING or is_declaration:
            return False
    if (kind in ("<", ">") and parent in _ANGLED) or (before == "<" and outside in _ANGLED):
        return False
    if before == ">" and outside == "type_arguments" and previous.grandparent == "method_invocation":
        return False
    if (before == "{" and outside not in _BODIES) or (kind == "}" and parent not in _BODIES):
        return False
    is_operator = outside in ("unary_expression", "update_expression") and not previous.node.is_named
    if is_operator and previous.node.next_sibling:
        return kind == before
    if kind in ("++", "--") and leaf.node.prev_sibling:
        return False
    return not (kind == ":" and parent in _LABELS)


def _break_rank(previous: _Leaf, leaf: _Leaf, nesting: int) -> int:
    """Long lines break as far outside as they can: first at operators and commas, then in chains, then after `(`."""
    before, kind = previous.kind, leaf.kind
    if before == ";":
        return 1
    is_operator = leaf.parent in ("binary_expression", "ternary_expression") and not leaf.node.is_named
    if is_operator or before == ",":
        is_tight = is_operator and kind not in _LOOSE_OPERATORS
        return 0 if previous.parent in _ANGLED else 3 * nesting + 2 + is_tight
    if kind == "." and before == ")":
        return 3 * nesting + 3
    return 3 * nesting + 4 if before == "(" and kind != ")" and previous.parent in _HUGGING else 0
