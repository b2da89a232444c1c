"""The cache: an SQLite table of checksummed values for each corpus, and for each set of corpora searched together.

A value is either read back exactly as written or reported missing, so no failure of the cache can change an answer.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Container, Iterable
from contextlib import closing, nullcontext, suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

from isal import isal_zlib

from apimine.corpora.files import digest
from apimine.corpora.home import cache_dir

KEPT_DAYS = 30  # a cache that no command has opened for so long is deleted
KEPT_BUILDS = 2  # of one corpus, so that two installed versions can take turns
_BUSY_SECONDS = 20
_SHUNNED_SECONDS = 600  # for which a file that stayed locked is then left alone
_locked_until: dict[Path, float] = {}
_JOINT = "index-joint-"  # starts the name of a file whose values come from several corpora
_DELETE = "DELETE FROM cache WHERE shelf = ? AND key = ?"
# Any other error is the file's fault.
_CIRCUMSTANCES = frozenset({
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PERM,
})  # fmt: skip


def content_digest(content: bytes) -> bytes:
    return blake2b(content, digest_size=12).digest()


def pack(value: bytes) -> bytes:
    """Separate from `put`, so that workers can do it."""
    return isal_zlib.compress(value, 1)


def unpack(packed: bytes) -> bytes:
    return isal_zlib.decompress(packed)


def forget(location: str) -> None:
    """Deletes every file that may hold a corpus's code: its own, the joint ones, and those of other versions."""
    for path in cache_dir().glob("index-*.sqlite"):
        if path.name.startswith((_prefix(location), _JOINT)) or not path.stem.endswith(_build()):
            _delete(path)


def _prefix(*locations: str) -> str:
    return (_JOINT if len(locations) > 1 else "index-") + f"{digest(*locations)}-"


@cache
def _build() -> str:
    """Differs between any two installations whose code differs, so cached work never outlives the code that did it."""
    import apimine.corpora

    roots = {os.path.realpath(package.__path__[0]) for package in (apimine, apimine.corpora)}
    stamps = []
    for root in sorted(roots):
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = sorted(name for name in subfolders if name not in ("__pycache__", "sample"))
            stamps += [(name, os.stat(os.path.join(folder, name)).st_mtime_ns) for name in sorted(names)]
    return digest(apimine.__version__, stamps)[:12]


class Store:
    """Values are grouped on shelves. No connection is shared, so a store may cross forks and threads."""

    def __init__(self, *locations: str, variant: object = None) -> None:
        """Name every corpus whose code the values can hold, so that `forget` finds them. Each variant has a file."""
        self._kept: dict[tuple[int, int], sqlite3.Connection] = {}  # by process and thread
        self._prefix = f"{_prefix(*locations)}{digest(variant)[:8]}-"
        self.path = cache_dir() / f"{self._prefix}{_build()}.sqlite"
        self.failure = ""  # why it cannot be written
        with suppress(OSError):
            os.utime(self.path)

    @property
    def notes(self) -> list[str]:
        return [f"the cache cannot be written ({self.failure}); going on without it"] if self.failure else []

    def get(self, shelf: str, key: str = "") -> bytes | None:
        return self.get_many(shelf, [key]).get(key)

    def keep_open(self) -> None:
        """Until `close`, for many small reads: connecting takes several times as long as each."""
        if _caller() not in self._kept and os.path.exists(self.path):
            with suppress(sqlite3.Error):
                self._kept[_caller()] = self._connect()

    def close(self) -> None:
        if connection := self._kept.pop(_caller(), None):
            connection.close()

    def __del__(self) -> None:
        self.close()

    def get_many(self, shelf: str, keys: Iterable[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}

        def read(connection: sqlite3.Connection) -> None:
            for key in keys:
                query = "SELECT CAST(value AS BLOB), checksum FROM cache WHERE shelf = ? AND key = ?"
                row = connection.execute(query, (shelf, key)).fetchone()
                if row and row[0] and row[1] == _checksum(shelf, key, row[0]):
                    found[key] = unpack(row[0])

        if os.path.exists(self.path):
            self._attempt(read)
        return found

    def put(self, shelf: str, packed: Iterable[tuple[str, bytes]], *, replace: bool = False) -> None:
        """Writes values made by `pack`, all or none. With `replace`, they become the whole shelf."""
        rows = [(shelf, key, value, _checksum(shelf, key, value)) for key, value in packed]

        def write(connection: sqlite3.Connection) -> None:
            if replace:
                connection.execute("DELETE FROM cache WHERE shelf = ?", (shelf,))
            connection.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)", rows)

        if rows or replace:
            self._write(write)

    def drop(self, shelf: str, keys: Iterable[str]) -> None:
        if rows := [(shelf, key) for key in keys]:
            self._write(lambda connection: connection.executemany(_DELETE, rows))

    def keep(self, shelf: str, keys: Container[str]) -> None:
        """Drops all other values of the shelf."""

        def drop_others(connection: sqlite3.Connection) -> None:
            stored = connection.execute("SELECT shelf, key FROM cache WHERE shelf = ?", (shelf,)).fetchall()
            connection.executemany(_DELETE, [row for row in stored if row[1] not in keys])

        self._write(drop_others)

    def _write(self, change: Callable[[sqlite3.Connection], object]) -> None:
        def transact(connection: sqlite3.Connection) -> None:
            # Checksums catch what a power cut may leave, so there is no need to wait for the disk.
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("BEGIN IMMEDIATE")
            connection.execute("CREATE TABLE IF NOT EXISTS cache (shelf, key, value, checksum, UNIQUE (shelf, key))")
            change(connection)
            connection.commit()

        self.close()
        if not self.failure:
            if not os.path.exists(self.path):
                self._make_room()
            # A damaged file is gone after the first attempt.
            self.failure = self._attempt(transact) and self._attempt(transact)

    def _attempt(self, action: Callable[[sqlite3.Connection], None]) -> str:
        """The reason, if it fails."""
        if time.monotonic() < _locked_until.get(self.path, 0):
            return "database is locked"
        try:
            kept = self._kept.get(_caller())
            with nullcontext(kept) if kept else closing(self._connect()) as connection:
                action(connection)
        except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:  # damaged pages can cause all of these
            self.close()
            if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:  # else each read would wait anew
                _locked_until[self.path] = time.monotonic() + _SHUNNED_SECONDS
            is_new = str(error) == "no such table: cache"  # another process has only just made the file
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _CIRCUMSTANCES and not is_new:
                _delete(self.path)
            return str(error) or "out of memory"
        return ""

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)

    def _make_room(self) -> None:
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            used = {path: path.stat().st_mtime for path in self.path.parent.glob("index-*.sqlite")}
            builds = [path for path in used if path.name.startswith(self._prefix) and path != self.path]
            superseded = sorted(builds, key=used.__getitem__, reverse=True)[KEPT_BUILDS - 1 :]
            for path, when in used.items():
                if path in superseded or when < time.time() - KEPT_DAYS * 86_400:
                    _delete(path)


def _caller() -> tuple[int, int]:
    return os.getpid(), threading.get_ident()


def _delete(path: Path) -> None:
    for name in (path, f"{path}-journal"):
        with suppress(OSError):
            os.unlink(name)


def _checksum(shelf: str, key: str, value: bytes) -> int:
    return isal_zlib.crc32(value, isal_zlib.crc32(f"{shelf}\0{key}".encode(errors="replace")))
