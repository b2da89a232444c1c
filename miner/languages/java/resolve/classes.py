"""Classes, and the scopes in which type names are resolved. Nothing is loaded before it is needed."""

from functools import lru_cache, partial
from typing import Any, Protocol

from apimine.groum.form import Origin
from apimine.languages.java.resolve.lazy import lazy
from apimine.languages.java.resolve.libraries import JdkTable
from apimine.languages.java.resolve.types import PRIMITIVES, Bindings, JavaType, TypeVariable, Wildcard, upper
from apimine.languages.java.syntax import headers
from apimine.languages.java.syntax.headers import (
    INTERFACE,
    PRIVATE,
    PROTECTED,
    PUBLIC,
    ClassRecord,
    TypeParameters,
    Written,
)

EMPTY: ClassRecord = ("public class _", {}, {}, {})


class ClassType(JavaType):
    """A class with its type arguments, such as `List<String>`."""

    name: str = ""

    def __init__(self, cls: "ClassInfo", arguments: tuple[JavaType | None, ...] = ()) -> None:
        self.name = cls.name
        self.cls = cls
        self.arguments = arguments
        for argument in arguments:
            if argument is not None and argument.is_open:
                self.is_open = True

    @property
    def origin(self) -> Origin:
        return self.cls.origin

    @property
    def erased(self) -> "ClassType":
        return self.cls.raw

    def substitute(self, bindings: Bindings) -> "ClassType":
        if not self.is_open:
            return self
        return ClassType(self.cls, tuple([argument and argument.substitute(bindings) for argument in self.arguments]))


class Scope:
    """The type names that one block or class declares. Other names are looked up in the parent scope."""

    def __init__(self, parent: "Scope") -> None:
        self.parent = parent
        self.root: Root = parent.root
        self.names: dict[str, JavaType] = {}
        self._resolved: dict[str, JavaType] = {}

    def find(self, name: str) -> JavaType | None:
        return self.names.get(name) or self.parent.find(name)

    def declare_variables(self, written: TypeParameters) -> tuple[TypeVariable, ...]:
        bounds = dict(written)
        variables = tuple(TypeVariable(name, partial(self._bounds, name, bounds)) for name in bounds)
        self.names.update(zip(bounds, variables, strict=True))
        return variables

    def _bounds(self, name: str, bounds: dict[str, tuple[Written, ...]]) -> list[JavaType]:
        reached = name
        for _ in range(len(bounds) + 1):
            if not bounds.get(reached):
                return [self.resolve(written) for written in bounds[name]] or [OBJECT]
            reached = bounds[reached][0].name
        return [OBJECT]  # `T extends U, U extends T`

    def parse(self, text: str) -> JavaType:
        found = self._resolved.get(text)
        if found is None:
            found = self._resolved[text] = self.resolve(headers.typed(text)[1])
        return found

    def resolve(self, written: Written) -> JavaType:
        name, arguments, dimensions = written
        if name == "?":
            return ANY
        if arguments and name in ("extends", "super"):
            limit = self.resolve(arguments[0])
            return Wildcard(limit) if name == "extends" else Wildcard(OBJECT, limit)
        found = PRIMITIVES.get(name) or self.named(name)
        if arguments and isinstance(found, ClassType):
            found = ClassType(found.cls, tuple([self.resolve(argument) for argument in arguments]))
        for _ in range(dimensions):
            found = found.array
        return found

    def named(self, name: str) -> JavaType:
        """The type of a simple or dotted name; if there is none in sight, an unknown class of that name."""
        if "/" in name:
            return self.root.binary(name).raw
        head, *rest = name.split(".")
        found = self.find(head)
        if found is None:
            return self.root.qualified(name).raw
        return found.cls.descend(rest).raw if rest and isinstance(found, ClassType) else found


class Root(Scope):
    """The outermost scope: a source file, or a set of compiled classes."""

    def __init__(self) -> None:
        self.root = self
        super().__init__(self)

    def find(self, name: str) -> JavaType | None:
        return None

    def top_level(self, package: str, name: str) -> "ClassInfo | None":
        return None

    def record_of(self, cls: "ClassInfo") -> ClassRecord:
        return EMPTY

    def origin_of(self, cls: "ClassInfo") -> Origin:
        return "unknown"

    def binary(self, name: str) -> "ClassInfo":
        """The class spelt `java/util/Map.Entry`."""
        folder, _, path = name.rpartition("/")
        head, *rest = path.split(".")
        found = self.top_level(folder.replace("/", "."), head)
        return found.descend(rest) if found else unknown_class(name.replace("/", ".").lstrip("."), "library")

    def qualified(self, name: str) -> "ClassInfo":
        """The class spelt `java.util.Map.Entry`."""
        path = name.split(".")
        for position in sorted(range(1, len(path)), key=lambda position: path[position].islower()):
            if found := self.top_level(".".join(path[:position]), path[position]):
                return found.descend(path[position + 1 :])
        return unknown_class(name, "library" if len(path) > 1 and name[:1].islower() else "unknown")


