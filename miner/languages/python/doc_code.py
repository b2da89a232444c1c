"""Analyses the code in documentation. Each docstring, and each section of a page, is a script of its own."""

import re
from collections.abc import Collection, Iterator, Sequence

from apimine.groum.form import Function
from apimine.languages.base import File
from apimine.languages.markup import span_of, wanted_spans
from apimine.languages.python.lower.analysis import Analysis
from apimine.languages.python.lower.frames import Context
from apimine.languages.python.resolve.aliases import new_names
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.names import absolute
from apimine.languages.python.resolve.targets import Targets
from apimine.languages.python.resolve.values import Module
from apimine.languages.python.syntax.declarations import Names, declare_module
from apimine.languages.python.syntax.doc_code import has_code, in_docstrings, in_page
from apimine.languages.python.syntax.terms import Term, kind_of

_SCRIPT = "__doc__"  # a passage is a module of this name, below that of its file
# A name that does not follow a dot, and the attribute or bracket after it.
_NAME = re.compile(rb"(?<![\w.])([A-Za-z]\w*+)(?:\.([A-Za-z_]\w*+)|(\())?")
_CUSTOMARY_IMPORTS = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "nx": "networkx", "xr": "xarray"}


class DocCode:
    def __init__(self, inference: Inference, targets: Targets) -> None:
        """`targets` belongs to no project: to its documentation, a project is a library like any other."""
        self._inference = inference
        self._targets = targets

    def functions(
        self, file: File, code: bytes, words: Collection[str] | None, offsets: Sequence[int] | None, detailed: bool
    ) -> Iterator[Function]:
        if file.is_page:  # it goes on from one section to the next, so a use need not be near any of the words
            is_wanted = wanted_spans(code, None, offsets)
            sections = in_page(file.path, code)
        else:
            is_wanted = wanted_spans(code, words and _with_aliases(code, words), offsets)
            sections = in_docstrings(code, is_wanted)
        earlier: Names = {}
        for section in sections:
            passage, root = section.parsed()
            own, stars, *_ = declare_module(root)
            host = self._inference.modules.of(file)
            module = Module(f"{host.name}.{_SCRIPT}", (earlier | own, stars, None, []), host.root, _SCRIPT)
            module.names |= self._implied_imports(passage.code, module, host)
            if file.is_page:
                earlier = module.names
                if not is_wanted(*span_of(section.blocks)):
                    continue
            context = Context(passage.code, module, self._inference, self._targets, detailed)
            for function in Analysis(context, root, None).run().functions:
                function.passage = passage
                # What the passage itself defines is no API.
                function.calls = [call for call in function.calls if _SCRIPT not in call.target.owner]
                yield function

    def _implied_imports(self, code: bytes, module: Module, host: Module) -> Names:
        found: Names = {}
        for raw, attribute, bracket in dict.fromkeys(_NAME.findall(code)):
            name = raw.decode()
            if name not in module.names and name not in found and not self._inference.star_source(module, name):
                is_exportable = bool(bracket) or name[0].isupper()
                if bindings := self._from_host(name, host) or self._guessed(
                    name, attribute.decode(), is_exportable, module
                ):
                    found[name] = bindings
        return found

    def _from_host(self, name: str, host: Module) -> list[Term]:
        """As under doctest, a docstring sees the globals of its module."""
        bindings = host.names.get(name, [])
        imports = [("import", 0, absolute(host, each), *each[3:]) for each in bindings if kind_of(each) == "import"]
        return imports or [("import", 0, host.name, name, False)] * bool(bindings)

    def _guessed(self, name: str, attribute: str, is_exportable: bool, module: Module) -> list[Term]:
        """Documentation often takes for granted the import of a module, or of its own package's classes."""
        inference, package = self._inference, module.name.partition(".")[0]
        if name in _CUSTOMARY_IMPORTS:
            return [("import", 0, _CUSTOMARY_IMPORTS[name], "", True)]
        if attribute and (named := inference.modules.find(name, module)) and inference.member(named, attribute):
            return [("import", 0, name, "", False)]
        own = (
            inference.modules.find(package, module) if is_exportable and name not in inference.builtins.names else None
        )
        return [("import", 0, package, name, False)] if own and inference.member(own, name) else []


def _with_aliases(code: bytes, words: Collection[str]) -> list[str]:
    aliases = new_names(code, [re.escape(word.encode()) for word in words]) if has_code(code) else []
    return [*words, *(alias.decode(errors="replace") for alias in aliases)]
