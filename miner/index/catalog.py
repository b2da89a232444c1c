"""The stored facts of single files: their declarations, and which words they hold.

Words are indexed in immutable chunks of files. A corpus's manifest says in which chunk each file's current words are.
"""

import marshal
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from apimine.corpora.base import Entry
from apimine.corpora.files import digest
from apimine.index.store import Store, pack

MAX_CHUNK_FILES = 256  # a position is one byte
_BUCKETS = 32  # a search reads one bucket of each chunk for each word
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_$" else 32 for byte in range(256))


class FileRecord(NamedTuple):
    """One file in a manifest."""

    stamp: str
    content: bytes  # a digest of its bytes
    interface: bytes  # a digest of its declarations
    is_verbatim: bool  # decoding left its bytes as they were
    chunk: str
    position: int


class Chunk(NamedTuple):
    name: str
    buckets: list[bytes]


def words_in(code: bytes) -> set[bytes]:
    return set(code.translate(_WORD_BYTES).split())


def make_chunk(contents: list[bytes], words: list[set[bytes]]) -> Chunk:
    """From each file's digest and words."""
    holders: dict[bytes, list[int]] = defaultdict(list)
    for position, held in enumerate(words):
        for word in held:
            holders[word].append(position)
    buckets: list[dict[bytes, bytes]] = [{} for _ in range(_BUCKETS)]
    for word, positions in holders.items():
        buckets[zlib.crc32(word) % _BUCKETS][word] = bytes(positions)
    return Chunk(digest(contents), [pack(marshal.dumps(bucket)) for bucket in buckets])


class Catalog:
    """The index of one corpus in one language."""

    def __init__(self, location: str, language: str) -> None:
        self.store = Store(location)
        self._manifest, self._words, self._declarations = (
            f"{language} {shelf}" for shelf in ("manifest", "words", "declarations")
        )
        self._unsaved: list[tuple[str, bytes]] = []

    @cached_property
    def _rows(self) -> dict[str, tuple[Any, ...]]:
        """Records as plain tuples, which load several times quicker."""
        stored = self.store.get(self._manifest)
        return marshal.loads(stored) if stored else {}

    def record(self, path: str) -> FileRecord | None:
        """What the index knew of a file when it last read it."""
        row = self._rows.get(path)
        return FileRecord._make(row) if row else None

    def stale(self, entries: Iterable[Entry]) -> list[Entry]:
        """The files that are new or have changed."""
        rows = self._rows
        return [entry for entry in entries if not (row := rows.get(entry.path)) or row[0] != entry.stamp]

    def holding(self, entries: Iterable[Entry], words: Collection[str]) -> list[Entry]:
        """The files that may hold one of the words: those that the index lists, and those that it does not know."""
        rows = self._rows
        holders = self._holders(self.chunks(), [word.encode() for word in words])
        return [
            entry
            for entry in entries
            if not (row := rows.get(entry.path)) or row[5] in holders[row[4]] or row[0] != entry.stamp
        ]

    def _holders(self, chunks: set[str], words: list[bytes]) -> dict[str, set[int]]:
        by_bucket: dict[int, list[bytes]] = defaultdict(list)
        for word in words:
            by_bucket[zlib.crc32(word) % _BUCKETS].append(word)
        holders: dict[str, set[int]] = {chunk: set() for chunk in chunks}
        for number, wanted in by_bucket.items():
            stored = self.store.get_many(self._words, [f"{chunk} {number}" for chunk in chunks])
            for chunk, positions in holders.items():
                if (value := stored.get(f"{chunk} {number}")) is None:
                    positions.update(range(MAX_CHUNK_FILES))  # lost, so any file may hold the word
                else:
                    bucket = marshal.loads(value)
                    positions.update(*[bucket.get(word, b"") for word in wanted])
        return holders

    def declarations(self, path: str, content: bytes) -> Any | None:
        self.store.keep_open()
        stored = self.store.get(self._declarations, path)
        return marshal.loads(stored[len(content) :]) if stored and stored.startswith(content) else None

    def learn(self, path: str, content: bytes, declarations: bytes) -> None:
        """Notes a file's marshalled declarations, which `flush` then stores."""
        self._unsaved.append((path, pack(content + declarations)))

    def flush(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        self.store.put(self._declarations, unsaved)
        self.store.close()

    def add(self, chunk: Chunk | None, records: Iterable[tuple[str, FileRecord]]) -> None:
        self._rows.update((path, tuple(record)) for path, record in records)
        if chunk:
            self.store.put(self._words, [(f"{chunk.name} {at}", value) for at, value in enumerate(chunk.buckets)])

    def chunks(self) -> set[str]:
        return {row[4] for row in self._rows.values()}

    def save(self) -> None:
        self.store.put(self._manifest, [("", pack(marshal.dumps(self._rows)))])

    def keep(self, entries: Collection[Entry]) -> bool:
        """Forgets all other files. Returns whether there were any."""
        gone = self._rows.keys() - {entry.path for entry in entries}
        for path in gone:
            del self._rows[path]
        self.store.drop(self._declarations, gone)
        return bool(gone)

    def drop_chunks(self, chunks: Iterable[str]) -> None:
        self.store.drop(self._words, [f"{chunk} {number}" for chunk in chunks for number in range(_BUCKETS)])
