"""Python's syntax in the common vocabulary."""

import builtins
import keyword

from tree_sitter import Node

from apimine.languages.python.syntax import grammar
from apimine.languages.vocabulary import Rule, Term, Translator, Vocabulary, operation, plain, term, updated

_BUILTINS = frozenset(dir(builtins))
# Receivers that only say where a function lives.
_NAMESPACES = {b"math", b"itertools", b"collections", b"functools", b"heapq", b"bisect", b"sys", b"sys.stdin"}
_CALLS = {"add": "append", "sorted": "sort", "reversed": "reverse", "popleft": "pop", "index": "find", "fabs": "abs"}


def _functions(root: Node) -> list[Node]:
    """A script without functions counts as one."""
    found, pending = [], [*grammar.definitions(root)][::-1]
    while pending:
        node = pending.pop()
        if node.type == "function_definition":
            found.append(node)
        elif body := node.child_by_field_name("body"):
            pending += [*grammar.definitions(body)][::-1]
    return found or [root]


def _function(t: Translator, node: Node) -> Term:
    listed = node.child_by_field_name("parameters")
    names = [parameter.name for parameter in grammar.parameters(None if listed and listed.has_error else listed)]
    return t.definition(node, [name for name in names if t.text(name) not in ("self", "cls")])


def _identifier(t: Translator, node: Node) -> Term:
    name = t.text(node)
    if name in ("self", "cls"):
        return term("this", node)
    return term("name" if name[:1].isupper() or name in _BUILTINS else "variable", node, (), name)


def _statement(t: Translator, node: Node) -> list[Term]:
    return [item for item in t.all(node.named_children) if item.kind != "string"]  # not docstrings


def _assignment(t: Translator, node: Node) -> Term | list[Term]:
    if node.child_by_field_name("right") is None:
        return []
    return term("assign", node, [t.field(node, "left"), t.field(node, "right")])


def _binary(t: Translator, node: Node) -> Term:
    made = t.binary(node)
    match made:
        case Term("*", children=[Term("list", children=[_]), size] | [size, Term("list", children=[_])]):
            return term("array", node, [size])
    return made


def _comparison(t: Translator, node: Node) -> Term:
    operands = t.all(node.named_children)
    tests = []
    for sign, left, right in zip(node.children_by_field_name("operators"), operands, operands[1:], strict=False):
        test = operation(sign.type.replace("not in", "in"), node, [left, right])
        tests.append(term("not", node, [test]) if sign.type == "not in" else test)
    return tests[0] if len(tests) == 1 else term("and", node, tests)


def _if(t: Translator, node: Node) -> Term:
    otherwise: list[Term] = []
    for arm in reversed(node.children_by_field_name("alternative")):
        if arm.type == "else_clause":
            otherwise = [t.block(arm, "body")]
        else:
            inner = term("if", arm, [t.field(arm, "condition"), t.block(arm, "consequence"), *otherwise])
            otherwise = [term("block", arm, [inner])]
    return term("if", node, [t.field(node, "condition"), t.block(node, "consequence"), *otherwise])


def _for(t: Translator, node: Node) -> list[Term]:
    loop = term("each", node, [t.field(node, "left"), t.field(node, "right"), t.block(node, "body")])
    return [loop, *t.fields(node, "alternative")]


def _while(t: Translator, node: Node) -> list[Term]:
    return [term("loop", node, [t.field(node, "condition"), t.block(node, "body")]), *t.fields(node, "alternative")]


def _comprehension(t: Translator, node: Node) -> Term:
    body = t.field(node, "body")
    clauses = [child for child in node.named_children if child.type in ("for_in_clause", "if_clause")]
    for clause in reversed(clauses):
        is_loop = clause.type == "for_in_clause"
        head = [t.field(clause, "left"), t.field(clause, "right")] if is_loop else t.all(clause.named_children)
        body = term("each" if is_loop else "if", clause, [*head, term("block", body, [body])])
    if body.kind == "each":
        item, source, block = body.children
        match block.children[0], source:
            case Term("variable", detail=name), _ if name == item.detail:
                return source
            case Term("call", children=[Term(children=(), detail=name)]) as call, _ if name == item.detail:
                return term("call", node, [term("name", call, (), call.detail), source], "map")
            case Term("number" | "boolean" | "null" | "array") as fill, Term("range", children=[_, size]):
                return term("array", node, [size, *fill.children])
    return term("comprehension", node, [body])


