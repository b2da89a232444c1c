"""What every kind of corpus offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class CorpusError(Exception):
    """A corpus, or one file of it, cannot be read. The message is one line, fit for the user."""


class Entry(NamedTuple):
    """One source file."""

    path: str  # with forward slashes, inside the corpus; for a snippet, its id
    stamp: str  # differs whenever the content does
    size: int


class Problem(NamedTuple):
    """Something that was left out, and why."""

    source: str
    reason: str


class FileListing(NamedTuple):
    entries: list[Entry]  # sorted by path, no path twice
    problems: list[Problem]


class Survey(NamedTuple):
    """A corpus at one moment."""

    fingerprint: str
    listing: Callable[[str], FileListing]  # of a language; an archive is opened only for this


@dataclass(frozen=True, slots=True)
class Provenance:
    project: str
    revision: str | None = None
    licence: str | None = None  # an SPDX identifier
    url: str | None = None  # of the file upstream; "{line}" stands for a line number

    def url_of(self, line: int) -> str | None:
        return self.url and self.url.replace("{line}", str(line))


class Corpus(ABC):
    """A read-only set of source files. Cheap to make and to pickle; each process opens it on first use."""

    name: str  # as shown in results, so never an absolute path
    holds_snippets: bool = False  # methods or bare statements, as opposed to whole files
    is_sample: bool = False
    is_installed: bool = False  # the JDK or a part of the Python environment, which depend on no other corpus
    is_platform: bool = False  # the JDK or Python's standard library, which depend on no library either
    is_current_project: bool = False  # the user's own code, searched because no corpus was named
    folder: Path | None = None  # where its files lie, if they may be a part of a project with a build file

    @property
    def location(self) -> str:
        """Tells this corpus from others on the machine, for the index. Never shown."""
        return self.name

    @abstractmethod
    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        """The files with one of these suffixes in any letter case, or the snippets in this language."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """The bytes of a listed file, as stored."""

    @abstractmethod
    def fingerprint(self, language: str, suffixes: tuple[str, ...]) -> str:
        """Differs whenever the listing, a listed file or a provenance does."""

    def survey(self, languages: Mapping[str, tuple[str, ...]]) -> Survey:
        """The fingerprint and the listings for several languages, given with their suffixes, in one pass."""
        fingerprint = " ".join(self.fingerprint(*language) for language in languages.items())
        return Survey(fingerprint, lambda language: self.listing(language, languages[language]))

    def descriptions(self) -> Mapping[str, str]:
        """By path, what the corpus itself says that a snippet does."""
        return {}

    @abstractmethod
    def project(self, path: str) -> str:
        """The project that a file belongs to, without reading the file."""

    @abstractmethod
    def provenance(self, path: str) -> Provenance: ...
