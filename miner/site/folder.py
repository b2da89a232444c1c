"""The folder that a site is written to. A manifest in it lists the files that are apimine's, with their checksums."""

import json
import logging
import os
import shutil
import signal
import sys
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from apimine.corpora.files import digest
from apimine.corpora.home import data_dir
from apimine.errors import ApimineError
from apimine.plural import counted
from apimine.site.leftovers import leftovers

MANIFEST = ".apimine-site.json"
VERSION = 1
_STAGE = ".apimine-stage"  # holds new files until all are written; inside the site, so on the same file system


class Changes(NamedTuple):
    written: int
    kept: int
    removed: int


class Folder:
    def __init__(self, path: Path) -> None:
        """Refuses a folder that holds something other than a site."""
        self.path = path.resolve()
        if self.path.exists() and not self.path.is_dir():
            raise ApimineError(f"{path} is not a folder")
        if self.path.exists() and not (self.path / MANIFEST).exists() and set(os.listdir(self.path)) - {_STAGE}:
            raise ApimineError(f"{path} is not empty, and apimine did not write it; name a new or empty folder")
        self.files = self._read_manifest()

    def is_intact(self) -> bool:
        return all(self._checksum_of(name) == checksum for name, checksum in self.files.items())

    def write(self, files: Iterable[tuple[str, bytes]]) -> Changes:
        """Makes these the site's files. Nothing changes until the last is ready, and equal files are not touched."""
        with self._stage() as stage:
            self.files = self._read_manifest()
            own = dict.fromkeys(filter(self._is_inside, leftovers(self.path, self.files)), "") | self.files
            checksums: dict[str, str] = {}
            staged: dict[str, Path] = {}
            for name, content in files:
                checksums[name] = _checksum(content)
                if self._checksum_of(name) != checksums[name]:
                    self._check_free(name, own)
                    staged[name] = stage / str(len(staged))
                    staged[name].write_bytes(content)
            # A page that is dropped has to go even if it was changed, or hidden code would stay published.
            stale = [name for name in own if name not in checksums and self._checksum_of(name)]
            unlisted = [name for name in staged if name in own and name not in self.files]
            self._keep_copies([name for name in (*stale, *unlisted) if self._is_edited(name, own[name])])
            with _uninterrupted():
                # Should the process be killed from here on, the next run still knows every file as its own.
                self._write_manifest(checksums | own, stage)
                for name, source in staged.items():
                    (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                    source.replace(self.path / name)
                for name in stale:
                    self._remove(name)
                self._write_manifest(checksums, stage)
        return Changes(len(staged), len(checksums) - len(staged), len(stale))

    @contextmanager
    def _stage(self) -> Iterator[Path]:
        stage = self.path / _STAGE
        if stage.is_symlink():
            raise ApimineError(f"{stage} is in the way; remove it")
        stage.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(stage / "lock").acquire(blocking=False)
        except Timeout:
            raise ApimineError(f"another apimine is writing {self.path}") from None
        try:
            with lock:
                shutil.rmtree(stage / "new", ignore_errors=True)  # what a killed run left
                (stage / "new").mkdir()
                yield stage / "new"
        finally:
            shutil.rmtree(stage, ignore_errors=True)

    def _is_inside(self, name: str) -> bool:
        """Neither `..` nor a link may lead elsewhere."""
        path = str(self.path / name)
        return "\0" not in name and os.path.realpath(path) == path and Path(path).is_relative_to(self.path)

    def _checksum_of(self, name: str) -> str | None:
        path = self.path / name
        return _checksum(path.read_bytes()) if self._is_inside(name) and path.is_file() else None

    def _is_edited(self, name: str, checksum: str) -> bool:
        """Other line endings, as Git makes them on Windows, are no edit."""
        content = (self.path / name).read_bytes()
        return checksum not in (_checksum(content), _checksum(content.replace(b"\r\n", b"\n")))

    def _keep_copies(self, names: Sequence[str]) -> None:
        """Outside the site, where they are not published."""
        if not names:
            return
        backup = data_dir() / "removed-pages" / digest([(name, self._checksum_of(name)) for name in names])[:12]
        for name in names:
            (backup / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path / name, backup / name)
        message = "moved %s that had been changed from the site to %s"
        logging.getLogger("apimine").warning(message, counted(len(names), "outdated file"), backup)

    def _check_free(self, name: str, own: Container[str]) -> None:
        path = self.path / name
        is_taken = path.exists() and (name not in own or not path.is_file())
        if is_taken or not self._is_inside(name) or any(map(Path.is_file, path.parents[: name.count("/")])):
            raise ApimineError(f"{path} is in the way, and apimine did not write it; move it")

    def _remove(self, name: str) -> None:
        (self.path / name).unlink()
        with suppress(OSError):  # stops at the first folder that still holds something
            for folder in (self.path / name).parents[: name.count("/")]:
                folder.rmdir()

    def _read_manifest(self) -> dict[str, str]:
        path = self.path / MANIFEST
        if not path.exists():
            return {}
        try:
            match json.loads(path.read_bytes()):
                case {"version": int(version)} if version > VERSION:
                    raise ApimineError(f"{self.path} was written by a newer apimine")
                case {"version": int(), "files": dict(files)}:
                    return files
        except (ValueError, RecursionError):
            pass
        raise ApimineError(f"{path} is damaged, so apimine cannot tell its own files; name a new folder")

    def _write_manifest(self, files: dict[str, str], stage: Path) -> None:
        if files != self.files:
            text = json.dumps({"version": VERSION, "files": files}, indent=0, sort_keys=True)
            (stage / MANIFEST).write_bytes(f"{text}\n".encode())
            (stage / MANIFEST).replace(self.path / MANIFEST)
            self.files = files


def _checksum(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C and termination signals until the block is done."""
    caught: list[int] = []
    numbers = [signal.SIGINT, signal.SIGTERM, *([] if sys.platform == "win32" else [signal.SIGHUP])]
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for pending in caught[:1]:
            signal.raise_signal(pending)
