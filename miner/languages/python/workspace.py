"""Python's `Workspace`."""

from collections.abc import Collection, Sequence

from tree_sitter import Node

from apimine.groum.form import Function
from apimine.languages.base import Declared, Documentation, Environment, File, Holding, Sources, Unit
from apimine.languages.python.lower.analysis import Analysis
from apimine.languages.python.lower.frames import Context
from apimine.languages.python.prefilter.candidates import Candidates
from apimine.languages.python.render.manual import Manual
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.lookup import Lookup
from apimine.languages.python.resolve.modules import Modules
from apimine.languages.python.resolve.spelling import Spelling
from apimine.languages.python.resolve.targets import Targets
from apimine.languages.python.syntax.grammar import parse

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
        self._candidates = Candidates(self._inference, targets, self._lookup)

    def analyse(
        self,
        file: File,
        words: Collection[str] | None = None,
        *,
        detailed: bool = False,
        apis: Collection[str] = (),
        leads: Collection[str] = (),
    ) -> Unit:
        if file.path.lower().endswith(".pyi"):
            return Unit([], 0)
        code = self._sources.text(file)
        places = self._candidates.places(file, code, words, apis, leads)
        if places == []:
            return Unit([], 0)
        return self._analyse(file, code, parse(code), places, detailed)

    def around(self, file: File, offsets: Sequence[int], *, detailed: bool) -> list[Function]:
        code = self._sources.text(file)
        root = self._trees[code] = self._trees.pop(code) if code in self._trees else parse(code)
        while sum(map(len, self._trees)) > _RECENT_BYTES:
            del self._trees[next(iter(self._trees))]
        return self._analyse(file, code, root, list(offsets), detailed).functions

    def _analyse(self, file: File, code: bytes, root: Node, places: list[int] | None, detailed: bool) -> Unit:
        project = (file.corpus, file.project)
        if project not in self._targets:
            self._targets[project] = Targets(self._inference, self._spelling, file)
        # Whole corpora are analysed after they are indexed, and then their declarations are stored.
        module = self._inference.modules.of(file, None if places is None else root)
        return Analysis(Context(code, module, self._inference, self._targets[project], detailed), root, places).run()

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

    def documentation(self, api: str) -> list[Documentation]:
        return self._manual.of(api, self._lookup.definition(api))

    def leads_to(self, owner: str, holding: Holding) -> set[str]:
        return self._lookup.leads_to(owner, holding(frozenset({owner.rpartition(".")[2]})))
