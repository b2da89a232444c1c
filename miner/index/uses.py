"""From the offsets of uses to usages: analyses the functions there, and lets the caller describe each usage."""

import pickle
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from apimine.corpora.base import Problem
from apimine.errors import SourcesChangedError
from apimine.groum import form
from apimine.groum.builder import build
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence, nodes_of, usages
from apimine.index import fingerprints
from apimine.index.executor import Executor, batched
from apimine.index.locating import Located, locate
from apimine.index.positions import Positions
from apimine.index.query import Matcher, use_of
from apimine.index.view import View
from apimine.languages.base import File

Description = TypeVar("Description")
# Runs in the workers, and reduces each usage to the little that the caller needs.
Describe = Callable[[Occurrence], Description]
# One matcher's `Findings` from each batch. They stay pickled until the process that mines the API opens them.
Pickles = list[bytes]

_USE_COST = 4000  # the bytes of source that take as long to read as one use takes to describe
_LEAST_BATCH, _BATCHES = 250_000, 40


class Usage(NamedTuple, Generic[Description]):
    """The calls of one API on one object in one function."""

    file: File
    checksum: int  # of its code
    offsets: tuple[int, ...]  # of the called names
    places: tuple[tuple[int, int], ...]  # the same as lines and columns
    function: str
    lines: bytes  # packed checksums of the function's lines, to tell copies
    is_generated: bool
    description: Description
    sketch: bytes = b""  # of the whole file, to tell copies of short functions
    copy_of: File | None = None  # for a snippet that repeats another
    is_documentation: bool = False

    @property
    def length(self) -> int:
        """The distinct lines of the function, up to a limit."""
        return len(self.lines) // fingerprints.CHECKSUM_BYTES


@dataclass
class Findings(Generic[Description]):
    usages: dict[str, list[Usage[Description]]] = field(default_factory=lambda: defaultdict(list))  # by API
    internal: Counter[str] = field(default_factory=Counter)  # calls inside the class or module that declares the API
    skipped: int = 0  # functions that nest past the limit

    @classmethod
    def of(cls, pickles: Pickles) -> "Findings[Any]":
        total = Findings[Any]()
        for found, internal, skipped in map(pickle.loads, pickles):
            for api, more in found.items():
                total.usages[api] += more
            total.internal += internal
            total.skipped += skipped
        return total


@dataclass(frozen=True)
class UseReader:
    """Leads from the usages of one query back to their code."""

    view: View
    matcher: Matcher

    def in_order(self, found: Sequence[Usage[Description]]) -> list[Usage[Description]]:
        corpora = self.view.corpora
        return sorted(found, key=lambda usage: (corpora[usage.file.corpus].name, usage.file.path, usage.offsets))

    def occurrence(self, usage: Usage[Any]) -> Occurrence:
        """Finds a usage again, with the detail that examples need."""
        code = self.view.text(usage.file)
        if zlib.crc32(code) != usage.checksum:
            raise SourcesChangedError(f"{usage.file.path} keeps changing while it is being read")
        for function, groum in self.view.detailed(usage.file, usage.checksum, usage.offsets[0]):
            calls = [call for call in function.calls if function.in_file(call.at) in usage.offsets]
            if calls := [call for call in calls if self.matcher.match(use_of(call)) is not None]:
                nodes = nodes_of(groum, calls)
                return Occurrence(self.view.language, function.code(code), function, groum, nodes)
        raise LookupError(f"the function {usage.function} nests too deeply for an example")


def find_usages(
    view: View, matcher: Matcher, describe: Describe[Description], wanted: Callable[[File], bool], executor: Executor
) -> tuple[Located, Findings[Description]]:
    (located,) = locate(view, [matcher], wanted, executor, partial(_describe_files, [matcher], describe, None))
    (pickles,) = describe_uses(view, [located], describe, executor)
    return located, Findings.of(pickles)


