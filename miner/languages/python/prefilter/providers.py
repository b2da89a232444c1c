"""Prefilter for a class or function: the names through which code can reach it without writing its own.

For `re.Pattern` they include `compile`, which returns one, and a module's `WORD = re.compile(...)`. For `json.dumps`
they are aliases, as from `from json import dumps as to_json`.
"""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from apimine.corpora.text import contains
from apimine.languages.base import File, Providers
from apimine.languages.python.prefilter.skimming import occurrences
from apimine.languages.python.resolve.fixtures import built_in_fixtures
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.modules import dotted, read, standard_names, typeshed
from apimine.languages.python.resolve.targets import Targets
from apimine.languages.python.resolve.values import (
    Callback,
    Class,
    External,
    Instance,
    Module,
    Overloads,
    Symbol,
    TypeVariable,
    Union,
    Value,
)
from apimine.languages.python.syntax.declarations import FIXTURE_MARKS
from apimine.languages.python.syntax.definitions import fixture_name, mentions
from apimine.languages.python.syntax.terms import kind_of

_LITERALS = ("object", "type", "str", "bytes", "int", "float", "complex", "bool", "list", "tuple", "set", "dict")
# Literals, comprehensions and kinds of function give these without any name.
_UNNAMED = frozenset({
    *(f"builtins.{name}" for name in _LITERALS),
    "typing.Generator", "typing.AsyncGenerator", "typing.Coroutine", "contextlib._GeneratorContextManager",
    "contextlib._AsyncGeneratorContextManager",
})  # fmt: skip
_READS_PER_ANALYSIS = 3  # so many files can be searched for providers in the time that it takes to resolve one
_UNCALLED = re.compile(rb"([\s\\]++as\b)|[ \t]*+(?:[,)#;\n]|$|if\b|or\b)")
_ASSIGNED = re.compile(rb"[\w\s.,(\\\x80-\xff]*+=")  # matched against reversed text
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__init_subclass__")


def aliases(
    inference: Inference, targets: Targets, file: File, apis: frozenset[str], fresh: frozenset[str]
) -> Providers:
    """The new names that a file gives one of these functions."""
    code = inference.modules.sources.text(file)
    uses = occurrences(code, [re.escape(word.encode()) for word in sorted(fresh)])
    if not any(_may_be_renamed(code, use) for use in uses):
        return Providers()
    module = inference.modules.of(file)
    names = [name for name, bindings in module.names.items() if not fresh.isdisjoint(mentions(bindings))]
    targets_of = {
        name: targets.defined(inference.definition(module, name) or Symbol(module, name), is_call=True)
        for name in names
    }
    endings = tuple(f".{api}" for api in apis)
    return Providers(frozenset(name for name, target in targets_of.items() if f".{target.api}".endswith(endings)))


def _may_be_renamed(code: bytes, use: re.Match[bytes]) -> bool:
    """Whether the name is imported `as` another, or is assigned without being called. It saves a parse."""
    if not (after := _UNCALLED.match(code, use.end())):
        return False
    return bool(after[1]) or _ASSIGNED.match(code[max(use.start() - 300, 0) : use.start()][::-1]) is not None


class OutsideModules:
    """The modules of typeshed and of the environment, other than those in the corpora."""

    def __init__(self, inference: Inference) -> None:
        self._modules = inference.modules

    def holding(self, words: frozenset[str]) -> Iterator[Module]:
        stubs = [(typeshed(), path) for path in _sources(typeshed())]
        holders = [path.relative_to(root) for root, path in (*stubs, *self._installed) if contains(read(path), words)]
        yield from filter(None, map(self._modules.find, dict.fromkeys(dotted(path.as_posix()) for path in holders)))
        yield built_in_fixtures()

    @property
    def is_too_large(self) -> bool:
        """Whether following names through the environment would cost more than resolving all of the corpora."""
        return len(self._installed) > self._most

    @property
    def _most(self) -> int:
        return _READS_PER_ANALYSIS * len(self._modules.files)

    @cached_property
    def _installed(self) -> list[tuple[Path, Path]]:
        """Each file after its import root. The list ends once it is too large."""
        modules = self._modules
        tops = [(root, entry) for root in modules.python_path for entry in sorted(modules.listing(root))]
        found = (
            (root, path)
            for root, entry in tops
            if (name := entry.partition(".")[0].removesuffix("-stubs")).isidentifier()
            and name not in standard_names()
            and not modules.is_in_corpora(name)
            for path in _sources(root / entry)
        )
        return list(islice(found, self._most + 1))


