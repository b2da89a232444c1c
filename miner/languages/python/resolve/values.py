"""Scopes, and what an expression can stand for. None stands for anything unknown."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

from apimine.languages.base import File
from apimine.languages.python.syntax.declarations import ModuleData, Names
from apimine.languages.python.syntax.terms import Signature, Term, last_name, parse_signature

_UNION_SIZE = 6  # more alternatives than this say nothing
_NESTING = 5  # of type arguments; `x = [x, x]`, repeated, would double a type each time


class Folder(NamedTuple):
    """An import root inside a corpus."""

    corpus: int
    prefix: str  # empty, or ending in a slash


class Mount(NamedTuple):
    """An import root with just one package or module, which an editable install keeps in a folder of any name."""

    name: str  # with slashes for dots
    path: Path  # of the package's folder, or of the module's file without `.py`


Root: TypeAlias = Folder | Mount | Path


class Scope:
    module: "Module"

    def __init__(self, name: str, names: Names, parent: "Scope | None") -> None:
        self.name = name
        self.names = names
        self.parent = parent
        self.qualified: str = f"{parent.qualified}.{name}" if parent and parent.qualified else name
        if parent:
            self.module = parent.module


class Module(Scope):
    def __init__(self, name: str, data: ModuleData, root: Root | None, path: str, file: File | None = None) -> None:
        super().__init__(name, data[0], None)
        self.module = self
        self.stars = data[1]
        self.exports = None if data[2] is None else frozenset(data[2])
        self.unbound = data[3]  # imported or defined only for type checkers
        self.root = root
        self.path = path
        self.file = file
        self.is_stub = path.endswith(".pyi")
        self.is_package = not path or path.rpartition("/")[2].startswith("__init__.")
        self.is_standard = False  # typeshed's, or the source that it describes


class Class(Scope):
    def __init__(self, name: str, data: Term, parent: Scope) -> None:
        super().__init__(name, data[3], parent)
        self.bases: list[Term] = data[1]
        self.metaclass: Term = data[2]
        self.attributes: dict[str, list[str]] = data[4]
        self.variables: list[str] = data[5]
        self.is_opaque = False  # known only by its import


class Routine(Scope):
    """One `def`."""

    def __init__(self, name: str, data: Term, parent: Scope) -> None:
        super().__init__(name, data[3], parent)
        self._signature: str = data[1]
        self.decorators: list[Term] = data[2]
        self.marks = [last_name(decorator) for decorator in self.decorators]
        self.is_async: bool = data[4]
        self.is_generator: bool = data[5]
        self.takes_self = isinstance(parent, Class) and "staticmethod" not in self.marks
        self.takes_class = self.takes_self and ("classmethod" in self.marks or name in ("__new__", "__init_subclass__"))

    @cached_property
    def signature(self) -> Signature:
        return parse_signature(self._signature)


class Symbol(NamedTuple):
    """A name in the scope that binds it."""

    scope: Scope
    name: str


class External(NamedTuple):
    """Something imported that is nowhere to be found."""

    name: str


class Instance(NamedTuple):
    cls: Class
    arguments: tuple["Value", ...] = ()
    literal: str | None = None
    items: tuple["Value", ...] | None = None  # of a tuple of fixed length


class Overloads(NamedTuple):
    """A function, or a method as it was read from an instance or class."""

    routines: tuple[Routine, ...]
    receiver: "Instance | Class | None" = None


class Callback(NamedTuple):
    """Something callable, of which only the result is known."""

    returns: "Value"


class TypeVariable(NamedTuple):
    name: str
    bound: "Value" = None
    default: "Value" = None


class Super(NamedTuple):
    instance: Instance
    after: Class


class Union(NamedTuple):
    options: tuple["Value", ...]


Value: TypeAlias = Module | Class | External | Instance | Overloads | Callback | TypeVariable | Super | Union | None
Definition: TypeAlias = Symbol | Module | External


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Union else (value,)


def union(values: Iterable[Value]) -> Value:
    """Any of the values. Unknown ones are left out: the known ones are the best guess."""
    found = list(dict.fromkeys([option for value in values for option in options(value) if option is not None]))
    if len(found) > 1:
        return Union(tuple(found))
    return found[0] if found else None


def join(values: Iterable[Value]) -> Value:
    """A union of inferred values, kept small: instances of one class become one."""
    found: dict[object, Value] = {}
    for value in values:
        for option in options(value):
            if type(option) is not Instance:
                found[option] = option
            elif type(other := found.setdefault(option.cls, option)) is Instance and other is not option:
                fuller = other if any(other.arguments) else option
                found[option.cls] = fuller if other.literal == option.literal else fuller._replace(literal=None)
    return union(found.values()) if len(found) <= _UNION_SIZE else None


def is_none(value: Value) -> bool:
    return type(value) is Instance and value.cls.name == "NoneType"


def present(value: Value) -> Value:
    """The value as the receiver of a call: `Path` for `Path | None`, and its bound for a type variable."""
    if type(value) is Instance:
        return None if value.cls.name == "NoneType" else value
    if type(value) is Union:
        found = [inner for option in value.options if (inner := present(option))]
        return found[0] if len(found) == 1 else join(found)
    return present(value.bound) if type(value) is TypeVariable else value


def shallow(value: Value, depth: int = _NESTING) -> Value:
    """The value without type arguments past the limit of nesting."""
    if type(value) is Instance and value.arguments:
        if depth <= 0:
            return Instance(value.cls)
        items = value.items and tuple([shallow(item, depth - 2) for item in value.items])
        return Instance(value.cls, tuple([shallow(item, depth - 1) for item in value.arguments]), None, items)
    if type(value) is Union:
        return union([shallow(option, depth - 1) for option in value.options])
    return value


def substitute(value: Value, known: Mapping[str, Value]) -> Value:
    """Replaces type variables; one that is not known gives way to its default or bound."""
    if type(value) is TypeVariable:
        return known.get(value.name) or value.default or value.bound
    if type(value) is Instance and value.arguments:
        items = value.items and tuple([substitute(item, known) for item in value.items])
        return Instance(value.cls, tuple([substitute(item, known) for item in value.arguments]), None, items)
    if type(value) is Union:
        return join([substitute(option, known) for option in value.options])
    if type(value) is Callback:
        return Callback(substitute(value.returns, known))
    return value


def type_variables(value: Value) -> list[TypeVariable]:
    """In order of first appearance, with repeats."""
    if type(value) is TypeVariable:
        return [value]
    if type(value) is Callback:
        return type_variables(value.returns)
    inner = value.items or value.arguments if type(value) is Instance else value.options if type(value) is Union else ()
    return [variable for item in inner for variable in type_variables(item)]
