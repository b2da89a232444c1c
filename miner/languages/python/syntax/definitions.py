"""A module's declarations one by one, so that the index can tell which an edit changed."""

import re
from collections.abc import Iterator

from apimine.languages.base import WHOLE_FILE, Definition
from apimine.languages.python.syntax.declarations import FIXTURE_MARKS, ModuleData, Names
from apimine.languages.python.syntax.terms import Term, kind_of, last_name, string_of

_WORD = re.compile(r"\w+")
# The commonest tags of terms, the names of parameters, and the escapes of `repr`.
_NO_MENTION = re.compile(r"\('(?:attr|call|const|index|typed|def|import)',|(?<=[(,*]) *+\w++(?=[:=])|\\[nt]")


def fixture_name(decorators: list[Term]) -> str:
    """What `@fixture(name=...)` calls a function."""
    for call in decorators:
        if kind_of(call) == "call" and last_name(call) in FIXTURE_MARKS and "name" in call[3]:
            return string_of(call[2][call[3].index("name")])
    return ""


def mentions(bindings: object) -> frozenset[str]:
    return frozenset(_WORD.findall(_NO_MENTION.sub(" ", repr(bindings))))


def definitions(path: str, module: ModuleData) -> Iterator[Definition]:
    names, stars, exports, unbound = module
    *folders, stem = path.rpartition(".")[0].split("/") if "." in path.rpartition("/")[2] else path.split("/")
    if stem == "__init__":
        # A package's own imports tell where its name starts, and the submodules that it lists tell public names.
        imported = [f"{item[2]}." for items in names.values() for item in items if kind_of(item) == "import"]
        starts = [any(name.startswith(".".join(folders[at:]) + ".") for name in imported) for at in range(len(folders))]
        submodules = [name for name in exports or () if not any(map(_is_no_module, names.get(name, ())))]
        yield Definition(WHOLE_FILE, repr((starts, submodules)), frozenset())
    elif stem != "conftest":
        yield Definition(stem, "", frozenset(), "entry")
    if stars:
        yield Definition(WHOLE_FILE, repr((stars, exports)), mentions(stars))
    listed = set(exports or ())
    for name in listed - names.keys():
        yield Definition(name, "exported", frozenset())
    for name, bindings in names.items():
        visibility = exports is None, name in listed, name in unbound
        yield from _definitions(WHOLE_FILE if name in ("__getattr__", "pytest_plugins") else name, bindings, visibility)


def _is_no_module(binding: Term) -> bool:
    return kind_of(binding) in ("def", "class") or (kind_of(binding) == "import" and bool(binding[1] and binding[2]))


def _definitions(path: str, bindings: list[Term], context: object = None) -> Iterator[Definition]:
    heads = [(*item[:3], item[5:]) if kind_of(item) == "class" else item for item in bindings]
    aliases = [fixture_name(item[2]) for item in bindings if kind_of(item) == "def"]
    yield Definition(path, repr((heads, context)), mentions(heads))
    for alias in filter(None, aliases):
        yield Definition(alias, repr(heads), mentions(heads) | {path.rpartition(".")[2]})
    for cls in (item for item in bindings if kind_of(item) == "class"):
        members: Names = cls[3]
        for name, own in members.items():
            # Operators and statements call special methods without naming them.
            is_special = name.startswith("__") and name.endswith("__")
            yield from _definitions(path if is_special else f"{path}.{name}", own, name)
        for name, methods in cls[4].items():
            yield from _definitions(f"{path}.{name}", [item for method in methods for item in members[method]])
