"""The search index of one corpus in one language: its APIs, its functions, and which function calls what."""

import marshal
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import blake2b
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from apimine.search.facts import Api, Described, undocumented
from apimine.search.tables import Fetch, Integers, Table, TableWriter, packed

Sought: TypeAlias = Literal["apis", "functions"]

_RECEIVERS = 12  # the commonest classes through which an API is called count as its owners too

_API = np.dtype([
    ("key", np.uint64), ("owner", np.uint64), ("files", np.int32), ("callers", np.int32), ("own_files", np.int32),
    ("is_platform", bool), ("is_deprecated", bool),
])  # fmt: skip
_FUNCTION = np.dtype([("calls_end", np.int32), ("size", np.int32), ("is_test", bool)])
_CALL = np.dtype([("api", np.int32), ("offset", np.int32)])


class FileFacts(NamedTuple):
    path: str
    is_test: bool
    apis: list[Api]
    functions: list[Described]


class ApiRow(NamedTuple):
    api: str  # as documented, if it is
    called: str  # its commonest name in calls, if it has any
    overloads: list[tuple[str, str, tuple[str, ...], tuple[str, ...]]]  # as in `Api`


class FunctionRow(NamedTuple):
    path: str
    name: str
    line: int
    start: int
    end: int
    summary: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


class Segment:
    def __init__(self, language: str, corpus: int | None, fetch: Fetch, *, is_sample: bool = False) -> None:
        self.language = language
        self.corpus = corpus  # None for what the language has built in
        self.is_sample = is_sample  # it has the functions of only some of the files
        self.api_table, self.function_table = Table("apis", fetch), Table("functions", fetch)
        arrays = fetch(["apis", "functions", "calls"])
        self.apis = np.frombuffer(arrays["apis"], _API)
        self.functions = np.frombuffer(arrays["functions"], _FUNCTION)
        self.calls = np.frombuffer(arrays["calls"], _CALL)
        self.degrees = np.diff(self.functions["calls_end"], prepend=0)

    def calls_of(self, functions: Integers) -> Integers:
        """Positions in `calls`, function by function."""
        degrees = self.degrees[functions]
        shifts = self.functions["calls_end"][functions] - degrees.cumsum()
        return np.asarray(np.repeat(shifts, degrees) + np.arange(degrees.sum()))

    def callers_of(self, calls: Integers) -> Integers:
        return np.searchsorted(self.functions["calls_end"], calls, side="right")


def segment_values(files: Iterable[FileFacts], sought: Sought) -> dict[str, bytes]:
    """What a `Segment` fetches."""
    functions = TableWriter("functions")
    documented: dict[str, Api] = {}
    numbers: dict[str, int] = {}  # of the called names
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    using: Counter[tuple[str, str]] = Counter()  # files, by name and origin
    called, offsets, measures = array("i"), array("i"), []
    for path, is_test, apis, described in files:
        documented.update({api.declared: api for api in apis if api.declared not in documented})
        using.update({(name, origin) for function in described for name, _, origin, _ in function.calls})
        for *row, calls, weights in described:
            functions.add((path, *row), weights)
            for name, spelt, _, offset in calls:
                called.append(numbers.setdefault(name, len(numbers)))
                offsets.append(offset)
                spellings[name][spelt] += 1
        measures += [(len(function.calls), function.end - function.start, is_test) for function in described]
    # A project's own function is an API only if it is public, which its documentation shows.
    names = sorted(documented.keys() | {name for name, origin in using if origin != "project"})
    table, records = TableWriter("apis"), []
    for name in names:
        common = [spelt for spelt, _ in spellings[name].most_common(_RECEIVERS)]
        api = documented.get(name) or undocumented(name, common[0])
        owners = {f"={spelt.rsplit('.', 2)[-2].lower()}": 1.0 for spelt in (api.api, *common)}
        owners[f"=/{api.api.partition('.')[0].lower()}"] = 1
        table.add((api.api, common[0] if common else "", api.overloads), api.weights, packed(owners))
        uses = using[name, "platform"] + using[name, "library"], spellings[name].total(), using[name, "project"]
        is_platform = api.is_platform or using[name, "platform"] > 0
        records.append((_key(name), _key(api.api.rpartition(".")[0]), *uses, is_platform, api.is_deprecated))
    rows = {name: row for row, name in enumerate(names)}
    callees = np.array([rows.get(name, -1) for name in numbers], np.int32)[np.asarray(called)]
    is_kept = callees >= 0
    measured = np.array(measures, _FUNCTION)
    measured["calls_end"] = np.append(0, is_kept.cumsum())[measured["calls_end"].cumsum()]
    calls_kept = np.column_stack([callees, np.asarray(offsets)])[is_kept]
    arrays = {"apis": np.array(records, _API), "functions": measured, "calls": calls_kept}
    tables = table.values(with_topics=sought == "apis") | functions.values(with_topics=sought == "functions")
    return tables | {key: value.tobytes() for key, value in arrays.items()}


def _key(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=8).digest())


def pack_facts(apis: list[Api], functions: list[Described]) -> bytes:
    return marshal.dumps((list(map(tuple, apis)), list(map(tuple, functions))))


def unpack_facts(stored: bytes) -> tuple[list[Api], list[Described]]:
    apis, functions = marshal.loads(stored)
    return list(map(Api._make, apis)), list(map(Described._make, functions))