class ClassInfo(Scope):
    """A class or interface, which is also the scope of its body."""

    is_known = True  # False: only its name is
    is_local = False  # declared in a function, or in a class that is
    is_anonymous = False  # it then has the name of its supertype

    def __init__(self, name: str, package: str, parent: Scope, record: ClassRecord | None = None) -> None:
        super().__init__(parent)
        self.name = name
        self.package = package
        self.raw = ClassType(self)
        self.outer = parent if isinstance(parent, ClassInfo) else None
        # The caches of `function_of`, `overloads_of` and `field_of` in `members.py`.
        self.function: Any = False
        self.overloads: dict[str, Any] = {}
        self.fields: dict[str, Any] = {}
        self._nested: dict[str, ClassInfo] = {}
        self._found: dict[str, JavaType | None] = {}
        if record is not None:
            self.record = record

    @property
    def simple_name(self) -> str:
        return self.name.rpartition(".")[2]

    @lazy
    def record(self) -> ClassRecord:
        return self.root.record_of(self)

    @lazy
    def flags(self) -> int:
        implied = PUBLIC if self.outer and self.outer.is_interface else 0
        return headers.class_header(self.record[0]).flags | implied

    @lazy
    def is_interface(self) -> bool:
        return bool(self.flags & INTERFACE)

    @lazy
    def is_api(self) -> bool:
        """Whether code in other packages can use it, if only from a subclass."""
        visible = bool(self.flags & (PUBLIC | PROTECTED)) and not self.is_local
        return visible and (self.outer is None or self.outer.is_api)

    @lazy
    def origin(self) -> Origin:
        return "project" if self.is_local else self.root.origin_of(self)

    @lazy
    def header_scope(self) -> Scope:
        """Has the type parameters but not the members."""
        return Scope(self.parent)

    @lazy
    def variables(self) -> tuple[TypeVariable, ...]:
        return self.header_scope.declare_variables(headers.class_header(self.record[0]).type_parameters)

    @lazy
    def generic(self) -> ClassType:
        """The type of `this`."""
        return ClassType(self, self.variables) if self.variables else self.raw

    @lazy
    def parents(self) -> "list[ClassInfo]":
        self.parents = []  # what a lookup sees that comes back here while the names are being resolved
        try:
            found = [self.parent.named(written.name) for written in headers.class_header(self.record[0]).supertypes]
        finally:
            del self.parents
        return [type.cls for type in found if isinstance(type, ClassType)]

    @lazy
    def supertypes(self) -> list[ClassType]:
        scope = self.header_scope if self.variables else self.parent
        found = [scope.resolve(written) for written in headers.class_header(self.record[0]).supertypes]
        return [type for type in found if isinstance(type, ClassType)]

    @lazy
    def superclass(self) -> ClassType:
        first = self.supertypes[0] if self.supertypes else OBJECT
        if first.cls.is_known:
            return OBJECT if first.cls.is_interface else first
        return first if self.is_anonymous or headers.class_header(self.record[0]).extends else OBJECT

    @lazy
    def lineage(self) -> list[ClassType]:
        """This type and its supertypes, in terms of its type variables: classes, then interfaces, then Object."""
        if self.name == OBJECT.name and not self.is_anonymous:
            return [self.raw]
        found: dict[ClassInfo, ClassType] = {}
        pending = [self.generic]
        while pending:
            type = pending.pop()
            if type.cls not in found and (type.name != OBJECT.name or not found):
                found[type.cls] = type
                pending += [viewed(supertype, type) for supertype in reversed(type.cls.supertypes)]
        return [*found.values(), OBJECT]

    @lazy
    def ancestors(self) -> dict[str, ClassType]:
        """The lineage by name, as one class may be loaded both from the table and from source."""
        return {type.name: type for type in self.lineage}

    @lazy
    def is_complete(self) -> bool:
        return all(type.cls.is_known for type in self.lineage)

    def find(self, name: str) -> JavaType | None:
        if name not in self._found:
            member = self.member_class(name)
            variable = self.header_scope.names.get(name) if self.variables else None
            self._found[name] = variable or (member.raw if member else self.parent.find(name))
        return self._found[name]

    def own_class(self, name: str) -> "ClassInfo | None":
        if name not in self._nested:
            record = self.record[3].get(name)
            if record is None:
                return None
            self._nested[name] = ClassInfo(f"{self.name}.{name}".lstrip("."), self.package, self, record)
            self._nested[name].is_local = self.is_local
        return self._nested[name]

    def member_class(self, name: str) -> "ClassInfo | None":
        seen = set()
        pending = [self]
        while pending:
            cls = pending.pop()
            if cls not in seen:
                seen.add(cls)
                found = cls.own_class(name)
                if found is None:  # even one that is not inherited hides those above it
                    pending += reversed(cls.parents)
                elif cls is self or self.inherits(found.flags, cls):
                    return found
        return None

    def inherits(self, flags: int, ancestor: "ClassInfo") -> bool:
        return bool(flags & (PUBLIC | PROTECTED)) or (not flags & PRIVATE and ancestor.package == self.package)

    def descend(self, path: list[str]) -> "ClassInfo":
        cls = self
        for name in path:
            cls = cls.member_class(name) or unknown_class(
                f"{cls.name}.{name}", "unknown" if cls.is_known else cls.origin
            )
        return cls


