"""Annotations and class hierarchies."""

from typing import NamedTuple

from apimine.languages.python.resolve.modules import Modules
from apimine.languages.python.resolve.names import Names
from apimine.languages.python.resolve.values import (
    Callback,
    Class,
    Definition,
    External,
    Instance,
    Module,
    Scope,
    Symbol,
    TypeVariable,
    Union,
    Value,
    join,
    options,
    shallow,
    substitute,
    type_variables,
    union,
)
from apimine.languages.python.syntax.declarations import EMPTY
from apimine.languages.python.syntax.terms import CONSTANTS, Term, kind_of, last_name, parse_annotation

_TYPING = ("typing", "typing_extensions")
_ALIASES = {
    "List": "builtins.list", "Dict": "builtins.dict", "Set": "builtins.set", "FrozenSet": "builtins.frozenset",
    "Tuple": "builtins.tuple", "Type": "builtins.type", "Text": "builtins.str", "LiteralString": "builtins.str",
    "TypeGuard": "builtins.bool", "TypeIs": "builtins.bool", "TypedDict": "builtins.dict",
    "DefaultDict": "collections.defaultdict", "Deque": "collections.deque", "Counter": "collections.Counter",
    "OrderedDict": "collections.OrderedDict", "ChainMap": "collections.ChainMap",
}  # fmt: skip
_WRAPPERS = frozenset({"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly"})
_FORMS = _WRAPPERS | {"Any", "Union", "Optional", "Literal", "Callable", "Self", "Generic", "Protocol", "Unpack"}
_CONSTANT_CLASSES = {"None": "types.NoneType", "...": "types.EllipsisType"}
_NO_BODY: Term = ("class", [], None, {}, {}, [])


class Hierarchy(NamedTuple):
    variables: tuple[TypeVariable, ...]
    # In method resolution order, from the class itself; each with its type arguments in terms of `variables`.
    ancestors: dict[Class, Instance]


def looks_like_class(name: str) -> bool:
    name = name.rpartition(".")[2].lstrip("_")
    return name[:1].isupper() and not name.isupper()


