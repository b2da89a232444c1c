"""The search index of one corpus in one language: its APIs, their callers, and which caller uses which API."""

import marshal
from array import array
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from apimine.index.scope import is_test
from apimine.index.view import View
from apimine.languages import LANGUAGES, kinds_of
from apimine.languages.base import File
from apimine.search.callers import Caller, UsedApi, Uses, callers_in, contexts_in
from apimine.search.fields import Api, Overload, acronym_weights, documented_apis, name_terms, undocumented_api
from apimine.search.tables import Fetch, Integers, Table, TableWriter, Weights, packed

KINDS = ("function", "field", "class", "module")
# The files that use an API, by where they are.
USERS = ("other projects' files", "own project's files", "test files", "documentation files")
_RECEIVERS = 6  # the commonest classes through which an API is called count as its owners too
_CONTEXT_TERMS = 200  # of one API

_API = np.dtype([
    ("key", np.uint64), ("owner", np.uint64), ("library", np.uint64), ("kind", np.int8),
    *[(name, np.int32) for name in (*USERS, "projects", "callers", "documentation size")],
    ("is_platform", bool), ("is_deprecated", bool), ("is_untyped", bool), ("is_declared", bool),
])  # fmt: skip
_CALLER = np.dtype([
    ("uses_end", np.int32), ("file", np.int32), ("size", np.int32), ("own_uses", np.int32),
    ("is_documentation", bool), ("is_test", bool),
])  # fmt: skip
_USE = np.dtype([("api", np.int32), ("offset", np.int32)])


class ApiRow(NamedTuple):
    declared: str
    api: str  # as documented, if it is
    spellings: list[str]  # its names in uses, commonest first
    overloads: list[Overload]


class Segment:
    def __init__(self, corpus: int | None, fetch: Fetch) -> None:
        self.corpus = corpus  # None for what the language has built in
        self._fetch = fetch
        self.api_table, self.caller_table = Table("apis", fetch), Table("callers", fetch)
        arrays = fetch(["apis", "callers", "uses"])
        self.apis = np.frombuffer(arrays["apis"], _API)
        self.callers = np.frombuffer(arrays["callers"], _CALLER)
        self.uses = np.frombuffer(arrays["uses"], _USE)  # caller by caller
        self.degrees = np.diff(self.callers["uses_end"], prepend=0)

    @cached_property
    def paths(self) -> list[str]:
        return list(marshal.loads(self._fetch(["paths"])["paths"]))

    def uses_of(self, callers: Integers) -> Integers:
        """Positions in `uses`."""
        degrees = self.degrees[callers]
        shifts = self.callers["uses_end"][callers] - degrees.cumsum()
        return np.asarray(np.repeat(shifts, degrees) + np.arange(degrees.sum()))

    def callers_of(self, uses: Integers) -> Integers:
        return np.searchsorted(self.callers["uses_end"], uses, side="right")


def key_of(name: str) -> int:
    """Stands for a name in arrays."""
    return int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=8).digest())


def read_files(view: View, files: Mapping[File, Uses]) -> dict[File, Any]:
    """Runs in a worker. It gives what `SegmentWriter.add` takes."""
    facts = {}
    for file, uses in files.items():
        with view.attempt(file):
            entries = [] if is_test(file) or file.is_page else view.partition(file).workspace.documented(file)
            apis = documented_apis(entries, kinds_of(view.language), file.project)
            callers = callers_in(view, file, uses) if uses.offsets else ()
            tuples = [list(map(tuple, each)) for each in (apis, uses.offsets, callers)]
            facts[file] = *tuples, contexts_in(view.text(file), uses)
        view.partition(file).limit_memory(view.size(file))
    return facts


@dataclass(slots=True)
class _Popularity:
    """How a corpus uses one API."""

    number: int
    kind: str
    is_platform: bool = False
    is_public: bool = False  # as its uses show, even if it is not documented
    files: list[int] = field(default_factory=lambda: [0] * len(USERS))
    projects: set[str] = field(default_factory=set)
    spellings: list[str] = field(default_factory=list)
    contexts: list[str] = field(default_factory=list)


