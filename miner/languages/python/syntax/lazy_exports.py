"""Finds the names that a module exports on first use, through `__getattr__` or by replacing itself in `sys.modules`.

A table such as `{"_canvas": ["Canvas"]}` does not say how the module's code reads it. So each entry gives every import
that it could stand for, and the resolver takes the first that exists.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from tree_sitter import Node

from apimine.languages.python.syntax import grammar
from apimine.languages.python.syntax.grammar import field, parts, text
from apimine.languages.python.syntax.terms import Term, kind_of, literal

_REPLACES_ITSELF = (b"sys.modules[__name__] =", b"initpkg(", b"recreate_module(")
_PATH = re.compile(r"\.*+(?:\w++(?:[.:]\w++)*+)?")
_WORDS = grammar.SEQUENCES | {"set"}

# The terms that a block binds to each name, with its results under `return`.
BlockReader = Callable[[Node], Mapping[str, list[Term]]]


def lazy_exports(root: Node, bindings: Mapping[str, list[Any]], read_block: BlockReader) -> dict[str, list[Term]]:
    """The possible imports of each name. `bindings` are the module's own, with functions as nodes."""
    code = b"" if "__getattr__" in bindings else root.text or b""
    if "__getattr__" not in bindings and not any(sign in code for sign in _REPLACES_ITSELF):
        return {}
    getters = [node for node in bindings.get("__getattr__", ()) if type(node) is Node]
    nodes = list(_walk([root, *(field(grammar.undecorated(node), "body") for node in getters)]))
    found: dict[str, list[Term]] = {}
    for name, guess in (*_from_branches(getters, nodes, bindings, read_block), *_from_tables(nodes)):
        if name.isidentifier() and guess not in found.setdefault(name, []):
            found[name].append(guess)
    return found


def _walk(blocks: list[Node]) -> Iterator[Node]:
    pending = blocks[::-1]
    while pending:
        node = pending.pop()
        yield node
        pending += [child for child in reversed(node.named_children) if child.type not in grammar.DEFINITIONS]


def _strings(node: Node) -> list[str]:
    """The plain string literals that a node is or lists. In `f"{__name__}.sub"` the module's name is dropped."""
    items = parts(node) if node.type in _WORDS else [node]
    values = (
        literal(item)[2] or re.sub(r"""^f["']\{__(?:name|package)__\}([\w.]+)["']$""", r"\1", text(item))
        for item in items
        if item.type == "string"
    )
    return [value for value in values if _PATH.fullmatch(value)]


def _from_tables(nodes: list[Node]) -> Iterator[tuple[str, Term]]:
    for node in nodes:
        key, value = _entry(node)
        if key is None or value is None or key.type != "string" or not (keys := _strings(key)):
            continue
        values = _strings(value)
        if value.type != "string" or node.type == "call":  # {"module": ["name", ...]}
            yield from ((name, guess) for name in values for guess in _imports(keys[0], name))
        if len(values) == 2 and value.type == "tuple":  # {"name": ("module", "original")}
            yield from ((keys[0], guess) for guess in _imports(*values))
        if (
            len(values) == 1 and value.type != "list" and node.type != "call"
        ):  # {"name": "module"}, "module:original" or "module.original"
            module, _, original = values[0].partition(":") if ":" in values[0] else values[0].rpartition(".")
            guesses = [] if ":" in values[0] else _imports(values[0], keys[0])
            yield from ((keys[0], guess) for guess in guesses + (_imports(module, original) if module else []))


def _entry(node: Node) -> tuple[Node | None, Node | None]:
    """The key and value of `key: value`, `table[key] = value` or `table[key].extend(value)`."""
    kind = node.type
    if kind == "pair":
        return node.child_by_field_name("key"), node.child_by_field_name("value")
    if kind in ("assignment", "augmented_assignment"):
        return field(node, "left").child_by_field_name("subscript"), node.child_by_field_name("right")
    if kind == "call" and text(function := field(node, "function")).endswith(("].extend", "].append")):
        given = parts(field(node, "arguments"))
        return field(function, "object").child_by_field_name("subscript"), given[0] if given else None
    return None, None


def _imports(module: str, name: str) -> list[Term]:
    """A module's name without a leading dot may be relative to the package or absolute."""
    plain = module.lstrip(".")
    levels = [len(module) - len(plain)] if plain != module else [1, 0]
    return [("import", level, plain, name, False) for level in levels if name.isidentifier() and ":" not in plain]


def _from_branches(
    getters: list[Node], nodes: list[Node], bindings: Mapping[str, list[Any]], read_block: BlockReader
) -> Iterator[tuple[str, Term]]:
    """For `if name == "Canvas":` or `if name in NAMES:`, where the branch returns something that it imports."""
    for node in nodes:
        is_inside = any(getter.start_byte < node.start_byte < getter.end_byte for getter in getters)
        if is_inside and node.type in ("if_statement", "elif_clause"):
            test = field(node, "condition")
            if test.type == "comparison_operator" and field(test, "operators").type in ("==", "in"):
                listed = parts(test)[-1]
                values = [getattr(item, "node", None) for item in bindings.get(text(listed), ())] or [listed]
                names = [name for value in values if value for name in _listed(value)]
                bound = {**bindings, **read_block(field(node, "consequence"))}
                for result in bound.get("return", ()):
                    yield from ((name, guess) for name in names for guess in _returned(result, name, bound))


def _listed(value: Node) -> list[str]:
    """The strings in a literal, also inside `frozenset(...)`."""
    inner = parts(field(value, "arguments")) if value.type == "call" else [value]
    return _strings(inner[0]) if inner else []


def _returned(result: Term, name: str, bound: Mapping[str, Sequence[Term]]) -> Iterator[Term]:
    """The import that `Canvas`, `module.Canvas` or `getattr(module, name)` amounts to."""
    holder, member = result, ""
    if kind_of(result) == "attr":
        _, holder, member = result
    elif kind_of(result) == "call" and result[1] == "getattr" and result[2]:
        holder, member = result[2][0], name
    for source in bound.get(holder, ()) if type(holder) is str else [holder]:
        if kind_of(source) == "import":
            _, level, module, original, _ = source
            yield ("import", level, ".".join(filter(None, [module, original])), member, False) if member else source
