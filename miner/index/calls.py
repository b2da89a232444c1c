"""Lists and counts all the uses that the index holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

from apimine.corpora.base import Problem
from apimine.index.builder import fill
from apimine.index.executor import Executor
from apimine.index.losses import Losses
from apimine.index.manifest import LostChunkError, Manifest
from apimine.index.positions import Positions
from apimine.index.query import Use
from apimine.index.records import name_keys, records_in
from apimine.index.scope import Scope, problem_notes
from apimine.index.view import View
from apimine.languages.base import File
from apimine.plural import counted

_OPEN_CHUNKS = 8  # edits scatter a few files over chunks of their own

FileUses = list[tuple[Use, list[int]]]  # each with its offsets


class PlacedCall(NamedTuple):
    line: int
    column: int
    use: Use


@dataclass
class Tally:
    """What a pass over all calls met on its way."""

    files: int = 0
    functions: int = 0
    losses: Losses = field(default_factory=Losses)
    problems: list[Problem] = field(default_factory=list)

    def notes(self) -> list[str]:
        read = f"read {counted(self.functions, 'function')} in {counted(self.files, 'file')}"
        return [*problem_notes(self.problems), f"{read}; {self.losses.note() or 'skipped 0 functions'}"]


class FileCalls(NamedTuple):
    corpus: str
    language: str
    file: File
    calls: list[PlacedCall]


class ApiCount(NamedTuple):
    api: str
    language: str
    uses: int
    projects: int


def indexed_uses(
    view: View, wanted: Callable[[File], bool], executor: Executor, tally: Tally
) -> Iterator[tuple[File, FileUses]]:
    """The uses in each wanted file, in the order of the files. It first indexes those that need it."""
    files = list(filter(wanted, view.entries))
    own = {partition: [file for file in files if file.corpus in partition.own] for partition in view.partitions}
    for partition in view.partitions:
        fill(view, partition, executor, own[partition])
    chunk_uses = lru_cache(_OPEN_CHUNKS)(_chunk_uses)
    for file in files:
        partition = view.partition(file)
        while True:
            row = partition.manifest.rows[file]
            with suppress(LostChunkError):
                uses = chunk_uses(partition.manifest, row.chunk).get(row.position, [])
                break
            fill(view, partition, executor, own[partition])
        if row.failure:
            tally.problems.append(Problem(file.path, row.failure))
            continue
        tally.files += not file.is_page
        tally.functions += row.functions
        tally.losses.add(file.path, row.skipped, row.lost_lines)
        yield file, uses


def _chunk_uses(manifest: Manifest, chunk: str) -> dict[int, FileUses]:
    found: dict[int, FileUses] = defaultdict(list)
    for bucket, _ in manifest.buckets(chunk):
        for key in name_keys(bucket):
            for use, offsets in records_in(bucket, key):
                for position, own in offsets.items():
                    found[position].append((use, own))
    return found


def _under(prefix: str, include_unresolved: bool, use: Use) -> bool:
    """The prefix may start at any dot of the qualified name."""
    return (include_unresolved or use.is_resolved) and (not prefix or prefix in f".{use.target.api}")


def _dotted(prefix: str) -> str:
    return prefix and "." + prefix.strip().replace("#", ".").replace("::", ".")


def calls_in(
    scope: Scope,
    executor: Executor,
    prefix: str,
    include_unresolved: bool,
    tally: Tally,
    views: Sequence[View] | None = None,
) -> Iterator[FileCalls]:
    """The files that have calls of APIs with this prefix. Code in documentation makes no calls."""
    tally.problems += scope.problems()
    is_listed = partial(_under, _dotted(prefix), include_unresolved)
    for view in views or scope.views():
        for file, uses in indexed_uses(view, scope.wants, executor, tally):
            real = [(use, offsets) for use, offsets in uses if use.target.is_call and not use.is_documentation]
            if calls := [(at, use) for use, offsets in real if is_listed(use) for at in offsets]:
                view.expect(file, view.indexed_content(file))
                positions = Positions(view.text(file))
                calls.sort(key=lambda call: (call[0], call[1].target.api))
                placed = [PlacedCall(*positions.at(at), use) for at, use in calls]
                yield FileCalls(view.corpora[file.corpus].name, view.language, file, placed)


def count_apis(scope: Scope, executor: Executor, prefix: str, tally: Tally) -> list[ApiCount]:
    """Most used first."""
    tally.problems += scope.problems()
    counts: Counter[tuple[str, str]] = Counter()
    projects: dict[tuple[str, str], set[tuple[int, str]]] = defaultdict(set)
    prefix = _dotted(prefix)
    for view in scope.views():
        for file, uses in indexed_uses(view, scope.wants, executor, tally):
            project = file.corpus, file.project
            for use, offsets in uses:
                if _under(prefix, False, use):
                    key = use.target.api, view.language
                    counts[key] += len(offsets)
                    projects[key].add(project)
    found = [ApiCount(*key, count, len(projects[key])) for key, count in counts.items()]
    return sorted(found, key=lambda count: (-count.uses, count.api, count.language))
