"""Formats Java code in the usual way, whatever their author's habits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from apimine.languages.java.syntax.grammar import LITERAL_OR_COMMENT
from apimine.languages.java.syntax.repair import parse
from apimine.languages.style import Text, Token, leaves

GAP = "// ..."
HOLE = "/* ... */"

_WIDTH = 96
_INDENT = "    "
_WRAPPERS = ((b"class A {\n", b"\n}"), (b"class A { A() {\n", b"\n} }"))  # for members, and for statements
_STRINGS = frozenset({"string_literal", "character_literal"})
_COMMENTS = frozenset({"line_comment", "block_comment"})
_CLASS_BODIES = frozenset({"class_body", "enum_body", "interface_body", "annotation_type_body"})
_BODIES = _CLASS_BODIES | {"block", "switch_block", "constructor_body"}
_ANNOTATIONS = frozenset({"annotation", "marker_annotation"})
_PARAMETERS = frozenset(
    {"formal_parameter", "spread_parameter", "catch_formal_parameter", "resource", "enhanced_for_statement"}
)
_NEVER_AFTER = frozenset({"(", "[", ".", "::", "@", "!", "~"})
_NEVER_BEFORE = frozenset({")", "[", "]", ".", "::", ",", ";", "..."})
_AFTER_BRACE = frozenset({"else", "catch", "finally", ")", ",", ";", "."})
_ANGLED = frozenset({"type_arguments", "type_parameters"})
_HUGGING = frozenset({"argument_list", "annotation_argument_list", "record_pattern_body"})
_LABELS = frozenset({"switch_block_statement_group", "labeled_statement"})
_LOOSE_OPERATORS = frozenset({"&&", "||", "?", ":", "+"})
_CONDITIONALS = frozenset({"if_statement", "while_statement"})
_FOR_LOOPS = frozenset({"for_statement", "enhanced_for_statement"})
_FOR_HEADS = frozenset({"for_statement", "resource_specification"})


class _Leaf(NamedTuple):
    """A token with what is around it, since asking a node for its parent walks down from the root."""

    node: Node
    kind: str
    group: Node
    parent: str  # the kind of `group`
    grandparent: str
    is_apart: bool = False  # an empty line stands above it
    is_first: bool = False  # of its line, as it follows a declaration's annotation


class _Word(NamedTuple):
    text: str
    is_spaced: bool  # from the word before
    break_rank: int  # 0 if a long line may not break before this word; else lower is better


def tokens(code: bytes) -> list[Token]:
    return list(leaves(parse(code), _STRINGS, _COMMENTS))


def texts(code: bytes) -> list[Text]:
    return [Text(*found.span(), found[0].startswith(b"/")) for found in LITERAL_OR_COMMENT.finditer(code)]


def formatted(code: str) -> str | None:
    for opening, closing in _WRAPPERS:
        wrapped = opening + code.encode() + closing
        root = parse(wrapped)
        if not root.has_error:
            found: list[_Leaf] = []
            _add_leaves(root, root.type, "", found)
            own = [leaf for leaf in found if len(opening) <= leaf.node.start_byte < len(wrapped) - len(closing)]
            return "\n".join(text for depth, words in _lines(own, wrapped) for text in _wrapped(words, _INDENT * depth))
    return None


def _lines(found: Sequence[_Leaf], code: bytes) -> list[tuple[int, list[_Word]]]:
    """Each statement or head of one, with its depth, before any wrapping."""
    lines: list[tuple[int, list[_Word]]] = []
    previous: _Leaf | None = None
    depth = nesting = 0
    outer_nesting: list[int] = []
    for leaf in found:
        node, kind, group, parent, grandparent, is_apart, _ = leaf
        start, end = node.byte_range
        if kind == "}" and parent in _BODIES:
            depth -= 1 + _has_groups(group)
            nesting = outer_nesting.pop() if outer_nesting else 0
        if previous is None or _starts_line(previous, leaf):
            is_after_field = (
                previous and previous.parent == "field_declaration" and kind != "}" and node.text != GAP.encode()
            )
            if previous and (is_apart or (is_after_field and b"\n\n" in code[previous.node.end_byte : start])):
                lines.append((0, [_Word("", False, 0)]))
            is_label = parent == "switch_label" and grandparent == "switch_block_statement_group"
            lines.append((depth - is_label, []))
        elif _starts_bare_body(previous, leaf) and b"\n" in code[previous.node.end_byte : start]:
            lines.append((lines[-1][0] + 1, []))
        is_spaced, rank = (_is_spaced(previous, leaf), _break_rank(previous, leaf, nesting)) if previous else (False, 0)
        if previous and (unparsed := code[previous.node.end_byte : start]).strip():  # blanked by `syntax/repair.py`
            start, is_spaced = start - len(unparsed.lstrip()), unparsed[:1].isspace()
        lines[-1][1].append(_Word(code[start:end].decode(errors="replace"), is_spaced, rank))
        if kind == "{" and parent in _BODIES:
            depth += 1 + _has_groups(group)
            outer_nesting.append(nesting)
            nesting = 0
        nesting += (kind == "(") - (kind == ")")
        previous = leaf
    return lines


def _wrapped(words: Sequence[_Word], indent: str) -> Iterator[str]:
    continuation = indent + 2 * _INDENT
    while words:
        column, best = len(indent), 0
        for position, word in enumerate(words):
            if column > _WIDTH and best:
                break
            worthwhile = word.break_rank and column > len(continuation) + len(_INDENT)
            if position and worthwhile and (not best or word.break_rank <= words[best].break_rank):
                best = position
            column += word.is_spaced + len(word.text.partition("\n")[0])
        count = best if best and column > _WIDTH else len(words)
        yield indent + words[0].text + "".join([" " * word.is_spaced + word.text for word in words[1:count]])
        words, indent = words[count:], continuation


def _add_leaves(group: Node, parent: str, grandparent: str, found: list[_Leaf]) -> None:
    before: Node | None = None
    for node in group.children:
        kind, first = node.type, len(found)
        if node.child_count and kind not in _STRINGS:
            _add_leaves(node, kind, parent, found)
        else:
            found.append(_Leaf(node, kind, group, parent, grandparent))
        if before and _is_annotated(before, parent, grandparent):
            found[first] = found[first]._replace(is_first=True)
        elif before and parent in (*_CLASS_BODIES, "enum_body_declarations") and _are_apart(before, node):
            found[first] = found[first]._replace(is_apart=True)
        before = node


def _is_annotated(before: Node, parent: str, grandparent: str) -> bool:
    """Whether a node follows an annotation that has a line of its own, as all have but those on parameters."""
    if before.type == "modifiers":
        return all(each.type in _ANNOTATIONS for each in before.children) and parent not in _PARAMETERS
    return before.type in _ANNOTATIONS and parent == "modifiers" and grandparent not in _PARAMETERS


def _are_apart(before: Node, member: Node) -> bool:
    """An empty line separates the members of a class, but not plain fields, nor a comment from what it is about."""
    if (
        not ((before.is_named or before.type == ";") and member.is_named)
        or before.type in _COMMENTS
        or member.text == GAP.encode()
    ):
        return False
    if before.type == ";":  # after the constants of an enum
        return True
    is_plain = [
        each.type.startswith(("field", "enum_", "constant")) and (each.text or b"")[:1] != b"@"
        for each in (before, member)
    ]
    return not all(is_plain)


def _has_groups(body: Node) -> bool:
    """Whether a switch has `case x:` labels, whose statements are indented once more."""
    return body.type == "switch_block" and any(child.type == "switch_block_statement_group" for child in body.children)


def _starts_line(previous: _Leaf, leaf: _Leaf) -> bool:
    before, parent, kind = previous.kind, previous.parent, leaf.kind
    if leaf.is_first or "line_comment" in (kind, before) or (kind == "}" and leaf.parent in _BODIES):
        return True
    if before == ";":
        is_initialiser = parent == "local_variable_declaration" and previous.grandparent == "for_statement"
        return parent not in _FOR_HEADS and not is_initialiser
    if before == "}" and parent in _BODIES:
        return kind not in _AFTER_BRACE and not (kind == "while" and leaf.parent == "do_statement")
    if before == ":":
        return parent in _LABELS and kind != "{"
    return (before == "{" and parent in _BODIES) or (before == "," and parent == "enum_body")


def _starts_bare_body(previous: _Leaf, leaf: _Leaf) -> bool:
    """The statement of an `if`, an `else` or a loop that has no braces."""
    is_after_condition = previous.parent == "parenthesized_expression" and previous.grandparent in _CONDITIONALS
    ends_head = previous.kind == ")" and (is_after_condition or previous.parent in _FOR_LOOPS)
    return leaf.kind not in ("{", ";") and (ends_head or (previous.kind == "else" and leaf.kind != "if"))


def _is_spaced(previous: _Leaf, leaf: _Leaf) -> bool:
    before, kind = previous.kind, leaf.kind
    if before in _NEVER_AFTER or kind in _NEVER_BEFORE:
        return False
    outside, parent = previous.parent, leaf.parent
    if kind == "(":
        is_declaration = parent == "formal_parameters" and leaf.grandparent != "lambda_expression"
        if parent in (*_HUGGING, "annotation_type_element_declaration") or is_declaration:
            return False
    if kind == "<" and outside == "modifiers":
        return True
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
    if before == ";" or kind == "throws":
        return 1
    is_operator = leaf.parent in ("binary_expression", "ternary_expression") and not leaf.node.is_named
    if is_operator or before == ",":
        is_tight = is_operator and kind not in _LOOSE_OPERATORS
        return 0 if previous.parent in _ANGLED else 3 * nesting + 2 + is_tight
    if kind == "." and before == ")":
        return 3 * nesting + 3
    opens_list = before == "(" and kind != ")" and previous.parent in (*_HUGGING, "formal_parameters")
    return 3 * nesting + 4 if opens_list else 0
