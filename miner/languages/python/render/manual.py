"""The documentation of Python APIs: signatures from stubs where there are any, and docstrings from the source."""

import sys
import sysconfig
import warnings
from collections.abc import Iterator
from functools import cache, reduce
from importlib.machinery import BuiltinImporter, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from apimine.languages.base import Documentation
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.modules import read, standard_names
from apimine.languages.python.resolve.names import is_private
from apimine.languages.python.resolve.spelling import Spelling
from apimine.languages.python.resolve.values import Module, Symbol
from apimine.languages.python.syntax.docstrings import definitions, docstring_at, split
from apimine.languages.python.syntax.grammar import parse

_COMPILED_AS = {"os": "posix"}


class Manual:
    def __init__(self, inference: Inference, spelling: Spelling) -> None:
        self._inference = inference
        self._modules = inference.modules
        self._spelling = spelling

    def of_module(self, module: Module) -> list[Documentation]:
        """What a module defines, under the names by which its users reach it."""
        found = [
            entry._replace(
                api=self._public(module, entry.api),
                declared=f"{module.name}.{entry.api}",
                is_platform=module.is_standard,
            )
            for entry in self._merged(module)
        ]
        docstring = docstring_at(self._code(self._modules.source_of(module) or module), 0)
        own = Documentation(module.name, module.name, f"module {module.name}", *split(docstring), kind="module")
        own = own._replace(is_platform=module.is_standard)
        return [entry for entry in (own, *found) if not any(map(is_private, entry.api.split(".")))]

    def of(self, api: str, declared: str) -> list[Documentation]:
        """`declared` is the API's name in the module that defines it."""
        steps = declared.split(".")
        for length in range(len(steps), 0, -1):
            module = self._modules.find(".".join(steps[:length]))
            if module is None:
                continue
            path = ".".join(steps[length:])
            found = self._merged(module) if path else self.of_module(module)[:1]
            if found := [entry for entry in found if not path or entry.api == path]:
                return [entry._replace(api=api, declared=declared) for entry in dict.fromkeys(found)]
        return self.of(api, declared.removesuffix(".new")) if declared.endswith(".new") else []

    def built_in(self) -> Iterator[Documentation]:
        """The interpreter's own list of names leaves out its test modules, such as `xxlimited`."""
        for name in sorted(standard_names()):
            if name in sys.stdlib_module_names and _compiled(name) and (module := self._modules.find(name)):
                yield from (entry for entry in self.of_module(module) if entry.summary)

    def _public(self, module: Module, path: str) -> str:
        first, dot, rest = path.partition(".")
        return self._spelling.of(Symbol(module, first)) + dot + rest

    def _merged(self, module: Module) -> list[Documentation]:
        source = self._modules.source_of(module)
        own, written = self._definitions(module), self._definitions(source) if source else []
        docstrings = {entry.api: (entry.summary, entry.details) for entry in (*written, *own) if entry.summary}
        stubbed = {entry.api for entry in own}
        merged = []
        for entry in (*own, *[entry for entry in written if entry.api not in stubbed]):
            summary, details = docstrings.get(entry.api) or split(_compiled_docstring(module, entry.api))
            merged.append(entry._replace(summary=summary, details=details))
        return merged

    def _definitions(self, module: Module) -> list[Documentation]:
        code = self._code(module)
        return list(definitions(parse(code), code))

    def _code(self, module: Module) -> bytes:
        if module.file:
            return self._modules.sources.text(module.file)
        return read(module.root / module.path) if isinstance(module.root, Path) and module.path else b""


def _compiled_docstring(module: Module, path: str) -> str:
    compiled = _compiled(module.name) if module.is_standard else None
    found = reduce(lambda holder, step: getattr(holder, step, None), path.removesuffix(".new").split("."), compiled)
    docstring = found.__doc__ if callable(found) else None
    return docstring if isinstance(docstring, str) else ""


@cache
def _compiled(name: str) -> ModuleType | None:
    """The part of a standard module that is written in C, and so has its docstrings in no source file.

    It is taken from the interpreter that runs apimine, never from the code being mined.
    """
    folder = sysconfig.get_config_var("DESTSHARED") or ""
    for candidate in (_COMPILED_AS.get(name, name), f"_{name}"):
        # Not through the import path, on which a file of that name in the mined project could come first.
        spec = BuiltinImporter.find_spec(candidate) or (PathFinder.find_spec(candidate, [folder]) if folder else None)
        if spec and spec.loader and candidate != "readline":  # which takes over the terminal
            if candidate in sys.modules:
                return sys.modules[candidate]
            try:
                with warnings.catch_warnings(action="ignore"):
                    module = module_from_spec(spec)
                    spec.loader.exec_module(module)
                return module
            except ImportError:
                continue
    return None
