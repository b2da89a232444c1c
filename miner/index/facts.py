"""Caches other work on single files, such as the words of their functions, under the index's rule for staleness."""

import marshal
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from apimine.corpora.base import Problem
from apimine.index.builder import fill
from apimine.index.executor import Executor, batched
from apimine.index.store import pack
from apimine.index.view import View
from apimine.languages.base import File

_BATCH_BYTES, _BATCH_FILES = 1_000_000, 1000

# Runs in a worker, on some files with their inputs. It gives data that `marshal` takes for each file, and wraps each
# file's work in `View.attempt`.
Compute = Callable[[View, Mapping[File, Any]], Mapping[File, Any]]
# Runs in this process, for the files whose facts are missing or out of date.
Inputs = Callable[[list[File]], Mapping[File, Any]]


def content_versions(view: View, files: Sequence[File]) -> dict[File, str]:
    """For facts that depend on nothing but the file."""
    return {file: view.entries[file].stamp for file in files}


def resolved_versions(view: View, files: Sequence[File], executor: Executor) -> dict[File, str]:
    """For facts that depend on other files' declarations too. It indexes the files."""
    versions: dict[File, str] = {}
    for partition in view.partitions:
        if own := [file for file in files if file.corpus in partition.own]:
            fill(view, partition, executor, own)
            versions |= {file: partition.version(file) for file in own}
    return {file: versions[file] for file in files}


def file_facts(
    view: View,
    kind: str,
    compute: Compute,
    versions: Mapping[File, str],
    executor: Executor,
    problems: list[Problem],
    inputs: Inputs = dict.fromkeys,
) -> Iterator[tuple[File, Any]]:
    """The facts of these files, in their order. `kind` names them in the cache, and in the progress bar."""
    found: dict[File, bytes] = {}
    for partition in view.partitions:
        store, own = partition.store, {partition.key(file): file for file in versions if file.corpus in partition.own}
        for key, value in store.get_many(kind, own).items():
            version, _, facts = value.partition(b"\0")
            if version.decode() == versions[own[key]]:
                found[own[key]] = facts
        if not (stale := [file for file in own.values() if file not in found]):
            continue
        given = inputs(stale)
        batches = [
            {file: given[file] for file in each} for each in batched(given, view.size, _BATCH_BYTES, _BATCH_FILES)
        ]
        for fresh, unreadable in executor.map(f"Reading {kind}", partial(_compute, view, compute), batches):
            problems += unreadable
            found |= fresh
            store.put(
                kind, [(partition.key(file), pack(f"{versions[file]}\0".encode() + fresh[file])) for file in fresh]
            )
        store.keep(kind, set(map(partition.key, partition.own_files)))
    return ((file, marshal.loads(found.pop(file))) for file in versions if file in found)


def _compute(view: View, compute: Compute, files: Mapping[File, Any]) -> tuple[dict[File, bytes], list[Problem]]:
    found = {file: marshal.dumps(facts) for file, facts in compute(view, files).items() if file not in view.unreadable}
    return found, view.finish(list(files))
