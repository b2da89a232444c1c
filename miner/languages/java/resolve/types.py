"""Java's types, except `ClassType`, which is in `classes.py`. None stands for a type that is not known."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from apimine.groum.form import Origin
from apimine.languages.java.resolve.lazy import lazy

Bindings: TypeAlias = Mapping["TypeVariable", "JavaType | None"]


class JavaType:
    is_open = False  # whether it mentions a type variable

    @property
    def name(self) -> str:
        return self.erased.name

    @property
    def origin(self) -> Origin:
        return self.erased.origin

    @property
    def erased(self) -> "JavaType":
        """Types with the same erasure give the same object."""
        return self

    @lazy
    def array(self) -> "ArrayType":
        return ArrayType(self)

    def substitute(self, bindings: Bindings) -> "JavaType | None":
        return self


class Primitive(JavaType):
    name: str = ""
    origin: Origin = "platform"

    def __init__(self, name: str, box: str = "", rank: int = 0) -> None:
        self.name = name
        self.box = box
        self.rank = rank  # a number widens to those of a higher rank


class ArrayType(JavaType):
    def __init__(self, element: JavaType) -> None:
        self.element = element
        self.is_open = element.is_open

    @property
    def name(self) -> str:
        return self.element.name + "[]"

    @property
    def origin(self) -> Origin:
        return self.element.origin

    @property
    def erased(self) -> "ArrayType":
        return self.element.erased.array

    def substitute(self, bindings: Bindings) -> JavaType | None:
        element = upper(self.element.substitute(bindings))
        return element and element.array


class TypeVariable(JavaType):
    is_open = True

    def __init__(self, identifier: str, resolve_bounds: Callable[[], list[JavaType]]) -> None:
        self.identifier = identifier
        self._resolve_bounds = resolve_bounds

    @lazy
    def bounds(self) -> list[JavaType]:
        """Never empty, and never leading back to this variable."""
        return self._resolve_bounds()

    @property
    def erased(self) -> JavaType:
        return self.bounds[0].erased

    def substitute(self, bindings: Bindings) -> JavaType | None:
        return bindings.get(self, self)


class Wildcard(JavaType):
    """`? extends upper` or `? super lower`. A plain `?` has Object as its upper bound."""

    def __init__(self, upper: JavaType, lower: JavaType | None = None) -> None:
        self.upper = upper
        self.lower = lower
        self.is_open = upper.is_open or (lower is not None and lower.is_open)

    @property
    def erased(self) -> JavaType:
        return self.upper.erased

    def substitute(self, bindings: Bindings) -> JavaType | None:
        if self.lower is not None:
            lower = bound(self.lower.substitute(bindings))
            return lower and Wildcard(self.upper, lower)
        above = upper(self.upper.substitute(bindings))
        return above and Wildcard(above)


def upper(type: JavaType | None) -> JavaType | None:
    """The type to read as: `Number` for `? extends Number`."""
    return type.upper if isinstance(type, Wildcard) else type


def bound(type: JavaType | None) -> JavaType | None:
    """The type to pass in: `String` for `? super String`."""
    return (type.lower or type.upper) if isinstance(type, Wildcard) else type


BOOLEAN = Primitive("boolean", "Boolean")
BYTE = Primitive("byte", "Byte", 1)
SHORT = Primitive("short", "Short", 2)
CHAR = Primitive("char", "Character", 2)
INT = Primitive("int", "Integer", 3)
LONG = Primitive("long", "Long", 4)
FLOAT = Primitive("float", "Float", 5)
DOUBLE = Primitive("double", "Double", 6)
VOID = Primitive("void", "Void")
NULL = Primitive("null")  # only for choosing overloads: the expression `null` has no type
PRIMITIVES = {type.name: type for type in (BOOLEAN, BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE, VOID)}
