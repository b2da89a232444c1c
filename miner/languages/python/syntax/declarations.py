"""What other files need to know of a file: the names that each of its scopes binds, and to what.

A module is `(names, star imports, __all__ or None, the names that only a type checker sees)`. `names` maps a name to
its bindings, each a term or one of

    ("import", level, module, name, is_aliased)     `name` is empty for `import module`
    ("def", signature text, decorators, names, is_async, is_generator)
    ("class", bases, metaclass, names, {attribute of self: the methods that assign it}, type parameters)
    ("variable",)                                   a type parameter
    ("lazy", imports)                               exported on first use, by the first of these imports that exists

A function's names are only what decides its result ("return", and "yield" in a fixture or context manager), the
attributes that it sets on self (".name"), and the types in its docstring (":parameter", ":return").
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from tree_sitter import Node

from apimine.languages.python.syntax import grammar
from apimine.languages.python.syntax.doctypes import RESULT, documented_types
from apimine.languages.python.syntax.grammar import field, parts, text
from apimine.languages.python.syntax.lazy_exports import lazy_exports
from apimine.languages.python.syntax.terms import Term, kind_of, last_name, literal, term

Names: TypeAlias = dict[str, list[Term]]
ModuleData: TypeAlias = tuple[Names, list[Term], list[str] | None, list[str]]
EMPTY: ModuleData = ({}, [], None, [])
FIXTURE_MARKS = frozenset({"fixture", "yield_fixture"})
_YIELDING_MARKS = FIXTURE_MARKS | {"contextmanager", "asynccontextmanager"}

# A branch for Windows, for an old Python or for one after 3.13 gives way to its `else`.
_UNLIKELY = re.compile(
    r"""(?:sys\.platform|os\.name) == ["'](?:win32|nt)["']$|.*PY2$"""
    r"|sys\.version_info(?:\[.*\])? (?:<(?! \(3, 1[4-9])|>= \(3, 1[4-9])"
)
_TYPE_CHECKING = re.compile(r"(?:\w+\.)?TYPE_CHECKING|False|MYPY")
_SETS_ATTRIBUTE = re.compile(rb"\.\w++ *+(?:=(?!=)|[:,][^\n=]{1,200}= )|as \w++\.")
_DOCSTRING = re.compile(rb"""[rRuU]?("{3}|'{3})""")
_YIELD = re.compile(rb"^[ \t]*+(?:\w++ = )?yield\b", re.MULTILINE)


class Assignment(NamedTuple):
    """A binding whose term is made only if it is needed."""

    node: Node | None
    steps: tuple[tuple[str, int], ...] = ()  # from the value to the variable: `each`, `enter`, `part`
    is_annotation: bool = False


def imports(node: Node) -> Iterator[tuple[str, Term]]:
    """The names that an import statement binds; `*` for a star import."""
    source = node.child_by_field_name("module_name")
    written = "".join(text(source).split()) if source else ""
    module = written.lstrip(".")
    level = len(written) - len(module)
    if node.named_children[-1].type == "wildcard_import":
        yield "*", ("import", level, module, "", True)
    for item in node.children_by_field_name("name"):
        alias = item.child_by_field_name("alias")
        name = text(field(item, "name") if alias else item)
        bound = text(alias) if alias else name.partition(".")[0]
        yield bound, ("import", level, module, name, bool(alias)) if source else ("import", 0, name, "", bool(alias))


