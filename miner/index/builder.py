"""Fills the index: resolves whole files, and records their uses."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from apimine.corpora.base import Problem
from apimine.index.executor import Executor, batched
from apimine.index.invalidation import refresh
from apimine.index.manifest import Row
from apimine.index.partition import Partition
from apimine.index.records import ChunkWriter
from apimine.index.view import View
from apimine.languages.base import File, Unit

_CHUNK_BYTES = 2_000_000
_CHUNK_FILES = 500
_SAVE_SECONDS = 10  # at most this much finished work is lost to an interruption


@dataclass
class Indexed:
    files: int = 0
    resolved: int = 0  # new, changed, or dependent on a changed declaration
    failure: str = ""  # why the index could not be saved
    problems: list[Problem] = field(default_factory=list)


class _Resolved(NamedTuple):
    rows: dict[File, Row]
    buckets: list[bytes]
    imports: set[tuple[str, str]]


def update(view: View, executor: Executor) -> Indexed:
    outcome = Indexed(len(view.files))
    for partition in view.partitions:
        outcome.resolved += fill(view, partition, executor, partition.own_files)
        outcome.failure = outcome.failure or partition.store.failure
        rows = partition.manifest.rows
        outcome.problems += [Problem(file.path, why) for file in partition.own_files if (why := rows[file].failure)]
    return outcome


def fill(view: View, partition: Partition, executor: Executor, files: Sequence[File]) -> int:
    """Resolves those of the partition's files that need it. Returns the number of source files among them."""
    refresh(view, partition, executor)
    manifest = partition.manifest
    missing = [(file, manifest.rows[file]) for file in files if not manifest.is_resolved(file)]
    if not missing:
        return 0
    batches = batched(missing, lambda item: view.size(item[0]), _CHUNK_BYTES, _CHUNK_FILES)
    title = f"Indexing {', '.join(view.corpora[at].name for at in partition.own)}"
    version, saved_at = os.urandom(6).hex(), time.monotonic()
    for rows, buckets, imports in executor.map(title, partial(_resolve, view), batches):
        chunk = manifest.add_chunk(rows, buckets)
        manifest.rows |= {file: row._replace(version=version, chunk=chunk) for file, row in rows.items()}
        manifest.imports |= imports
        if time.monotonic() - saved_at > _SAVE_SECONDS:
            manifest.save()
            saved_at = time.monotonic()
    manifest.save()
    return sum(not file.is_page for file, _ in missing)


def _resolve(view: View, batch: list[tuple[File, Row]]) -> _Resolved:
    partition, writer, rows = view.partition(batch[0][0]), ChunkWriter(), {}
    for position, (file, row) in enumerate(batch):
        view.expect(file, row.content)
        unit, documented, namespace = Unit([], 0), [], row.namespace
        with view.attempt(file):
            namespace = partition.workspace.namespace(file, partition.declarations(file))
            unit = partition.workspace.analyse(file)
            documented = partition.workspace.doc_code(file)
        writer.add(position, unit.functions + documented)
        rows[file] = row._replace(
            namespace=namespace,
            position=position,
            functions=sum(not function.is_declaration for function in unit.functions),
            skipped=unit.skipped,
            lost_lines=unit.lost_lines,
            failure=view.unreadable.get(file, ""),
        )
    view.finish(list(rows))
    partition.limit_memory(sum(map(view.size, rows)))
    imports = partition.environment.imports.copy()
    partition.environment.imports.clear()
    return _Resolved(rows, writer.buckets(), imports)
