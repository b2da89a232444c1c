"""Every call in the corpora, cached for as long as the file and all declarations stay the same."""

import marshal
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby
from typing import Any, NamedTuple

from apimine.corpora.base import Problem
from apimine.corpora.files import digest, stamp_if_any
from apimine.errors import SourcesChangedError
from apimine.groum.form import Call, Function, Origin
from apimine.index.builder import update
from apimine.index.catalog import FileRecord
from apimine.index.executor import Executor, batched
from apimine.index.query import has_receiver
from apimine.index.scope import Scope, are_unchanged, problem_notes, signatures_stamp
from apimine.index.store import Store, content_digest, pack
from apimine.index.uses import is_inside
from apimine.index.view import Positions, View
from apimine.languages.base import File, Unit
from apimine.plural import counted

_NAMED_FILES = 3
_BATCH_BYTES = 1_000_000
_ROUND_BYTES = 250_000_000  # of source whose calls are in memory at once


class ResolvedCall(NamedTuple):
    line: int
    column: int
    at: int  # the same as an offset
    owner: str  # empty when the receiver's type is unknown
    name: str
    declared_in: str
    origin: Origin
    supertypes: tuple[str, ...]
    parameters: tuple[str, ...] | None
    has_receiver: bool
    is_reference: bool
    is_internal: bool  # inside the class or module that has the API

    @property
    def api(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def is_resolved(self) -> bool:
        return bool(self.owner) and self.origin != "unknown"


@dataclass
class Tally:
    """What a pass over all calls met on its way."""

    files: int = 0
    functions: int = 0
    skipped: int = 0
    skipped_in: list[str] = field(default_factory=list)  # the paths of those functions' files
    problems: list[Problem] = field(default_factory=list)

    def notes(self) -> list[str]:
        read = f"read {counted(self.functions, 'function')} in {counted(self.files, 'file')}"
        named, more = ", ".join(self.skipped_in[:_NAMED_FILES]), len(self.skipped_in) - _NAMED_FILES
        where = f" in {named}" * bool(named) + f" and {more:,} more" * (more > 0)
        return [*problem_notes(self.problems), f"{read}; skipped {counted(self.skipped, 'function')}{where}"]


class FileCalls(NamedTuple):
    corpus: str
    language: str
    file: File
    calls: list[ResolvedCall]


class ApiCount(NamedTuple):
    api: str
    language: str
    uses: int
    projects: int


def calls_in(
    scope: Scope,
    executor: Executor,
    prefix: str,
    include_unresolved: bool,
    tally: Tally,
    views: Sequence[View] | None = None,
) -> Iterator[FileCalls]:
    """The files that have calls of APIs with this prefix, which may start at any dot of the qualified name."""
    tally.problems += scope.problems()
    start = "." + prefix.strip().replace("#", ".").replace("::", ".")
    for view in views or scope.views():
        for file, calls in _all_calls(view, executor, scope.wants, tally):
            calls = [call for call in calls if include_unresolved or call.is_resolved]
            if calls := [call for call in calls if start in f".{call.api}"] if prefix else calls:
                yield FileCalls(view.corpora[file.corpus].name, view.language, file, calls)


def count_apis(scope: Scope, executor: Executor, prefix: str, tally: Tally) -> list[ApiCount]:
    """Most used first."""
    uses: Counter[tuple[str, str]] = Counter()
    projects: dict[tuple[str, str], set[tuple[int, str]]] = defaultdict(set)
    for _, language, file, calls in calls_in(scope, executor, prefix, False, tally):
        for api, count in Counter([call.api for call in calls]).items():
            uses[api, language] += count
            projects[api, language].add((file.corpus, file.project))
    counts = [ApiCount(*key, count, len(projects[key])) for key, count in uses.items()]
    return sorted(counts, key=lambda count: (-count.uses, count.api, count.language))


def declarations_digest(view: View) -> str:
    """Differs whenever anything that an indexed file's analysis depends on does, apart from the file itself."""
    signatures = signatures_stamp(view.environment.classpath, view.environment.python_path)
    return digest([(file, record.interface) for file in view.files if (record := view.record(file))], signatures)


def rests_on(view: View, stamps: bytes | None, current: Callable[[str], str] = stamp_if_any) -> bool:
    """Whether what an earlier run read outside the corpora is unchanged. If so, this run's results rest on it too."""
    if stamps is None or not are_unchanged(earlier := marshal.loads(stamps), current):
        return False
    view.environment.consulted.update(earlier)
    return True


def _all_calls(
    view: View, executor: Executor, wanted: Callable[[File], bool], tally: Tally
) -> Iterator[tuple[File, list[ResolvedCall]]]:
    tally.problems += update(view, executor).problems
    records = {file: record for file in view.files if (record := view.record(file))}
    interfaces = declarations_digest(view)
    for corpus, files in groupby(filter(wanted, records), lambda file: file.corpus):
        # The key repeats the digest of the declarations, since another process may be filling the shelf for others.
        keys = {file: digest(interfaces, file, records[file].content) for file in files}
        store, shelf = view.catalogs[corpus].store, f"{view.language} calls"
        if store.get(shelf) != interfaces.encode():
            store.put(shelf, [("", pack(interfaces.encode()))], replace=True)
        for file, stored in _stored_or_resolved(view, executor, store, shelf, keys):
            functions, skipped, rows, failure = marshal.loads(stored)
            if failure:
                tally.problems.append(Problem(file.path, failure))
                continue
            tally.files += 1
            tally.functions += functions
            tally.skipped += skipped
            if skipped:
                tally.skipped_in.append(file.path)
            yield file, list(map(ResolvedCall._make, rows))


def _stored_or_resolved(
    view: View, executor: Executor, store: Store, shelf: str, keys: dict[File, str]
) -> Iterator[tuple[File, bytes]]:
    """A stored value starts with the key of its basis: the stamps of what had been read outside the corpora."""
    current = cache(stamp_if_any)

    @cache
    def holds(basis: bytes) -> bool:
        return rests_on(view, store.get(shelf, basis.decode()), current)

    for files in batched(keys, view.size, _ROUND_BYTES, len(keys)):
        found = store.get_many(shelf, [keys[file] for file in files])
        parts = ((key, value.partition(b" ")) for key, value in found.items())
        stored = {key: value for key, (basis, _, value) in parts if holds(basis)}
        batches = batched([file for file in files if keys[file] not in stored], view.size, _BATCH_BYTES, 500)
        work = [[(file, view.record(file)) for file in batch] for batch in batches]
        for results in executor.map(f"Resolving {view.language} calls", partial(_resolve, view), work):
            fresh = {keys[file]: value for file, value in results.items()}
            stamps = view.environment.consulted
            basis = digest(stamps)
            rows = [(key, pack(f"{basis} ".encode() + value)) for key, value in fresh.items()]
            store.put(shelf, [(basis, pack(marshal.dumps(stamps))), *rows])
            stored |= fresh
        yield from ((file, stored[keys[file]]) for file in files)


def _resolve(view: View, batch: list[tuple[File, FileRecord | None]]) -> dict[File, bytes]:
    results = {}
    for file, record in batch:
        positions = Positions(view.text(file))
        if record is None or content_digest(view.raw(file)) != record.content:
            raise SourcesChangedError(f"{file.path} changed while it was being read; try again")
        unit = Unit([], 0)
        with view.attempt(file):
            unit = view.workspace.analyse(file)
        calls = [(call, function) for function in unit.functions for call in function.calls]
        calls.sort(key=lambda pair: pair[0].at)
        rows = [_row(positions.at(call.at), call, function) for call, function in calls]
        results[file] = marshal.dumps((len(unit.functions), unit.skipped, rows, view.unreadable.get(file, "")))
    view.finish(list(results))
    return results


def _row(place: tuple[int, int], call: Call, function: Function) -> tuple[Any, ...]:
    """A `ResolvedCall` as `marshal` takes it."""
    to = call.target
    flags = has_receiver(call), call.is_reference, is_inside(function, (to.owner, to.declared_in))
    return *place, call.at, to.owner, to.name, to.declared_in, to.origin, to.supertypes, to.parameters, *flags
