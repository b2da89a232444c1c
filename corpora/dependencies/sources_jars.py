"""The sources jars of a project's libraries, as one corpus."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from apimine.corpora.archives import Zip
from apimine.corpora.base import Corpus, CorpusError, Entry, FileListing, Problem, Provenance
from apimine.corpora.dependencies.libraries import Library
from apimine.corpora.files import digest, stamp_if_any
from apimine.corpora.ondisk import OnDisk


class SourcesJars(OnDisk):
    """Each jar is a top-level folder, as in `gson-2.10.1/com/google/gson/Gson.java`."""

    def __init__(self, project: Path, libraries: Sequence[Library]) -> None:
        # The path is that of no file. It keeps this corpus's index apart from the project's.
        super().__init__(project.with_name(f"{project.name} dependencies"))
        self._libraries: dict[str, Library] = {}
        for library in libraries:
            folder = f"{library.name.partition(':')[2]}-{library.version}"
            self._libraries[library.name.replace(":", ".") if folder in self._libraries else folder] = library

    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        self._forget()
        entries, problems = [], []
        for folder in self._libraries:
            try:
                found = self._jar(folder).listing(language, suffixes)
            except CorpusError as error:
                problems.append(Problem(folder, str(error).removeprefix(f"{folder}: ")))
                continue
            entries += [Entry(f"{folder}/{path}", stamp, size) for path, stamp, size in found.entries]
            problems += [Problem(f"{folder}/{path}", why) for path, why in found.problems]
        return FileListing(sorted(entries), problems)

    def read(self, path: str) -> bytes:
        folder, _, inside = path.partition("/")
        return self._jar(folder).read(inside)

    def fingerprint(self, language: str, suffixes: tuple[str, ...]) -> str:
        stamps = [stamp_if_any(library.sources) for library in self._libraries.values()]
        return digest(self.name, self._libraries, stamps, language, suffixes)

    def project(self, path: str) -> str:
        return self._libraries[path.partition("/")[0]].name

    def provenance(self, path: str) -> Provenance:
        folder, _, inside = path.partition("/")
        library = self._libraries[folder]
        return Provenance(library.name, library.version, self._jar(folder).provenance(inside).licence)

    def _jar(self, folder: str) -> Corpus:
        if folder not in self._opened:
            self._opened[folder] = Zip(Path(self._libraries[folder].sources), folder)
        return self._opened[folder]

    @cached_property
    def _opened(self) -> dict[str, Zip]:
        return {}
