"""Makes the `Target` of a call. There is one `Targets` for each project, whose own code is no library to it."""

from dataclasses import replace

from apimine.groum.form import Origin, Target
from apimine.languages.base import File
from apimine.languages.python.resolve.aliases import function_of
from apimine.languages.python.resolve.classes import looks_like_class
from apimine.languages.python.resolve.inference import Inference, Member
from apimine.languages.python.resolve.modules import standard_names
from apimine.languages.python.resolve.names import is_private
from apimine.languages.python.resolve.spelling import Spelling
from apimine.languages.python.resolve.values import (
    Class,
    Definition,
    External,
    Instance,
    Module,
    Overloads,
    Super,
    Symbol,
    Union,
    Value,
    present,
)

_PLAIN_BASES = frozenset({"builtins.object", "abc.ABC", "typing.NamedTuple"})


class PythonType:
    """A type for the shared form. Its name is worked out on first use, since that loads the class's packages."""

    __slots__ = ("instance", "targets")

    def __init__(self, instance: Instance, targets: "Targets") -> None:
        self.instance = instance
        self.targets = targets

    @property
    def name(self) -> str:
        return self.targets.spelling.of(self.instance.cls)

    @property
    def origin(self) -> Origin:
        return self.targets.origin(self.instance.cls.module)

    def generalisations(self) -> list["PythonType"]:
        """Itself, then the base classes that tell a reader something, nearest first."""
        bases = self.targets.bases(self.instance)
        return [self, *(PythonType(base, self.targets) for base in bases if base.cls.qualified not in _PLAIN_BASES)]

    def __repr__(self) -> str:
        return self.name