def _call(t: Translator, node: Node) -> Term:
    callee, arguments = node.child_by_field_name("function"), t.fields(node, "arguments")
    if callee is not None and callee.type == "attribute":
        holder = grammar.field(callee, "object")
        is_namespace = holder.end_byte - holder.start_byte < 12 and holder.text in _NAMESPACES
        name = t.text(callee.child_by_field_name("attribute"))
        return t.call(node, name, [] if is_namespace else t.all((holder,)), arguments)
    if callee is None or callee.type != "identifier":
        return term("call", node, [*t.all((callee,)), *arguments])
    match t.text(callee), arguments:
        case "range", [stop]:
            return term("range", node, [term("number", node, (), "0"), stop])
        case "range", _:
            return term("range", node, arguments)
        case "list" | "tuple", [whole]:
            return whole
        case ("list" | "dict") as kind, []:
            return term(kind, node)
        case "super", _:
            return term("this", node)
        case "isinstance", [value, cls]:
            return term("instanceof", node, [value], plain(cls.detail))
    return t.call(node, t.text(callee), (), arguments)


def _subscript(t: Translator, node: Node) -> Term:
    return term("index", node, [t.field(node, "value"), *t.fields(node, "subscript")])


def _string(t: Translator, node: Node) -> Term:
    if not any(child.type == "interpolation" for child in node.named_children):
        return t.string(node)
    return term("+", node, t.all(node.named_children))


def _choice(t: Translator, node: Node) -> Term:
    parts = t.all(node.named_children)
    return term("choice", node, [*parts[1:2], *parts[:1], *parts[2:]])


def _alias(t: Translator, node: Node) -> Term:
    return term("assign", node, [t.field(node, "alias"), *(t.all(node.named_children[:1]) or [term("null", node)])[:1]])


def _headed(kind: str) -> Rule:
    def rule(t: Translator, node: Node) -> Term:
        body = node.child_by_field_name("body")
        parts = [[t.block(node, "body")] if child == body else t.all((child,)) for child in node.named_children]
        return term(kind, node, [item for part in parts for item in part])

    return rule


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("function_definition", "lambda"), _function),
    **dict.fromkeys(("integer", "float"), Translator.number),
    **dict.fromkeys(("true", "false"), Translator.boolean),
    **{f"{kind}_comprehension": _comprehension for kind in ("list", "set", "dictionary")},
    "generator_expression": _comprehension,
    "class_definition": lambda t, node: t.fields(node, "body"),
    "identifier": _identifier,
    "expression_statement": _statement,
    "assignment": _assignment,
    "named_expression": lambda t, node: term("assign", node, [t.field(node, "name"), t.field(node, "value")]),
    "augmented_assignment": lambda t, node: updated(
        t.text(node.child_by_field_name("operator"))[:-1], node, t.field(node, "left"), t.field(node, "right")
    ),
    "binary_operator": _binary,
    "boolean_operator": Translator.binary,
    "unary_operator": lambda t, node: operation(
        t.text(node.child_by_field_name("operator")), node, [t.field(node, "argument")]
    ),
    "comparison_operator": _comparison,
    "conditional_expression": _choice,
    "if_statement": _if,
    "for_statement": _for,
    "while_statement": _while,
    "try_statement": _headed("try"),
    "with_statement": _headed("with"),
    "except_clause": lambda t, node: term("catch", node, t.all(node.named_children[-1:])),
    "as_pattern": _alias,
    "call": _call,
    "keyword_argument": lambda t, node: t.fields(node, "value"),
    "attribute": lambda t, node: t.member(node, t.field(node, "object"), t.text(node.child_by_field_name("attribute"))),
    "subscript": _subscript,
    "string": _string,
    "string_content": lambda t, node: term("string", node, (), t.text(node)[:60]),
}

VOCABULARY = Vocabulary(
    grammar.parse,
    _functions,
    renamed={
        **dict.fromkeys((*grammar.SEQUENCES, "set"), "list"),
        "dictionary": "dict", "slice": "slice", "none": "null", "not_operator": "not", "return_statement": "return",
        "raise_statement": "throw", "break_statement": "break", "continue_statement": "continue",
        "assert_statement": "assert", "yield": "yield", "finally_clause": "finally", "match_statement": "switch",
        "case_clause": "case", "delete_statement": "delete",
    },
    dropped={
        "comment", "import_statement", "import_from_statement", "future_import_statement", "decorator", "type",
        "global_statement", "nonlocal_statement", "type_alias_statement",
    },
    rules=_RULES,
    calls=_CALLS,
    keywords=frozenset(keyword.kwlist),
)  # fmt: skip
