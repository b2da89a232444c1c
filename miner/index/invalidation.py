"""The one rule for staleness.

What is known of a file holds until its content changes, or a declaration that it may depend on. A file may depend on a
declaration if it holds the declared name, or the name of another declaration that mentions it, and if its imports lead
to the declaring package. This is the name hashing of incremental compilers, such as Scala's Zinc.

Changes outside the partition, such as to the class path, empty the whole `Manifest`.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

from apimine.index.executor import Executor, batched
from apimine.index.manifest import Manifest, Row
from apimine.index.partition import INDEXED, Partition
from apimine.index.store import content_digest
from apimine.index.view import View
from apimine.languages import front_end
from apimine.languages.base import EVERYWHERE, WHOLE_FILE, Definition, File

_READ_BYTES = 4_000_000
_SEARCH_BYTES = 12_000_000
_BATCH_FILES = 2000


class _Change(NamedTuple):
    file: File
    namespaces: set[str]  # before and after
    names: set[str]  # of the declarations that differ
    entries: set[str]  # see `Definition.kind`
    hints: set[str]


def refresh(view: View, partition: Partition, executor: Executor) -> None:
    """Gives every file a current row, and marks as unresolved those whose uses may have changed."""
    manifest = partition.manifest
    if manifest.is_refreshed:
        return
    rows, entries = manifest.rows, view.entries
    edited = [file for file in partition.own_files if not (row := rows.get(file)) or row.stamp != entries[file].stamp]
    removed = sorted(rows.keys() - entries.keys())
    if edited or removed:
        folders = set(map(_folder, rows))
        has_uses = any(row.version for row in rows.values())
        changes = [_change(view, file, rows[file], None) for file in removed if not file.is_page]
        for file in removed:
            del rows[file]
        partition.store.drop(INDEXED, map(partition.key, removed))
        work = [(file, rows.get(file)) for file in edited]
        batches = batched(work, lambda item: view.size(item[0]), _READ_BYTES, _BATCH_FILES)
        for read, changed in executor.map("Reading declarations", partial(_read, view, has_uses), batches):
            rows |= read
            changes += changed
        folders ^= set(map(_folder, rows))
        manifest.unresolve(_dependents(view, manifest, changes, folders, executor))
        manifest.save()
    manifest.is_refreshed = True


def _read(view: View, compare: bool, batch: list[tuple[File, Row | None]]) -> tuple[dict[File, Row], list[_Change]]:
    partition = view.partition(batch[0][0])
    rows, changes, stored = {}, [], []
    for file, earlier in batch:
        stamp, content = view.entries[file].stamp, content_digest(view.raw(file))
        if earlier and earlier.content == content and not earlier.failure:
            rows[file] = earlier._replace(stamp=stamp)
            continue
        declarations, namespace = None, ""
        with view.attempt(file):
            declarations, value = partition.parse(file)
            namespace = partition.workspace.namespace(file, declarations)
            stored.append(value)
        rows[file] = Row(stamp, content, namespace)
        if compare and not file.is_page:
            changes.append(_change(view, file, earlier, declarations))
            changes[-1].namespaces.add(namespace)
    partition.store.put(INDEXED, stored)
    view.finish(list(rows))  # resolving meets the same failures, and reports them
    return rows, changes


def _change(view: View, file: File, earlier: Row | None, declarations: Any) -> _Change:
    """`earlier` is None for a new file, and `declarations` for a removed one."""
    previous = earlier and view.partition(file).indexed_declarations(file, earlier.content)
    namespaces = {earlier.namespace} if earlier else set()
    if earlier and previous is None:
        return _Change(file, namespaces, {WHOLE_FILE}, set(), set())
    definitions = partial(front_end(view.language).definitions, file)
    before, after = (set(definitions(data)) if data else set() for data in (previous, declarations))
    paths = {each.path for each in before ^ after if each.kind in ("plain", "entry")}
    # Whoever uses a member of a changed class also depends on the class, so that one name is enough.
    names = {path.rpartition(".")[2] for path in paths if "." not in path or path.rpartition(".")[0] not in paths}
    entries = {each.path for each in before | after if each.kind == "entry"}
    return _Change(file, namespaces, names, entries, {each.path for each in before ^ after if each.kind == "hint"})


def _folder(file: File) -> tuple[int, str]:
    return file.corpus, file.path.rpartition("/")[0]


def _dependents(
    view: View, manifest: Manifest, changes: list[_Change], folders: set[tuple[int, str]], executor: Executor
) -> Collection[File]:
    """`folders` are those that have come or gone, and with them perhaps a package."""
    if not (changes := [change for change in changes if change.names or change.hints]):
        return ()
    in_reach = _in_reach(manifest, changes, whole_projects=False)
    names = set[str]()
    stale, fresh = _guessing_neighbours(view, in_reach, changes)
    fresh |= {path.rpartition("/")[2] for _, path in folders if path}
    if _may_be_reached(view, in_reach, changes):
        fresh.update(*(change.names for change in changes))
    while fresh and WHOLE_FILE not in fresh:
        names |= fresh
        task = partial(_holders, view, frozenset(fresh))
        found = list(executor.map("Finding dependent files", task, batched(in_reach, view.size, _SEARCH_BYTES, 5000)))
        stale.update(*(files for files, _ in found))
        fresh = set[str]().union(*(affected for _, affected in found)) - names
    return _in_reach(manifest, changes, whole_projects=True) if fresh else stale


def _may_be_reached(view: View, files: list[File], changes: list[_Change]) -> bool:
    """False if no other file names the changed ones, as with most tests and scripts."""
    changes = [change for change in changes if change.names]
    if not changes or not all(change.entries for change in changes):
        return bool(changes)
    entries = frozenset().union(*(change.entries for change in changes))
    alone = changes[0].file if len(changes) == 1 else None
    nearest_first = sorted(files, key=lambda file: _folder(file) != _folder(changes[0].file))
    return any(file != alone and view.may_hold(file, entries) for file in nearest_first)


def _guessing_neighbours(view: View, files: list[File], changes: list[_Change]) -> tuple[set[File], set[str]]:
    """The files whose guesses a changed hint may alter, and what they declare in terms of those."""
    folders = {_folder(change.file) for change in changes if change.hints}
    guessing = [
        file
        for file in files
        if _folder(file) in folders and any(each.kind == "guess" for each in _definitions(view, file))
    ]
    holders, affected = _holders(view, frozenset().union(*(change.hints for change in changes)), guessing)
    return set(holders), affected


def _definitions(view: View, file: File) -> list[Definition]:
    found: list[Definition] = []
    with view.attempt(file):
        found += (
            () if file.is_page else front_end(view.language).definitions(file, view.partition(file).declarations(file))
        )
    return found


def _in_reach(manifest: Manifest, changes: list[_Change], *, whole_projects: bool) -> list[File]:
    """The files of the changed projects, and those whose imports lead to a changed namespace."""
    projects = {(change.file.corpus, change.file.project) for change in changes}
    pending = [namespace for change in changes for namespace in change.namespaces]
    if whole_projects:  # a new `__init__.py` renames the modules beside it
        pending += {row.namespace for file, row in manifest.rows.items() if (file.corpus, file.project) in projects}
    importers: dict[str, list[str]] = defaultdict(list)
    for importer, imported in manifest.all_imports():
        importers[imported].append(importer)
    for namespace in pending:  # the list grows meanwhile
        pending += importers.pop(namespace, ())
    if EVERYWHERE in (reached := set(pending)):
        return list(manifest.rows)
    return [
        file
        for file, row in manifest.rows.items()
        if row.namespace in reached or (file.corpus, file.project) in projects
    ]


def _holders(view: View, names: frozenset[str], files: list[File]) -> tuple[list[File], set[str]]:
    """The files that hold one of the names, and what they declare in terms of one."""
    holders = [file for file in files if view.may_hold(file, names)]
    definitions = (each for file in holders for each in _definitions(view, file))
    affected = {each.path.rpartition(".")[2] for each in definitions if not names.isdisjoint(each.mentions)}
    view.finish(files)
    return holders, affected
