"""The corpora as one language sees them."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakValueDictionary

from apimine.corpora.base import Corpus, FileListing, Problem, Provenance
from apimine.errors import SourcesChangedError
from apimine.groum.builder import build
from apimine.groum.form import Function
from apimine.groum.graph import Groum
from apimine.index.files import SourceFiles
from apimine.index.partition import Partition, groups
from apimine.index.store import content_digest
from apimine.languages import LANGUAGES
from apimine.languages.base import Environment, File, Workspace

_KEPT_ORIGINS = 1 << 14
_KEPT_DETAIL = 3_000_000  # bytes of source whose detailed analysis is kept

_open: dict[str, "View"] = {}  # this process's views, so that a worker opens each one once
_in_use: "WeakValueDictionary[str, View]" = WeakValueDictionary()


class View(SourceFiles):
    """The files with their partitions. It is small when pickled, since a worker lists the files itself."""

    def __init__(
        self,
        corpora: Sequence[Corpus],
        listings: Sequence[FileListing],
        language: str,
        environment: Environment,
        token: str = "",
    ) -> None:
        super().__init__(corpora, listings, language)
        self.environment = environment
        self._by_corpus: dict[int, Partition] = {}
        found = [Partition(self, own, seen, environment, self._by_corpus) for own, seen in groups(corpora)]
        self._by_corpus |= {corpus: partition for partition in found for corpus in partition.own}
        self.partitions = [each for each in found if any(self.listings[corpus].entries for corpus in each.own)]
        self._detailed: dict[tuple[File, int, int], tuple[Function, Groum]] = {}  # by file, checksum and offset
        self._detailed_bytes = 0
        self._overall: Partition | None = None
        self._token = token or os.urandom(16).hex()
        _open[self._token] = _in_use[self._token] = self
        while len(_open) > 2 * len(LANGUAGES):
            _open.pop(next(iter(_open)), None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.corpora, self.language, self.environment, self._token, self.extent)

    @cached_property
    def extent(self) -> list[tuple[int, int]]:
        """The files and bytes of each corpus. Unlike stamps, they are the same on every machine."""
        return [(len(entries), sum([entry.size for entry in entries])) for entries, _ in self.listings]

    def partition_of(self, corpus: int) -> Partition:
        return self._by_corpus[corpus]

    def partition(self, file: File) -> Partition:
        return self._by_corpus[file.corpus]

    @cached_property
    def workspace(self) -> Workspace:
        """For questions about names, over all the corpora. A file is analysed by its own partition's workspace."""
        with_files = {corpus for corpus, (entries, _) in enumerate(self.listings) if entries}
        for partition in self.partitions:
            if with_files <= set(partition.seen) and not any(self.corpora[at].is_platform for at in partition.own):
                return partition.workspace
        self._overall = Partition(self, [], sorted(with_files), self.environment, self._by_corpus)
        return self._overall.workspace

    @cached_property
    def provenance(self) -> Callable[[str, str], Provenance]:
        """By the name of a corpus and a path in it."""
        corpora = {corpus.name: corpus for corpus in reversed(self.corpora)}
        return lru_cache(_KEPT_ORIGINS)(lambda corpus, path: corpora[corpus].provenance(path))

    def indexed_content(self, file: File) -> bytes:
        """The digest of the file that the index's offsets refer to; empty if it has none."""
        manifest = self.partition(file).manifest
        return manifest.rows[file].content if manifest.is_resolved(file) else b""

    def expect(self, file: File, content: bytes) -> None:
        if content and content_digest(self.raw(file)) != content:
            raise SourcesChangedError(f"{file.path} changed while it was being read; try again")

    def around(self, file: File, offsets: Sequence[int], *, detailed: bool) -> list[Function]:
        """At least the functions with uses at these sorted offsets, whether in code or in documentation."""
        workspace = self.partition(file).workspace
        documented = workspace.doc_code(file, offsets=offsets, detailed=detailed)
        taken = {function.in_file(call.at) for function in documented for call in function.calls}
        rest = [] if file.is_page else [offset for offset in offsets if offset not in taken]
        return workspace.around(file, rest, detailed=detailed) + documented if rest else documented

    def detailed(self, file: File, checksum: int, offset: int) -> list[tuple[Function, Groum]]:
        """The functions with a use at the offset. They are kept, since a good one is the example of many APIs."""
        if kept := self._detailed.get((file, checksum, offset)):
            return [kept]
        functions = self.around(file, [offset], detailed=True)
        found = [
            (each, build(each)) for each in functions if any(each.in_file(call.at) == offset for call in each.calls)
        ]
        # What is lowered of a script depends on the offset.
        if len(found) == 1 and (function := found[0][0]).heading.kind not in ("script", "class"):
            self._detailed_bytes += function.end - function.start
            if self._detailed_bytes > _KEPT_DETAIL:
                self._detailed, self._detailed_bytes = {}, 0
            self._detailed |= {(file, checksum, function.in_file(call.at)): found[0] for call in function.calls}
        return found

    def finish(self, files: Sequence[File]) -> list[Problem]:
        """Ends a batch: stores what was learnt, and tells which of its files could not be read."""
        for partition in filter(None, (*self.partitions, self._overall)):
            partition.flush()
        self.forget_latest()
        return [Problem(file.path, self.unreadable.pop(file)) for file in files if file in self.unreadable]


def _reopen(
    corpora: Sequence[Corpus], language: str, environment: Environment, token: str, extent: list[tuple[int, int]]
) -> View:
    if view := _open.get(token):
        return view
    listings = [corpus.listing(language, LANGUAGES[language].listed) for corpus in corpora]
    view = View(corpora, listings, language, environment, token)
    if view.extent != extent:
        del _open[token]
        raise SourcesChangedError("a worker sees other files in the corpora than this process does")
    return view


def consulted_here() -> dict[str, dict[str, str]]:
    """What each view of this process has read outside its corpora, for `add_consulted` in the process that made it."""
    return {token: view.environment.consulted.copy() for token, view in _open.copy().items()}


def add_consulted(by_view: dict[str, dict[str, str]]) -> None:
    for token, stamps in by_view.items():
        if view := _in_use.get(token):
            # The earlier stamp stays, so that an edit in between is noticed.
            view.environment.consulted.update(stamps | view.environment.consulted)
