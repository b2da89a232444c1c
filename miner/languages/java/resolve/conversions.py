"""How types relate: subtyping, boxing, promotion, and the common type of two."""

from apimine.languages.java.resolve.classes import JDK, OBJECT, ClassType, viewed
from apimine.languages.java.resolve.types import (
    INT,
    NULL,
    PRIMITIVES,
    ArrayType,
    JavaType,
    Primitive,
    TypeVariable,
    Wildcard,
    upper,
)

_UNBOXED = {f"java.lang.{type.box}": type for type in PRIMITIVES.values() if type.name != "void"}
ARRAY_SUPERTYPES = ("java.lang.Object", "java.lang.Cloneable", "java.io.Serializable")


def boxed(type: JavaType | None) -> JavaType | None:
    if not isinstance(type, Primitive):
        return type
    box = JDK.top_level("java.lang", type.box)
    return box.raw if box else None


def unboxed(type: JavaType | None) -> Primitive | None:
    return type if type is None or isinstance(type, Primitive) else _UNBOXED.get(type.name)


def promoted(left: JavaType | None, right: JavaType | None) -> Primitive | None:
    """The type of arithmetic on the two."""
    first, second = unboxed(left), unboxed(right)
    if first is None or second is None:
        return None
    wider = first if first.rank >= second.rank else second
    return INT if 0 < wider.rank < INT.rank else wider


def classes_of(type: JavaType | None) -> list[ClassType]:
    """The class types whose members a value has."""
    if isinstance(type, ClassType):
        return [type]
    if isinstance(type, TypeVariable):
        first, *others = type.bounds
        return classes_of(first) + [other for other in others if isinstance(other, ClassType)]
    if isinstance(type, Wildcard):
        return classes_of(type.upper)
    return [OBJECT] if isinstance(type, ArrayType) else []


def as_supertype(type: JavaType | None, name: str) -> ClassType | None:
    """The type's supertype of that name, with its type arguments."""
    for candidate in classes_of(type):
        if candidate.name == name and not candidate.cls.is_anonymous:
            return candidate
        if supertype := candidate.cls.ancestors.get(name):
            return viewed(supertype, candidate)
    return None


def element_type(type: JavaType | None) -> JavaType | None:
    """What a for-each loop draws from it."""
    if isinstance(type, ArrayType):
        return type.element
    iterable = as_supertype(type, "java.lang.Iterable")
    if iterable is None:
        return None
    return upper(iterable.arguments[0]) if iterable.arguments else OBJECT


def common_type(first: JavaType | None, second: JavaType | None) -> JavaType | None:
    """The nearest supertype of both. Where Java would intersect several, this is the first of them."""
    if first is NULL or second is NULL:
        return boxed(second if first is NULL else first) or NULL
    if first is None or second is None or first is second:
        return first or second
    if isinstance(first, Primitive) or isinstance(second, Primitive):
        left, right = unboxed(first), unboxed(second)
        if left and right and (left is right or (left.rank and right.rank)):
            return left if left is right else promoted(left, right)
        return common_type(boxed(first), boxed(second))
    if isinstance(first, ArrayType) or isinstance(second, ArrayType):
        return first if first.name == second.name else OBJECT
    if as_supertype(second, first.name):
        return _more_complete(first, second)
    if as_supertype(first, second.name):
        return second
    for candidate in classes_of(first)[:1]:
        if not candidate.cls.is_complete or not all(other.cls.is_complete for other in classes_of(second)):
            return None
        for supertype in candidate.cls.lineage:
            if supertype.cls.record[2] and as_supertype(second, supertype.name):
                return viewed(supertype, candidate)
    return OBJECT


def _more_complete(first: JavaType, second: JavaType) -> JavaType:
    """`Collections.emptyList()` takes its type arguments from the other branch."""
    if isinstance(first, ClassType) and None in first.arguments:
        return as_supertype(second, first.name) or first
    return first
