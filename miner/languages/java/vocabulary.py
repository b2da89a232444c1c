"""Java's syntax in the common vocabulary."""

from tree_sitter import Node

from apimine.languages.java.resolve.snippets import parse_snippet
from apimine.languages.vocabulary import Rule, Term, Translator, Vocabulary, operation, plain, term, updated

_KEYWORDS = """abstract assert boolean break byte case catch char class const continue default do double else enum
extends false final finally float for goto if implements import instanceof int interface long native new null package
private protected public return short static strictfp super switch synchronized this throw throws transient true try
void volatile while"""
_FUNCTIONS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
_CLASSES = ("class", "interface", "enum", "record")
_HOLDERS = """program ERROR class_declaration interface_declaration enum_declaration record_declaration class_body
interface_body enum_body enum_body_declarations enum_constant field_declaration variable_declarator
object_creation_expression""".split()  # noqa: SIM905
# Receivers that only say where a function lives, which Python has as a built-in.
_NAMESPACES = {"Math", "System.out", "Arrays", "Collections", "Integer", "Long", "Double", "Character", "String"}
_CALLS = {
    "length": "len", "size": "len", "println": "print", "printf": "print", "add": "append", "push": "append",
    "offer": "append", "poll": "pop", "addall": "extend", "parseint": "int", "parselong": "int",
    "parsedouble": "float", "tostring": "str", "tolowercase": "lower", "touppercase": "upper", "trim": "strip",
    "indexof": "find", "isletter": "isalpha", "isuppercase": "isupper", "islowercase": "islower", "keyset": "keys",
    "entryset": "items", "getordefault": "get", "hashset": "set", "treeset": "set", "linkedhashset": "set",
}  # fmt: skip
_CONTAINERS = {
    **dict.fromkeys(("ArrayList", "LinkedList", "Vector", "Stack", "ArrayDeque"), "list"),
    **dict.fromkeys(("HashMap", "TreeMap", "LinkedHashMap", "Hashtable"), "dict"),
}


def _functions(root: Node) -> list[Node]:
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.type in _HOLDERS:
            pending += reversed(node.named_children)
        elif node.type in _FUNCTIONS and node.child_by_field_name("body"):
            found.append(node)
    return found


def _function(t: Translator, node: Node) -> Term | list[Term]:
    if node.child_by_field_name("body") is None:
        return []
    listed = node.child_by_field_name("parameters")
    names = []
    for parameter in [] if listed is None else [listed] if listed.type == "identifier" else listed.named_children:
        holder = parameter.named_children[-1] if parameter.type == "spread_parameter" else parameter
        if name := holder if holder.type == "identifier" else holder.child_by_field_name("name"):
            names.append(name)
    return t.definition(node, names)


def _identifier(t: Translator, node: Node) -> Term:
    name = t.text(node)
    return term("name" if name[:1].isupper() else "variable", node, (), name)


def _declarator(t: Translator, node: Node) -> Term | list[Term]:
    if node.child_by_field_name("value") is None:
        return []
    return term("assign", node, [t.field(node, "name"), t.field(node, "value")])


def _assignment(t: Translator, node: Node) -> Term:
    target, value = t.field(node, "left"), t.field(node, "right")
    operator = t.text(node.child_by_field_name("operator"))[:-1]
    return updated(operator, node, target, value) if operator else term("assign", node, [target, value])


def _step(t: Translator, node: Node) -> Term | list[Term]:
    sign = "+" if any(child.type == "++" for child in node.children) else "-"
    return [updated(sign, node, target, term("number", node, (), "1")) for target in t.all(node.named_children)]


def _if(t: Translator, node: Node) -> Term:
    otherwise = [t.block(node, "alternative")] if node.child_by_field_name("alternative") else []
    return term("if", node, [t.field(node, "condition"), t.block(node, "consequence"), *otherwise])


def _for(t: Translator, node: Node) -> Term | list[Term]:
    first, tests, steps = t.fields(node, "init"), t.fields(node, "condition"), t.fields(node, "update")
    body = t.block(node, "body")
    if len(first) == len(tests) == len(steps) == 1 and (counted := _range(first[0], tests[0], steps[0])):
        return term("each", node, [first[0].children[0], counted, body])
    test = tests[0] if tests else term("boolean", node, (), "true")
    return [*first, term("loop", node, [test, term("block", body, [*body.children, *steps])])]


def _range(first: Term, test: Term, step: Term) -> Term | None:
    """What a counting loop runs through."""
    if not (first.kind == step.kind == "assign" and test.kind in ("<", "<=") and step.children[1].kind in ("+", "-")):
        return None
    (counter, start), (stepped, change) = first.children, step.children
    is_rising = change.kind == "+"
    tested, stop = test.children if is_rising else test.children[::-1]
    same = {(item.kind, item.detail) for item in (counter, tested, stepped, change.children[0])}
    if len(same) > 1 or len(change.children) != 2:
        return None
    if test.kind == "<=" and stop.kind == "number" and stop.detail.isdecimal():
        stop = term("number", stop, (), str(int(stop.detail) + (1 if is_rising else -1)))
    elif test.kind == "<=":
        stop = operation(change.kind, test, [stop, term("number", test, (), "1")])
    amount = change.children[1] if is_rising else operation("-", change, change.children[1:])
    return Term("range", first.start, step.end, [start, stop] if amount.detail == "1" else [start, stop, amount])


