"""Formats Python statements evenly, whatever their author's habits."""

from tree_sitter import Node

from apimine.languages.python.syntax import parse
from apimine.languages.style import WIDTH, Line, Text, Token, Word, leaves

_MAX_DEPTH = 200  # of the tree; finding the parent of a node takes time in proportion
_STRINGS = frozenset({"string"})
_COMMENTS = frozenset({"comment", "line_continuation"})
_OPENERS = frozenset("([{")
_CLOSERS = frozenset(")]}")
_HOLDERS = frozenset({"module", "block", "decorated_definition"})
_CLAUSES = frozenset({"elif_clause", "else_clause", "except_clause", "finally_clause"})
_TIGHT_EQUALS = frozenset({"keyword_argument", "default_parameter", "keyword_pattern"})
_TERMS = frozenset({"identifier", "attribute", "call", "subscript"})
_BRACKETED = frozenset({"string", "list", "dictionary", "set", "list_comprehension", "dictionary_comprehension"})
_WHOLE_VALUES = frozenset({"if_statement", "elif_clause", "while_statement", "assignment", "argument_list"})
_NEEDS_PARENTHESES = frozenset({"named_expression", "yield", "list_splat"})
_FUNCTIONS = frozenset({"function_definition", "lambda"})
_SPACED = frozenset({"assignment", "augmented_assignment", "comparison_operator", "named_expression"})


def tokens(code: bytes) -> list[Token]:
    return list(leaves(parse(code), _STRINGS, _COMMENTS))


def texts(code: bytes) -> list[Text]:
    return [Text(start, end, kind == "comment") for start, end, kind, _ in tokens(code) if kind != "code"]


def lines(code: bytes) -> list[Line] | None:
    root = parse(code)
    if root.has_error or _is_too_deep(root):
        return None
    result: list[Line] = []
    previous: Node | None = None
    keywords: set[str] = set()  # of those outside any function
    nesting, owes_space = 0, False
    for start, end, kind, node in leaves(root, _STRINGS, _COMMENTS):
        if kind == "comment" or node.type == ";":
            continue
        if node.type.isalpha() and not node.is_named and not _is_in_function(node):
            keywords.add(node.type)
        depth = None if nesting else _depth_if_first(node)
        if depth is not None or not result:
            result.append(Line(depth or 0, []))
        words = result[-1].words
        if (
            node.type in _CLOSERS
            and previous
            and previous.type == ","
            and previous.end_point.row < node.start_point.row
            and not _needs_comma(node)
        ):
            words.pop()
        is_spaced = previous is not None and _is_spaced(previous, node)
        if _is_needless(node):
            owes_space |= node.type == "(" and (is_spaced or (previous is not None and previous.type.isalpha()))
        else:
            words.append(
                Word(start, code[start:end].decode(), is_spaced or owes_space, _break_rank(previous, node, nesting))
            )
            nesting += (node.type in _OPENERS) - (node.type in _CLOSERS)
            owes_space = False
        previous = node
    return _enclosed(result, keywords)


def _is_too_deep(root: Node) -> bool:
    level = [root]
    for _ in range(_MAX_DEPTH):
        level = [child for node in level for child in node.named_children]
    return bool(level)


def _enclosed(body: list[Line], keywords: set[str]) -> list[Line]:
    """Some statements are valid only in a function."""
    if keywords.isdisjoint({"return", "yield", "await", "async"}):
        return body
    head = "async def example():" if keywords & {"await", "async"} else "def example():"
    return [Line(0, [Word(-1, head, False, 0)]), *(Line(line.depth + 1, line.words) for line in body)]


def _is_in_function(token: Node) -> bool:
    node = token.parent
    while node is not None and node.type not in _FUNCTIONS:
        node = node.parent
    return node is not None


def _is_needless(token: Node) -> bool:
    """Whether it is a parenthesis around a single term, or around a whole value that needs no line break."""
    group = token.parent
    if token.type not in ("(", ")") or group is None:
        return False
    if group.type == "tuple_pattern":
        return _parent(group) in ("assignment", "for_statement") and group.named_child_count > 1 and _fits(group)
    if group.type != "parenthesized_expression":
        return False
    inside = next(child.type for child in group.named_children if child.type not in _COMMENTS)
    is_short = _fits(group)
    if inside == "call" and _parent(group) == "assignment":
        # A single call can break in its own parentheses; a chain of them needs the outer ones.
        return b"(" not in (group.named_children[0].children[0].text or b"") or is_short
    is_whole = _parent(group) in _WHOLE_VALUES and inside not in _NEEDS_PARENTHESES
    is_argument = is_whole and _parent(group) == "argument_list"
    return inside in _BRACKETED or is_argument or (is_short and (inside in _TERMS or is_whole))


def _fits(group: Node) -> bool:
    """Whether the line needs no break in it, as far as can be told before the layout."""
    holder = group.parent
    if holder and holder.type == "assignment" and holder.start_point.column + _length(holder) <= WIDTH:
        return True
    return _length(group) < WIDTH * 2 // 3


def _length(node: Node) -> int:
    return len(b" ".join((node.text or b"").split()))


def _depth_if_first(token: Node) -> int | None:
    """The indentation level, if the token starts a statement or a clause."""
    node, depth, is_first = token, 0, False
    while (parent := node.parent) is not None:
        is_first |= node.start_byte == token.start_byte and (parent.type in _HOLDERS or node.type in _CLAUSES)
        depth += parent.type == "block"
        node = parent
    return depth if is_first else None


def _parent(node: Node) -> str:
    return node.parent.type if node.parent else ""


def _needs_comma(closer: Node) -> bool:
    holder = closer.parent
    return (
        holder is not None
        and holder.type in ("tuple", "subscript", "tuple_pattern")
        and sum(child.type == "," for child in holder.children) == 1
    )


def _is_spaced(previous: Node, node: Node) -> bool:
    if previous.type in _OPENERS or node.type in _CLOSERS or node.type == ",":
        return False
    if previous.type in _CLOSERS and node.type.isalpha():
        return True
    if node.type == ":" and _parent(node) != "slice":
        return False
    for sign in (previous, node):
        if not sign.is_named and sign.type[-1:] in "=<>":
            if _parent(sign) in _TIGHT_EQUALS:
                return False
            if _parent(sign) in _SPACED:
                return True
        if not sign.is_named and sign.type != "**" and _parent(sign) == "binary_operator":
            return True
    if previous.type == "," or (previous.type == ":" and _parent(previous) == "pair"):
        return True
    is_attached = (node.type == "." and _parent(node) == "attribute") or (
        _parent(node) == "argument_list" and node.type == "("
    )
    return previous.end_byte < node.start_byte and not is_attached


def _break_rank(previous: Node | None, node: Node, nesting: int) -> int:
    """A line can break only inside brackets, and does so as far outside as it can."""
    if previous is None or not nesting or node.type in _CLOSERS:
        return 0
    if previous.type == "," or node.type in ("for", "if", "and", "or") or previous.type == node.type == "string":
        return 2 * nesting
    return 2 * nesting + 1 if previous.type in _OPENERS or (node.type == "." and previous.type == ")") else 0
