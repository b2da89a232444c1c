"""From a name to its definition, through scopes, imports and re-exports."""

from functools import cached_property

from apimine.languages.python.resolve.memo import Memo
from apimine.languages.python.resolve.modules import Modules, standard_names
from apimine.languages.python.resolve.values import Class, Definition, External, Module, Routine, Scope, Symbol
from apimine.languages.python.syntax.declarations import EMPTY
from apimine.languages.python.syntax.terms import Term, kind_of

# Following more star imports means parsing a whole library, so then only modules that the name mentions are tried.
MAX_STARS = 100


def absolute(importer: Module, binding: Term) -> str:
    """The module that an import names."""
    _, level, name, *_ = binding
    if not level:
        return str(name)
    package = importer.name.split(".")
    package = package[: max(0, len(package) - level + importer.is_package)]
    return ".".join([*package, name] if name else package)


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


class Names:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.memo = Memo()

    @cached_property
    def builtins(self) -> Module:
        return self.standard_module("builtins")

    def standard_module(self, name: str) -> Module:
        return self.modules.find(name) or Module(name, EMPTY, None, "")

    def find(self, scope: Scope, name: str, *, as_type: bool = False) -> Definition | None:
        """What a name means in a scope."""
        current: Scope | None = scope
        while current is not None and current is not scope.module:
            bindings = current.names.get(name)
            if type(current) is Class:
                # Methods do not see their class's names, but annotations do; fields and methods are no types.
                is_visible = bindings and kind_of(bindings[0]) not in ("def", "typed") if as_type else current is scope
                if bindings and is_visible:
                    return self.definition(current, name)
            elif bindings and not (as_type and type(current) is Routine and kind_of(bindings[0]) in ("", "typed")):
                return self.definition(current, name)
            elif type(current) is Routine and not as_type and any(p.name == name for p in current.signature.parameters):
                return Symbol(current, name)
            current = current.parent
        return self.global_name(scope.module, name)

    def global_name(self, module: Module, name: str) -> Definition | None:
        return self.memo.get(self._global_name, module, name)

    def member(self, module: Module, name: str) -> Definition | None:
        """What `module.name` means."""
        return self.memo.get(self._member, module, name)

    def definition(self, scope: Scope, name: str) -> Definition | None:
        """Follows a scope's own binding through imports, up to one that gives it another name."""
        for binding in scope.names[name]:
            if kind_of(binding) in ("import", "lazy"):
                return self.memo.get(self._definition, scope, name)
        return Symbol(scope, name)

    def routines(self, symbol: Symbol) -> tuple[Routine, ...]:
        """Each `def` of a name."""
        return self.memo.get(_routines, symbol) or ()

    def imported(self, importer: Module, binding: Term) -> Definition:
        _, _, _, member, is_aliased = binding
        name = absolute(importer, binding)
        if not member:
            name = name if is_aliased else name.partition(".")[0]
            return self.modules.find(name, importer) or External(name)
        module = self.modules.find(name, importer) if name else None
        full = f"{name}.{member}" if name else member
        if module is importer and (submodule := self.modules.find(full, importer)):
            return submodule
        return (module and self.member(module, member)) or self.modules.find(full, importer) or External(full)

    def renamed(self, definition: Definition | None) -> Definition | None:
        """What `from module import original as name` imports, if that is the definition."""
        if type(definition) is Symbol:
            for binding in definition.scope.names.get(definition.name, ()):
                if kind_of(binding) in ("def", "class"):
                    break
                if kind_of(binding) == "import" and binding[3] not in ("", definition.name):
                    return self.imported(definition.scope.module, binding)
        return None

    def original(self, definition: Definition | None) -> Definition | None:
        """The definition behind all renaming imports."""
        seen = set()
        while definition not in seen and (earlier := self.renamed(definition)):
            seen.add(definition)
            definition = earlier
        return definition

    def star_source(self, module: Module, name: str) -> tuple[Term, Definition] | None:
        """The star import that gives a module a name, and the name's definition."""
        stars = module.stars
        if len(stars) > MAX_STARS:
            plain = name.replace("_", "").lower()
            stars = [star for star in stars if star[2].rpartition(".")[2].replace("_", "").lower() in plain]
        for star in stars:
            source = self.modules.find(absolute(module, star), module)
            if source and (name in source.exports if source.exports is not None else not name.startswith("_")):
                is_listed = source.exports or is_lazy(source, name)
                found = self.member(source, name) if is_listed else self.memo.get(self._bound, source, name)
                if found and not is_stub_import(source, name):
                    return star, found
        return None

    def _definition(self, scope: Scope, name: str) -> Definition | None:
        missing = None
        for binding in scope.names[name]:
            kind = kind_of(binding)
            if kind in ("def", "class"):
                return Symbol(scope, name)
            if kind == "lazy":
                guesses = (self.imported(scope.module, guess) for guess in binding[1])
                return next((found for found in guesses if type(found) is not External), None)
            if kind == "import":
                found = self.imported(scope.module, binding)
                if type(found) is External:
                    missing = missing or found
                else:
                    return Symbol(scope, name) if type(found) is Symbol and binding[3] != name else found
        return missing

    def _bound(self, module: Module, name: str) -> Definition | None:
        """What a module's own code sees, which is none of its lazy exports."""
        if name in module.names and not is_lazy(module, name):
            return self.definition(module, name)
        starred = self.star_source(module, name)
        return starred[1] if starred else None

    def _member(self, module: Module, name: str) -> Definition | None:
        found = self.memo.get(self._bound, module, name)
        if found is None and is_lazy(module, name):
            found = self.definition(module, name)
        if found is None and module.is_package:
            found = self.modules.find(f"{module.name}.{name}", module)
        if found is None and (source := self.modules.source_of(module)):
            found = self.memo.get(self._bound, source, name)
        return found

    def _global_name(self, module: Module, name: str) -> Definition | None:
        if found := self.memo.get(self._bound, module, name):
            return found
        if name in self.builtins.names and not is_private(name) and not is_stub_import(self.builtins, name):
            return Symbol(self.builtins, name)
        if name in standard_names() and not module.stars and not self.memo.get(_has_imports, module):
            return self.modules.find(name)
        return None


def _routines(symbol: Symbol) -> tuple[Routine, ...]:
    bindings = symbol.scope.names.get(symbol.name, ())
    return tuple([Routine(symbol.name, binding, symbol.scope) for binding in bindings if kind_of(binding) == "def"])


def is_lazy(module: Module, name: str) -> bool:
    return name in module.names and kind_of(module.names[name][0]) == "lazy"


def is_stub_import(module: Module, name: str) -> bool:
    """A stub passes on only the imports that it spells `name as name` or lists in `__all__`."""
    binding = module.names.get(name, [None])[0]
    return module.is_stub and kind_of(binding) == "import" and not (binding[4] or name in (module.exports or ()))


def _has_imports(module: Module) -> bool:
    return any(kind_of(binding) == "import" for bindings in module.names.values() for binding in bindings)
