"""The index of one partition: a row for each file, and the chunks that hold the files' uses."""

import marshal
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from apimine.corpora.files import are_unchanged, digest
from apimine.index.records import BUCKETS, Bucket, bucket_of
from apimine.index.store import Store, pack, unpack
from apimine.languages.base import Environment, File

_MANIFEST, _USES = "manifest", "uses"


class Row(NamedTuple):
    stamp: str
    content: bytes  # a digest of the file's bytes
    namespace: str  # see `Workspace.namespace`
    # The rest is empty until the file has been resolved, and again once a declaration that it may depend on changes.
    version: str = ""  # new each time that it is resolved, so other caches key their facts by it
    chunk: str = ""
    position: int = 0
    functions: int = 0
    skipped: int = 0
    failure: str = ""
    lost_lines: tuple[int, ...] = ()


class LostChunkError(Exception):
    """The cache was damaged, or another process tidied it. The chunk's files no longer count as resolved."""


class Manifest:
    def __init__(self, store: Store, corpora: list[int], surroundings: str, environment: Environment) -> None:
        """Starts empty if anything outside the partition's own files has changed."""
        self._store, self._corpora, self._surroundings, self._environment = store, corpora, surroundings, environment
        self.rows: dict[File, Row] = {}
        self.imports: set[tuple[str, str]] = set()  # see `Environment.imports`
        self.is_refreshed = False  # whether the rows have been compared with the files
        self._in_memory: dict[str, bytes] = {}  # the buckets that the store cannot be trusted with
        self._has_lost = False
        self._stored_imports = b""
        stored = store.get(_MANIFEST)
        earlier, consulted, imports, rows = marshal.loads(stored) if stored else ("", {}, b"", [])
        self._saved_chunks: set[str] = {row[4] for _, _, row in rows}
        if earlier == surroundings and are_unchanged(consulted):
            environment.consulted.update(consulted)
            self._stored_imports = imports
            make_file, make_row = File._make, Row._make
            self.rows = {make_file((corpora[at], *file)): make_row(row) for at, file, row in rows}

    def all_imports(self) -> set[tuple[str, str]]:
        """Unpacked only on demand, since a query needs none of them."""
        if self._stored_imports:
            self.imports |= marshal.loads(self._stored_imports)
            self._stored_imports = b""
        return self.imports

    def is_resolved(self, file: File) -> bool:
        return (row := self.rows.get(file)) is not None and bool(row.version)

    def unresolve(self, files: Iterable[File]) -> None:
        self.rows |= {file: Row(*self.rows[file][:3]) for file in files}

    def add_chunk(self, files: Iterable[File], buckets: list[bytes]) -> str:
        name = digest(list(files), buckets)
        values = [(f"{name} {number}", bucket) for number, bucket in enumerate(buckets)]
        self._store.put(_USES, values)
        if self._store.failure or self._has_lost:
            self._in_memory.update(values)
        return name

    def save(self) -> None:
        rows = [(self._corpora.index(file.corpus), file[1:], tuple(row)) for file, row in self.rows.items()]
        state = self._surroundings, self._environment.consulted, marshal.dumps(self.all_imports()), rows
        self._store.put(_MANIFEST, [("", pack(marshal.dumps(state)))])
        chunks = {row.chunk for row in self.rows.values()}
        self._store.drop(_USES, [f"{chunk} {at}" for chunk in self._saved_chunks - chunks for at in range(BUCKETS)])
        self._saved_chunks = chunks

    def by_chunk(self, files: Iterable[File]) -> dict[str, dict[int, File]]:
        """Those of the files that are resolved, each under its chunk and position."""
        found: dict[str, dict[int, File]] = defaultdict(dict)
        for file in files:
            if (row := self.rows.get(file)) and row.chunk:
                found[row.chunk][row.position] = file
        return found

    def buckets(self, chunk: str, keys: Collection[str] | None = None) -> Iterator[tuple[Bucket, list[str]]]:
        """The chunk's buckets that have a place for one of the keys, each with those keys. By default, all."""
        wanted: dict[int, list[str]] = {} if keys is not None else {number: [] for number in range(BUCKETS)}
        for key in keys or ():
            wanted.setdefault(bucket_of(key), []).append(key)
        self._store.keep_open()
        for number, own in wanted.items():
            name = f"{chunk} {number}"
            value = unpack(self._in_memory[name]) if name in self._in_memory else self._store.get(_USES, name)
            if value is None:
                self._has_lost = True
                self.unresolve([file for file, row in self.rows.items() if row.chunk == chunk])
                raise LostChunkError
            yield marshal.loads(value), own