class Bindings:
    """Collects what the statements of one scope bind."""

    def __init__(self, block: Node, self_name: str = "") -> None:
        self.names: dict[str, list[Any]] = {}  # assignments, definition nodes and import terms
        self.export_changes: list[Node] = []  # the statements that extend `__all__`
        self.never_run: list[Node] = []  # the bodies of `if TYPE_CHECKING:` that have no `else`
        self._self_name = self_name
        self._walk(block)

    def _walk(self, block: Node) -> None:
        for node in block.named_children:
            kind = node.type
            if kind == "expression_statement":
                self._expression(node.named_children[0])
            elif kind in grammar.DEFINITIONS:
                if name := grammar.undecorated(node).child_by_field_name("name"):
                    self._add(text(name), node)
            elif kind in grammar.COMPOUNDS:
                self._compound(node, kind)
            elif node.has_error:
                continue
            elif kind == "return_statement":
                if values := parts(node):
                    self._add("return", Assignment(values[0]))
            elif kind in ("import_statement", "import_from_statement"):
                for bound, binding in imports(node):
                    self._add(bound, binding)
            elif kind == "type_alias_statement":
                self._add(text(field(node, "left")).partition("[")[0], Assignment(field(node, "right")))

    def _compound(self, node: Node, kind: str) -> None:
        if kind == "if_statement":
            otherwise = node.children_by_field_name("alternative")
            if otherwise and _UNLIKELY.match(text(field(node, "condition"))):
                for branch in (*otherwise, field(node, "consequence")):
                    self._walk(branch)
                return
            if not (otherwise or self._self_name) and _TYPE_CHECKING.fullmatch(text(field(node, "condition"))):
                self.never_run.append(field(node, "consequence"))
        elif kind == "for_statement":
            self._assign(field(node, "left"), field(node, "right"), (("each", grammar.is_async(node)),))
        elif kind == "with_statement" and not (clause := parts(node)[0]).has_error:
            for item in parts(clause):
                value, target = grammar.split_alias(parts(item)[0])
                if target:
                    self._assign(target, value, (("enter", grammar.is_async(node)),))
        self._walk(node)

    def _expression(self, node: Node) -> None:
        kind = node.type
        if kind == "assignment" and not node.has_error:
            target, value = field(node, "left"), node.child_by_field_name("right")
            annotation = node.child_by_field_name("type")
            # A bare `Final` or `TypeAlias` leaves it to the value.
            if annotation and not (value and text(annotation).endswith(("TypeAlias", "Final", "ClassVar"))):
                self._add(self._key(target), Assignment(annotation, is_annotation=True))
            if value:
                self._assign(target, value, ())
                self._expression(value)
        elif kind == "augmented_assignment":
            key = self._key(field(node, "left"))
            if key == "__all__":
                self.export_changes.append(node)
            elif key in self.names:
                self._add(key, Assignment(None))
        elif kind == "yield" and node.child_count == 2:  # not `yield from`
            self._add("yield", Assignment(node.children[1]))
        elif kind == "call" and not self._self_name and (node.text or b"").startswith(b"__all__."):
            self.export_changes.append(node)

    def _assign(self, target: Node, value: Node, steps: tuple[tuple[str, int], ...]) -> None:
        if target.type not in grammar.SEQUENCES:
            self._add(self._key(target), Assignment(value, steps))
        elif len(steps) < 8:
            for position, item in enumerate(parts(target)):
                self._assign(item, value, (*steps, ("part", position)))

    def _key(self, target: Node) -> str:
        if target.type == "identifier":
            return text(target)
        if target.type == "attribute" and self._self_name and text(field(target, "object")) == self._self_name:
            return "." + text(field(target, "attribute"))
        return ""

    def _add(self, name: str, binding: object) -> None:
        if name:
            self.names.setdefault(name, []).append(binding)


def declare_module(root: Node) -> ModuleData:
    try:
        found = Bindings(root)
        stars = found.names.pop("*", [])
        names = {name: _terms(bindings) for name, bindings in found.names.items()}
        for name, guesses in lazy_exports(root, found.names, _block_names).items():
            names.setdefault(name, [("lazy", tuple(guesses))])
        return names, stars, _exports(found), _unbound(found)
    except (SyntaxError, RecursionError):
        return EMPTY


def _block_names(block: Node) -> Names:
    return {name: _terms(bindings) for name, bindings in Bindings(block).names.items()}


def declare_class(node: Node) -> Term:
    names = {name: _terms(found, in_class=True) for name, found in Bindings(field(node, "body")).names.items()}
    attributes: dict[str, list[str]] = {}
    for name, bindings in names.items():
        for binding in bindings:
            for key in binding[3] if kind_of(binding) == "def" else ():
                if key[:1] == ".":
                    attributes.setdefault(key[1:], []).append(name)
    # Like pytest, keep the marks on a test class in `pytestmark`: they say which parameters are no fixtures.
    decorators = [term(decorator, 3) for decorator in grammar.decorators(node.parent)] if node.parent else []
    if marks := [call for call in decorators if last_name(call) in ("parametrize", "patch", "object")]:
        names["pytestmark"] = marks + names.get("pytestmark", [])
    bases, metaclass = [], None
    listed = node.child_by_field_name("superclasses")
    for base in parts(listed) if listed else ():
        if base.type != "keyword_argument":
            bases.append(term(base))
        elif text(field(base, "name")) == "metaclass":
            metaclass = term(field(base, "value"))
    variables = grammar.type_parameters(node)
    return ("class", bases, metaclass, names | {name: [("variable",)] for name in variables}, attributes, variables)