class SegmentWriter:
    def __init__(self, language: str) -> None:
        self.documented: dict[str, Api] = {}
        self._library_depth = LANGUAGES[language].library_depth
        self._used: dict[str, _Popularity] = {}
        self._paths: list[str] = []
        self._callers = TableWriter("callers")
        self._measures: list[tuple[int, int, int, int, bool, bool]] = []
        self._uses = array("i")

    def add(self, file: File, apis: list[Any], used: list[Any], callers: list[Any], contexts: list[str]) -> None:
        for api in map(Api._make, apis):
            self.documented.setdefault(api.declared, api)
        numbers = [self._count(file, UsedApi(*api), context) for api, context in zip(used, contexts, strict=True)]
        for caller in map(Caller._make, callers):
            pairs = array("i", caller.uses)
            pairs[::2] = array("i", [numbers[position] for position in pairs[::2]])
            self._uses += pairs
            self._callers.add(None, caller.weights)
            self._measures.append((len(pairs) // 2, len(self._paths), *caller[:3], is_test(file)))
        self._paths.append(file.path)

    def _count(self, file: File, api: UsedApi, context: str) -> int:
        if (found := self._used.get(api.declared)) is None:
            found = self._used[api.declared] = _Popularity(len(self._used), api.kind)
        found.files[3 if api.is_in_documentation else 2 if is_test(file) else int(api.origin == "project")] += 1
        found.is_platform |= api.origin == "platform"
        found.is_public |= api.origin != "project"
        found.projects.add(file.project)
        found.spellings.append(api.api)
        found.contexts.append(context)
        return found.number

    def values(self) -> dict[str, bytes]:
        """What a `Segment` fetches. A project's own function is an API only if it is documented as public."""
        names = sorted(self.documented.keys() | {name for name, found in self._used.items() if found.is_public})
        positions = {name: position for position, name in enumerate(names)}
        uses = np.frombuffer(self._uses, _USE).copy()
        uses["api"] = np.array([positions.get(name, -1) for name in self._used], np.int32)[uses["api"]]
        is_kept = uses["api"] >= 0
        callers = np.array(self._measures, _CALLER)
        callers["uses_end"] = np.append(0, is_kept.cumsum())[callers["uses_end"].cumsum()]
        table, counts = TableWriter("apis"), np.bincount(uses["api"][is_kept], minlength=len(names)).tolist()
        records = [self._add_api(table, name, count) for name, count in zip(names, counts, strict=True)]
        arrays = {"apis": np.array(records, _API), "callers": callers, "uses": uses[is_kept]}
        return {
            **table.values(),
            **self._callers.values(),
            **{key: value.tobytes() for key, value in arrays.items()},
            "paths": marshal.dumps(self._paths),
        }

    def _add_api(self, table: TableWriter, name: str, callers: int) -> tuple[Any, ...]:
        """Returns its record."""
        used = self._used.get(name) or _Popularity(-1, "")
        spellings = [spelt for spelt, _ in Counter(used.spellings).most_common(_RECEIVERS)]
        api = self.documented.get(name) or undocumented_api(name, spellings[0], used.kind)
        others = {spelt.split(".")[-2] for spelt in spellings if spelt != api.api and api.kind != "class"}
        weights = {f"owner {term}": 0.4 for owner in sorted(others) for term in name_terms(owner)}
        weights |= acronym_weights(api.api) | _context_weights(used.contexts)
        table.add((name, api.api, spellings, api.overloads), api.weights, packed(weights))
        is_platform = api.is_platform or used.is_platform
        library = "" if is_platform else ".".join(name.split(".")[: self._library_depth])
        owner = name if api.kind == "class" else name.rpartition(".")[0]
        return (
            *map(key_of, (name, owner, library)),
            KINDS.index(api.kind),
            *used.files,
            len(used.projects),
            callers,
            api.documentation_size,
            is_platform,
            api.is_deprecated,
            api.is_untyped,
            name in self.documented,
        )


def _context_weights(contexts: list[str]) -> Weights:
    """Each term's share of the files that use the API. The root keeps small shares apart in one byte."""
    counts = Counter(" ".join(contexts).split()).most_common(_CONTEXT_TERMS)
    return {f"context {term}": (count / (len(contexts) + 2)) ** 0.5 for term, count in counts}
