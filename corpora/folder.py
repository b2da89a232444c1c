"""A folder of source files, or just one of them."""

import os
import re
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path

from apimine.corpora.base import Entry, FileListing, Problem, Provenance, Survey
from apimine.corpora.checkout import Checkout
from apimine.corpora.files import as_unicode, digest, file_stamp, read_file, read_start
from apimine.corpora.ignore import enclosing_checkout
from apimine.corpora.limits import max_size, too_large
from apimine.corpora.ondisk import OnDisk
from apimine.corpora.projects import Projects, describes_project, folders_above
from apimine.corpora.scripts import HEAD, script_suffix
from apimine.corpora.walk import Walk


class Folder(OnDisk):
    def __init__(self, path: Path, name: str | None = None, *, skip: frozenset[str] = frozenset()) -> None:
        """`skip` names top-level folders to leave out."""
        super().__init__(path, name)
        self._root = self.folder = self.path
        self._skip = skip

    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        self._forget()
        return Walk(self._root, suffixes, self._skip).listing

    def read(self, path: str) -> bytes:
        return read_file(self._on_disk(path), max_size(path))

    def fingerprint(self, language: str, suffixes: tuple[str, ...]) -> str:
        return self.survey({language: suffixes}).fingerprint

    def survey(self, languages: Mapping[str, tuple[str, ...]]) -> Survey:
        self._forget()
        walk = Walk(self._root, tuple(suffix for suffixes in languages.values() for suffix in suffixes), self._skip)
        self._walked.update(walk.children)

        def listing(language: str) -> FileListing:
            suffixes = tuple(suffix.lower() for suffix in languages[language])
            entries = [
                entry
                for entry in walk.listing.entries
                if walk.scripts.get(entry.path, entry.path).lower().endswith(suffixes)
            ]
            return FileListing(entries, walk.listing.problems)

        return Survey(self._digest(walk.listing, [checkout.root for checkout in walk.checkouts], walk.marks), listing)

    def project(self, path: str) -> str:
        return self._projects.find(path).name

    def provenance(self, path: str) -> Provenance:
        from apimine.corpora import licence

        project, content = self._projects.find(path), self.read(path)
        revision, url = self._projects.version(project), None
        if self._projects.is_checkout(project):
            checkout = self._checkout(Path(self._on_disk(project.root)))
            revision, url = checkout.locate(path[len(project.root) :], content)
        elif self._outer and not project.metadata:
            revision, url = self._checkout(self._outer).locate(self._inside_outer + path, content)
        inherited = self._projects.licence(path, project, self._outer_licence)
        return Provenance(project.name, revision, licence.of_source(content, inherited), url)

    def own_licence(self) -> str | None:
        return self._projects.licence_in("")

    def _digest(self, listing: FileListing, checkouts: list[Path], marks: list[str]) -> str:
        if self._outer:
            checkouts = [self._outer, *checkouts]
            marks = marks + [
                mark for above in folders_above(self._inside_outer) for mark in _marks(self._outer / above)
            ]
        states = [f"{found.root} {found.revision} {found.remote}" for found in map(self._checkout, checkouts)]
        files = [f"{row[0]}\0{row[1]}" for rows in listing for row in rows]
        return digest([self.name, str(self.path), *states, *marks, *files])

    def _on_disk(self, path: str) -> str:
        full = f"{self._root}/{path}"
        if "\\x" in path and not os.path.lexists(full):  # undoes `printable`
            path = re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), path)
            return f"{self._root}/{path}"
        return full

    @cached_property
    def _walked(self) -> dict[str, frozenset[str]]:
        """The names in the folders that the last survey listed."""
        return {}

    def _children(self, folder: str) -> frozenset[str]:
        return self._walked.get(folder) or _children(self._on_disk(folder))

    @cached_property
    def _projects(self) -> Projects:
        return Projects(self.name, self._children, self.read, self._root.name)

    @cached_property
    def _checkout(self) -> Callable[[Path], Checkout]:
        return cache(Checkout)

    @cached_property
    def _outer(self) -> Path | None:
        """The checkout that this folder is a part of."""
        return enclosing_checkout(self._root)

    @cached_property
    def _inside_outer(self) -> str:
        return "".join(f"{name}/" for name in self._root.relative_to(self._outer or self._root).parts)

    @cached_property
    def _outer_licence(self) -> Callable[[], str | None]:
        outer = self._outer
        if outer is None:
            return lambda: None
        projects = Projects("", lambda folder: _children(outer / folder), lambda path: read_file(outer / path))
        return lambda: projects.licence(self._inside_outer, projects.find(self._inside_outer), lambda: None)


class SingleFile(Folder):
    def __init__(self, path: Path, name: str | None = None) -> None:
        super().__init__(path, name)
        self._root = self.folder = path.parent.resolve()
        self._file = path.name

    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        self._forget()
        name = script_suffix(self._file, suffixes, lambda _: read_start(self.path, HEAD)) or self._file
        if not name.lower().endswith(tuple(suffix.lower() for suffix in suffixes)):
            return FileListing([], [])
        stamp, size = file_stamp(self.path), self.path.stat().st_size
        if size > max_size(self._file):
            return FileListing([], [Problem(as_unicode(self._file), too_large(self._file))])
        return FileListing([Entry(as_unicode(self._file), stamp, size)], [])

    def fingerprint(self, language: str, suffixes: tuple[str, ...]) -> str:
        listing = self.listing(language, suffixes)
        return self._digest(listing, [self._root], _marks(self._root))

    def survey(self, languages: Mapping[str, tuple[str, ...]]) -> Survey:
        return OnDisk.survey(self, languages)


def _marks(folder: Path) -> list[str]:
    """The state of the files in a folder that provenance rests on."""
    names = sorted(filter(describes_project, _children(folder)))
    return [name + file_stamp(folder / name) for name in names if os.path.isfile(folder / name)]


def _children(folder: str | Path) -> frozenset[str]:
    try:
        return frozenset([name if name.isascii() else as_unicode(name) for name in os.listdir(folder)])
    except OSError:
        return frozenset()
