"""Compiled classes: the table of the JDK's API that ships with apimine, and the user's class path."""

import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path

from apimine.corpora.base import CorpusError
from apimine.corpora.files import stamp
from apimine.languages.java.resolve.classfile import read_class
from apimine.languages.java.syntax.headers import ClassRecord

# A zip with one entry a package, in which each line is a top-level class's name, a tab, and its record as JSON.
TABLE = Path(__file__).with_name("jdk.zip")
# One more entry has a line for each public class: its simple name, its full name, and how many JDK files use it.
INDEX = "-index"
MAX_CLASS_FILE = 1 << 24
MAX_INNER_JAR = 1 << 26  # it is read into memory
# Android libraries, web applications and Spring Boot jars keep their classes in jars and folders of their own.
_INNER_JAR = re.compile(r"classes\.jar|(?:libs|(?:WEB|BOOT)-INF/lib)/[^/]+\.jar")
_CLASS_FOLDER = re.compile(r"^(?:WEB|BOOT)-INF/classes/")
_DAMAGE = (ValueError, OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error)


class JdkTable:
    def __init__(self) -> None:
        self._packages: dict[str, bytes] = {}

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(TABLE.read_bytes()))  # in memory, as forked workers share file positions

    @cached_property
    def packages(self) -> frozenset[str]:
        return frozenset(self._archive.namelist()) - {INDEX}

    def _entry(self, name: str) -> bytes:
        if name not in self._packages:
            self._packages[name] = b"\n" + self._archive.read(name)
        return self._packages[name]

    def record(self, package: str, name: str) -> ClassRecord | None:
        entry, key = self._entry(package) if package in self.packages else b"", f"\n{name}\t".encode()
        start = entry.find(key)
        if start < 0:
            return None
        record: ClassRecord = json.loads(entry[start + len(key) : entry.index(b"\n", start + 1)])
        return record

    @cached_property
    def _index(self) -> dict[str, list[tuple[str, int]]]:
        found: dict[str, list[tuple[str, int]]] = {}
        for line in self._archive.read(INDEX).decode().splitlines():
            simple_name, name, uses = line.split("\t")
            found.setdefault(simple_name, []).append((name, int(uses)))
        return found

    def named(self, simple_name: str) -> list[tuple[str, int]]:
        """The public classes of that name, spelt `java/util/Map.Entry`, each with how widely it is used."""
        return self._index.get(simple_name, [])

    def public_classes(self) -> Iterator[tuple[str, str]]:
        """Each one's simple and full name."""
        return ((simple_name, name) for simple_name, classes in self._index.items() for name, _ in classes)

    def naming(self, text: str) -> Iterator[tuple[str, str]]:
        """The package and name of each top-level class whose record has that text in it."""
        wanted = text.encode()
        for package in sorted(self.packages):
            entry = self._entry(package)
            end = 0
            while (hit := entry.find(wanted, end)) >= 0:
                start, end = entry.rindex(b"\n", 0, hit) + 1, entry.index(b"\n", hit)
                yield package, entry[start : entry.index(b"\t", start)].decode()


class ClassPath:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths

    @cached_property
    def _files(self) -> dict[tuple[str, str], dict[str, Callable[[], bytes]]]:
        """By package and top-level class, the readers of its own file and those of its nested classes."""
        found: dict[tuple[str, str], dict[str, Callable[[], bytes]]] = {}
        for path in self._paths:
            for name, read in _class_files(path):
                folder, _, stem = name.removesuffix(".class").rpartition("/")
                found.setdefault((folder.replace("/", "."), stem.partition("$")[0]), {}).setdefault(stem, read)
        return found

    @cached_property
    def packages(self) -> frozenset[str]:
        return frozenset(package for package, _ in self._files)

    @property
    def classes(self) -> list[tuple[str, str]]:
        """The package and name of each top-level class."""
        return sorted(self._files)

    def packages_with(self, name: str) -> list[str]:
        return sorted(package for package, top in self._files if top == name)

    def record(self, package: str, name: str) -> ClassRecord | None:
        records: dict[str, ClassRecord] = {}
        for stem, read in sorted(self._files.get((package, name), {}).items()):
            outer, _, inner = stem.rpartition("$")
            if stem == name or (outer in records and inner.isidentifier()):
                try:
                    records[stem] = read_class(read())
                except _DAMAGE:
                    continue  # calls on a damaged class come out as unresolved
                if outer:
                    records[outer][3][inner] = records[stem]
        return records.get(name)


def _class_files(path: Path, inner: str = "") -> Iterator[tuple[str, Callable[[], bytes]]]:
    """The name and reader of each class file in a folder, in an archive, or in the jar `inner` of that archive."""
    if path.is_dir():
        for file in sorted(path.rglob("*.class")):
            yield file.relative_to(path).as_posix(), file.read_bytes
        for archive in sorted([*path.rglob("*.jar"), *path.rglob("*.aar")]):
            yield from _class_files(archive) if archive.is_file() else ()
        return
    try:
        entries = _archive(path, inner).infolist()
    except _DAMAGE as error:
        raise CorpusError(
            f"cannot read {path}{' (' + inner + ')' if inner else ''} on the class path: {error}"
        ) from error
    for entry in entries:
        name = entry.filename
        if name.endswith(".class") and entry.file_size <= MAX_CLASS_FILE:
            yield _CLASS_FOLDER.sub("", name), partial(_read_entry, path, inner, name)
        elif not inner and _INNER_JAR.fullmatch(name) and entry.file_size <= MAX_INNER_JAR:
            yield from _class_files(path, name)


def _archive(path: Path, inner: str) -> zipfile.ZipFile:
    return _opened(path, inner, os.getpid(), stamp(path.stat()))


@lru_cache(maxsize=32)  # a class path can hold more jars than a process may keep open
def _opened(path: Path, inner: str, process: int, version: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(_read_entry(path, "", inner)) if inner else path)


def _read_entry(path: Path, inner: str, name: str) -> bytes:
    return _archive(path, inner).read(name)