def declare_function(node: Node, *, in_class: bool) -> Term:
    definition = grammar.undecorated(node)
    listed, body = field(definition, "parameters"), field(definition, "body")
    returns = definition.child_by_field_name("return_type")
    code = body.text or b""
    is_generator = b"yield" in code and _YIELD.search(code) is not None
    decorators = [] if node is definition else [term(decorator, 3) for decorator in grammar.decorators(node)]
    result = "yield" if is_generator else "return"
    infers = returns is None and result.encode() in code
    infers = infers and not (is_generator and _YIELDING_MARKS.isdisjoint(map(last_name, decorators)))
    names: Names = {}
    if infers or (in_class and _SETS_ATTRIBUTE.search(code)):
        found = Bindings(body, self_name(definition) if in_class else "").names
        pending = [key for key in found if key[:1] == "." or (infers and key == result)]
        while pending:
            key = pending.pop()
            if key in found and key not in names:
                names[key] = _terms(found[key])
                _collect_names(names[key], pending)
    for name in grammar.type_parameters(definition):
        names[name] = [("variable",)]
    signature = f"{text(listed)} -> {text(returns)}" if returns else text(listed)
    if returns is None or ":" not in signature:  # else the annotations say what the docstring would
        names |= _documented(definition, code, signature)
    return ("def", signature, decorators, names, grammar.is_async(definition), is_generator)


def _documented(definition: Node, body: bytes, signature: str) -> Names:
    """The types in a function's docstring. Those of `__init__` are often in the docstring of its class."""
    types = documented_types(_docstring(body))
    if field(definition, "name").text == b"__init__" and (block := definition.parent) and block.type == "block":
        first = block.named_children[0]
        types = documented_types(_docstring(first.text or b"") if first.type == "expression_statement" else "") | types
    return {f":{name}": [("typed", written)] for name, written in types.items() if name == RESULT or name in signature}


def _docstring(body: bytes) -> str:
    found = _DOCSTRING.match(body)
    return body[found.end() : body.find(found[1], found.end())].decode(errors="replace") if found else ""


def self_name(definition: Node) -> str:
    """The name of a method's first parameter."""
    first = re.match(r"\(\s*(\w+)", text(field(definition, "parameters")))
    return first[1] if first else ""


def _terms(bindings: list[Any], *, in_class: bool = False) -> list[Term]:
    found: list[Term] = []
    for binding in bindings:
        if type(binding) is Assignment:
            node, steps, is_annotation = binding
            value = node and (("typed", text(node)) if is_annotation else term(node))
            for step, detail in steps:
                value = (step, value, detail)
            found.append(value)
        elif type(binding) is tuple:
            found.append(binding)
        else:
            definition = grammar.undecorated(binding)
            is_class = definition.type == "class_definition"
            parent = binding.parent if found else None
            if parent and parent.type == "module" and (is_class or kind_of(found[-1]) != "def" or not found[-1][2]):
                found.clear()  # an unconditional redefinition, and no overload
            try:
                found.append(declare_class(definition) if is_class else declare_function(binding, in_class=in_class))
            except (SyntaxError, RecursionError):
                found.append(None)
    return found


def _collect_names(value: Term, names: list[str]) -> None:
    """Adds every name that terms may refer to."""
    if type(value) is str:
        names.append(value)
    elif type(value) in (tuple, list) and value and value[0] not in ("const", "def", "class", "import"):
        for item in value[1:2] if value[0] == "attr" else value:
            _collect_names(item, names)


def _unbound(found: Bindings) -> list[str]:
    """The names that do not exist at run time. With `__getattr__`, a module may import them on demand."""
    if "__getattr__" in found.names:
        return []
    counts = Counter(name for body in found.never_run for name, items in Bindings(body).names.items() for _ in items)
    return [name for name, count in counts.items() if count == len(found.names.get(name, ()))]


def _exports(found: Bindings) -> list[str] | None:
    """`__all__`, if it is made of literals only."""
    values = [binding.node if type(binding) is Assignment else None for binding in found.names.get("__all__", ())]
    values = [value for value in values if not (value and value.type == "type")]
    if not values:
        return None
    for change in found.export_changes:
        if change.type == "augmented_assignment":
            values.append(field(change, "right"))
        elif text(field(change, "function")).endswith(("extend", "append")):
            values += parts(field(change, "arguments"))
    names = []
    for value in values:
        for item in parts(value) if value and value.type in grammar.SEQUENCES else [value]:
            if item is None or item.type != "string":
                return None
            names.append(literal(item)[2] or "")
    return names
