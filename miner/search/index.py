"""Keeps the search segments of each corpus in the cache, and current."""

import marshal
from collections.abc import Callable, Container, Iterable, Mapping
from functools import partial

from apimine.corpora.base import Problem
from apimine.corpora.files import digest
from apimine.index.calls import Tally, indexed_uses
from apimine.index.executor import Executor
from apimine.index.facts import file_facts, resolved_versions
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope, is_test, problem_notes
from apimine.index.store import Store, pack
from apimine.index.view import View
from apimine.languages import kinds_of
from apimine.languages.base import Environment, File
from apimine.search import functions, segments
from apimine.search.callers import Uses, uses_in
from apimine.search.catalogue import Catalogue
from apimine.search.fields import documented_apis
from apimine.search.functions import FunctionSearch, FunctionSegment
from apimine.search.segments import Segment, SegmentWriter
from apimine.search.tables import Fetch

# From the version of each file to the values of a segment. It adds the files that it cannot read to the list.
_Make = Callable[[View, Executor, dict[File, str], list[Problem]], dict[str, bytes]]


class SearchIndex:
    """Of one language. What is missing or out of date is made when it is asked for."""

    def __init__(self, scope: Scope, view: View, executor: Executor, notes: list[str]) -> None:
        self.view, self._executor, self._notes = view, executor, notes
        self._files: dict[int, list[File]] = {}
        for file in filter(scope.wants, view.entries):
            # The tests of installed packages are often half of their code, and the first search has to read it all.
            if not (view.corpora[file.corpus].is_installed and is_test(file)):
                self._files.setdefault(file.corpus, []).append(file)

    def apis(self) -> Catalogue:
        found = [Segment(corpus, self._open("apis", files, _api_values)) for corpus, files in self._files.items()]
        language = self.view.language
        built_in = _stored(Store("built in"), language, "", partial(_built_in_values, language), self._notes)
        return Catalogue([*found, Segment(None, built_in)])

    def functions(self, corpora: Container[int | None] | None = None) -> FunctionSearch:
        """Of all corpora, or of those at these positions."""
        found = []
        for corpus, listed in self._files.items():
            if (corpora is None or corpus in corpora) and (files := [file for file in listed if not file.is_page]):
                chosen = functions.sample(self.view, files)
                found.append(
                    FunctionSegment(corpus, self._open("functions", chosen, _function_values), chosen != files)
                )
        return FunctionSearch(self.view, found)

    def _open(self, kind: str, files: list[File], make: _Make) -> Fetch:
        view, corpus = self.view, self.view.corpora[files[0].corpus]
        versions = resolved_versions(view, files, self._executor)
        if descriptions := corpus.descriptions():
            versions = {file: digest(version, descriptions.get(file.path)) for file, version in versions.items()}

        def values() -> dict[str, bytes]:
            problems: list[Problem] = []
            return make(view, self._executor, versions, problems) | {"notes": marshal.dumps(problem_notes(problems))}

        state = digest([file.path for file in files], list(versions.values()))
        fetch = _stored(view.partition(files[0]).store, f"search {kind} {corpus.location}", state, values, self._notes)
        self._notes += marshal.loads(fetch(["notes"])["notes"])
        return fetch


def _stored(store: Store, shelf: str, state: str, make: Callable[[], dict[str, bytes]], notes: list[str]) -> Fetch:
    made: dict[str, bytes] = {}

    def fetch(wanted: Iterable[str]) -> Mapping[str, bytes]:
        keys = list(wanted)
        if made:
            return {key: made[key] for key in keys}
        store.keep_open()
        found = store.get_many(shelf, [f"{state} {key}" for key in keys])
        if len(found) == len(keys):
            return {key: found[f"{state} {key}"] for key in keys}
        # Never made, out of date, or damaged.
        made.update(make())
        store.put(shelf, [(f"{state} {key}", pack(value)) for key, value in made.items()], replace=True)
        notes.extend(note for note in store.notes if note not in notes)
        return fetch(keys)

    return fetch


def _api_values(view: View, executor: Executor, versions: dict[File, str], problems: list[Problem]) -> dict[str, bytes]:
    def uses(files: list[File]) -> dict[File, Uses]:
        tally = Tally(problems=problems)
        return {file: uses_in(found) for file, found in indexed_uses(view, set(files).__contains__, executor, tally)}

    writer, title = (
        SegmentWriter(view.language),
        f"Sorting the words of {view.corpora[next(iter(versions)).corpus].name}",
    )
    facts = file_facts(view, "words for search", segments.read_files, versions, executor, problems, uses)
    for done, (file, found) in enumerate(facts):
        executor.report(title, done, 2 * len(versions))  # `values` takes about as long again
        writer.add(file, *found)
    values = writer.values()
    executor.report(title, 1, 1)
    return values


def _built_in_values(language: str) -> dict[str, bytes]:
    writer = SegmentWriter(language)
    with deep_recursion():
        entries = View([], [], language, Environment()).workspace.documented(None)
    writer.documented = {api.declared: api for api in documented_apis(entries, kinds_of(language), "")}
    return writer.values()


def _function_values(
    view: View, executor: Executor, versions: dict[File, str], problems: list[Problem]
) -> dict[str, bytes]:
    return functions.values(
        file_facts(view, "functions for search", functions.read_files, versions, executor, problems)
    )
