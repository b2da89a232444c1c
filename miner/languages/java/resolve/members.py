"""The fields and methods of a class, inherited ones included."""

from apimine.groum.form import Origin, Target
from apimine.languages.java.resolve.classes import (
    JDK,
    OBJECT,
    ClassInfo,
    ClassType,
    Scope,
    bindings_of,
    is_raw,
    member_type,
)
from apimine.languages.java.resolve.lazy import lazy
from apimine.languages.java.resolve.types import ArrayType, JavaType, TypeVariable
from apimine.languages.java.syntax import headers
from apimine.languages.java.syntax.headers import ABSTRACT, DEFAULT, FINAL, PRIVATE, PROTECTED, PUBLIC, STATIC


def _origin(cls: ClassInfo, declaring: ClassInfo, flags: int) -> Origin:
    if not flags & (PUBLIC | PROTECTED):
        return "project"
    if declaring.origin == "project" and not declaring.is_api:
        # A public class, like StringBuilder, publishes what it inherits from a hidden one.
        for type in cls.lineage:
            if type.cls.is_api and declaring.name in type.cls.ancestors and type.origin != "project":
                return type.origin
    return declaring.origin


class Field:
    """A field as a member of `cls`, in terms of that class's type variables."""

    def __init__(self, name: str, cls: ClassInfo, holder: ClassType) -> None:
        self.name = name
        self.cls = cls
        self.declaring = holder.cls
        self._holder = holder
        self.flags, self._written = headers.typed(holder.cls.record[1][name])
        if holder.cls.is_interface:
            self.flags |= PUBLIC | STATIC | FINAL

    @lazy
    def type(self) -> JavaType | None:
        return member_type(self.declaring.resolve(self._written), self._holder)

    @lazy
    def target(self) -> Target:
        origin = _origin(self.cls, self.declaring, self.flags)
        inherited = (self.declaring.name,) if self.declaring is not self.cls else ()
        return Target(self.name, self.cls.name, origin, self.declaring.name, inherited, kind="access")


def field_of(cls: ClassInfo, name: str) -> Field | None:
    if name not in cls.fields:
        cls.fields[name] = _find_field(cls, name)
    found: Field | None = cls.fields[name]
    return found


def _find_field(cls: ClassInfo, name: str) -> Field | None:
    if name in cls.record[1]:
        return Field(name, cls, cls.generic)
    for holder in cls.lineage:
        if name in holder.cls.record[1] and cls.inherits((field := Field(name, cls, holder)).flags, holder.cls):
            return field
    return None


class Method:
    """A method or constructor as a member of `cls`, in terms of that class's type variables."""

    def __init__(self, name: str, header: str, cls: ClassInfo, holder: ClassType) -> None:
        self.name = name
        self.cls = cls
        self.declaring = holder.cls
        self._holder = holder
        self.written = header
        self._header = headers.method_header(header)
        self.flags = self._header.flags
        if holder.cls.is_interface and not self.flags & PRIVATE:
            self.flags |= PUBLIC if self.flags & (DEFAULT | STATIC) else PUBLIC | ABSTRACT
        self.is_static = bool(self.flags & STATIC)
        self.is_variadic = self._header.is_variadic
        self.arity = len(self._header.parameters)
        self._scope: Scope = holder.cls
        self.variables: tuple[TypeVariable, ...] = ()
        if self._header.type_parameters:
            self._scope = Scope(holder.cls)
            self.variables = self._scope.declare_variables(self._header.type_parameters)

    def _viewed(self, declared: JavaType) -> JavaType:
        if not declared.is_open or self._holder.cls is self.cls or self.is_static:
            return declared
        if is_raw(self._holder):
            return declared.erased
        return declared.substitute(bindings_of(self._holder)) or declared.erased

    @lazy
    def _declared(self) -> list[JavaType]:
        return [self._scope.resolve(written) for written in self._header.parameters]

    @lazy
    def parameters(self) -> list[JavaType]:
        return [self._viewed(type) for type in self._declared]

    @lazy
    def erasures(self) -> list[JavaType]:
        return [type.erased for type in self.parameters]

    @lazy
    def returns(self) -> JavaType:
        written = self._header.returns
        return self.cls.generic if written is None else self._viewed(self._scope.resolve(written))

    @lazy
    def is_open(self) -> bool:
        return self.returns.is_open or any(type.is_open for type in self.parameters)

    def overrides(self, other: "Method") -> bool:
        if self.arity != other.arity or (self.declaring is other.declaring and self.name != "new" and self.arity):
            return False
        return self.target_parameters == other.target_parameters or all(
            mine.name == theirs.name for mine, theirs in zip(self.erasures, other.erasures, strict=True)
        )

    @lazy
    def target_parameters(self) -> tuple[str, ...]:
        return tuple([type.name for type in self._declared])

    def _target(self, owner: ClassInfo, parameters: tuple[str, ...] | None) -> Target:
        others = (
            []
            if self.name == "new"
            else overloads_of(self.cls, self.name).holders(self if parameters is not None else None)
        )
        return Target(
            self.name,
            owner.name,
            self._origin,
            self.declaring.name,
            tuple([name for name in others if name != owner.name]),
            parameters,
            self._header.names if parameters else (),
            self._header.throws,
        )

    @property
    def _origin(self) -> Origin:
        return _origin(self.cls, self.declaring, self.flags)

    @lazy
    def target(self) -> Target:
        return self._target(self.cls, self.target_parameters)

    @lazy
    def unqualified_target(self) -> Target:
        """With no receiver written, the API is that of the declaring class, as it is for the compiler."""
        hidden = self._origin != "project" and not self.declaring.is_api and not self.declaring.is_local
        return self.target if hidden else self._target(self.declaring, self.target_parameters)

    def uncertain_target(self, is_qualified: bool) -> Target:
        """For a call that may be of this overload or of another."""
        return self._target(self.cls if is_qualified else self.declaring, None)

    def parameter(self, position: int, spreads: bool) -> JavaType:
        """The type for one argument; `spreads` if the last arguments are the elements of a variadic parameter."""
        if not spreads or position < self.arity - 1:
            return self.parameters[position]
        last = self.parameters[-1]
        return last.element if isinstance(last, ArrayType) else last


