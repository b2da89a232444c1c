"""From a query to the places that use the API."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Generic, NamedTuple, TypeVar

from apimine.corpora.base import Problem
from apimine.errors import SourcesChangedError
from apimine.groum import form
from apimine.groum.builder import build
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence, usages
from apimine.index import fingerprints
from apimine.index.executor import Executor, batched
from apimine.index.query import UNRESOLVED, Matcher
from apimine.index.view import Positions, View
from apimine.languages.base import File

Description = TypeVar("Description")

_SCAN_BYTES = 3_000_000  # of a batch whose files mostly lack the word
_PARSE_BYTES = 250_000  # of a batch of files that are known to hold it
_SIFTED_BYTES = 15_000_000  # up to here, looking for the word takes less time than starting workers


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

    @property
    def length(self) -> int:
        """The distinct lines of the function, up to a limit."""
        return len(self.lines) // fingerprints.CHECKSUM_BYTES


@dataclass
class Findings(Generic[Description]):
    usages: dict[str, list[Usage[Description]]] = field(default_factory=lambda: defaultdict(list))  # by API
    internal: Counter[str] = field(default_factory=Counter)  # calls inside the class or module that declares the API
    namesakes: Counter[str] = field(default_factory=Counter)  # calls of the same name that the query does not reach
    problems: list[Problem] = field(default_factory=list)
    skipped: int = 0

    def add(self, other: "Findings[Description]") -> None:
        for api, found in other.usages.items():
            self.usages[api] += found
        self.internal += other.internal
        self.namesakes += other.namesakes
        self.problems += other.problems
        self.skipped += other.skipped


@dataclass(frozen=True)
class Search(Generic[Description]):
    """`describe` runs in the workers, and reduces each usage to the little that the caller needs."""

    view: View
    matcher: Matcher
    describe: Callable[[Occurrence], Description]
    include_unresolved: bool = False

    def run(self, executor: Executor, wanted: Callable[[File], bool]) -> Findings[Description]:
        words = self.matcher.words
        members: Collection[str] | None = words
        if self.matcher.is_class:
            members, holding = None, cache(partial(self._holders, executor))
            for owner in sorted(self.matcher.declared):
                words = words | self.view.workspace.leads_to(owner, holding)
        elif self.matcher.is_function:
            scanned = self._scan(executor, partial(_renaming, self.matcher.declared), words, lambda _: True)
            if renamed := {name for _, names in scanned for name in names} - words:
                members = words = words | renamed
            else:  # the other files need not be read again
                wanted = {file for files, _ in scanned for file in filter(wanted, files)}.__contains__
        if members is not None and self.matcher.query.member == "new":  # which may be a function, as `hmac.new` is
            members = {*members, "new"}
        findings = Findings[Description]()
        for found in self._scan(executor, partial(_find, self, members), words, wanted):
            findings.add(found)
        return findings

    def _holders(self, executor: Executor, words: frozenset[str]) -> list[File]:
        return [file for files in self._scan(executor, _holding, words, lambda _: True) for file in files]

    def _scan(
        self,
        executor: Executor,
        task: "Callable[[View, Collection[str], list[File]], _Result]",
        words: Collection[str],
        wanted: Callable[[File], bool],
    ) -> "list[_Result]":
        view = self.view
        files = list(filter(wanted, view.candidates(words)))
        if is_sifted := sum(map(view.size, files)) < _SIFTED_BYTES:
            files = [file for file in files if view.record(file) or view.may_hold(file, words)]

        def cost(file: File) -> int:
            is_likely = is_sifted or view.record(file)
            return view.size(file) * (_SCAN_BYTES // _PARSE_BYTES if is_likely else 1)

        batches = batched(files, cost, _SCAN_BYTES, 2000)
        return list(executor.map(f"Searching {view.language} files", partial(task, view, sorted(words)), batches))

    def in_order(self, found: Sequence[Usage[Description]]) -> list[Usage[Description]]:
        corpora = self.view.corpora
        return sorted(found, key=lambda usage: (corpora[usage.file.corpus].name, usage.file.path, usage.offsets))

    def occurrence(self, usage: Usage[Description]) -> Occurrence:
        """Finds a usage again, with the detail that examples need."""
        code = self.view.text(usage.file)
        if zlib.crc32(code) != usage.checksum:
            raise SourcesChangedError(f"{usage.file.path} keeps changing while it is being read")
        offsets = set(usage.offsets)
        for function in self.view.workspace.around(usage.file, usage.offsets[:1], detailed=True):
            if calls := [
                call for call in function.calls if call.at in offsets and self.matcher.match(call) is not None
            ]:
                groum = build(function)
                nodes = sorted([groum.calls[call] for call in calls], key=lambda node: node.index)
                return Occurrence(self.view.language, code, function, groum, nodes)
        raise LookupError(f"the function {usage.function} nests too deeply for an example")


_Result = TypeVar("_Result")


def _holding(view: View, words: Collection[str], files: list[File]) -> list[File]:
    return [file for file in files if view.may_hold(file, words)]


def _renaming(
    apis: Collection[str], view: View, words: Collection[str], files: list[File]
) -> tuple[list[File], set[str]]:
    """The files that may hold one of the words, and the new names that they give the functions."""
    holders = [file for file in files if view.may_hold(file, words)]
    names = {name for api in apis for name in view.workspace.leads_to(api, lambda _: holders)}
    view.finish(files)  # the search itself reports what cannot be read
    return holders, names


def _find(
    search: Search[Description], members: Collection[str] | None, view: View, words: Collection[str], files: list[File]
) -> Findings[Description]:
    findings = Findings[Description]()
    apis = () if search.include_unresolved else {*search.matcher.declared, search.matcher.query.name}
    leads = set(words) - search.matcher.words
    for file in files:
        if code := view.text_with(file, words):
            with view.attempt(file):
                unit = view.workspace.analyse(file, members, apis=apis, leads=leads)
                findings.skipped += unit.skipped
                matches = [(function, _matching_calls(search, file, function, findings)) for function in unit.functions]
                add_usages(view.language, search.describe, file, code, matches, findings)
    findings.problems = view.finish(files)
    findings.usages = dict(findings.usages)
    return findings


def add_usages(
    language: str,
    describe: Callable[[Occurrence], Description],
    file: File,
    code: bytes,
    matches: Sequence[tuple[form.Function, dict[str, list[form.Call]]]],
    findings: Findings[Description],
) -> None:
    """`matches` are the functions of a file, each with its calls by API."""
    found: list[tuple[str, form.Function, tuple[int, ...], Description]] = []
    for function, by_api in matches:
        if not by_api:
            continue
        try:
            groum = build(function)
        except RecursionError:
            findings.skipped += 1
            continue
        described: dict[tuple[Node, ...], Description] = {}  # a call of `List.add` is one of `Collection.add` too
        for api, calls in by_api.items():
            for nodes in usages(groum, calls):
                offsets = tuple(sorted([node.source.at for node in nodes if isinstance(node.source, form.Call)]))
                if (key := tuple(nodes)) not in described:
                    described[key] = describe(Occurrence(language, code, function, groum, nodes))
                found.append((api, function, offsets, described[key]))
        groum.release()
    if not found:
        return
    positions, checksum = Positions(code), zlib.crc32(code)
    places = {offset: positions.at(offset) for offset in sorted({at for item in found for at in item[2]})}
    lines = {function: fingerprints.line_checksums(code, function) for function in {item[1] for item in found}}
    is_generated = not file.is_snippet and fingerprints.is_generated(code)
    sketch = fingerprints.sketch(code)
    for api, function, offsets, description in sorted(found, key=lambda item: item[2]):
        spots = tuple([places[offset] for offset in offsets])
        findings.usages[api].append(
            Usage(file, checksum, offsets, spots, function.name, lines[function], is_generated, description, sketch)
        )


def _matching_calls(
    search: Search[Description], file: File, function: form.Function, findings: Findings[Description]
) -> dict[str, list[form.Call]]:
    by_api: dict[str, list[form.Call]] = {}
    member = search.matcher.query.member
    for call in function.calls:
        api = search.matcher.match(call)
        if api is None:
            if call.target.name == member:
                findings.namesakes[
                    _with_overload(call.target) if search.matcher.query.overload else call.target.api
                ] += 1
        elif api == UNRESOLVED and not search.include_unresolved:
            findings.namesakes[UNRESOLVED] += file.is_snippet or search.matcher.is_in_doubt(call)
        elif is_internal(search.matcher, api, function, call):
            findings.internal[api] += 1
        else:
            by_api.setdefault(api, []).append(call)
    return by_api


def _with_overload(target: form.Target) -> str:
    return target.api if target.parameters is None else f"{target.api}({', '.join(target.parameters)})"


def is_internal(matcher: Matcher, api: str, function: form.Function, call: form.Call) -> bool:
    """Whether a call of the API is part of the API's own code, and so no use of it."""
    owner = api if matcher.is_class else api.rpartition(".")[0]
    # On a subtype, the member may be declared by a client's override.
    is_own_member = matcher.is_function or call.target.owner == owner
    return is_inside(function, (owner, call.target.declared_in) if is_own_member else (owner,))


def is_inside(function: form.Function, owners: Sequence[str]) -> bool:
    """Whether the function belongs to one of these classes or modules, or to a class in it. A submodule is outside."""
    for owner in owners:
        if owner and function.owner.startswith(owner):
            rest = function.owner[len(owner) :]
            if not rest or (rest[0] == "." and rest[1:].lstrip("_")[:1].isupper()):
                return True
    return False
