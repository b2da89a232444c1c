"""Infers the type arguments of one call from its receiver, its arguments and the type expected of it."""

from itertools import repeat

from apimine.languages.java.resolve.classes import OBJECT, ClassType, bindings_of, is_raw
from apimine.languages.java.resolve.conversions import as_supertype, boxed, common_type
from apimine.languages.java.resolve.members import Method, function_of
from apimine.languages.java.resolve.types import NULL, VOID, ArrayType, JavaType, TypeVariable, Wildcard, bound, upper

Signature = tuple[list[JavaType | None], JavaType | None]


def signature_of(type: JavaType | None) -> Signature | None:
    """The parameter and result types of a functional interface."""
    function = function_of(type.cls) if isinstance(type, ClassType) else None
    if function is None or not isinstance(type, ClassType):
        return None
    if is_raw(type):
        return list(function.erasures), function.returns.erased
    bindings = {variable: bound(argument) for variable, argument in bindings_of(type).items()}
    return [parameter.substitute(bindings) for parameter in function.parameters], function.returns.substitute(bindings)


class Inference:
    def __init__(self, method: Method, receiver: ClassType, expected: JavaType | None) -> None:
        """For a constructor, a raw `receiver` stands for the diamond."""
        self._method = method
        self._free = set(method.variables)
        self._bindings = bindings_of(receiver)
        self._erases = is_raw(receiver) and not method.is_static and method.name != "new"
        if method.name == "new" and not receiver.arguments:
            self._free.update(method.cls.variables)
        self._bindings.update(dict.fromkeys(self._free))
        # What only the context or a `? super` suggests gives way to what the arguments show.
        self._settled: set[TypeVariable] = set()
        self._exact: set[TypeVariable] = set()
        if self._free and expected is not None:
            self._expect(method.returns, expected)

    def fix(self, arguments: list[JavaType]) -> None:
        """Takes type arguments that are written out."""
        for variable, argument in zip(self._method.variables, arguments, strict=False):
            self._bindings[variable] = argument
            self._free.discard(variable)

    def current(self, type: JavaType | None) -> JavaType | None:
        """The type with what is known so far put in."""
        if type is None or not type.is_open:
            return type
        return type.erased if self._erases else type.substitute(self._bindings)

    def result(self) -> JavaType | None:
        for variable in self._method.variables:
            if variable in self._settled and isinstance(limit := variable.bounds[0], ClassType):
                self.learn(limit, self._bindings[variable])
                self._bindings[variable] = _completed(self._bindings[variable], self.current(limit))
        return upper(self.current(self._method.returns))

    def _expect(self, returns: JavaType, expected: JavaType) -> None:
        if isinstance(returns, TypeVariable):
            self.learn(returns, bound(expected), is_hint=True)
            returns = returns.bounds[0]
        if isinstance(returns, ClassType) and isinstance(expected, ClassType) and expected.arguments:
            self.learn(as_supertype(returns, expected.name), expected, is_hint=True)

    def learn(
        self, formal: JavaType | None, actual: JavaType | None, is_hint: bool = False, exact: bool = False
    ) -> None:
        """Notes that a value of type `actual` is passed as a `formal`."""
        if formal is None or not formal.is_open or actual is None or actual is NULL or actual is VOID:
            return
        if isinstance(formal, TypeVariable):
            if formal in self._free:
                self._bind(formal, boxed(actual), is_hint, exact)
        elif isinstance(formal, Wildcard):
            if formal.lower is None:
                self.learn(formal.upper, upper(actual), is_hint)
            else:
                self.learn(formal.lower, bound(actual), is_hint=True)
        elif isinstance(formal, ArrayType):
            if isinstance(actual, ArrayType):
                self.learn(formal.element, actual.element, is_hint)
        elif isinstance(formal, ClassType) and (supertype := as_supertype(actual, formal.name)):
            for inner, argument in zip(formal.arguments, supertype.arguments or repeat(OBJECT), strict=False):
                self.learn(inner, argument, is_hint or not supertype.arguments, exact=True)

    def _bind(self, variable: TypeVariable, actual: JavaType | None, is_hint: bool, exact: bool) -> None:
        known = self._bindings[variable]
        if is_hint:
            if known is None or (known is OBJECT and variable not in self._settled):
                value = bound(actual)
                self._bindings[variable] = variable.erased if value is OBJECT else value
        elif variable not in self._exact:
            merges = variable in self._settled and not exact
            self._bindings[variable] = common_type(known, actual) if merges else _completed(actual, known)
            self._settled.add(variable)
            if exact:
                self._exact.add(variable)


def _completed(type: JavaType | None, hint: JavaType | None) -> JavaType | None:
    """`new ArrayList<>()` has unknown type arguments, which a supertype from the context may have."""
    if not (isinstance(type, ClassType) and None in type.arguments and isinstance(hint, ClassType)):
        return type
    supertype = as_supertype(type.cls.generic, hint.name)
    known = dict(zip(supertype.arguments if supertype else (), hint.arguments, strict=False))
    pairs = zip(type.cls.variables, type.arguments, strict=False)
    return ClassType(type.cls, tuple([argument or bound(known.get(variable)) for variable, argument in pairs]))
