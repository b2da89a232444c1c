"""Which code a command looks at."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from apimine.corpora import defaults
from apimine.corpora.base import Corpus, Problem, Survey
from apimine.corpora.defaults import StrPath
from apimine.corpora.files import digest, tree_stamps
from apimine.errors import ApimineError
from apimine.languages import LANGUAGES
from apimine.plural import first_few

if TYPE_CHECKING:
    from apimine.index.view import View
    from apimine.languages.base import File

_NAMED_PROBLEMS = 10
_TEST_PATH = re.compile(
    r"(?:^|/)(?:[Tt]ests?|testing|idle_test|testFixtures|[a-z]+Tests?|[\w.-]+[-_]tests?)/"
    r"|(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests?|conftest|Test[A-Z][^/]*|[^/]*[a-z\d](?:Tests?|TestCase|IT))\.\w+$"
)


def is_test(file: "File") -> bool:
    return not file.is_snippet and _is_test_path(file.path)


@lru_cache(1 << 16)
def _is_test_path(path: str) -> bool:
    return _TEST_PATH.search(path) is not None


@dataclass(frozen=True)
class Scope:
    """The corpora, and the files in them whose calls count. The other files still give declarations."""

    corpus: Sequence[StrPath] = ()
    language: str | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    tests: bool = True
    classpath: Sequence[StrPath] = ()
    python: StrPath | None = None
    use_sample: bool = False
    _views: "dict[str, View]" = field(default_factory=dict, init=False, repr=False, compare=False)
    # The stamps of what has been read outside the corpora, which the fingerprint cannot know beforehand.
    consulted: dict[str, str] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.language not in (None, *LANGUAGES):
            raise ApimineError(f"the language must be one of {', '.join(LANGUAGES)}, not {self.language!r}")
        for patterns in filter(None, (self.include, self.exclude)):
            _matcher(tuple(patterns))
        for entry in self.classpath:
            if not os.path.exists(entry):
                raise ApimineError(f"{os.fspath(entry)}, on the classpath, does not exist")

    @cached_property
    def corpora(self) -> list[Corpus]:
        return [defaults.sample()] if self.use_sample else defaults.choose(self.corpus, python=self.python)

    @property
    def languages(self) -> list[str]:
        return [self.language] if self.language else list(LANGUAGES)

    @property
    def kinds(self) -> str:
        return " or ".join(language.title() for language in self.languages)

    @cached_property
    def signatures(self) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
        given = [Path(entry).resolve() for entry in self.classpath]
        return (*given, *self._java_libraries[0]), defaults.python_path(self.python)

    @cached_property
    def _java_libraries(self) -> tuple[list[Path], list[Problem]]:
        return defaults.java_libraries(self.corpora if "java" in self.languages and not self.use_sample else ())

    @cached_property
    def _surveys(self) -> list[Survey]:
        suffixes = {language: LANGUAGES[language].listed for language in self.languages}
        return [corpus.survey(suffixes) for corpus in self.corpora]

    def view(self, language: str) -> "View":
        from apimine.index.view import View
        from apimine.languages.base import Environment

        if language not in self._views:
            listings = [survey.listing(language) for survey in self._surveys]
            environment = Environment(*self.signatures, self.consulted)
            self._views[language] = View(self.corpora, listings, language, environment)
        return self._views[language]

    def views(self) -> "list[View]":
        """One for each language that has source files. Without any, one for each that may have code in pages."""
        views = [view for view in map(self.view, self.languages) if any(entries for entries, _ in view.listings)]
        return [view for view in views if any(not file.is_page for file in view.entries)] or views

    def close(self) -> None:
        """Stores what was learnt, and lets go of the cache's files. The scope can still be used."""
        for view in self._views.values():
            view.finish([])

    def problems(self) -> list[Problem]:
        """What listing the corpora had to leave out, and the named corpora that hold no source file."""
        views = [self.view(language) for language in self.languages]
        problems = [problem for view in views for listing in view.listings for problem in listing.problems]
        problems += self._java_libraries[1]
        if self.views() and not defaults.uses_defaults(self.corpus):
            problems += [
                Problem(corpus.name, f"it holds no {self.kinds} source")
                for number, corpus in enumerate(self.corpora)
                if not any(view.listed[number].entries or view.listed[number].problems for view in views)
            ]
        return list(dict.fromkeys(problems))

    def nothing(self, what: str) -> str:
        names = ", ".join(first_few([corpus.name for corpus in self.corpora]))
        return f"No {what} in {names}" if names else f"No {what}: there is no corpus to search"

    def wants(self, file: "File") -> bool:
        if self.include and not _matcher(tuple(self.include))(file.path):
            return False
        if self.exclude and _matcher(tuple(self.exclude))(file.path):
            return False
        return self.tests or not is_test(file)

    def fingerprint(self) -> str:
        """Differs whenever anything that an answer depends on does."""
        files = [survey.fingerprint for survey in self._surveys]
        filters = self.languages, list(self.include), list(self.exclude), self.tests
        return digest(files, filters, self.signatures, tree_stamps(self.signatures[0]))


def problem_notes(problems: Sequence[Problem]) -> list[str]:
    notes = [f"left out {problem.source}: {problem.reason}" for problem in problems[:_NAMED_PROBLEMS]]
    more = len(problems) - _NAMED_PROBLEMS
    return [*notes, f"left out {more:,} more that could not be read"] if more > 0 else notes


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error):
        raise ApimineError(f"not a valid file pattern: {' '.join(patterns)}") from None
