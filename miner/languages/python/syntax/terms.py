"""Terms: expressions reduced to what decides their type, as plain data without positions.

A term is None (unknown), a name, or a tuple that starts with its kind:

    ("attr", term, name)        ("call", term, arguments, keywords)     ("index", term, arguments)
    ("const", class, value)     ("list" | "set" | "tuple", items)       ("dict", key, value)
    ("either", terms)           ("binary", operator, left, right)       ("typed", annotation text)
    ("await", term)             ("each" | "enter", term, is_async)      ("part", term, position)

A call that imports a module by its literal name, such as `pytest.importorskip("numpy")`, gives the same term as
`import numpy as name`: ("import", 0, "numpy", "", True).
"""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from tree_sitter import Node

from apimine.languages.python.syntax import grammar
from apimine.languages.python.syntax.grammar import field, parts, text

Term: TypeAlias = Any

_DEPTH = 12  # what lies deeper hardly ever decides a type, and `marshal` refuses deep data
_ITEMS = 8  # of a list or dictionary, to tell the type of its elements
_LITERAL = 120  # longer strings are neither literal types nor forward references

CONSTANTS: dict[str, Term] = {
    "true": ("const", "bool", "True"),
    "false": ("const", "bool", "False"),
    "none": ("const", "None", None),
    "ellipsis": ("const", "...", None),
    "float": ("const", "float", None),
    "comparison_operator": ("const", "bool", None),
    "not_operator": ("const", "bool", None),
    "slice": ("const", "slice", None),
}
COMPREHENSIONS = {"list_comprehension": "list", "set_comprehension": "set", "dictionary_comprehension": "dict"}
MODULE_LOADERS = frozenset({"importorskip", "import_module", "load", "LazyLoader", "_LazyLoader"})
SPLATS = {"list_splat": "*", "dictionary_splat": "**"}


class Parameter(NamedTuple):
    name: str
    kind: str  # as in `syntax.ParameterNodes`
    annotation: Term
    default: Term
    is_optional: bool


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    returns: Term
    is_annotated: bool  # whether it says what it returns


def literal(node: Node) -> Term:
    """The term of a string or an integer."""
    if node.type == "integer":
        return ("const", "int", text(node))
    written = text(node) if node.end_byte - node.start_byte < _LITERAL else text(node)[:3]
    quoted = written.lstrip("rRbBuUfFtT")
    prefix = written[: len(written) - len(quoted)].lower()
    is_plain = node.type == "string" and "f" not in prefix and node.end_byte - node.start_byte < _LITERAL
    return ("const", "bytes" if "b" in prefix else "str", quoted.strip(quoted[:1]) if is_plain else None)


def arguments(call: Node) -> list[tuple[str, Node]]:
    """Each argument with its keyword: empty if positional, `*` or `**` if unpacked."""
    listed = field(call, "arguments")
    if listed.type == "generator_expression":
        return [("", listed)]
    return [
        (text(field(node, "name")), field(node, "value"))
        if node.type == "keyword_argument"
        else (SPLATS.get(node.type, ""), node)
        for node in parts(listed)
    ]


def term(node: Node, depth: int = _DEPTH) -> Term:
    kind = node.type
    if kind == "identifier":
        return text(node)
    if kind in CONSTANTS:
        return CONSTANTS[kind]
    if kind in ("string", "integer", "concatenated_string"):
        return literal(node)
    if depth <= 0 or node.has_error:
        return None
    depth -= 1
    match kind:
        case "type" | "parenthesized_expression" | "named_expression" | "assignment":
            return term(parts(node)[-1], depth + (kind == "type"))
        case "attribute" | "member_type":
            inner = parts(node)
            return ("attr", term(inner[0], depth), text(inner[-1]))
        case "call":
            given = arguments(node)
            values = tuple([term(value, min(depth, 2)) for _, value in given])
            callee = term(field(node, "function"), depth)
            call = ("call", callee, values, tuple([keyword for keyword, _ in given]))
            return (last_name(callee) in MODULE_LOADERS and _loaded_module(call)) or call
        case "subscript" | "generic_type":
            subject, *indexes = parts(node)
            indexes = parts(indexes[0]) if kind == "generic_type" else indexes
            return ("index", term(subject, depth), tuple([term(index, depth) for index in indexes]))
        case "binary_operator" | "union_type":
            inner = parts(node)
            operator = "|" if kind == "union_type" else field(node, "operator").type
            return ("binary", operator, term(inner[0], depth), term(inner[-1], depth))
        case "boolean_operator" | "conditional_expression":
            inner = parts(node)
            return ("either", (term(inner[0], depth), term(inner[-1], depth)))
        case "list" | "set":
            return (kind, tuple([term(item, min(depth, 2)) for item in parts(node)[:_ITEMS]]))
        case "tuple" | "expression_list":
            return ("tuple", tuple([term(item, min(depth, 3)) for item in parts(node)[:_ITEMS]]))
        case "dictionary":
            first = next((parts(pair) for pair in node.named_children if pair.type == "pair"), None)
            return ("dict", term(first[0], 0), term(first[1], min(depth, 2))) if first else ("dict", None, None)
        case "list_comprehension" | "set_comprehension":
            return (COMPREHENSIONS[kind], ())
        case "dictionary_comprehension":
            return ("dict", None, None)
        case "await":
            return ("await", term(parts(node)[0], depth))
    return None


def _loaded_module(call: Term) -> Term:
    _, callee, values, _ = call
    loader = last_name(callee)
    if loader == "load" and not (kind_of(callee) == "attr" and callee[1] in ("lazy", "lazy_loader")):
        return None
    # TensorFlow's recipe, which many copy, is `LazyLoader(local name, globals(), module)`.
    written = "".join(map(string_of, values[2:3] if loader.endswith("LazyLoader") else values[:1]))
    module = written.lstrip(".")
    is_anchored = module == written or values[1:] in (("__name__",), ("__package__",))
    is_name = all(step.isidentifier() for step in module.split("."))
    return ("import", len(written) - len(module), module, "", True) if is_anchored and is_name else None


def kind_of(binding: Term) -> str:
    return binding[0] if type(binding) is tuple else ""


def string_of(value: Term) -> str:
    """The text of a plain string literal; empty for any other term."""
    return value[2] or "" if kind_of(value) == "const" and value[1] == "str" else ""


def last_name(value: Term) -> str:
    """`c` for `a.b.c`, `a.b.c(...)` and `a.b.c[...]`."""
    while type(value) is tuple and value[0] in ("call", "index"):
        value = value[1]
    if type(value) is tuple and value[0] == "attr":
        value = value[2]
    return value if type(value) is str else ""


@lru_cache(maxsize=1 << 14)
def parse_annotation(written: str) -> Term:
    root = grammar.parse(f"({written}\n)".encode())
    return None if root.has_error else term(parts(parts(root)[0])[0], 4 * _DEPTH)


@lru_cache(maxsize=1 << 14)
def parse_signature(written: str) -> Signature:
    """Declarations keep a signature as text, because few are ever needed."""
    root = grammar.parse(f"def f{written}: 0".encode())
    if root.has_error:
        return Signature((), None, False)
    definition = root.named_children[0]
    returns = definition.child_by_field_name("return_type")
    found = [
        Parameter(text(name), kind, annotation and term(annotation), default and term(default), default is not None)
        for name, kind, annotation, default in grammar.parameters(field(definition, "parameters"))
    ]
    return Signature(tuple(found), returns and term(returns), returns is not None)
