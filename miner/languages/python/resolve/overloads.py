"""Matches arguments to parameters: picks an overload, and works out its type variables."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from apimine.languages.python.resolve.classes import Classes
from apimine.languages.python.resolve.values import (
    Callback,
    Class,
    Instance,
    Overloads,
    Routine,
    TypeVariable,
    Union,
    Value,
    is_none,
    options,
    present,
)
from apimine.languages.python.syntax.terms import Parameter

_PROMOTIONS = {("int", "float"), ("int", "complex"), ("float", "complex"), ("bytearray", "bytes")}


class Arguments(NamedTuple):
    values: Sequence[Value] = ()
    keywords: Sequence[str] = ()  # one for each value: empty if positional, `*` or `**` if unpacked


def pair(parameters: Sequence[Parameter], arguments: Arguments) -> list[tuple[Parameter, Value]] | None:
    """Each argument with its parameter, or None if the call cannot be made."""
    positional = [parameter for parameter in parameters if parameter.kind in ("positional", "either", "*")]
    pairs = []
    is_open = False
    for value, keyword in zip(arguments.values, arguments.keywords, strict=True):
        if keyword in ("*", "**") or (is_open and not keyword):
            is_open = True
            continue
        if keyword:
            fitting = [p for p in parameters if (p.name == keyword and p.kind != "positional") or p.kind == "**"]
        else:
            fitting = positional
        if not fitting:
            return None
        pairs.append((fitting[0], value))
        if not keyword and fitting[0].kind != "*":
            del positional[0]
    given = {parameter.name for parameter, _ in pairs}
    if is_open or all(p.is_optional or p.name in given or p.kind in ("*", "**") for p in parameters):
        return pairs
    return None


class Matcher:
    def __init__(self, classes: Classes, result_of: Callable[[Value], Value]) -> None:
        self._classes = classes
        self._result_of = result_of

    def choose(self, function: Overloads, arguments: Arguments) -> tuple[Routine, list[tuple[Value, Value]]] | None:
        """The first overload that fits, with the expected type and the value of each argument."""
        receiver = function.receiver
        only = len(function.routines) == 1
        for routine in function.routines:
            given = arguments
            if receiver and routine.takes_self and (routine.takes_class or type(receiver) is Instance):
                first = receiver.cls if routine.takes_class and type(receiver) is Instance else receiver
                given = Arguments((first, *arguments.values), ("", *arguments.keywords))
            pairs = pair(routine.signature.parameters, given)
            if pairs is not None or only:
                typed = [(self.expected(routine, parameter), value) for parameter, value in pairs or ()]
                if only or all(self.accepts(expected, value) for expected, value in typed):
                    return routine, typed
        return None

    def expected(self, routine: Routine, parameter: Parameter) -> Value:
        if parameter.annotation is None:
            return None
        return self._classes.memo.get(self._classes.annotation, parameter.annotation, routine)

    def accepts(self, expected: Value, value: Value) -> bool:
        """False only where the value surely does not fit, or is not known to be the literal asked for."""
        if type(expected) is Union:
            return any(self.accepts(option, value) for option in expected.options)
        if type(expected) is TypeVariable:
            return self.accepts(expected.bound, value)
        if type(value) is Union:
            return any(self.accepts(expected, option) for option in options(present(value)))
        if type(expected) is not Instance:
            return expected is None or not is_none(value)
        if expected.literal is not None:
            return type(value) is Instance and value.literal == expected.literal
        if type(value) is not Instance:
            return not is_none(expected) and (value is None or expected.cls.name not in ("str", "bytes", "int"))
        ancestors = self._classes.hierarchy(value.cls).ancestors
        if seen := self._classes.view(value, expected.cls):
            pairs = zip(expected.arguments, seen.arguments, strict=False)
            return all(inner is None or self.accepts(wanted, inner) for wanted, inner in pairs)
        if self._classes.is_protocol(expected.cls):
            wanted = [name for name in expected.cls.names if name != "__slots__"]
            return all(any(name in ancestor.names for ancestor in ancestors) for name in wanted)
        return (value.cls.name, expected.cls.name) in _PROMOTIONS or any(
            ancestor.is_opaque or ancestor.qualified == expected.cls.qualified for ancestor in ancestors
        )

    def solve(self, expected: Value, value: Value, known: dict[str, Value]) -> None:
        """Adds to `known` what a value says about the type variables in its expected type."""
        if value is None:
            return
        if type(expected) is TypeVariable:
            if known.get(expected.name) is None:
                known[expected.name] = Instance(value.cls) if type(value) is Instance and value.literal else value
        elif type(expected) is Union:
            shaped = [o for o in expected.options if type(o) is not TypeVariable and self.accepts(o, value)]
            for option in shaped or expected.options:
                self.solve(option, value, known)
        elif type(expected) is Callback:
            if expected.returns is not None:
                self.solve(expected.returns, self._result_of(value), known)
        elif type(expected) is Instance and expected.arguments:
            value = present(value)
            if type(value) is Class and expected.cls.name == "type":
                self.solve(expected.arguments[0], Instance(value), known)
            elif type(value) is Instance and (seen := self._classes.view(value, expected.cls)):
                by_item = expected.items and seen.items
                inner = (expected.items or (), seen.items or ()) if by_item else (expected.arguments, seen.arguments)
                for wanted, argument in zip(*inner, strict=False):
                    self.solve(wanted, argument, known)
