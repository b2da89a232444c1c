"""The one public name of each definition: `pandas.DataFrame`, wherever inside pandas it is written."""

from collections.abc import Iterator

from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.names import is_private, is_stub_import
from apimine.languages.python.resolve.values import (
    Class,
    Definition,
    External,
    Instance,
    Module,
    Scope,
    Symbol,
    Value,
    present,
)
from apimine.languages.python.syntax.terms import kind_of, last_name

# Implementation modules of the standard library whose public face is not their name without the underscore.
_FACES = {
    "posixpath": "os.path", "genericpath": "os.path", "posix": "os", "nt": "os", "typing": "collections.abc",
    "_collections_abc": "collections.abc", "_weakrefset": "weakref", "_blake2": "hashlib", "_thread": "threading",
    "_frozen_importlib": "importlib.machinery importlib.util",
    "_frozen_importlib_external": "importlib.machinery importlib.util",
    "_threading_local": "threading", "_zstd": "compression.zstd",
}  # fmt: skip


class Spelling:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._homes: dict[Symbol, str] = {}
        self._facades: dict[Module, list[Module]] = {}

    def of(self, definition: Definition | Scope) -> str:
        if isinstance(definition, Symbol):
            home = self.home(definition)
            return f"{home}.{definition.name}" if home else definition.name
        if type(definition) is Class and definition.parent:
            spelt = self.of(Symbol(definition.parent, definition.name))
            return self._alias(definition) or spelt if spelt.startswith("_") else spelt
        return definition.name if isinstance(definition, External) else definition.qualified

    def home(self, symbol: Symbol) -> str:
        """The module or class through which users reach a definition."""
        if symbol not in self._homes:
            scope = symbol.scope
            self._homes[symbol] = self._public_module(scope, symbol.name) if type(scope) is Module else self.of(scope)
        return self._homes[symbol]

    def annotation(self, value: Value, imports: set[str]) -> str:
        """How to write a type, adding the imports that it needs; empty if other code cannot name it."""
        value = present(value)
        if type(value) is not Instance:
            return ""
        cls = value.cls
        *home, name = self.of(cls).split(".")
        is_public = home and all(step.isidentifier() and not is_private(step) for step in (*home, name))
        if not is_public or cls.parent is not cls.module:
            return ""
        if home != ["builtins"]:
            imports.add(f"from {'.'.join(home)} import {name}")
        # Only the containers are sure to take type arguments at run time.
        if home in (["builtins"], ["collections", "abc"]) and value.arguments:
            inner: set[str] = set()
            arguments = [self.annotation(argument, inner) for argument in value.items or value.arguments]
            if all(arguments):
                imports |= inner
                return f"{name}[{', '.join(arguments)}{', ...' if name == 'tuple' and not value.items else ''}]"
        return name

    def _alias(self, cls: Class) -> str | None:
        """The public alias of a class in a private module: `threading.Lock` for `_thread.LockType`."""
        for face in self._faces(cls.module):
            for name, bindings in face.names.items():
                is_named = not is_private(name) and any(last_name(binding) == cls.name for binding in bindings)
                if is_named and self._inference.value(Symbol(face, name)) is cls:
                    return f"{face.name}.{name}"
        return None

    def _faces(self, module: Module) -> Iterator[Module]:
        """The modules that may re-export this one's names, outermost package first."""
        steps = module.name.split(".")
        names = [".".join(steps[:length]) for length in range(1, len(steps))]
        if steps[0].startswith("_"):
            names.insert(0, steps[0].lstrip("_"))
        if module.is_standard:
            names += _FACES.get(module.name, "").split()
        return filter(None, (self._inference.modules.find(name, module) for name in names))

    def _public_module(self, module: Module, name: str) -> str:
        if module.root is None or is_private(name):
            return module.name
        best = next((face.name for face in self._faces(module) if self._exports(face, module, name)), module.name)
        package = self._inference.modules.find(best.partition(".")[0], module) if "." in best else None
        # A package that lists its public submodules shows its other code through them, as `pandas.testing` does.
        if package and package.exports and best.split(".")[1] not in package.exports:
            for facade in self._public_submodules(package):
                is_listed = name in (facade.exports or ()) or (facade.stars and name not in facade.names)
                if is_listed and self._exports(facade, module, name):
                    return facade.name
        return best

    def _exports(self, face: Module, module: Module, name: str) -> bool:
        if is_stub_import(face, name) and not self._loads_its_stub(face):
            return False
        if name in face.unbound and name not in (face.exports or ()):
            return False
        found = self._inference.member(face, name)
        if type(found) is Symbol and found.scope.qualified == module.name:
            return True
        # A stub may define in the package what the source imports into it.
        source = None if module.is_stub else self._inference.modules.source_of(face)
        found = source and self._inference.member(source, name)
        return type(found) is Symbol and found.scope.qualified == module.name

    def _loads_its_stub(self, stub: Module) -> bool:
        """With `lazy_loader.attach_stub`, a package exports whatever its stub imports."""
        source = self._inference.modules.source_of(stub) if stub.is_package and not stub.is_standard else None
        getters = source.names.get("__getattr__", ()) if source else ()
        return any(kind_of(getter) == "part" and last_name(getter[1]) == "attach_stub" for getter in getters)

    def _public_submodules(self, package: Module) -> list[Module]:
        if package not in self._facades:
            found = [package]
            for holder in found:
                if holder.is_package and holder.name.count(".") < 2:
                    names = [f"{holder.name}.{name}" for name in sorted(holder.exports or ()) if name.islower()]
                    found += [module for name in names if (module := self._inference.modules.find(name, package))]
            self._facades[package] = found[1:]
        return self._facades[package]
