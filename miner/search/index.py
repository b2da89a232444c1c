"""Keeps the segments in the cache, and current.

Each corpus is read on its own, so that its segment serves every search that includes it. After an edit, only the
changed files are read again, with those that name a file whose declarations changed.
"""

import marshal
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import PurePosixPath

from apimine.corpora.base import Problem
from apimine.corpora.files import digest
from apimine.index.catalog import words_in
from apimine.index.executor import Executor, batched
from apimine.index.scope import Scope, is_test, problem_notes, signatures_stamp
from apimine.index.store import Store, content_digest, pack
from apimine.index.view import View, deep_recursion
from apimine.languages import kinds_of
from apimine.languages.base import Environment, File
from apimine.search import sampling
from apimine.search.facts import apis_in, read_apis, read_functions
from apimine.search.segments import FileFacts, Segment, Sought, pack_facts, segment_values, unpack_facts
from apimine.search.tables import Fetch

_BATCH_BYTES = 1_000_000


def segments_of(scope: Scope, view: View, sought: Sought, executor: Executor, notes: list[str]) -> list[Segment]:
    wanted: dict[int, list[File]] = {}
    for file in filter(scope.wants, view.files):
        wanted.setdefault(file.corpus, []).append(file)
    shelf = f"{view.language} search {sought} {digest(list(scope.include), list(scope.exclude), scope.tests)}"
    classpath = digest(signatures_stamp(view.environment.classpath, ()))
    segments = []
    for corpus, files in wanted.items():
        make = partial(_make, view, files, sought, classpath, executor)
        state = digest(view.listings[corpus].entries, view.corpora[corpus].descriptions(), classpath)
        fetch = _stored(view.catalogs[corpus].store, shelf, state, make, notes)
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


def _make(view: View, files: list[File], sought: Sought, classpath: str, executor: Executor) -> dict[str, bytes]:
    corpus = view.corpora[files[0].corpus]
    alone = View([corpus], [view.listed[files[0].corpus]], view.language, view.environment)
    files = [file._replace(corpus=0) for file in files]
    store, shelf = alone.catalogs[0].store, f"{view.language} search facts {sought}"
    stamps = {entry.path: entry.stamp for entry in alone.listings[0].entries}
    chosen = (sampling.for_callers if sought == "apis" else sampling.for_functions)(alone, files)
    documented = sampling.for_documentation(alone, files) if sought == "apis" else set()
    parts = {file: (file in documented, file in chosen) for file in files if file in documented or file in chosen}
    descriptions = corpus.descriptions()
    keys = {
        file: digest(stamps[file.path], wanted, descriptions.get(file.path), classpath).encode()
        for file, wanted in parts.items()
    }
    interfaces = _forget_outdated(alone, store, shelf, stamps)
    stored = store.get_many(shelf, [file.path for file in keys])
    stale = [(file, *parts[file]) for file, key in keys.items() if not stored.get(file.path, b"").startswith(key)]
    batches = batched(stale, lambda item: alone.size(item[0]), _BATCH_BYTES, 500)
    problems: list[Problem] = []
    for results, failed in executor.map(f"Reading {corpus.name} for search", partial(_read, alone, sought), batches):
        problems += failed
        fresh = {file.path: keys[file] + facts for file, (_, facts) in results.items()}
        store.put(shelf, [(path, pack(value)) for path, value in fresh.items()])
        stored |= fresh
        interfaces |= {file.path: (stamps[file.path], interface) for file, (interface, _) in results.items()}
    store.put(shelf, [("", pack(marshal.dumps(interfaces)))])
    facts = (
        FileFacts(file.path, is_test(file), *unpack_facts(value[len(key) :]))
        for file, key in keys.items()
        if (value := stored.pop(file.path, b"")).startswith(key)
    )
    return segment_values(facts, sought) | {
        "reading": marshal.dumps((problem_notes(problems), len(chosen) < len(files)))
    }


def _forget_outdated(view: View, store: Store, shelf: str, stamps: Mapping[str, str]) -> dict[str, tuple[str, bytes]]:
    """Drops the facts of files that are gone, and of those whose calls may now resolve differently.

    Gives each file's stamp and the digest of its declarations, which is empty until they have been needed.
    """
    before = marshal.loads(stored) if (stored := store.get(shelf)) else {}
    now = {path: (stamp, b"") for path, stamp in stamps.items()}
    changed = before.keys() - now.keys()
    for file in view.files if before else ():
        stamp, interface = before.get(file.path, ("", None))
        if stamp == stamps[file.path]:
            now[file.path] = stamp, interface
        elif not file.is_snippet:
            with deep_recursion(), view.attempt(file):
                now[file.path] = stamps[file.path], _interface(view, file)
            if not interface or now[file.path][1] != interface:
                changed.add(file.path)
    if changed:
        names = {path.parent.name if path.stem.startswith("__") else path.stem for path in map(PurePosixPath, changed)}
        words = {name.encode() for name in names}
        naming = [
            file.path for file in view.files if not (file.is_snippet or words.isdisjoint(words_in(view.text(file))))
        ]
        store.drop(shelf, {*naming, *before.keys() - now.keys()})
    store.put(shelf, [("", pack(marshal.dumps(now)))])
    return now


def _interface(view: View, file: File) -> bytes:
    return content_digest(marshal.dumps(view.declarations(file), 2))  # version 2 writes no back-references


def _read(
    view: View, sought: Sought, batch: list[tuple[File, bool, bool]]
) -> tuple[dict[File, tuple[bytes, bytes]], list[Problem]]:
    """For each file that can be read, the digest of its declarations and its facts."""
    results = {}
    for file, documented, with_functions in batch:
        with view.attempt(file):
            if sought == "apis":
                facts = pack_facts(*read_apis(view, file, documented=documented, callers=with_functions))
            else:
                facts = pack_facts([], read_functions(view, file))
            interface = _interface(view, file) if with_functions else b""
            if file not in view.unreadable:
                results[file] = interface, facts
    return results, view.finish([file for file, *_ in batch])