class Overloads:
    """The methods of one name in a class, less those that are overridden."""

    def __init__(self, cls: ClassInfo, name: str) -> None:
        self.cls = cls
        self.name = name
        self.methods: list[Method] = []
        self._taking: dict[int, list[Method]] = {}
        for holder in [cls.generic] if name == "new" else cls.lineage:
            for header in holder.cls.record[2].get(name, ()):
                method = Method(name, header, cls, holder)
                if holder.cls is cls or self._is_inherited(method):
                    self.methods.append(method)
        if name == "new" and not self.methods and cls.is_known and not cls.is_interface and cls.root is not JDK:
            self.methods.append(Method(name, "public new()", cls, cls.generic))
        self.is_public = all(method.flags & PUBLIC for method in self.methods)

    def _is_inherited(self, method: Method) -> bool:
        if method.declaring.is_interface and method.is_static:
            return False
        if self.cls.is_interface and not method.flags & PUBLIC:
            return False
        return self.cls.inherits(method.flags, method.declaring)

    def taking(self, count: int) -> list[Method]:
        """Those that take that many arguments. Comparing signatures loads classes, so it waits until now."""
        found = self._taking.get(count)
        if found is None:
            found = []
            for method in self.methods:
                if method.arity == count or (method.is_variadic and count >= method.arity - 1):
                    self._add(method, found)
            self._taking[count] = found
        return found

    def _add(self, method: Method, found: list[Method]) -> None:
        for position, earlier in enumerate(found):
            if earlier.overrides(method):
                if self._prevails(method, earlier):
                    found[position] = method
                return
        found.append(method)

    def _prevails(self, method: Method, earlier: Method) -> bool:
        """Whether a method from later in the lineage stands for one with the same signature."""
        if not earlier.declaring.is_interface:
            unrelated = method.declaring.name not in earlier.declaring.ancestors
            return bool(earlier.flags & method.flags & ABSTRACT) and unrelated and not _narrows(earlier, method)
        if not method.declaring.is_interface:
            return not self.cls.is_interface and bool(method.flags & PUBLIC)
        return earlier.declaring.name in method.declaring.ancestors or _narrows(method, earlier)

    def holders(self, chosen: Method | None) -> list[str]:
        """The class and those of its supertypes that have the chosen method, or else any of this name."""
        same = [method for method in self.methods if chosen in (None, method) or (chosen and chosen.overrides(method))]
        declaring = {method.declaring.name for method in same}
        names = (type.name for type in self.cls.lineage if not declaring.isdisjoint(type.cls.ancestors))
        return [name for name in dict.fromkeys(names) if name]


def _narrows(method: Method, other: Method) -> bool:
    """Whether its result is a proper subtype of the other's."""
    mine, theirs = method.returns.erased, other.returns.erased
    return isinstance(mine, ClassType) and mine.name != theirs.name and theirs.name in mine.cls.ancestors


def overloads_of(cls: ClassInfo, name: str) -> Overloads:
    found: Overloads | None = cls.overloads.get(name)
    if found is None:
        found = cls.overloads[name] = Overloads(cls, name)
    return found


def function_of(cls: ClassInfo) -> Method | None:
    """The one abstract method of a functional interface."""
    if cls.function is False:
        abstract = []
        if cls.is_interface:
            for name in dict.fromkeys(name for type in cls.lineage[:-1] for name in type.cls.record[2]):
                overloads = overloads_of(cls, name)
                for arity in {method.arity for method in overloads.methods if method.flags & ABSTRACT}:
                    if not any(method.flags & PUBLIC for method in overloads_of(OBJECT.cls, name).taking(arity)):
                        abstract += [m for m in overloads.taking(arity) if m.flags & ABSTRACT][:1]
                if len(abstract) > 1:
                    break
        cls.function = abstract[0] if len(abstract) == 1 else None
    found: Method | None = cls.function
    return found