def import_line(cls: ClassInfo) -> str:
    """The import that another file needs for the class; empty if it needs none or cannot have one."""
    if cls.is_known:
        needed = cls.package and not cls.is_local and (cls.package != "java.lang" or cls.outer)
        return f"import {cls.name};" if needed and cls.is_api else ""
    return f"import {cls.name};" if cls.origin == "library" else ""


def bindings_of(type: ClassType) -> dict[TypeVariable, JavaType | None]:
    """What the class's type variables stand for in a type. Empty if the type is raw."""
    bindings = dict(zip(type.cls.variables, type.arguments, strict=False))
    for variable, argument in bindings.items():
        if isinstance(argument, Wildcard) and argument.upper is OBJECT:
            bindings[variable] = Wildcard(variable.erased, argument.lower)
    return bindings


def is_raw(type: ClassType) -> bool:
    return not type.arguments and bool(type.cls.variables)


def viewed(supertype: ClassType, type: ClassType) -> ClassType:
    """The supertype with the type's arguments filled in: `List<E>` for `ArrayList<String>` gives `List<String>`."""
    if not supertype.arguments:
        return supertype
    return supertype.erased if is_raw(type) else supertype.substitute(bindings_of(type))


def member_type(declared: JavaType, receiver: ClassType) -> JavaType | None:
    """The type of a field or of a method's result, given in terms of the receiver's class."""
    if not declared.is_open:
        return declared
    return declared.erased if is_raw(receiver) else upper(declared.substitute(bindings_of(receiver)))


class _Records(Protocol):
    @property
    def packages(self) -> frozenset[str]: ...

    def record(self, package: str, name: str) -> ClassRecord | None: ...


class Compiled(Root):
    """The classes of the JDK table or of the class path."""

    def __init__(self, records: _Records, origin: Origin, beneath: "Compiled | None" = None) -> None:
        super().__init__()
        self._records = records
        self._origin = origin
        self._beneath = beneath
        self._classes: dict[tuple[str, str], ClassInfo | None] = {}

    @property
    def packages(self) -> frozenset[str]:
        return self._records.packages

    def top_level(self, package: str, name: str) -> ClassInfo | None:
        key = package, name
        if key not in self._classes:
            found = self._beneath.top_level(package, name) if self._beneath else None
            if not found and (record := self._records.record(package, name)):
                found = ClassInfo(f"{package}.{name}".lstrip("."), package, self, record)
            self._classes[key] = found
        return self._classes[key]

    def promised(self, package: str, name: str) -> ClassType:
        """The type of a class that is known to exist. Its record is read on first use."""
        cls = self._classes[package, name] = ClassInfo(f"{package}.{name}", package, self)
        return cls.raw

    def record_of(self, cls: ClassInfo) -> ClassRecord:
        return self._records.record(cls.package, cls.simple_name) or EMPTY

    def origin_of(self, cls: ClassInfo) -> Origin:
        return self._origin if cls.is_api else "project"


@lru_cache(1 << 14)
def unknown_class(name: str, origin: Origin) -> ClassInfo:
    cls = ClassInfo(name, "", _NOWHERE, EMPTY)
    cls.is_known = False
    cls.origin = origin
    return cls


_NOWHERE = Root()
JDK_TABLE = JdkTable()
JDK = Compiled(JDK_TABLE, "platform")
OBJECT = JDK.promised("java.lang", "Object")
STRING = JDK.promised("java.lang", "String")
CLASS = JDK.promised("java.lang", "Class")
ANY = Wildcard(OBJECT)
