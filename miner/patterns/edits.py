"""A weighted edit distance between token sequences.

Inserting or deleting a token costs its weight, and replacing one costs both. A sequence is kept as a string in which
each token is one character, written as often as it weighs: the plain insertion-deletion distance of two such strings
is the weighted distance, and rapidfuzz computes that bit-parallel.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apimine.errors import ApimineError
from apimine.languages import style_of, vocabulary_of

WEIGHTS = {"keyword": 3, "operator": 2, "name": 1, "literal": 1, "punctuation": 1}
SIGNATURE_WIDTH = 128
MAX_PAIRS = 10_000_000

_NAME = re.compile(r"[^\W\d]|\$")
_NUMBER = re.compile(r"\.?\d")
_COARSE_WIDTH = 16  # of the signature that is tried first
_BLOCK = 32
_SLACK = 1e-9
_FIRST_SYMBOL, _SYMBOLS = 0x10000, 0x100000  # clear of the surrogates

Kind = Literal["keyword", "operator", "name", "literal", "punctuation"]


class Lexeme(NamedTuple):
    start: int
    end: int
    text: str
    kind: Kind


def lexemes(language: str, code: bytes) -> list[Lexeme]:
    """Without comments."""
    found = []
    for start, end, kind, _ in style_of(language).tokens(code):
        if kind != "comment":
            text = code[start:end].decode(errors="replace")
            found.append(Lexeme(start, end, text, "literal" if kind == "string" else _kind(language, text)))
    return found


@lru_cache(1 << 16)
def _kind(language: str, text: str) -> Kind:
    if text in vocabulary_of(language).keywords:
        return "keyword"
    if _NAME.match(text):
        return "name"
    return "literal" if _NUMBER.match(text) else "punctuation" if text in "()[]{},;.:" else "operator"


def anonymous(tokens: Sequence[Lexeme]) -> Iterator[str]:
    """The tokens' texts, with one word for all names except those of members and of other functions."""
    own = _declared_name(tokens)
    for position, (_, _, text, kind) in enumerate(tokens):
        if kind != "name":
            yield text
            continue
        is_called = position + 1 < len(tokens) and tokens[position + 1].text == "("
        is_member = position > 0 and tokens[position - 1].text == "."
        yield text if is_member or (is_called and text != own) else "name"


def _declared_name(tokens: Sequence[Lexeme]) -> str:
    """The first name before a bracket, if a type or a keyword comes before it and it is no annotation."""
    for before, name, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if name.kind == "name" and after.text == "(" and before.text != "@":
            return name.text if before.kind in ("name", "keyword") or before.text in (">", "]", ")") else ""
    return ""


def encode(tokens: Sequence[Lexeme]) -> str:
    """Literals count as one token, and so do the names that `anonymous` hides."""
    pairs = zip(anonymous(tokens), tokens, strict=True)
    return "".join([_run("0" if token.kind == "literal" else text, token.kind) for text, token in pairs])


@lru_cache(1 << 16)
def _run(text: str, kind: Kind) -> str:
    return chr(_FIRST_SYMBOL + zlib.crc32(text.encode()) % _SYMBOLS) * WEIGHTS[kind]


def similarity(left: str, right: str) -> float:
    """1 - distance / (len a + len b), the lengths being weighted too."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(left, right)


def similarities(rows: Sequence[str], columns: Sequence[str]) -> NDArray[np.float64]:
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import cdist

    return np.asarray(cdist(rows, columns, scorer=Indel.normalized_similarity, dtype=np.float64), np.float64)


def signatures(sequences: Sequence[str]) -> NDArray[np.int32]:
    """Weighted token counts. An edit changes one count by its cost, so their L1 distance bounds the edit distance.

    Pooling tokens keeps that true. The commonest ones have a count each, in falling order, and the rest share them.
    """
    symbols = np.frombuffer("".join(sequences).encode("utf-32-le"), np.uint32)
    rank = np.argsort(np.argsort(-np.bincount(symbols, minlength=1), kind="stable")).astype(np.int32)
    cells = np.repeat(np.arange(len(sequences)) * SIGNATURE_WIDTH, np.fromiter(map(len, sequences), np.int64))
    cells += (rank % SIGNATURE_WIDTH)[symbols]
    return np.bincount(cells, minlength=len(sequences) * SIGNATURE_WIDTH).astype(np.int32).reshape(-1, SIGNATURE_WIDTH)


class Pairs(NamedTuple):
    left: NDArray[np.int64]
    right: NDArray[np.int64]
    similarity: NDArray[np.float64]


def joined(parts: Iterable[Pairs]) -> Pairs:
    none = np.zeros(0, np.int64)
    return Pairs(*map(np.concatenate, zip(Pairs(none, none, np.zeros(0)), *parts, strict=True)))


def similar_pairs(sequences: Sequence[str], least: float) -> Pairs:
    """All pairs at least this similar. Only those that the bounds cannot rule out are compared."""
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import cpdist

    order = np.argsort([len(sequence) for sequence in sequences], kind="stable")
    ordered = np.array([sequences[index] for index in order], object)
    found, count = [], 0
    for left, right in _candidates(signatures(ordered.tolist()), least - _SLACK):
        scores = cpdist(ordered[left], ordered[right], scorer=Indel.normalized_similarity, dtype=np.float64)
        kept = scores >= least - _SLACK
        found.append(Pairs(order[left[kept]], order[right[kept]], scores[kept]))
        if (count := count + len(found[-1].left)) > MAX_PAIRS:
            raise ApimineError(f"over {MAX_PAIRS:,} pairs of functions have alike tokens; --exclude the generated code")
    return joined(found)


def _candidates(counts: NDArray[np.int32], least: float) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """The sequences come by rising length. The difference in length bounds the distance, and so do the signatures."""
    lengths = counts.sum(axis=1)
    stops = np.searchsorted(lengths, lengths * (2 - least) / max(least, _SLACK), side="right")
    allowances = np.ceil((1 - least) * lengths).astype(np.int32)
    coarse = counts.reshape(-1, SIGNATURE_WIDTH // _COARSE_WIDTH, _COARSE_WIDTH).sum(axis=1).T
    coarse = np.ascontiguousarray(coarse, np.int16 if lengths.max(initial=0) < 2**14 else np.int32)
    for top in range(0, len(counts), _BLOCK):
        rows = slice(top, top + _BLOCK)
        columns = slice(top, stops[rows][-1])
        excess = -(allowances[rows, None].astype(coarse.dtype) + allowances[columns].astype(coarse.dtype))
        for pooled in coarse:
            excess += abs(pooled[rows, None] - pooled[columns])
        left, right = np.add(np.nonzero(np.triu(excess <= 0, 1)), top)
        is_near = abs(counts[left] - counts[right]).sum(axis=1) <= allowances[left] + allowances[right]
        if is_near.any():
            yield left[is_near], right[is_near]


def density_clusters(count: int, pairs: Pairs) -> NDArray[np.int64]:
    """A label for each item. An item joins, and thereby merges, every cluster that holds one similar to it."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(pairs.left), bool), (pairs.left, pairs.right)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.int64)
