"""From APIs to the offsets of their uses: out of the index where it covers a file, and by a scan elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from apimine.corpora.base import Problem
from apimine.index import scanning
from apimine.index.builder import fill
from apimine.index.executor import Executor
from apimine.index.invalidation import refresh
from apimine.index.losses import Losses
from apimine.index.manifest import LostChunkError, Manifest
from apimine.index.memo import Memo
from apimine.index.partition import Partition
from apimine.index.query import UNRESOLVED, Matcher, Use
from apimine.index.records import NEW_KEY, class_key, name_keys, records_in
from apimine.index.scanning import Scanned, Visitor
from apimine.index.view import View
from apimine.languages.base import File

# Indexing the files that lack it is quicker than scanning them, or repays itself at once, if:
_MANY_APIS = 12  # more APIs are wanted than this,
_SMALL_SHARE = 0.1  # or they are at most this share of the partition, as after an edit,
_SMALL_BYTES = 300_000  # or they are this small, and a scan would have to follow declarations through all corpora,
_TINY_SHARE = 0.02  # or they are this share of those corpora, as a project is beside the JDK, and a class is wanted

_Places = list[tuple[File, list[int]]]


@dataclass
class Located:
    matcher: Matcher
    places: dict[File, list[int]] = field(default_factory=dict)  # the offsets, in order
    namesakes: Counter[str] = field(default_factory=Counter)  # uses of the same name that the query does not reach
    problems: list[Problem] = field(default_factory=list)
    losses: Losses = field(default_factory=Losses)
    visited: set[File] = field(default_factory=set)  # the files that the visitor has seen
    results: list[Any] = field(default_factory=list)  # the visitor's
    passed_over: list[tuple[Use, _Places]] = field(default_factory=list)  # the namesakes themselves

    def add(self, use: Use, places: _Places) -> None:
        matcher = self.matcher
        api = matcher.match(use)
        if matcher.takes(api):
            for file, offsets in places:
                self.places[file] = sorted([*self.places.get(file, ()), *offsets])
        elif api == UNRESOLVED:
            is_in_doubt = matcher.is_in_doubt(use)
            self.namesakes[UNRESOLVED] += sum([len(at) for file, at in places if is_in_doubt or file.is_snippet])
        elif matcher.is_namesake(use):
            self.passed_over.append((use, places))
            self.namesakes[matcher.spelt(use.target)] += sum([len(offsets) for _, offsets in places])


def locate(
    view: View,
    matchers: Sequence[Matcher],
    wanted: Callable[[File], bool],
    executor: Executor,
    visit: Visitor | None = None,
) -> list[Located]:
    found = [Located(matcher) for matcher in matchers]
    for partition in view.partitions:
        files = list(filter(wanted, partition.own_files))
        if not files or not matchers:
            continue
        missing = _unresolved(view, partition, files, executor)
        if missing and _is_worth_indexing(view, partition, missing, matchers):
            fill(view, partition, executor, files)
        elif missing:
            scans = [_scanned(view, partition, located, missing, executor, visit) for located in found]
            if any(scanned is None for scanned in scans):
                fill(view, partition, executor, files)
            else:
                for located, scanned in zip(found, scans, strict=True):
                    _add_scanned(located, scanned or Scanned())
                files = [file for file in files if partition.manifest.is_resolved(file)]
        if files:
            _add_indexed(view, partition, files, found, executor)
    return found


def _unresolved(view: View, partition: Partition, files: list[File], executor: Executor) -> list[File]:
    manifest = partition.manifest
    if not any(row.version for row in manifest.rows.values()):
        return files
    refresh(view, partition, executor)
    return [file for file in files if not manifest.rows[file].version]


def _is_worth_indexing(view: View, partition: Partition, missing: list[File], matchers: Sequence[Matcher]) -> bool:
    size, manifest = sum(map(view.size, missing)), partition.manifest
    is_nearly_full = manifest.is_refreshed and size <= _SMALL_SHARE * sum(map(view.size, partition.own_files))
    has_aliases = any(scanning.has_other_names(view, matcher) for matcher in matchers)
    has_class = any(matcher.is_class for matcher in matchers)
    if has_class and size <= _TINY_SHARE * sum(map(view.size, partition.files)):
        return True
    return len(matchers) > _MANY_APIS or is_nearly_full or (has_aliases and size <= _SMALL_BYTES)


def _scanned(
    view: View, partition: Partition, located: Located, files: list[File], executor: Executor, visit: Visitor | None
) -> Scanned | None:
    """None if no prefilter can rule a file out."""
    matcher = located.matcher
    state = partition.state, "".join([file.path for file in files])
    memo = Memo[Scanned](partition.store, matcher.identity, state, partition.environment.consulted)
    if (scanned := memo.get()) is None:
        plan = (
            scanning.by_providers(view, partition, matcher, files, executor)
            if scanning.has_other_names(view, matcher)
            else scanning.by_name(matcher, files)
        )
        if plan is None:
            return None
        scanned, results = scanning.scan(view, matcher, plan, executor, visit)
        memo.put(scanned)
        located.results += results
        located.visited.update(files if visit else ())
    return scanned


def _add_scanned(located: Located, scanned: Scanned) -> None:
    by_use: dict[Use, dict[File, list[int]]] = defaultdict(dict)
    for use, file, at in scanned.uses:
        by_use[use].setdefault(file, []).append(at)
    for use, places in by_use.items():
        located.add(use, list(places.items()))
    located.problems += scanned.problems
    located.losses += scanned.losses


def _add_indexed(view: View, partition: Partition, files: list[File], found: list[Located], executor: Executor) -> None:
    manifest = partition.manifest
    while True:
        with suppress(LostChunkError):
            recorded = _recorded(manifest, files, [located.matcher for located in found])
            break
        fill(view, partition, executor, files)
    for located, uses in zip(found, recorded, strict=True):
        for use, places in uses:
            located.add(use, places)
    damaged = [file for file in files if (row := manifest.rows[file]).failure or row.lost_lines]
    for located in found if len(found) <= _MANY_APIS else ():
        # The index says only that such a file lost something. A scan tells whether that bears on this API.
        scanned, _ = scanning.scan(view, located.matcher, scanning.by_name(located.matcher, damaged), executor, None)
        scanned.uses = [item for item in scanned.uses if manifest.rows[item[1]].failure]
        _add_scanned(located, scanned)


def _recorded(manifest: Manifest, files: list[File], matchers: Sequence[Matcher]) -> list[list[tuple[Use, _Places]]]:
    """For each matcher, the records that may concern it."""
    chunks = manifest.by_chunk(files)
    on_classes: dict[str, set[str]] = {class_key(word): set() for each in matchers for word in _class_words(each)}
    for chunk in chunks if on_classes else ():
        for bucket, classes in manifest.buckets(chunk, on_classes):
            for key in bucket.keys() & classes:
                on_classes[key].update(name_keys(bucket, key))
    keys = [_keys(matcher, on_classes) for matcher in matchers]
    by_key: dict[str, dict[Use, _Places]] = {key: defaultdict(list) for own in keys for key in own}
    for chunk, current in chunks.items():
        for bucket, names in manifest.buckets(chunk, by_key):
            for key in bucket.keys() & names:
                for use, offsets in records_in(bucket, key):
                    by_key[key][use] += [(current[at], offsets[at]) for at in offsets if at in current]
    return [[item for key in own for item in by_key[key].items() if item[1]] for own in keys]


def _class_words(matcher: Matcher) -> Iterable[str]:
    return matcher.words if matcher.is_class or matcher.is_function or matcher.query.member == "new" else ()


def _keys(matcher: Matcher, on_classes: Mapping[str, set[str]]) -> list[str]:
    keys = {key for word in _class_words(matcher) for key in on_classes[class_key(word)]}
    if matcher.query.member == "new":
        keys = {key for key in keys if key.startswith(NEW_KEY)} | {NEW_KEY}
    return sorted(keys | matcher.called_names)
