"""The user's list of corpora, and the downloads that belong to it."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, get_type_hints

from apimine.corpora.archives import Zip
from apimine.corpora.base import Corpus, CorpusError, Provenance
from apimine.corpora.files import read_file, reason, remove_tree, write_atomically
from apimine.corpora.home import data_dir
from apimine.corpora.limits import MB
from apimine.corpora.local import open_corpus
from apimine.corpora.views import Gathered, View

VERSION = 1
_DOWNLOAD = r"[0-9a-f]{16}"


class Record(NamedTuple):
    name: str
    kind: str
    source: str
    download: str | None = None  # a path inside the downloads; None for the user's own files
    revision: str | None = None
    licence: str | None = None
    repository: str | None = None
    limit: int | None = None
    for_projects: bool = False  # fetched for an apimine.toml, and searched only where one declares it

    @property
    def path(self) -> Path:
        return downloads() / self.download if self.download else Path(self.source)

    def open(self) -> Corpus:
        if self.kind != "local" and self.download is None:
            command = f"add '{self.source}'" if self.kind == "github-search" else "update --project"
            raise CorpusError(
                f"declared in apimine.toml but not fetched; if you trust it, run: apimine corpus {command}"
            )
        if self.download and not os.path.exists(self.path):
            raise CorpusError(f"the download of {self.name} is gone; run: apimine corpus update '{self.source}'")
        if self.kind == "github-search":
            return Gathered(self.path, self.name)
        if self.kind == "maven":
            project = ":".join(self.source.split(":")[1:3])
            return View(Zip(self.path, self.name), "java", Provenance(project, self.revision, self.licence))
        if self.kind == "pypi" and self.path.suffix != ".whl":  # a source archive
            project = re.split("==|/", self.source.removeprefix("pypi:"))[0]
            return View(open_corpus(self.path, self.name), "python", Provenance(project, self.revision, self.licence))
        return open_corpus(self.path, self.name)


def list_file() -> Path:
    return data_dir() / "corpora.json"


def downloads() -> Path:
    return data_dir() / "corpus-downloads"


def load() -> list[Record]:
    """Needs no lock: the file is only ever replaced whole."""
    file = list_file()
    if not os.path.lexists(file):
        return []
    try:
        stored = json.loads(read_file(file, 200 * MB))
        if stored["version"] > VERSION:
            raise CorpusError(f"{file} was written by a newer apimine (format {stored['version']}); upgrade apimine")
        records = [Record(**fields) for fields in stored["corpora"]]
        if stored["version"] != VERSION or not isinstance(stored["corpora"], list):
            raise ValueError("unknown format")
        _check(records)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise CorpusError(f"{file} is damaged ({reason(error)}); repair it, or move it away to start anew") from error
    return records


def _check(records: list[Record]) -> None:
    types = get_type_hints(Record)
    for record in records:
        for field, value in record._asdict().items():
            if not isinstance(value, types[field]):
                raise ValueError(f"bad {field}")
        if record.download is not None and not re.fullmatch(rf"{_DOWNLOAD}(/\w[^/\\]*)?", record.download):
            raise ValueError("bad download")
    if len({record.name for record in records}) < len(records):
        raise ValueError("a name occurs twice")


class Edit:
    """The list, while this process alone may change it."""

    def __init__(self) -> None:
        self.records = {record.name: record for record in load()}

    def put(self, record: Record, instead_of: Record | None = None) -> None:
        self._save({name: old for name, old in self.records.items() if old != instead_of} | {record.name: record})

    def drop(self, names: set[str]) -> None:
        self._save({name: record for name, record in self.records.items() if name not in names})

    def new_download(self) -> Path:
        folder = downloads() / os.urandom(8).hex()
        folder.mkdir(parents=True)
        return folder

    def sweep(self) -> None:
        """Deletes the downloads that no record names: old versions, and what a failed or killed run left."""
        # From the file, since an interrupt may have come between writing it and noting that.
        root = downloads().resolve()
        used = {folder for record in load() for path in [record.path.resolve()] for folder in (path, *path.parents)}
        for folder in root.glob("*"):
            if re.fullmatch(_DOWNLOAD, folder.name) and folder not in used:
                remove_tree(folder)  # what stays goes the next time

    def _save(self, records: dict[str, Record]) -> None:
        stored = {"version": VERSION, "corpora": [records[name]._asdict() for name in sorted(records)]}
        write_atomically(list_file(), [json.dumps(stored, indent=2).encode(), b"\n"])
        self.records = records


@contextmanager
def editing(note: Callable[[str], None]) -> Iterator[Edit]:
    """The lock is held while downloading too, so an unlisted download is never another process's."""
    from filelock import FileLock, Timeout

    try:
        data_dir().mkdir(parents=True, exist_ok=True)
        lock = FileLock(data_dir() / "corpora.lock")
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            note("waiting for another apimine that is changing the corpora")
            held = lock.acquire()
        with held:
            edit = Edit()
            try:
                yield edit
            finally:
                edit.sweep()
    except OSError as error:
        raise CorpusError(f"cannot change the corpora in {data_dir()}: {reason(error)}") from error
