"""Python's `Workspace`."""

from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from typing import Any

from tree_sitter import Node

from apimine.groum.form import Function
from apimine.languages.base import EVERYWHERE, Declared, Documentation, Environment, File, Providers, Sources, Unit
from apimine.languages.python.doc_code import DocCode
from apimine.languages.python.lower.analysis import Analysis
from apimine.languages.python.lower.frames import Context
from apimine.languages.python.prefilter.candidates import Candidates, near_providers
from apimine.languages.python.prefilter.providers import OutsideModules, ProviderFinder, aliases
from apimine.languages.python.render.manual import Manual
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.lookup import Lookup
from apimine.languages.python.resolve.modules import Modules
from apimine.languages.python.resolve.spelling import Spelling
from apimine.languages.python.resolve.targets import Targets
from apimine.languages.python.syntax.grammar import parse, parse_noting_losses

_RECENT_BYTES = 2_000_000  # of source whose trees are kept


class PythonWorkspace:
    def __init__(self, sources: Sources, environment: Environment) -> None:
        self._sources = sources
        self._inference = Inference(Modules(sources, environment))
        self._spelling = Spelling(self._inference)
        self._targets: dict[tuple[int, str], Targets] = {}
        self._trees: dict[bytes, Node] = {}  # the latest last; a library's examples come from the same few files
        self._manual = Manual(self._inference, self._spelling)
        targets = Targets(self._inference, self._spelling, None)
        self._lookup = Lookup(self._inference, targets)
        self._outside, self._any_targets = OutsideModules(self._inference), targets
        self._finder = lru_cache(4)(partial(ProviderFinder, self._inference, targets))
        self._doc_code = DocCode(self._inference, targets)
        self._candidates = Candidates(self._inference, targets, self._lookup)
        self._kinds = lru_cache(4)(lambda apis: {each.kind for api in apis for each in self.lookup(api)})

    def analyse(
        self,
        file: File,
        words: Collection[str] | None = None,
        *,
        detailed: bool = False,
        apis: Collection[str] = (),
        providers: Providers | None = None,
    ) -> Unit:
        if file.is_page or file.path.lower().endswith(".pyi"):
            return Unit([], 0)
        code = self._sources.text(file)
        places = None if words is None else self._candidates.places(file, code, words, apis)
        if providers and not file.is_snippet:
            places = near_providers(code, providers)
        if places == []:
            return Unit([], 0)
        root, lost = parse_noting_losses(code)
        return self._analyse(file, code, root, places, detailed, lost)

    def around(self, file: File, offsets: Sequence[int], *, detailed: bool) -> list[Function]:
        code = self._sources.text(file)
        root = self._trees[code] = self._trees.pop(code) if code in self._trees else parse(code)
        while sum(map(len, self._trees)) > _RECENT_BYTES:
            del self._trees[next(iter(self._trees))]
        return self._analyse(file, code, root, list(offsets), detailed).functions

    def doc_code(
        self,
        file: File,
        words: Collection[str] | None = None,
        offsets: Sequence[int] | None = None,
        *,
        detailed: bool = False,
    ) -> list[Function]:
        if file.is_snippet or file.path.lower().endswith(".pyi"):
            return []
        return list(self._doc_code.functions(file, self._sources.text(file), words, offsets, detailed))

    def _analyse(
        self,
        file: File,
        code: bytes,
        root: Node,
        places: list[int] | None,
        detailed: bool,
        lost: Sequence[tuple[int, int]] = (),
    ) -> Unit:
        project = (file.corpus, file.project)
        if project not in self._targets:
            self._targets[project] = Targets(self._inference, self._spelling, file)
        module = self._inference.modules.of(file)
        return Analysis(
            Context(code, module, self._inference, self._targets[project], detailed), root, places, lost
        ).run()

    def lookup(self, name: str) -> list[Declared]:
        return self._lookup.find(name)

    def documented(self, file: File | None) -> list[Documentation]:
        if file is None:
            return list(self._manual.built_in())
        modules = self._inference.modules
        module = modules.of(file)
        if file.is_snippet or (module.is_stub and modules.source_of(module)):
            return []
        stub = modules.find(module.name, module)
        return self._manual.of_module(stub if stub and modules.source_of(stub) is module else module)

    def declared_names(self, api: str) -> list[str]:
        is_known = self._lookup.is_qualified(api if "." in api else f"builtins.{api}")
        return [self._lookup.definition(api)] if is_known else []

    def documentation(self, api: str) -> list[Documentation]:
        return self._manual.of(api, self._lookup.definition(api))

    def providers(self, file: File | None, apis: frozenset[str], known: Providers, fresh: frozenset[str]) -> Providers:
        if file and file.is_snippet:
            return Providers()
        if file is None and ("module" in self._kinds(apis) or self._outside.is_too_large):
            return Providers(is_everywhere=True)
        modules = [self._inference.modules.of(file)] if file else self._outside.holding(Providers(fresh).bare_words)
        return Providers.union(list(map(self._finder(apis, known, fresh).among, modules)))

    def aliases(self, file: File, apis: frozenset[str], names: frozenset[str]) -> Providers:
        return Providers() if file.is_snippet else aliases(self._inference, self._any_targets, file, apis, names)

    def namespace(self, file: File, declarations: Any) -> str:
        module = self._inference.modules.blank(file)
        return EVERYWHERE if module.is_standard else module.name.partition(".")[0]
