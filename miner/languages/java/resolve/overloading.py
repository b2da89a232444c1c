"""Chooses among overloads as the compiler does (Java Language Specification, 15.12.2), allowing for unknown types."""

from typing import NamedTuple, TypeAlias

from apimine.languages.java.resolve.classes import OBJECT, ClassType
from apimine.languages.java.resolve.conversions import ARRAY_SUPERTYPES, boxed, classes_of, unboxed
from apimine.languages.java.resolve.members import Method, function_of
from apimine.languages.java.resolve.types import CHAR, NULL, VOID, ArrayType, JavaType, Primitive
from apimine.languages.java.syntax.headers import FINAL


class Shape(NamedTuple):
    """The arity and result of a lambda or method reference, as far as they are known without its target type."""

    arities: frozenset[int] | None  # None: any
    gives_value: bool | None  # None: it can serve with or without a result


Argument: TypeAlias = JavaType | Shape | None


class Choice(NamedTuple):
    method: Method
    spreads: bool  # whether the last arguments are the elements of a variadic parameter
    is_certain: bool = True
    result_is_certain: bool = True


NO, MAYBE, YES = 0, 1, 2


def choose(candidates: list[Method], arguments: tuple[Argument, ...]) -> Choice:
    for boxing, spreads in (False, False), (True, False), (True, True):
        fitting = {}
        for method in candidates:
            if method.is_variadic if spreads else method.arity == len(arguments):
                fit = YES
                for position, argument in enumerate(arguments):
                    fit = min(fit, fits(argument, method.parameter(position, spreads).erased, boxing))
                    if not fit:
                        break
                if fit:
                    fitting[method] = fit
        if fitting:
            best = _most_specific(list(fitting), arguments, spreads)
            rivals = [method for method in fitting if method is not best]
            if fitting[best] == YES and all(_beats(best, rival, arguments, spreads) for rival in rivals):
                return Choice(best, spreads)
            if fitting[best] == MAYBE and not spreads:
                rivals += [method for method in candidates if method.is_variadic and method not in fitting]
            return _doubtful(best, spreads, rivals)
    return _doubtful(candidates[0], candidates[0].arity != len(arguments), candidates[1:])


def _doubtful(best: Method, spreads: bool, rivals: list[Method]) -> Choice:
    return Choice(best, spreads, not rivals, all(rival.returns.name == best.returns.name for rival in rivals))


def _most_specific(methods: list[Method], arguments: tuple[Argument, ...], spreads: bool) -> Method:
    best = methods[0]
    for method in methods[1:]:
        if _beats(method, best, arguments, spreads) and not _beats(best, method, arguments, spreads):
            best = method
    return best


def _beats(method: Method, other: Method, arguments: tuple[Argument, ...], spreads: bool) -> bool:
    for position in range(max(len(arguments), method.arity, other.arity)):
        mine, theirs = method.parameter(position, spreads).erased, other.parameter(position, spreads).erased
        if fits(mine, theirs, False) != YES:
            argument = arguments[position] if position < len(arguments) else None
            prefers_value = isinstance(argument, Shape) and _gives_value(mine) and _gives_value(theirs) is False
            if not (prefers_value or _fits_only_through(argument, mine, theirs)):
                return False
    return True


def _fits_only_through(argument: Argument, mine: JavaType, theirs: JavaType) -> bool:
    """Whether the argument can fit `theirs` only if that is a supertype of `mine`, whose own supertypes are unknown.

    Either way `mine` is the more specific: a `TypeReference` picks `readValue(String, TypeReference)` without its jar.
    """
    if not (isinstance(argument, ClassType) and isinstance(mine, ClassType)) or fits(argument, theirs, False) != MAYBE:
        return False
    unknown = {type.name for type in argument.cls.lineage if not type.cls.is_known}
    return mine.name in argument.cls.ancestors and unknown <= mine.cls.ancestors.keys()


def _gives_value(type: JavaType) -> bool | None:
    function = function_of(type.cls) if isinstance(type, ClassType) else None
    return function.returns is not VOID if function else None


def fits(argument: Argument, parameter: JavaType, boxing: bool) -> int:
    """Whether a value can be passed for an erased parameter type."""
    if argument is parameter:
        return YES
    if argument is None:
        return YES if parameter.name == OBJECT.name else MAYBE
    if isinstance(argument, Shape):
        return _function_fits(argument, parameter)
    if isinstance(parameter, Primitive):
        value = argument if isinstance(argument, Primitive) else unboxed(argument) if boxing else None
        widens = value is not None and 0 < value.rank < parameter.rank and parameter is not CHAR
        return YES if widens or value is parameter else NO
    if argument is NULL:
        return YES
    if isinstance(argument, Primitive):
        return fits(boxed(argument), parameter, False) if boxing else NO
    if isinstance(argument, ArrayType):
        if not isinstance(parameter, ArrayType):
            return YES if parameter.name in ARRAY_SUPERTYPES else NO
        if isinstance(argument.element, Primitive):
            return YES if argument.element is parameter.element else NO
        return fits(argument.element, parameter.element, False)
    if not isinstance(parameter, ClassType):
        return NO
    return max([_class_fits(type, parameter) for type in classes_of(argument)], default=NO)


def _class_fits(argument: ClassType, parameter: ClassType) -> int:
    if parameter.name in (argument.name, OBJECT.name) or parameter.name in argument.cls.ancestors:
        return YES
    if not parameter.cls.is_known and parameter.cls.simple_name == argument.cls.simple_name:
        return YES
    return NO if argument.cls.is_complete or parameter.cls.flags & FINAL else MAYBE


def _function_fits(shape: Shape, parameter: JavaType) -> int:
    if not isinstance(parameter, ClassType):
        return NO
    if not parameter.cls.is_complete:
        return MAYBE
    function = function_of(parameter.cls)
    if function is None or (shape.arities is not None and function.arity not in shape.arities):
        return NO
    return YES if shape.gives_value in (None, function.returns is not VOID) else NO
