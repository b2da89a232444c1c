"""From a name in a query to the APIs that it can mean."""

import re
from collections.abc import Iterator

from apimine.groum.form import Target
from apimine.languages.base import Declared
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.modules import dotted, read, typeshed
from apimine.languages.python.resolve.names import absolute, is_private
from apimine.languages.python.resolve.targets import Targets
from apimine.languages.python.resolve.values import Class, Definition, Instance, Module, Scope, Symbol, Value, present
from apimine.languages.python.syntax.terms import Term, kind_of


class Lookup:
    def __init__(self, inference: Inference, targets: Targets) -> None:
        self._inference = inference
        self._modules = inference.modules
        self._targets = targets

    def find(self, name: str) -> list[Declared]:
        first, *rest = steps = name.split(".")
        if not all(step.isidentifier() for step in steps):
            return []
        found = self._from(self._qualified(first), rest) or self._from(self._unqualified(first), rest)
        return sorted({declared.api: declared for declared in found}.values())

    def definition(self, api: str) -> str:
        """The name of an API in the module that defines it."""
        first, *rest = api.split(".")
        for value, target in filter(None, [self._reach(start, rest) for start in self._qualified(first)]):
            if isinstance(value, Module | Class):
                return value.qualified + ".new" * (rest[-1:] == ["new"])
            return f"{target.declared_in}.{target.name}"
        return api

    def value(self, api: str) -> Value:
        """What a qualified name stands for."""
        first, *rest = api.split(".")
        reached = [self._reach(start, rest) for start in (self._qualified(first) if first else ())]
        return present(reached[0][0]) if reached and reached[0] else None

    def is_qualified(self, name: str) -> bool:
        first, *rest = name.split(".")
        return bool(rest) and any(self._reach(start, rest) for start in self._qualified(first))

    def _qualified(self, first: str) -> list[Definition]:
        """A top-level module or a builtin."""
        builtins = self._inference.builtins
        kinds = {kind_of(binding) for binding in builtins.names.get(first, ())}
        found = Symbol(builtins, first) if kinds - {"import"} else self._modules.find(first)
        return [found] if found else []

    def _unqualified(self, first: str) -> Iterator[Definition]:
        """Public submodules of that name, and what the standard library and the top of each package call so."""
        word = first.encode()
        # As an import, a definition or `__all__` has it, and not as prose or a longer name does.
        binds = re.compile(rb"%b(?<![\w.]%b)(?:[,)(:\"'\r\n]| = | as | +#)" % (word, word))
        defines = re.compile(rb"(?:class|def) %b\b" % re.escape(word))
        stem = first.lower()
        names = []
        for stub in sorted(typeshed().rglob("*.pyi")):
            if first in (stub.stem, stub.parent.name) or defines.search(read(stub)):
                names.append(dotted(stub.relative_to(typeshed()).as_posix()))
        for root in self._modules.python_path:
            for package in sorted(self._modules.listing(root)):
                if binds.search(read(self._modules.consult(root / package / "__init__.py"))):
                    names.append(package)
        modules = [self._modules.find(name) for name in (*names, *self._modules.editable_packages())]
        for (_, path), file in self._modules.files.items():
            *folders, last = path.removeprefix("src/").rpartition(".")[0].split("/")
            is_top = last == "__init__" and len(folders) == 1
            own = folders[-1] if last == "__init__" and folders else last
            if own.replace("_", "") == stem or (is_top and binds.search(self._modules.sources.text(file))):
                modules.append(self._modules.find(self._modules.of(file).name) or self._modules.of(file))
        for module in modules:
            found = module and self._inference.member(module, first)
            for definition in (found, module if module and module.name.endswith(f".{first}") else None):
                if isinstance(definition, Symbol | Module) and self._is_offered(definition, first):
                    yield definition

    def _is_offered(self, definition: Symbol | Module, first: str) -> bool:
        steps = self._targets.spelling.of(definition).split(".")
        value = present(self._inference.value(definition))
        is_data = isinstance(value, Instance) and value.cls.module is self._inference.builtins
        return steps[-1] == first and not is_data and not any(map(is_private, steps[:-1]))

    def _from(self, starts: Iterator[Definition] | list[Definition], steps: list[str]) -> list[Declared]:
        return [declared for start in starts if (declared := self._follow(start, steps))]

    def _follow(self, start: Definition, steps: list[str]) -> Declared | None:
        if (reached := self._reach(start, steps)) is None:
            return None
        value, target = reached
        if isinstance(value, Module):
            return Declared(value.name, "module", self._members(value))
        if isinstance(value, Class) and target.name == "new":
            return Declared(target.owner, "class", ("new", *self._members(value)))
        supertypes = () if target.name == "new" else target.supertypes
        return Declared(target.api, "member", (), True, tuple(name for name in supertypes if name != "builtins.object"))

    def _reach(self, start: Definition, steps: list[str]) -> tuple[Value, Target] | None:
        inference = self._inference
        value, target = inference.value(start), self._targets.defined(start, is_call=True)
        is_global = True
        for position, step in enumerate(steps):
            holder = present(value)
            if isinstance(holder, Module) and inference.member(holder, step) is None:
                return None
            member = self._targets.member(holder, step, is_call=True)
            if step == "new" and isinstance(holder, Class) and not member.owner and position == len(steps) - 1:
                return None, target
            if not member.owner or not isinstance(holder, Module | Class | Instance):
                return None
            target = self._targets.through(target, holder, member) if is_global else member
            value, is_global = inference.attribute(holder, step), not isinstance(holder, Instance)
            # `package.name` may be both a function and the submodule that defines it.
            if isinstance(holder, Module) and position < len(steps) - 1 and not isinstance(value, Class | Instance):
                value = value if isinstance(value, Module) else self._modules.find(f"{holder.name}.{step}", holder)
        return value, target

    def _members(self, value: Value) -> tuple[str, ...]:
        scopes: list[Scope] = []
        if isinstance(value, Class):
            scopes += [cls for cls in self._inference.hierarchy(value).ancestors if cls.qualified != "builtins.object"]
        elif isinstance(value, Module):
            scopes += [value, *filter(None, [self._modules.find(absolute(value, star), value) for star in value.stars])]
        names: set[str] = set()
        for scope in scopes:
            if isinstance(scope, Module) and scope.exports:
                names |= scope.exports
            else:
                names.update(name for name, bindings in scope.names.items() if _is_callable(scope, bindings[0]))
        return tuple(sorted(name for name in names if not name.startswith("_")))


def _is_callable(scope: Scope, binding: Term) -> bool:
    if kind_of(binding) == "import":
        return bool(binding[3]) and (binding[4] if scope.module.is_stub else scope.module.is_package)
    return kind_of(binding) in ("def", "class", "attr", "lazy", "")
