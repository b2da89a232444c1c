"""The value of a name, an attribute, a call or an operation."""

from typing import NamedTuple

from apimine.languages.python.resolve.classes import Classes, looks_like_class
from apimine.languages.python.resolve.documented import documented_value
from apimine.languages.python.resolve.fixtures import Fixtures
from apimine.languages.python.resolve.modules import Modules
from apimine.languages.python.resolve.overloads import Arguments, Matcher
from apimine.languages.python.resolve.values import (
    Callback,
    Class,
    Definition,
    External,
    Instance,
    Module,
    Overloads,
    Routine,
    Scope,
    Super,
    Symbol,
    TypeVariable,
    Union,
    Value,
    is_none,
    join,
    present,
    shallow,
    substitute,
    type_variables,
)
from apimine.languages.python.syntax.terms import CONSTANTS, Parameter, Term, kind_of

_OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
    "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip
_MANAGERS = {
    "contextmanager": "contextlib._GeneratorContextManager",
    "asynccontextmanager": "contextlib._AsyncGeneratorContextManager",
}
_NO_ARGUMENTS = Arguments()


class Member(NamedTuple):
    ancestor: Class  # in the hierarchy searched
    holder: Class  # the same class, or its source where a stub leaves the member out


class Inference(Classes):
    def __init__(self, modules: Modules) -> None:
        super().__init__(modules)
        self.matcher = Matcher(self, self._result_of)
        self._fixtures = Fixtures(self)

    def value(self, definition: Definition | None) -> Value:
        if isinstance(definition, Symbol):
            return self.memo.get(self._value, definition)
        return definition

    def evaluate(self, term: Term, scope: Scope) -> Value:
        if type(term) is str:
            return self.value(self.find(scope, term))
        match kind_of(term):
            case "const":
                return self.constant(term)
            case "typed":
                return self.annotation(term, scope)
            case "import":
                return self.value(self.imported(scope.module, term))
            case "attr":
                return self.attribute(self.evaluate(term[1], scope), term[2])
            case "call" if callee := self.evaluate(term[1], scope):
                if term[2] and self.is_cast(callee):
                    return self.annotation(term[2][0], scope)
                return self.call(callee, Arguments([self.evaluate(item, scope) for item in term[2]], term[3]), scope)
            case "index":
                return self.index(self.evaluate(term[1], scope), [self.evaluate(item, scope) for item in term[2]])
            case "list" | "set" | "tuple":
                return self.container(term[0], [self.evaluate(item, scope) for item in term[1]])
            case "dict":
                return self.container("dict", [self.evaluate(item, scope) for item in term[1:]])
            case "either":
                return join([self.evaluate(item, scope) for item in term[1]])
            case "binary":
                return self.binary(term[1], self.evaluate(term[2], scope), self.evaluate(term[3], scope))
            case "await":
                return self.awaited(self.evaluate(term[1], scope))
            case "each":
                return self.element(self.evaluate(term[1], scope), term[2])
            case "enter":
                return self.entered(self.evaluate(term[1], scope), term[2])
            case "part":
                return self.part(self.evaluate(term[1], scope), term[2])
        return None

    def parameter(self, routine: Routine, parameter: Parameter) -> Value:
        """The value of a parameter inside its function."""
        holder = routine.parent
        is_first = parameter is routine.signature.parameters[0] and parameter.kind != "*"
        if routine.takes_self and is_first and type(holder) is Class:
            return holder if routine.takes_class else self.own_instance(holder)
        value = self.matcher.expected(routine, parameter)
        if parameter.kind == "*":
            return Instance(self.standard("builtins.tuple"), (value,))
        if parameter.kind == "**":
            return self.container("dict", [Instance(self.standard("builtins.str")), value])
        if parameter.annotation is None and holder:
            default = present(self.evaluate(parameter.default, holder))
            if type(default) is Instance and default.cls.name != "object":  # a plain `object()` is a sentinel
                return default._replace(literal=None)
            if not parameter.is_optional and (fixture := self._fixtures.requested(routine, parameter.name)):
                given = substitute(self.returns(fixture), {})
                return self.element(given, fixture.is_async) if fixture.is_generator else given
            return documented_value(self, routine, parameter.name)
        return value

    def member_of(self, cls: Class, name: str, after: Class | None = None) -> Member | None:
        return self.memo.get(self._member_of, cls, name, after)

    def class_member(self, cls: Class, name: str) -> tuple[Instance | Class, Member | None]:
        """A member as read from a class: its own, or else that of its metaclass, of which it is an instance."""
        if member := self.member_of(cls, name):
            return cls, member
        named = [self.annotation(c.metaclass, c) for c in self.hierarchy(cls).ancestors if c.metaclass]
        metaclass = named[0] if named and type(named[0]) is Instance else Instance(self.standard("builtins.type"))
        return metaclass, self.member_of(metaclass.cls, name)

    def attribute(self, value: Value, name: str) -> Value:
        value = present(value)
        if type(value) is Instance:
            return value.cls if name == "__class__" else self._read(value, self.member_of(value.cls, name), name)
        if type(value) is Module:
            return self.value(self.member(value, name))
        if type(value) is Class:
            return self._read(*self.class_member(value, name), name)
        if type(value) is Super:
            return self._read(value.instance, self.member_of(value.instance.cls, name, value.after), name)
        if type(value) is External:
            return External(f"{value.name}.{name}")
        if type(value) is Union:
            return join([self.attribute(option, name) for option in value.options])
        return None

    def call(self, callee: Value, arguments: Arguments, scope: Scope | None = None) -> Value:
        callee = present(callee)
        if type(callee) is Overloads:
            return self._invoke(callee, arguments)
        if type(callee) is Class:
            return self._construct(callee, arguments, scope)
        if type(callee) is Instance:
            if callee.cls.name == "type":
                return callee.arguments[0] if callee.arguments else None
            method = self.attribute(callee, "__call__")
            return self._invoke(method, arguments) if type(method) is Overloads else None
        if type(callee) is External:
            return Instance(self.opaque(callee.name)) if looks_like_class(callee.name) else None
        if type(callee) is Union:
            return join([self.call(option, arguments) for option in callee.options])
        return callee.returns if type(callee) is Callback else None

    def is_cast(self, callee: Value) -> bool:
        return type(callee) is Overloads and callee.routines[0].qualified == "typing.cast"

    def method(self, value: Value, name: str, *arguments: Value) -> Value:
        """The result of a special method."""
        if value is None or type(value) in (Class, External, Module):
            return None
        return self.call(self.attribute(value, name), Arguments(arguments, [""] * len(arguments)))

    def index(self, value: Value, indexes: list[Value]) -> Value:
        value = present(value)
        if type(value) is Class:
            return value
        index = indexes[0] if len(indexes) == 1 else self.container("tuple", indexes)
        is_number = type(index) is Instance and index.cls.name == "int"
        if type(value) is Instance and value.items and type(index) is Instance and is_number and index.literal:
            return self.part(value, int(index.literal)) if index.literal[:9].isdigit() else None
        return self.method(value, "__getitem__", index)

    def binary(self, operator: str, left: Value, right: Value) -> Value:
        name = _OPERATORS.get(operator)
        if name is None:
            return None
        left, right = present(left), present(right)
        if left is None or (right is None and type(left) is Instance and left.cls.name in ("int", "float")):
            # The other operand may be an array, or anything else that takes over; only text stays text.
            is_text = operator == "+" and type(right) is Instance and right.cls.name in ("str", "bytes")
            return Instance(right.cls) if is_text and type(right) is Instance else None
        if type(left) is Instance and left.cls.name in ("int", "float"):
            return self.method(right, f"__r{name}__", left) or self.method(left, f"__{name}__", right)
        return self.method(left, f"__{name}__", right) or self.method(right, f"__r{name}__", left)

    def awaited(self, value: Value) -> Value:
        return self._first_argument(value, "typing.Awaitable")

    def element(self, value: Value, is_async: bool = False) -> Value:
        if is_async:
            found = self._first_argument(value, "typing.AsyncIterable")
            return found or self.awaited(self.method(self.method(value, "__aiter__"), "__anext__"))
        found = self._first_argument(value, "typing.Iterable")
        return found or self.method(self.method(value, "__iter__"), "__next__")

    def entered(self, value: Value, is_async: bool = False) -> Value:
        if type(value) is Instance and value.cls.is_opaque:
            return value
        return self.awaited(self.method(value, "__aenter__")) if is_async else self.method(value, "__enter__")

    def part(self, value: Value, position: int) -> Value:
        """What unpacking gives at a position."""
        value = present(value)
        if type(value) is Instance and (seen := self.view(value, self.standard("builtins.tuple"))) and seen.items:
            return seen.items[position] if position < len(seen.items) else None
        return self.element(value)

    def instances(self, classes: Value) -> Value:
        """An instance of a class, or of any in a tuple: what `isinstance` and `except` name."""
        if type(classes) is Instance and classes.items:
            return join([self.instances(item) for item in classes.items])
        if type(classes) is External:
            return Instance(self.opaque(classes.name))
        return Instance(classes) if type(classes) is Class else None

    def returns(self, routine: Routine) -> Value:
        """What a function's `return` statements give."""
        return self.memo.get(self._returns, routine)

    def _first_argument(self, value: Value, ancestor: str) -> Value:
        value = present(value)
        seen = self.view(value, self.standard(ancestor)) if type(value) is Instance else None
        return seen.arguments[0] if seen and seen.arguments else None

    def _value(self, symbol: Symbol) -> Value:
        scope, name = symbol
        if earlier := self.renamed(symbol):
            return self.value(earlier)
        bindings = scope.names.get(name, ())
        kinds = [kind_of(binding) for binding in bindings]
        if "class" in kinds:
            return self.class_of(symbol)
        if "def" in kinds:
            routines = self.routines(symbol)
            return Overloads(tuple([r for r in routines if "overload" in r.marks]) or routines[:1])
        if "typed" in kinds:
            return self.annotation(bindings[kinds.index("typed")], scope)
        values = []
        if type(scope) is Routine:
            values = [self.parameter(scope, p) for p in scope.signature.parameters if p.name == name]
        return shallow(join(values + [self.evaluate(binding, scope) for binding in bindings]))

    def _member_of(self, cls: Class, name: str, after: Class | None) -> Member | None:
        ancestors = list(self.hierarchy(cls).ancestors)
        if after in ancestors:
            del ancestors[: ancestors.index(after) + 1]
        for ancestor in ancestors:
            if name in ancestor.names:
                # What `object` has, a base class that cannot be seen may have too.
                is_hidden = ancestor.qualified == "builtins.object" and any(other.is_opaque for other in ancestors)
                return None if is_hidden else Member(ancestor, ancestor)
        for ancestor in ancestors:
            if name in ancestor.attributes:
                return Member(ancestor, ancestor)
        for ancestor in ancestors:
            source = ancestor.parent is ancestor.module and self.modules.source_of(ancestor.module)
            holder = source and self.class_of(Symbol(source, ancestor.name))
            if holder and (name in holder.names or name in holder.attributes):
                return Member(ancestor, holder)
        return None

    def _field(self, holder: Class, name: str) -> Value:
        """What the class and its methods assign to an attribute. An annotation has the last word."""
        symbols = [Symbol(holder, name)] if name in holder.names else []
        if symbols and any(kind_of(binding) in ("def", "class", "import") for binding in holder.names[name]):
            return self.value(self.definition(holder, name))
        for method in holder.attributes.get(name, ()):
            routines = self.routines(Symbol(holder, method))
            symbols += [Symbol(routine, f".{name}") for routine in routines if f".{name}" in routine.names]
        typed = [s for s in symbols if any(kind_of(binding) == "typed" for binding in s.scope.names[s.name])]
        value = join([self.value(symbol) for symbol in typed[:1] or symbols])
        if not typed and is_none(value):
            return None  # other code fills it in
        if not typed and type(value) is Instance:
            ancestors = self.hierarchy(holder).ancestors
            is_enum = any(ancestor.qualified == "enum.Enum" for ancestor in ancestors)
            return Instance(holder) if is_enum and name in holder.names else value._replace(literal=None)
        return value

    def _read(self, receiver: Instance | Class, member: Member | None, name: str) -> Value:
        if member is None:
            return None
        value = self.memo.get(self._field, member.holder, name)
        instance = receiver if isinstance(receiver, Instance) else Instance(receiver)
        if type(value) is Overloads:
            if value.receiver or name not in member.holder.names:
                return value
            bound = Overloads(value.routines, receiver)
            if self.memo.get(self._is_property, value.routines[0]):
                return self._invoke(bound, _NO_ARGUMENTS) if receiver is instance else None
            return bound
        if type_variables(value):
            seen = self.view(instance, member.ancestor)
            value = substitute(value, (self.arguments_of(seen) if seen else {}) | {"Self": instance})
        if type(value) is Instance and name in member.holder.names and self.member_of(value.cls, "__get__"):
            owner = instance if receiver is instance else self.constant(CONSTANTS["none"])
            getter = self.memo.get(self._field, (self.member_of(value.cls, "__get__") or member).holder, "__get__")
            if type(getter) is not Overloads:
                return None
            return self._invoke(Overloads(getter.routines, value), Arguments((owner, instance.cls), ("", "")))
        return value

    def _is_property(self, routine: Routine) -> bool:
        for decorator, mark in zip(routine.decorators, routine.marks, strict=True):
            if mark.lower().endswith("property"):
                return True
            if mark not in ("staticmethod", "classmethod", "overload") and routine.parent:
                made = self.evaluate(decorator, routine.parent)
                is_descriptor = type(made) is Class and self.member_of(made, "__get__")
                if is_descriptor and type(made) is Class and len(routine.signature.parameters) == 1:
                    return not self.member_of(made, "__call__")
        return False

    def _returns(self, routine: Routine) -> Value:
        signature = routine.signature
        if signature.is_annotated:
            return self.annotation(signature.returns, routine)
        if routine.is_generator:
            item = shallow(join([self.evaluate(term, routine) for term in routine.names.get("yield", ())]))
            cls = self.standard("typing.AsyncGenerator" if routine.is_async else "typing.Generator")
            return Instance(cls, (item,) if item else ())
        return self._inferred_result(routine) or documented_value(self, routine, "return")

    def _inferred_result(self, routine: Routine) -> Value:
        signature = routine.signature
        terms = routine.names.get("return", ())
        if terms and routine.takes_self and signature.parameters:
            first = signature.parameters[0].name
            if all(term[:2] == ("call", first) if routine.takes_class and term else term == first for term in terms):
                return TypeVariable("Self")
        values = []
        for term in terms:
            values.append(self.evaluate(term, routine))
            if values[-1] is None:
                return None
        return shallow(join(values))

    def _invoke(self, function: Overloads, arguments: Arguments) -> Value:
        routine, typed = function.routines[0], None
        if len(function.routines) > 1:
            chosen = self.matcher.choose(function, arguments)
            if chosen is None:
                return None
            routine, typed = chosen
        value = self.returns(routine)
        if type_variables(value):
            known: dict[str, Value] = {}
            if receiver := function.receiver:
                instance = receiver if isinstance(receiver, Instance) else Instance(receiver)
                seen = self.view(instance, routine.parent) if type(routine.parent) is Class else None
                known = (self.arguments_of(seen) if seen else {}) | {"Self": instance._replace(literal=None)}
            if typed is None and any(known.get(variable.name) is None for variable in type_variables(value)):
                typed = (self.matcher.choose(function, arguments) or (routine, []))[1]
            for expected, given in typed or ():
                self.matcher.solve(expected, given, known)
            # `mapping.get(key)` of unknown values is not known to be None.
            value = shallow(substitute(value, known))
            value = None if is_none(value) else value
        for mark in routine.marks:
            if mark in _MANAGERS:
                return Instance(self.standard(_MANAGERS[mark]), (self.element(value, routine.is_async),))
        if routine.is_async and not routine.is_generator:
            return Instance(self.standard("typing.Coroutine"), (None, None, value))
        return value

    def constructor(self, cls: Class) -> Overloads | None:
        """`__init__` or `__new__`, whichever the nearest class has."""
        return self.memo.get(self._constructor, cls)

    def _constructor(self, cls: Class) -> Overloads | None:
        for ancestor in self.hierarchy(cls).ancestors:
            for name in ("__init__", "__new__"):
                if name in ancestor.names and type(found := self.value(Symbol(ancestor, name))) is Overloads:
                    return Overloads(found.routines, Instance(cls))
        return None

    def _construct(self, cls: Class, arguments: Arguments, scope: Scope | None) -> Value:
        if cls.qualified == "builtins.super":
            return self._super(arguments, scope)
        if cls.qualified == "builtins.type":
            value = present(arguments.values[0]) if len(arguments.values) == 1 else None
            return value.cls if type(value) is Instance else None
        variables = self.hierarchy(cls).variables
        constructor = self.constructor(cls) if variables else None
        chosen = constructor and self.matcher.choose(constructor, arguments)
        if not chosen or chosen[0].parent is not cls:
            return Instance(cls)
        known: dict[str, Value] = {}
        for expected, given in chosen[1][1:]:
            self.matcher.solve(expected, given, known)
        # A stub may say what is made: `__new__(...) -> zip[tuple[A, B]]`, `__init__(self: dict[str, V], ...)`.
        made = self.returns(chosen[0]) if chosen[0].name == "__new__" else chosen[1][0][0] if chosen[1] else None
        return shallow(
            substitute(made if type(made) is Instance and made.cls is cls else self.own_instance(cls), known)
        )

    def _super(self, arguments: Arguments, scope: Scope | None) -> Value:
        while scope is not None and type(scope) is not Class:
            scope = scope.parent
        after = arguments.values[0] if arguments.values else scope
        return Super(self.own_instance(after), after) if type(after) is Class else None

    def _result_of(self, callee: Value) -> Value:
        """What calling gives, whatever the arguments."""
        if type(callee) is Overloads:
            return substitute(self.returns(callee.routines[0]), {}) if len(callee.routines) == 1 else None
        return callee.returns if type(callee) is Callback else Instance(callee) if type(callee) is Class else None
