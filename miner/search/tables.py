"""Rows with weighted terms, laid out so that a query reads only its own terms and the rows that it shows."""

import marshal
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apimine.search.words import synonyms

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Floats: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.integer[Any]]
Weights: TypeAlias = dict[str, float]  # of terms, from 0 to 1
Packed: TypeAlias = tuple[str, bytes]  # terms, and their weights
Fetch: TypeAlias = Callable[[Iterable[str]], Mapping[str, bytes]]

_BLOCK = 32  # rows stored together
_BUCKET = 4000  # postings stored together
_MOST_LOADED = 20_000  # blocks and buckets that a table keeps in memory
_SYNONYM = 0.6  # what a synonym counts for in a row that lacks the term itself
_TOPICS = 64
_MOST_SAMPLED = 20_000  # rows from which the topics are learnt
_FEWEST_ROWS = 3  # that hold a term, for it to join a topic


class Postings(NamedTuple):
    rows: Integers
    weights: Floats
    topics: Floats  # the term in the latent space; empty if it is too rare


class Ranked(NamedTuple):
    number: int
    score: float


def best(scores: Floats, count: int) -> Integers:
    """The positions of the highest finite scores, highest first; the earlier of equals."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    found = np.flatnonzero((scores >= least) & np.isfinite(scores))
    return found[np.argsort(-scores[found], kind="stable")][:count]


def packed(weights: Weights) -> Packed:
    return "\n".join(weights), bytes([round(127 * weight) for weight in weights.values()])


class TableWriter:
    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: list[Any] = []
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._terms, self._weights, self._ends = array("i"), bytearray(), array("q", [0])

    def add(self, row: Any, *weights: Packed) -> None:
        self.rows.append(row)
        for terms, amounts in weights:
            self._terms.extend(map(self._numbers.__getitem__, terms.split("\n") if amounts else ()))
            self._weights += amounts
        self._ends.append(len(self._terms))

    def values(self, *, with_topics: bool = False) -> dict[str, bytes]:
        from scipy.sparse import csr_array

        parts = _fractions(bytes(self._weights)), np.asarray(self._terms), np.asarray(self._ends)
        matrix = csr_array(parts, shape=(len(self.rows), len(self._numbers))).tocsc()
        term_topics, row_topics = _latent(matrix, list(map(str.isalnum, self._numbers))) if with_topics else ({}, b"")
        rows, weights = matrix.indices.astype(np.int32).tobytes(), _bytes_of(matrix.data)
        buckets: list[dict[str, tuple[bytes, bytes, bytes]]] = [{} for _ in range(1 + matrix.nnz // _BUCKET)]
        ends = matrix.indptr.tolist()
        for number, term in enumerate(self._numbers):
            start, end = ends[number : number + 2]
            entry = rows[4 * start : 4 * end], weights[start:end], term_topics.get(number, b"")
            buckets[_bucket(term, len(buckets))][term] = entry
        values: dict[str, Any] = {"size": (len(self.rows), len(buckets)), "topics": row_topics}
        values |= {f"terms {number}": bucket for number, bucket in enumerate(buckets)}
        values |= {f"rows {at // _BLOCK}": self.rows[at : at + _BLOCK] for at in range(0, len(self.rows), _BLOCK)}
        return {f"{self.name} {key}": marshal.dumps(value) for key, value in values.items()}


def _bytes_of(fractions: Floats) -> bytes:
    return np.rint(fractions * 127).astype(np.int8).tobytes()


def _fractions(stored: bytes) -> Floats:
    return np.frombuffer(stored, np.int8) * np.float32(1 / 127)


def _bucket(term: str, buckets: int) -> int:
    """A stem has one bucket in all its fields."""
    return zlib.crc32(term.rpartition(" ")[2].encode(errors="replace")) % buckets


def _latent(matrix: "csc_array[np.float32]", is_word: Sequence[bool]) -> tuple[dict[int, bytes], bytes]:
    """Latent semantic analysis (Deerwester et al., 1990): each term's vector, and each row's at unit length."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import svds

    holders = np.diff(matrix.indptr)
    kept = np.flatnonzero((holders >= _FEWEST_ROWS) & np.array(is_word, bool))
    if min(len(kept), matrix.shape[0]) <= 2 * _TOPICS:  # too little text to learn anything from
        return {}, b""
    rarity = np.log1p(matrix.shape[0] / holders[kept]).astype(np.float32)
    scaled = (matrix[:, kept] @ diags_array(rarity)).tocsr()
    weighted = (diags_array(1 / np.sqrt((scaled**2).sum(axis=1) + 1)) @ scaled).tocsr()
    sample: Any = weighted[:: 1 + matrix.shape[0] // _MOST_SAMPLED]
    start = np.random.default_rng(0).random(min(sample.shape), np.float32)
    basis = np.ascontiguousarray(svds(sample, _TOPICS, tol=1e-2, v0=start)[2].T, np.float32)
    rows = np.asarray(weighted @ basis, np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
    return {int(term): vector.tobytes() for term, vector in zip(kept, basis, strict=True)}, _bytes_of(rows)


class Table:
    def __init__(self, name: str, fetch: Fetch) -> None:
        self._name = name
        self._fetch = fetch
        self._loaded: dict[str, Any] = {}
        self.size, self._buckets = self._load(["size"])["size"]

    def _load(self, keys: Collection[str]) -> dict[str, Any]:
        if len(self._loaded) > _MOST_LOADED:
            self._loaded = {}
        if missing := {f"{self._name} {key}" for key in keys if key not in self._loaded}:
            found = self._fetch(missing).items()
            self._loaded |= {key.removeprefix(f"{self._name} "): marshal.loads(value) for key, value in found}
        return self._loaded

    def terms(self) -> list[str]:
        return [term for at in range(self._buckets) for term in self._load([f"terms {at}"])[f"terms {at}"]]

    def postings(self, term: str) -> Postings | None:
        key = f"terms {_bucket(term, self._buckets)}"
        if (found := self._load([key])[key].get(term)) is None:
            return None
        return Postings(np.frombuffer(found[0], np.int32), _fractions(found[1]), np.frombuffer(found[2], np.float32))

    def rows(self, numbers: Collection[int]) -> list[Any]:
        blocks = self._load({f"rows {number // _BLOCK}" for number in numbers})
        return [blocks[f"rows {number // _BLOCK}"][number % _BLOCK] for number in numbers]

    def cosines(self, topics: Floats) -> Floats:
        """Of every row with a vector of unit length in the latent space."""
        stored = np.frombuffer(self._load(["topics"])["topics"], np.int8).reshape(self.size, -1)
        return np.asarray(np.einsum("ij,j->i", stored, topics.astype(np.float32) / 127))


class Tables:
    """Several tables as one. With `numbers`, the rows that share a number count as one, with their highest weight."""

    def __init__(self, tables: Sequence[Table], numbers: Integers | None = None) -> None:
        self.tables, self._numbers = tables, numbers
        self.starts = np.cumsum([0, *[table.size for table in tables]])
        self.size = int(self.starts[-1] if numbers is None else numbers.max(initial=-1) + 1)

    def place(self, row: int) -> tuple[int, int]:
        """The position of a table, and the row in it."""
        position = int(np.searchsorted(self.starts, row, side="right")) - 1
        return position, row - int(self.starts[position])

    def weights(self, *terms: str) -> Floats:
        """For each row, its highest weight for any of the terms."""
        highest = np.zeros(self.size, np.float32)
        for start, table in zip(self.starts, self.tables, strict=False):
            for found in filter(None, map(table.postings, terms)):
                rows = start + found.rows if self._numbers is None else self._numbers[start + found.rows]
                highest[rows] = np.maximum(highest[rows], found.weights)
        return highest

    def total(self, terms: Iterable[str]) -> Floats:
        return sum(map(self.weights, terms), np.zeros(self.size, np.float32))

    def rarity(self, weights: Floats) -> np.float32:
        """The inverse document frequency of a term with these weights."""
        return np.float32(np.log1p(self.size / (1 + np.count_nonzero(weights))))

    def bm25(self, terms: Sequence[str]) -> Floats:
        """As a share of the best row's."""
        total = np.zeros(self.size, np.float32)
        for term in terms:
            exact, alike = self.weights(term), self.weights(*synonyms(term))
            total += self.rarity(exact if exact.any() else alike) * np.maximum(exact, _SYNONYM * alike)
        return np.asarray(total / max(total.max(initial=0), 1e-9), np.float32)

    def topics(self, terms: Sequence[str]) -> Floats:
        """The cosine in each table's latent space, discounted by the terms that the space lacks."""
        cosines = np.zeros(self.size, np.float32)
        rarities = {term: self.rarity(self.weights(term)) for term in terms}
        for start, table in zip(self.starts, self.tables, strict=False):
            known = {term: found.topics for term in terms if (found := table.postings(term)) and len(found.topics)}
            if known:
                vector = np.sum([rarities[term] * topics for term, topics in known.items()], axis=0)
                share = sum(rarities[term] for term in known) / sum(rarities.values())
                cosines[start : start + table.size] = table.cosines(vector * share / (np.linalg.norm(vector) + 1e-9))
        return cosines
