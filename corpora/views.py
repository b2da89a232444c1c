"""Corpora whose origin is known from elsewhere than their files."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cached_property, partial
from typing import NoReturn

from apimine.corpora.archives import Zip
from apimine.corpora.base import Corpus, CorpusError, FileListing, Problem, Provenance, Survey
from apimine.corpora.files import as_unicode, digest


class View(Corpus):
    """Another corpus, perhaps for one language only, with what is known of its origin from elsewhere."""

    def __init__(self, inner: Corpus, language: str | None = None, origin: Provenance | None = None) -> None:
        self.name = inner.name
        self.holds_snippets = inner.holds_snippets
        self.is_current_project = inner.is_current_project
        self.folder = inner.folder if language is None else None
        self.is_installed, self.is_platform = inner.is_installed, inner.is_platform
        self._inner = inner
        self._language = language
        self._origin = origin

    @property
    def location(self) -> str:
        return self._inner.location

    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        return self._inner.listing(language, suffixes) if self._covers(language) else FileListing([], [])

    def read(self, path: str) -> bytes:
        return self._inner.read(path)

    def fingerprint(self, language: str, suffixes: tuple[str, ...]) -> str:
        return self.survey({language: suffixes}).fingerprint

    def survey(self, languages: Mapping[str, tuple[str, ...]]) -> Survey:
        covered = {language: suffixes for language, suffixes in languages.items() if self._covers(language)}
        if not covered:
            return Survey("", lambda _: FileListing([], []))
        inner = self._inner.survey(covered)
        return Survey(
            digest([self.name, repr(self._origin), inner.fingerprint]),
            lambda language: inner.listing(language) if language in covered else FileListing([], []),
        )

    def descriptions(self) -> Mapping[str, str]:
        return self._inner.descriptions()

    def project(self, path: str) -> str:
        return self._origin.project if self._origin else self._inner.project(path)

    def provenance(self, path: str) -> Provenance:
        found, origin = self._inner.provenance(path), self._origin
        if origin is None:
            return found
        from apimine.corpora import licence

        spdx = found.licence or licence.of_source(self.read(path), origin.licence)
        return Provenance(origin.project, origin.revision, spdx)

    def _covers(self, language: str) -> bool:
        return self._language in (None, language.lower())


class Installed(View):
    """The JDK, or a part of the Python environment."""

    def __init__(self, inner: Corpus, language: str, platform: Provenance | None = None) -> None:
        """`platform` is the origin of a standard library. Installed packages each have their own."""
        super().__init__(inner, language, platform)
        self.is_installed, self.is_platform = True, platform is not None


class Guarded(View):
    """A corpus that the query did not name. If it is damaged, it is reported, and the others are still searched."""

    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        return self._or_report(partial(self._inner.listing, suffixes=suffixes), language)

    def survey(self, languages: Mapping[str, tuple[str, ...]]) -> Survey:
        try:
            inner = self._inner.survey(languages)
        except CorpusError as error:
            return Unavailable(self.name, self.location, error).survey(languages)
        return Survey(inner.fingerprint, partial(self._or_report, inner.listing))

    def _or_report(self, listing: Callable[[str], FileListing], language: str) -> FileListing:
        try:
            return listing(language)
        except CorpusError as error:
            return Unavailable(self.name, self.location, error).listing(language, ())


class Gathered(Zip):
    """Files from many projects, with a manifest of where each one came from."""

    MANIFEST = "origins.json"
    VERSION = 1

    @classmethod
    def manifest(cls, origins: Mapping[str, Provenance]) -> str:
        files = {path: asdict(origin) for path, origin in origins.items()}
        return json.dumps({"version": cls.VERSION, "files": files}, sort_keys=True)

    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        found = super().listing(language, suffixes)
        if not self._origins.keys() >= {entry.path for entry in found.entries}:
            raise self._damaged()
        return found

    def project(self, path: str) -> str:
        return self.provenance(path).project

    def provenance(self, path: str) -> Provenance:
        return self._origins[path]

    @cached_property
    def _origins(self) -> dict[str, Provenance]:
        try:
            stored = json.loads(self.read(self.MANIFEST))
            if "version" not in stored:  # apimine 0.2.0 wrote only the files, whose paths all have a slash
                stored = {"version": 1, "files": stored}
            if stored["version"] > self.VERSION:
                raise CorpusError(
                    f"{self.name}: stored by a newer apimine (format {stored['version']}); upgrade apimine"
                )
            return {path: Provenance(**origin) for path, origin in stored["files"].items()}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._damaged() from error

    def _damaged(self) -> CorpusError:
        return CorpusError(f"{self.name}: its {self.MANIFEST} is damaged; remove the corpus and add it again")


class Unavailable(Corpus):
    """Stands for a configured corpus that cannot be opened: it is reported, and the others are still searched."""

    def __init__(self, name: str, path: str, error: CorpusError) -> None:
        self.name = name
        self._why = str(error).rpartition(f"{as_unicode(path)}: ")[2].removeprefix(f"{name}: ")

    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        return FileListing([], [Problem(self.name, self._why)])

    def fingerprint(self, language: str, suffixes: tuple[str, ...]) -> str:
        return digest([self.name, self._why])

    def read(self, path: str) -> NoReturn:
        raise CorpusError(f"{self.name}: {self._why}")

    project = provenance = read
