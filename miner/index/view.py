"""The corpora as one language sees them."""

import marshal
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakValueDictionary

from apimine.corpora.base import Corpus, CorpusError, Entry, FileListing, Problem, Provenance
from apimine.corpora.overlap import without_overlap
from apimine.corpora.text import contains, has_word, to_utf8
from apimine.errors import ApimineError, SourcesChangedError
from apimine.index.catalog import Catalog, FileRecord
from apimine.index.store import content_digest
from apimine.languages import LANGUAGES, front_end
from apimine.languages.base import Environment, File, Workspace

RECURSION_LIMIT = 30_000  # real syntax trees nest 3,000 deep, at several Python frames a level
_KEPT_ORIGINS = 1 << 14

_open: dict[str, "View"] = {}  # this process's views, so that a worker opens each one once
_in_use: "WeakValueDictionary[str, View]" = WeakValueDictionary()


class View:
    """The `Sources` of a front end. It reads the index where that is current, and the files elsewhere."""

    def __init__(
        self,
        corpora: Sequence[Corpus],
        listings: Sequence[FileListing],
        language: str,
        environment: Environment,
        token: str = "",
    ) -> None:
        self.corpora = corpora
        self.listed = listings
        self.listings = without_overlap(corpora, listings)
        self.language = language
        self.environment = environment
        self.unreadable: dict[File, str] = {}
        self._declarations: dict[File, Any] = {}
        self._verbatim: dict[File, bytes] = {}  # the digests of files that decoding has left as they were
        self._last: tuple[File | None, bytes, bytes] = None, b"", b""  # the file decoded last, its bytes and its code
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

    def file(self, corpus: int, path: str) -> File:
        return File(corpus, path, self.corpora[corpus].project(path), self.corpora[corpus].holds_snippets)

    @cached_property
    def files(self) -> list[File]:
        return [
            File(number, entry.path, corpus.project(entry.path), corpus.holds_snippets)
            for number, corpus in enumerate(self.corpora)
            for entry in self.listings[number].entries
        ]

    @cached_property
    def _entries(self) -> list[dict[str, Entry]]:
        return [{entry.path: entry for entry in listing.entries} for listing in self.listings]

    @cached_property
    def catalogs(self) -> list[Catalog]:
        return [Catalog(corpus.location, self.language) for corpus in self.corpora]

    @cached_property
    def workspace(self) -> Workspace:
        return front_end(self.language).workspace(self, self.environment)

    @cached_property
    def provenance(self) -> Callable[[str, str], Provenance]:
        """By the name of a corpus and a path in it."""
        corpora = {corpus.name: corpus for corpus in reversed(self.corpora)}
        return lru_cache(_KEPT_ORIGINS)(lambda corpus, path: corpora[corpus].provenance(path))

    def size(self, file: File) -> int:
        return self._entries[file.corpus][file.path].size

    def record(self, file: File) -> FileRecord | None:
        """The file's entry in the index, if that is current."""
        record, entry = self.catalogs[file.corpus].record(file.path), self._entries[file.corpus].get(file.path)
        return record if record and entry and record.stamp == entry.stamp else None

    def candidates(self, words: Collection[str]) -> list[File]:
        """The files that the index does not rule out for holding one of the words."""
        found, start = [], 0
        for catalog, (entries, _) in zip(self.catalogs, self.listings, strict=True):
            paths = {entry.path for entry in catalog.holding(entries, words)} if entries else ()
            found += [file for file in self.files[start : start + len(entries)] if file.path in paths]
            start += len(entries)
        return found

    def raw(self, file: File) -> bytes:
        try:
            return self._last[1] if self._last[0] == file else self.corpora[file.corpus].read(file.path)
        except CorpusError as error:
            self.unreadable[file] = str(error).removeprefix(f"{self.corpora[file.corpus].location}/{file.path}: ")
            return b""

    def decode(self, file: File, raw: bytes) -> bytes:
        if self._last[0] == file:
            return self._last[2]
        record = self.catalogs[file.corpus].record(file.path)
        known = record.content if record and record.is_verbatim else self._verbatim.get(file)
        is_verbatim = known and known == content_digest(raw)
        try:
            code = raw if is_verbatim or not raw else front_end(self.language).code(file.path, to_utf8(raw))
        except ValueError as error:
            self.unreadable[file] = str(error)
            return b""
        if not is_verbatim and code == raw:
            self._verbatim[file] = content_digest(raw)
        self._last = file, raw, code
        return code

    def text(self, file: File) -> bytes:
        return self.decode(file, self.raw(file))

    def may_hold(self, file: File, words: Collection[str]) -> bool:
        """Decodes nothing. A file that cannot be read may hold anything."""
        return contains(self.raw(file), words) or self.unreadable.pop(file, None) is not None

    def text_with(self, file: File, words: Collection[str]) -> bytes:
        """The file's code if it holds one of the words, else nothing. Other files are not even decoded."""
        raw = self.raw(file)
        if not contains(raw, words):
            return b""
        code = self.decode(file, raw)
        return code if any(has_word(code, word.encode()) for word in words) else b""

    def declarations(self, file: File) -> Any:
        """Whatever has to be parsed for them joins the index, so that queries speed up the ones after them."""
        if file not in self._declarations:
            record, catalog = self.record(file), self.catalogs[file.corpus]
            found = record and catalog.declarations(file.path, record.content)
            if found is None:
                raw = self.raw(file)
                content = content_digest(raw)
                if (found := catalog.declarations(file.path, content)) is None:
                    found = front_end(self.language).declarations(file, self.decode(file, raw))
                    catalog.learn(file.path, content, marshal.dumps(found))
            self._declarations[file] = found
        return self._declarations[file]

    @contextmanager
    def attempt(self, file: File) -> Iterator[None]:
        """Mined code holds anything, so a failure costs only that file, which `finish` then reports."""
        try:
            yield
        except (ApimineError, CorpusError, MemoryError):
            raise
        except RecursionError:
            self.unreadable[file] = "it nests past the limit"
        except Exception as error:
            self.unreadable[file] = f"apimine failed on it with {error!r}"

    def finish(self, files: Sequence[File]) -> list[Problem]:
        """Ends a batch: stores what was learnt, and tells which of its files could not be read."""
        for catalog in self.catalogs:
            catalog.flush()
        self._last = None, b"", b""
        return [Problem(file.path, self.unreadable.pop(file)) for file in files if file in self.unreadable]


def _reopen(
    corpora: Sequence[Corpus], language: str, environment: Environment, token: str, extent: list[tuple[int, int]]
) -> View:
    if view := _open.get(token):
        return view
    listings = [corpus.listing(language, LANGUAGES[language].suffixes) for corpus in corpora]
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


class Positions:
    """Lines and columns, both from 1, of byte offsets given in rising order."""

    def __init__(self, code: bytes) -> None:
        self.code = code
        self.offset = 0
        self.line = self.column = 1

    def at(self, offset: int) -> tuple[int, int]:
        passed = self.code[self.offset : offset]
        if breaks := passed.count(b"\n"):
            self.line, self.column = self.line + breaks, 1
            passed = passed[passed.rfind(b"\n") + 1 :]
        self.column += len(passed.decode(errors="replace"))
        self.offset = offset
        return self.line, self.column


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
