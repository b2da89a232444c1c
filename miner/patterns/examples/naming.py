"""Names for the values that an example has to put in variables."""

import re
from collections.abc import Iterator
from itertools import count

from apimine.groum import form

_GETTER = re.compile(r"_*(?:get|create|make|build|find|load|open|read|to|as|next|new)_?([A-Z]\w+|(?<=_)[a-z]\w+)")
_QUESTION = re.compile(r"(?:is|has|can|should)[A-Z_]")
_VAGUE = frozenset({"String", "Instance", "Object", "Value", "Int", "Long", "Double", "Float", "Boolean", "Class"})
_BY_TYPE = {
    **dict.fromkeys(("int", "long", "short", "double", "float", "integer", "object", "byte", "char"), "value"),
    **dict.fromkeys(("string", "str"), "text"),
    **dict.fromkeys(("boolean", "bool"), "flag"),
    **dict.fromkeys(("list", "set", "tuple", "collection", "dict"), "items"),
    "class": "type",
    "bytes": "data",
}


def name_for(expression: form.Expression, role: str = "") -> str:
    """From the field or getter that gave the value, else from its role, else from its type."""
    own = expression.target.name if isinstance(expression, form.Call | form.Access) else ""
    if isinstance(expression, form.Access) or _QUESTION.match(own):
        return own if own.isupper() else _lower_first(own)
    getter = _GETTER.fullmatch(own)
    # `getProperty("title")` gives all sorts of things, so there the role says more.
    is_lookup = isinstance(expression, form.Call) and bool(expression.arguments) and role not in ("", "result")
    if getter and getter[1] not in _VAGUE and not (is_lookup and len(role) > 2):
        return _lower_first(getter[1])
    return role if len(role) > 2 and own != "new" else name_for_type(expression.type)


def name_for_type(type: form.Type | None) -> str:
    """`reader` for a BufferedReader."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", type.name.rpartition(".")[2]) if type else []
    name = words[-1].lower() if words else "value"
    return name + "s" if type and type.name.endswith("[]") else _BY_TYPE.get(name, name)


def names(wish: str, type: form.Type | None, holder: str) -> Iterator[str]:
    """If the wish is taken: `self_fd` for a field that was written so, `jarFile` after the class, or a number."""
    yield wish
    if holder:
        yield f"{holder}_{wish}"
    if type and (simple := type.name.rpartition(".")[2]).isidentifier() and simple.endswith(wish.capitalize()):
        yield _lower_first(simple)
    yield from (f"{wish}{number}" for number in count(2))


def _lower_first(name: str) -> str:
    """`urlPath` from `URLPath`."""
    return re.sub(r"^[A-Z]+?(?=[A-Z][a-z]|[^A-Z]|$)", lambda capitals: capitals[0].lower(), name)