def _invocation(t: Translator, node: Node) -> Term:
    name, holder = t.text(node.child_by_field_name("name")), node.child_by_field_name("object")
    is_namespace = (
        holder and holder.end_byte - holder.start_byte < 12 and t.text(holder).replace(" ", "") in _NAMESPACES
    )
    receiver = [] if is_namespace else t.all((holder,))
    arguments = t.fields(node, "arguments")
    match name, [*receiver, *arguments]:
        case "charAt" | "get", [whole, key] if receiver:
            return term("index", node, [whole, key])
        case "put" | "set", [whole, key, value] if receiver:
            return term("assign", node, [term("index", node, [whole, key]), value])
        case "equals", [left, right]:
            return term("==", node, [left, right])
        case "contains" | "containsKey", [whole, item]:
            return term("in", node, [item, whole])
        case "substring" | "subList", [whole, *bounds] if receiver:
            return term("index", node, [whole, term("slice", node, bounds)])
        case "toCharArray", [whole]:
            return whole
    return t.call(node, name, receiver, arguments)


def _class_name(t: Translator, node: Node | None) -> str:
    return t.text(node).partition("<")[0].rpartition(".")[2].strip()


def _construction(t: Translator, node: Node) -> Term:
    name = _class_name(t, node.child_by_field_name("type"))
    arguments = t.all(child for child in node.named_children if child.type in ("argument_list", "class_body"))
    if name in _CONTAINERS:
        return term(_CONTAINERS[name], node, arguments)
    return term("call", node, arguments, _CALLS.get(plain(name), plain(name)))


def _access(t: Translator, node: Node) -> Term:
    holder, name = t.field(node, "object"), t.text(node.child_by_field_name("field"))
    return term("call", node, [holder], "len") if name == "length" else t.member(node, holder, name)


def _array(t: Translator, node: Node) -> Term | list[Term]:
    return t.fields(node, "value") or term("array", node, t.fields(node, "dimensions"))


def _try(t: Translator, node: Node) -> Term:
    body = t.block(node, "body")
    if resources := t.fields(node, "resources"):
        body = term("with", node, [*resources, body])
    handlers = t.all(child for child in node.named_children if child.type in ("catch_clause", "finally_clause"))
    if not handlers:
        return body
    return term("try", node, [term("block", body, [body]) if resources else body, *handlers])


def _resource(t: Translator, node: Node) -> Term | list[Term]:
    return _declarator(t, node) or t.all(node.named_children)


_RULES: dict[str, Rule] = {
    **dict.fromkeys((*_FUNCTIONS, "lambda_expression"), _function),
    **dict.fromkeys(("try_statement", "try_with_resources_statement"), _try),
    **dict.fromkeys(("string_literal", "character_literal"), Translator.string),
    **dict.fromkeys(("true", "false"), Translator.boolean),
    **{f"{base}_integer_literal": Translator.number for base in ("decimal", "hex", "octal", "binary")},
    **{f"{base}_floating_point_literal": Translator.number for base in ("decimal", "hex")},
    **{f"{kind}_declaration": lambda t, node: t.fields(node, "body") for kind in _CLASSES},
    **dict.fromkeys(
        ("while_statement", "do_statement"),
        lambda t, node: term("loop", node, [t.field(node, "condition"), t.block(node, "body")]),
    ),
    "identifier": _identifier,
    "variable_declarator": _declarator,
    "resource": _resource,
    "assignment_expression": _assignment,
    "update_expression": _step,
    "binary_expression": Translator.binary,
    "unary_expression": lambda t, node: operation(
        t.text(node.child_by_field_name("operator")), node, [t.field(node, "operand")]
    ),
    "if_statement": _if,
    "for_statement": _for,
    "enhanced_for_statement": lambda t, node: term(
        "each", node, [t.field(node, "name"), t.field(node, "value"), t.block(node, "body")]
    ),
    "method_invocation": _invocation,
    "object_creation_expression": _construction,
    "explicit_constructor_invocation": lambda t, node: term("call", node, t.fields(node, "arguments"), "init"),
    "field_access": _access,
    "array_creation_expression": _array,
    "catch_clause": lambda t, node: term("catch", node, t.fields(node, "body")),
    "class_literal": lambda t, node: term("name", node, (), _class_name(t, node.named_children[0])),
    "instanceof_expression": lambda t, node: term(
        "instanceof", node, [t.field(node, "left")], plain(_class_name(t, node.child_by_field_name("right")))
    ),
}  # fmt: skip

VOCABULARY = Vocabulary(
    parse_snippet,
    _functions,
    renamed={
        "array_access": "index", "array_initializer": "list", "ternary_expression": "choice", "null_literal": "null",
        "this": "this", "super": "this", "return_statement": "return", "throw_statement": "throw",
        "break_statement": "break", "continue_statement": "continue", "assert_statement": "assert",
        "yield_statement": "yield", "finally_clause": "finally", "synchronized_statement": "with",
        "switch_expression": "switch", "switch_block_statement_group": "case", "switch_rule": "case",
        "method_reference": "lambda",
    },
    dropped={
        "line_comment", "block_comment", "modifiers", "import_declaration", "package_declaration", "generic_type",
        "type_identifier", "integral_type", "array_type", "type_arguments", "annotation", "marker_annotation",
        "module_declaration", "annotation_type_declaration",
    },
    rules=_RULES,
    calls=_CALLS,
    keywords=frozenset(_KEYWORDS.split()),
)  # fmt: skip