def _sources(top: Path) -> Iterator[Path]:
    paths = (Path(folder, name) for folder, _, names in os.walk(top) for name in names) if top.is_dir() else [top]
    return (path for path in paths if path.suffix in (".py", ".pyi"))


class ProviderFinder:
    """Takes one step: from the `fresh` names to the declarations that mention one and whose value has the class."""

    def __init__(
        self, inference: Inference, targets: Targets, apis: frozenset[str], known: Providers, fresh: frozenset[str]
    ) -> None:
        self._inference, self._spell = inference, targets.spelling.of
        self._known, self._fresh = known, Providers(fresh).bare_words
        self._endings = tuple(f".{api}" for api in apis)
        self._last_names = {api.rpartition(".")[2] for api in apis}
        self._verdicts: dict[Class, bool] = {}

    def among(self, module: Module) -> Providers:
        words, classes = set[str](), set[str]()
        scopes: list[Module | Class] = [module]
        for scope in scopes:  # the list grows meanwhile
            dot = "." * isinstance(scope, Class)
            for name in self._candidates(scope):
                is_class = any(kind_of(binding) == "class" for binding in scope.names.get(name, ()))
                if is_class and (cls := self._inference.class_of(Symbol(scope, name))):
                    if self._is_carrier(cls) or self._gives_without_a_name(cls):
                        words.add(name)
                        classes.add(cls.qualified)
                    else:
                        scopes.append(cls)
                elif self._provides(scope, name):
                    words.add(dot + name)
                    routines = self._inference.routines(Symbol(scope, name))
                    fixtures = [each for each in routines if not FIXTURE_MARKS.isdisjoint(each.marks)]
                    words.update(fixture_name(each.decorators) or name for each in fixtures)
        return Providers(frozenset(words), frozenset(classes), not _UNNAMED.isdisjoint(classes))

    def _candidates(self, scope: Module | Class) -> list[str]:
        fresh = self._fresh
        found = [
            name for name, bindings in scope.names.items() if name in fresh or not fresh.isdisjoint(mentions(bindings))
        ]
        attributes = scope.attributes if isinstance(scope, Class) else {}
        return found + [name for name, methods in attributes.items() if not set(found).isdisjoint(methods)]

    def _provides(self, scope: Module | Class, name: str) -> bool:
        inference = self._inference
        if isinstance(scope, Class):
            return self._carries(inference.attribute(inference.own_instance(scope), name))
        # A type alias has no value, but annotations go through it.
        return self._carries(inference.value(inference.definition(scope, name))) or self._carries(
            inference.annotation(name, scope)
        )

    def _gives_without_a_name(self, cls: Class) -> bool:
        """As a list of the class does, or a class whose special methods return one."""
        inference = self._inference
        own = inference.own_instance(cls)
        seen = [inference.view(own, ancestor) for ancestor in inference.hierarchy(cls).ancestors]
        special = [name for name in cls.names if name.startswith("__") and name.endswith("__")]
        return (
            any(map(self._carries, seen))
            or any(self._provides(cls, name) for name in special if name not in _CONSTRUCTORS)
            or bool(cls.metaclass and self._carries(inference.annotation(cls.metaclass, cls)))
        )

    def _is_carrier(self, cls: Class) -> bool:
        if cls not in self._verdicts:
            self._verdicts[cls] = any(
                each.qualified in self._known.classes or self._is_wanted(each)
                for each in self._inference.hierarchy(cls).ancestors
            )
        return self._verdicts[cls]

    def _is_wanted(self, cls: Class) -> bool:
        may_be = cls.name in self._last_names or cls.qualified.startswith("_")  # a private class may go by an alias
        return may_be and f".{self._spell(cls)}".endswith(self._endings)

    def _carries(self, value: Value) -> bool:
        if type(value) is Instance:
            return self._is_carrier(value.cls) or any(map(self._carries, (*value.arguments, *(value.items or ()))))
        if type(value) is Class:
            return self._is_carrier(value)
        if type(value) is Overloads:
            return any(self._carries(self._inference.returns(routine)) for routine in value.routines)
        if type(value) is Union:
            return any(map(self._carries, value.options))
        if type(value) is TypeVariable:
            return self._carries(value.bound) or self._carries(value.default)
        if type(value) is External:
            return f".{value.name}".endswith(self._endings)
        return type(value) is Callback and self._carries(value.returns)