class Targets:
    def __init__(self, inference: Inference, spelling: Spelling, file: File | None) -> None:
        self.spelling = spelling
        self._inference = inference
        self._project = file and (file.corpus, file.project)
        self._defined: dict[tuple[Definition, bool], Target] = {}
        self._members: dict[tuple[Class, Member | None, str, bool], Target] = {}
        self._shared: dict[Target, Target] = {}
        self._unknown: dict[str, Target] = {}

    def type(self, value: Value) -> PythonType | None:
        value = value.instance if isinstance(value, Super) else present(value)
        return PythonType(value, self) if isinstance(value, Instance) else None

    def bases(self, instance: Instance) -> list[Instance]:
        _, *ancestors = self._inference.hierarchy(instance.cls).ancestors
        return [seen for cls in ancestors if (seen := self._inference.view(instance, cls))]

    def origin(self, module: Module, name: str = "") -> Origin:
        if is_private(name):
            return "project"
        if module.is_standard:
            return "platform"
        file = module.file
        return "project" if file and (file.corpus, file.project) == self._project else "library"

    def unknown(self, name: str) -> Target:
        if name not in self._unknown:
            self._unknown[name] = Target(name)
        return self._unknown[name]

    def defined(self, definition: Definition, *, is_call: bool) -> Target:
        """The target for a module's function, class or variable."""
        key = (definition, is_call)
        if key not in self._defined:
            self._defined[key] = self._target(definition, is_call)
        return self._defined[key]

    def member(self, receiver: Value, name: str, *, is_call: bool) -> Target:
        """The target for `receiver.name`."""
        inference = self._inference
        receiver = present(receiver)
        if isinstance(receiver, Instance):
            return self._member(receiver.cls, inference.member_of(receiver.cls, name), name, is_call)
        if isinstance(receiver, Module | External):
            found = inference.member(receiver, name) if isinstance(receiver, Module) else None
            return self.defined(found or External(f"{receiver.name}.{name}"), is_call=is_call)
        if isinstance(receiver, Class):
            return self._member(receiver, inference.class_member(receiver, name)[1], name, is_call)
        if isinstance(receiver, Super):
            member = inference.member_of(receiver.instance.cls, name, receiver.after)
            for base in list(inference.hierarchy(receiver.after).ancestors)[1:]:
                if member.ancestor in inference.hierarchy(base).ancestors if member else base.is_opaque:
                    return self._member(base, member, name, is_call)
        if isinstance(receiver, Union):
            return self._common(receiver, name, is_call)
        return self.unknown(name)

    def through(self, variable: Target, value: Value, method: Target) -> Target:
        """A method of an object that a library offers ready-made goes by that object's name: `os.environ.get`."""
        value = present(value)
        if not isinstance(value, Instance) or not (method.owner and variable.owner) or is_private(variable.name):
            return method
        home = value.cls.module
        package = variable.declared_in.partition(".")[0]
        if home.is_standard:
            is_offered = package in standard_names() and value.cls.name not in ("str", "bytes", "int", "float")
        else:
            is_offered = package == home.name.partition(".")[0]
        if not is_offered or variable.name.isupper():
            return method
        spelt = replace(method, owner=variable.api, supertypes=(method.owner, *method.supertypes))
        return self._shared.setdefault(spelt, spelt)

    def _common(self, receiver: Union, name: str, is_call: bool) -> Target:
        """The target on which all alternatives that have the member agree."""
        found = [self.member(option, name, is_call=is_call) for option in receiver.options]
        found = [target for target in found if target.owner]
        if len({target.declared_in for target in found}) != 1:
            return self.unknown(name)
        first = receiver.options[0]
        member = self._inference.member_of(first.cls, name) if len(found) > 1 and isinstance(first, Instance) else None
        return self._member(member.ancestor, member, name, is_call) if member else found[0]

    def _target(self, definition: Definition, is_call: bool) -> Target:
        if is_call and (borrowed := self._borrowed(definition)):
            return self.defined(borrowed, is_call=True)
        spelt = self.spelling.of(definition)
        owner, _, name = spelt.rpartition(".")
        if isinstance(definition, Module):
            return Target(name, owner, self.origin(definition), owner)
        if isinstance(definition, External):
            origin: Origin = "platform" if spelt.partition(".")[0] in standard_names() else "library"
            origin = "project" if is_private(name) else origin
            if is_call and looks_like_class(name):
                return Target("new", spelt, origin, spelt)
            return Target(name, owner, origin, owner) if owner else self.unknown(name)
        origin = self.origin(definition.scope.module, name)
        original = self._inference.original(definition)
        declared_in = (original if isinstance(original, Symbol) else definition).scope.qualified
        value = self._inference.value(definition) if is_call else None
        if isinstance(value, Class):
            names = _parameter_names(self._inference.constructor(value))
            return Target("new", spelt, origin, value.qualified, parameter_names=names)
        return Target(name, owner, origin, declared_in, parameter_names=_parameter_names(value))

    def _borrowed(self, definition: Definition) -> Symbol | None:
        """The function, if this is just a module's own name for a public function of another package."""
        if not isinstance(definition, Symbol) or type(module := definition.scope) is not Module:
            return None
        if module.is_standard or module.file is None:  # a prefilter looks for such names only in the corpora
            return None
        function = function_of(self._inference.value(definition))
        if function is None or function.scope.module.name.partition(".")[0] == module.name.partition(".")[0]:
            return None
        is_public = not any(map(is_private, self.spelling.of(function).split(".")))
        return function if is_public and function_of(self._inference.value(function)) == function else None

    def _member(self, cls: Class, member: Member | None, name: str, is_call: bool) -> Target:
        key = (cls, member, name, is_call)
        if key not in self._members:
            self._members[key] = self._new_member(cls, member, name, is_call)
        return self._members[key]

    def _new_member(self, cls: Class, member: Member | None, name: str, is_call: bool) -> Target:
        inference, spell = self._inference, self.spelling.of
        ancestors = list(inference.hierarchy(cls).ancestors)
        if member is None:
            unseen = [ancestor for ancestor in ancestors if ancestor.is_opaque]
            if len(unseen) != 1:
                return self.unknown(name)
            base = unseen[0].qualified
            return Target(name, spell(cls), self.origin(unseen[0].module, name), base, () if cls.is_opaque else (base,))
        symbol = Symbol(member.holder, name)
        if is_call and inference.class_of(symbol):
            return self.defined(symbol, is_call=True)
        supertypes = [spell(ancestor) for ancestor in ancestors[1:] if inference.member_of(ancestor, name)]
        names = _parameter_names(inference.value(symbol)) if is_call and inference.routines(symbol) else ()
        origin = self.origin(member.holder.module, name)
        return Target(name, spell(cls), origin, member.holder.qualified, tuple(supertypes), None, names)


def _parameter_names(function: Value) -> tuple[str, ...]:
    """Of the overload with the most, without `self`, and up to any `*args`, where positions lose their meaning."""
    if not isinstance(function, Overloads):
        return ()
    routine = max(function.routines, key=lambda routine: len(routine.signature.parameters))
    names = []
    for parameter in routine.signature.parameters[routine.takes_self :]:
        if parameter.kind in ("*", "**"):
            break
        names.append(parameter.name)
    return tuple(names)
