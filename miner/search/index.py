"""Keeps the search segment of each corpus in the cache, and current."""

import marshal
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from apimine.corpora.base import Problem
from apimine.corpora.files import digest
from apimine.index.executor import Executor
from apimine.index.facts import file_facts, resolved_versions
from apimine.index.scope import Scope, is_test, problem_notes
from apimine.index.store import Store, pack
from apimine.index.view import View, deep_recursion
from apimine.languages import kinds_of
from apimine.languages.base import Environment, File
from apimine.search import sampling
from apimine.search.facts import apis_in, read_apis, read_functions
from apimine.search.segments import FileFacts, Segment, Sought, pack_facts, segment_values, unpack_facts
from apimine.search.tables import Fetch


def segments_of(scope: Scope, view: View, sought: Sought, executor: Executor, notes: list[str]) -> list[Segment]:
    wanted: dict[int, list[File]] = {}
    for file in filter(scope.wants, view.files):
        wanted.setdefault(file.corpus, []).append(file)
    segments = []
    for corpus, files in wanted.items():
        versions = resolved_versions(view, files, executor)
        make = partial(_make, view, versions, sought, executor)
        state = digest(sorted(versions.items()), view.corpora[corpus].descriptions())
        fetch = _stored(
            view.partition_of(corpus).store, f"search {sought} {view.corpora[corpus].location}", state, make, notes
        )
        left_out, is_sample = marshal.loads(fetch(["reading"])["reading"])
        notes += left_out
        segments.append(Segment(view.language, corpus, fetch, is_sample=is_sample))
    built_in = _stored(Store("built in"), f"{view.language} {sought}", "", partial(_built_in, view, sought), notes)
    return [*segments, Segment(view.language, None, built_in)]


def _stored(store: Store, shelf: str, state: str, make: Callable[[], dict[str, bytes]], notes: list[str]) -> Fetch:
    made: dict[str, bytes] = {}

    def fetch(wanted: Iterable[str]) -> Mapping[str, bytes]:
        keys = list(wanted)
        if made:
            return {key: made[key] for key in keys}
        found = store.get_many(shelf, [f"{state} {key}" for key in keys])
        if len(found) == len(keys):
            return {key: found[f"{state} {key}"] for key in keys}
        # Never made, out of date, or damaged.
        made.update(make())
        store.put(shelf, [(f"{state} {key}", pack(value)) for key, value in made.items()], replace=True)
        notes.extend(note for note in store.notes if note not in notes)
        return fetch(keys)

    return fetch


def _built_in(view: View, sought: Sought) -> dict[str, bytes]:
    bare = View([], [], view.language, Environment())
    with deep_recursion():
        apis = apis_in(bare.workspace.documented(None), kinds_of(view.language), {}) if sought == "apis" else []
    return segment_values([FileFacts("", False, apis, [])], sought)


def _make(view: View, versions: dict[File, str], sought: Sought, executor: Executor) -> dict[str, bytes]:
    files = list(versions)
    chosen = (sampling.for_callers if sought == "apis" else sampling.for_functions)(view, files)
    documented = sampling.for_documentation(view, files) if sought == "apis" else set()
    descriptions = view.corpora[files[0].corpus].descriptions()
    parts = {file: (file in documented, file in chosen) for file in files if file in documented or file in chosen}
    versions = {file: digest(versions[file], wanted, descriptions.get(file.path)) for file, wanted in parts.items()}
    problems: list[Problem] = []
    found = file_facts(view, f"{sought} for search", partial(_read, sought, parts), versions, executor, problems)
    values = segment_values(
        (FileFacts(file.path, is_test(file), *unpack_facts(facts)) for file, facts in found), sought
    )
    return values | {"reading": marshal.dumps((problem_notes(problems), len(chosen) < len(files)))}


def _read(sought: Sought, parts: Mapping[File, tuple[bool, bool]], view: View, files: list[File]) -> dict[File, bytes]:
    results = {}
    for file in files:
        with view.attempt(file):
            if sought == "apis":
                results[file] = pack_facts(*read_apis(view, file, documented=parts[file][0], callers=parts[file][1]))
            else:
                results[file] = pack_facts([], read_functions(view, file))
    return results