class Classes(Names):
    def __init__(self, modules: Modules) -> None:
        super().__init__(modules)
        self._standard: dict[str, Class] = {}

    def standard(self, qualified: str) -> Class:
        """A class of the standard library."""
        if qualified not in self._standard:
            module, _, name = qualified.rpartition(".")
            self._standard[qualified] = self.class_of(Symbol(self.standard_module(module), name)) or self.opaque(name)
        return self._standard[qualified]

    def constant(self, term: Term) -> Instance:
        return Instance(self.standard(_CONSTANT_CLASSES.get(term[1]) or f"builtins.{term[1]}"), (), term[2])

    def container(self, kind: str, items: list[Value]) -> Value:
        """A list, set or tuple of the items; a dict of a key and a value."""
        cls = self.standard(f"builtins.{kind}")
        if kind == "dict":
            return shallow(Instance(cls, tuple([_widened(item) for item in items])))
        return shallow(Instance(cls, (_widened(join(items)),), None, tuple(items) if kind == "tuple" else None))

    def class_of(self, symbol: Symbol) -> Class | None:
        return self.memo.get(_class_of, symbol)

    def opaque(self, qualified: str) -> Class:
        return self.memo.get(_opaque, qualified) or _opaque(qualified)

    def hierarchy(self, cls: Class) -> Hierarchy:
        return self.memo.get(self._hierarchy, cls) or Hierarchy((), {cls: Instance(cls)})

    def own_instance(self, cls: Class) -> Instance:
        """The type of `self`."""
        return self.hierarchy(cls).ancestors[cls]

    def arguments_of(self, instance: Instance) -> dict[str, Value]:
        variables = self.hierarchy(instance.cls).variables
        return {variable.name: value for variable, value in zip(variables, instance.arguments, strict=False)}

    def view(self, instance: Instance, ancestor: Class) -> Instance | None:
        """The instance as one of an ancestor, with that class's type arguments."""
        if instance.cls is ancestor:
            return instance
        seen: Value = self.hierarchy(instance.cls).ancestors.get(ancestor)
        if type(seen) is Instance and seen.arguments:
            seen = substitute(seen, self.arguments_of(instance))
        return seen if type(seen) is Instance else None

    def is_protocol(self, cls: Class) -> bool:
        return any(last_name(base) == "Protocol" for base in cls.bases)

    def annotation(self, term: Term, scope: Scope) -> Value:
        """The value of a variable with this annotation: an `Instance` of `list` for `List[int]`."""
        if term is None:
            return None
        kind = kind_of(term)
        if kind in ("", "attr"):
            return self._named(self._static(term, scope), (), scope)
        if kind == "index":
            return self._named(self._static(term[1], scope), term[2], scope)
        if kind == "binary" and term[1] == "|":
            return union([self.annotation(term[2], scope), self.annotation(term[3], scope)])
        if kind == "typed":
            return self.annotation(parse_annotation(term[1]), scope)
        if kind == "const" and term[1] == "str" and term[2]:
            return self.annotation(parse_annotation(term[2]), scope)
        return self.constant(term) if kind == "const" and term[1] == "None" else None

    def _static(self, term: Term, scope: Scope) -> Definition | None:
        """The definition of a dotted name."""
        if type(term) is str:
            return self.original(self.find(scope, term, as_type=True))
        if kind_of(term) != "attr":
            return None
        owner, name = self._static(term[1], scope), term[2]
        if type(owner) is Module:
            return self.original(self.member(owner, name))
        if type(owner) is External:
            return External(f"{owner.name}.{name}")
        cls = self.class_of(owner) if type(owner) is Symbol else None
        return Symbol(cls, name) if cls and name in cls.names else None

    def _named(self, definition: Definition | None, indexes: tuple[Term, ...], scope: Scope) -> Value:
        if type(definition) is External:
            return Instance(self.opaque(definition.name))
        if type(definition) is not Symbol:
            return None
        is_typing = definition.scope.qualified in _TYPING
        if is_typing and definition.name in _FORMS:
            return self._special(definition.name, indexes, scope)
        arguments = tuple([self.annotation(index, scope) for index in indexes])
        alias = _ALIASES.get(definition.name) if is_typing else None
        cls = self.standard(alias) if alias else self.class_of(definition)
        if cls is None:
            aliased = self.memo.get(self._alias, definition)
            if arguments and type(aliased) is Instance and not aliased.arguments:
                return Instance(aliased.cls, arguments)
            names = dict.fromkeys([variable.name for variable in type_variables(aliased)])
            if names and type(aliased) is not TypeVariable:
                return shallow(substitute(aliased, dict(zip(names, arguments, strict=False))))
            return aliased
        if cls.qualified == "builtins.tuple" and indexes:
            is_open = kind_of(indexes[-1]) == "const" and indexes[-1][1] == "..."
            return Instance(cls, arguments[:1]) if is_open else Instance(cls, (join(arguments),), None, arguments)
        if cls.qualified == "builtins.type" and arguments and type(arguments[0]) is Instance:
            return arguments[0].cls
        return Instance(cls, () if cls.qualified == "builtins.bool" else arguments)

    def _special(self, form: str, indexes: tuple[Term, ...], scope: Scope) -> Value:
        if form == "Self":
            holder: Scope | None = scope
            while holder and type(holder) is not Class:
                holder = holder.parent
            return TypeVariable("Self", Instance(holder) if type(holder) is Class else None)
        if form == "Callable":
            return Callback(self.annotation(indexes[-1], scope) if indexes else None)
        if form == "Literal":
            return union([self.constant(i) if kind_of(i) == "const" else self.annotation(i, scope) for i in indexes])
        if form in ("Union", "Optional"):
            listed = (*indexes, CONSTANTS["none"]) if form == "Optional" else indexes
            return union([self.annotation(index, scope) for index in listed])
        return self.annotation(indexes[0], scope) if indexes and form in _WRAPPERS else None

    def _alias(self, symbol: Symbol) -> Value:
        """The type that a variable stands for."""
        for binding in symbol.scope.names.get(symbol.name, ()):
            kind = kind_of(binding)
            if kind == "variable":
                return TypeVariable(symbol.name)
            if kind == "call" and last_name(binding) in ("TypeVar", "ParamSpec", "TypeVarTuple"):
                given = dict(zip(binding[3], binding[2], strict=True))
                limits = [self.annotation(given.get(keyword), symbol.scope) for keyword in ("bound", "default")]
                return TypeVariable(symbol.name, *[substitute(limit, {}) for limit in limits])
            if kind == "call" and last_name(binding) == "NewType" and binding[2]:
                return self.annotation(binding[2][-1], symbol.scope)
            if kind != "typed" and (aliased := self.annotation(binding, symbol.scope)):
                return aliased
        return None

    def _hierarchy(self, cls: Class) -> Hierarchy:
        declared = [TypeVariable(name) for name in cls.variables]
        bases: list[Instance] = []
        outside = Scope(cls.name, {name: cls.names[name] for name in cls.variables}, cls.parent)
        for term in cls.bases:
            if last_name(term) in ("Generic", "Protocol"):
                for index in term[2] if kind_of(term) == "index" else ():
                    declared += type_variables(self.annotation(index, outside))
            elif kind_of(term) == "call" and last_name(term).lower() == "namedtuple":
                bases.append(Instance(self.standard("typing.NamedTuple")))
            elif type(base := options(self.annotation(term, outside))[0]) is Instance and base.cls is not cls:
                bases.append(base)
        found = declared or [variable for base in bases for variable in type_variables(base)]
        variables = tuple({variable.name: variable for variable in found}.values())
        root = self.standard("builtins.object")
        inherited: dict[Class, Instance] = {}
        orders = []
        for base in bases or ([] if cls is root else [Instance(root)]):
            known = self.arguments_of(base)
            ancestors = self.hierarchy(base.cls).ancestors
            orders.append([ancestor for ancestor in ancestors if ancestor is not cls])
            for ancestor, instance in ancestors.items():
                seen = base if ancestor is base.cls else shallow(substitute(instance, known))
                if type(seen) is Instance:
                    inherited.setdefault(ancestor, seen)
        return Hierarchy(variables, {cls: Instance(cls, variables)} | {c: inherited[c] for c in _linearise(orders)})


def _linearise(orders: list[list[Class]]) -> list[Class]:
    """Python's C3 merge. Where the orders contradict each other, the first wins."""
    merged: list[Class] = []
    while len(orders := [order for order in orders if order]) > 1:
        heads = [order[0] for order in orders]
        head = next((head for head in heads if not any(head in order[1:] for order in orders)), heads[0])
        merged.append(head)
        orders = [[cls for cls in order if cls is not head] for order in orders]
    return merged + orders[0] if orders else merged


def _widened(value: Value) -> Value:
    if type(value) is Union:
        return join([_widened(option) for option in value.options])
    return Instance(value.cls) if type(value) is Instance and value.literal is not None else value


def _class_of(symbol: Symbol) -> Class | None:
    for binding in symbol.scope.names.get(symbol.name, ()):
        if kind_of(binding) == "class":
            return Class(symbol.name, binding, symbol.scope)
    return None


def _opaque(qualified: str) -> Class:
    module, _, name = qualified.rpartition(".")
    cls = Class(name, _NO_BODY, Module(module, EMPTY, None, ""))
    cls.is_opaque = True
    return cls