def describe_uses(view: View, wanted: Sequence[Located], describe: Describe[Any], executor: Executor) -> list[Pickles]:
    """Analyses each function once, however many of the APIs it uses."""
    found: list[Pickles] = [[result[0] for result in located.results if result] for located in wanted]
    marks: dict[File, dict[int, list[int]]] = defaultdict(dict)
    for number, located in enumerate(wanted):
        for file in located.places.keys() - located.visited:
            for at in set(located.places[file]):
                marks[file].setdefault(at, []).append(number)
    costs = {file: view.size(file) // 4 + _USE_COST * len(marks[file]) for file in sorted(marks)}
    budget = max(_LEAST_BATCH, sum(costs.values()) // _BATCHES)
    batches = [
        [(file, view.indexed_content(file), marks[file]) for file in files]
        for files in batched(costs, costs.__getitem__, budget, len(costs))
    ]
    task = partial(_describe_batch, view, [located.matcher for located in wanted], describe)
    for pickles, problems in executor.map(f"Reading uses in {view.language} files", task, batches):
        wanted[0].problems += problems
        for number, pickled in pickles.items():
            found[number].append(pickled)
    return found


def _describe_batch(
    view: View,
    matchers: Sequence[Matcher],
    describe: Describe[Any],
    batch: list[tuple[File, bytes, dict[int, list[int]]]],
) -> tuple[dict[int, bytes], list[Problem]]:
    def analysed() -> Iterator[tuple[File, list[form.Function]]]:
        for file, content, offsets in batch:
            view.expect(file, content)
            functions = []
            with view.attempt(file):
                functions = view.around(file, sorted(offsets), detailed=False)
            yield file, functions

    marks = {file: offsets for file, _, offsets in batch}
    return _describe_files(matchers, describe, marks, view, analysed()), view.finish(list(marks))


def _describe_files(
    matchers: Sequence[Matcher],
    describe: Describe[Any],
    marks: Mapping[File, Mapping[int, list[int]]] | None,
    view: View,
    analysed: Iterable[tuple[File, list[form.Function]]],
) -> dict[int, bytes]:
    """By the matcher's position. `marks` says which matchers to try at each offset; without it, there is just one."""
    findings: dict[int, Findings[Any]] = defaultdict(Findings)
    for file, functions in analysed:
        with view.attempt(file):
            found: list[_Described] = []
            for function in functions:
                calls = _matching_calls(matchers, marks[file] if marks else None, function, findings)
                try:
                    found += _described(view, file, function, calls, describe) if calls else ()
                except RecursionError:
                    for number, _ in calls:
                        findings[number].skipped += 1
            for (number, api), usage in _usages(view, file, found):
                findings[number].usages[api].append(usage)
    return {at: pickle.dumps((dict(each.usages), each.internal, each.skipped)) for at, each in findings.items()}


_Key = tuple[int, str]  # a matcher's position, and the API that it reaches a call by
_Described = tuple[_Key, form.Function, tuple[int, ...], Any]


def _matching_calls(
    matchers: Sequence[Matcher],
    marks: Mapping[int, list[int]] | None,
    function: form.Function,
    findings: Mapping[int, Findings[Any]],
) -> dict[_Key, list[form.Use]]:
    found: dict[_Key, list[form.Use]] = {}
    for call in function.calls:
        for number in marks.get(function.in_file(call.at), ()) if marks else [0] * matchers[0].concerns(call.target):
            matcher = matchers[number]
            api = matcher.match(use_of(call))
            if api is None or not matcher.takes(api):
                continue
            if matcher.is_internal(api, function, call.target):
                findings[number].internal[api] += 1
            else:
                found.setdefault((number, api), []).append(call)
    return found


def _described(
    view: View, file: File, function: form.Function, calls: Mapping[_Key, list[form.Use]], describe: Describe[Any]
) -> list[_Described]:
    groum, found = build(function), []
    descriptions: dict[tuple[Node, ...], Any] = {}  # a call of `List.add` is one of `Collection.add` too
    for key, own in calls.items():
        for nodes in usages(groum, own, function.passage):
            if tuple(nodes) not in descriptions:
                descriptions[tuple(nodes)] = describe(
                    Occurrence(view.language, function.code(view.text(file)), function, groum, nodes)
                )
            offsets = tuple(
                sorted([function.in_file(node.source.at) for node in nodes if isinstance(node.source, form.Use)])
            )
            found.append((key, function, offsets, descriptions[tuple(nodes)]))
    groum.release()
    return found


def _usages(view: View, file: File, found: list[_Described]) -> Iterator[tuple[_Key, Usage[Any]]]:
    if not found:
        return
    code = view.text(file)
    positions, checksum = Positions(code), zlib.crc32(code)
    places = {offset: positions.at(offset) for offset in sorted({at for item in found for at in item[2]})}
    lines = {function: fingerprints.line_checksums(code, function) for function in {item[1] for item in found}}
    is_generated = not file.is_snippet and fingerprints.is_generated(code)
    sketch = fingerprints.sketch(code)
    for key, function, offsets, description in sorted(found, key=lambda item: item[2]):
        spots = tuple([places[offset] for offset in offsets])
        usage = Usage(file, checksum, offsets, spots, function.name, lines[function], is_generated, description, sketch)
        yield key, usage._replace(is_documentation=True) if function.passage else usage
