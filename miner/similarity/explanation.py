"""Why two pieces of code are similar: the kernel's value, traced back to tokens and lines."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apimine import kernels
from apimine.index.positions import Positions
from apimine.similarity.kernel import PARTS, vectors, weighted_parts
from apimine.similarity.pieces import Piece

Floats = NDArray[np.float64]

_FRAMES = ("function", "block")  # they have no token of their own
_UNREMARKABLE = (*_FRAMES, "variable", "parameter", "assign", "this")
_EXCERPT = 60
_MOST_CONSTRUCTS = 8


class TokenShare(NamedTuple):
    text: str
    line: int
    column: int
    share: float  # of the similarity
    weight: float  # its share of the piece's similarity to itself


class Construct(NamedTuple):
    line: int
    code: str


class Side(NamedTuple):
    piece: Piece
    tokens: list[TokenShare]
    only: list[str]  # calls, operators, literals and statements that the other piece lacks
    only_constructs: list[Construct]

    @property
    def line_shares(self) -> list[float]:
        lines = [token.line - self.piece.line for token in self.tokens]
        shares = np.bincount(lines, [token.share for token in self.tokens], self.piece.code.count(b"\n"))
        return [float(share) for share in shares]


class Explanation(NamedTuple):
    similarity: float
    parts: dict[str, float]  # the cosine of each of the kernel's parts
    sides: tuple[Side, Side]
    common: list[str]
    common_constructs: list[tuple[Construct, Construct]]


def matrix(pieces: Sequence[Piece]) -> Floats:
    return np.asarray(kernels.gram(vectors([piece.graph for piece in pieces])).clip(0, 1), np.float64)


def explain(first: Piece, second: Piece) -> Explanation:
    """A feature's term of the product is spread evenly over its occurrences, on each side, so each side adds up."""
    pieces, split = (first, second), len(first.graph)
    total = split + len(second.graph)
    shares, weights, cosines = np.zeros(total), np.zeros(total), {}
    maps = dict(zip(PARTS, weighted_parts([first.graph, second.graph], trace=True), strict=True))
    for part, features in maps.items():
        assert features.trace is not None
        column, source, target = features.trace
        values = np.zeros((2, features.columns))
        values[features.row, features.column] = features.value
        side = (source >= split).astype(int)
        occurrences = np.bincount(2 * column + side)[2 * column + side]
        own = values[side, column] / occurrences / 2
        for nodes in (source, target):
            shares += np.bincount(nodes, own * values[1 - side, column], total)
            weights += np.bincount(nodes, own * values[side, column], total)
        cosines[part.name] = min(float(values[0] @ values[1]) / part.weight, 1)
    labels = [_labels(piece) for piece in pieces]
    common, only = _constructs(pieces, next(maps[part] for part in PARTS if part.name == "subtrees"))
    left, right = (
        Side(
            pieces[side],
            _token_shares(pieces[side], np.stack([shares[nodes], weights[nodes]], axis=1)),
            [label for label in labels[side] if label not in labels[1 - side]],
            only[side],
        )
        for side, nodes in enumerate((slice(split), slice(split, None)))
    )
    similarity = min(float(shares[:split].sum()), 1)
    return Explanation(similarity, cosines, (left, right), [name for name in labels[0] if name in labels[1]], common)


def _labels(piece: Piece) -> dict[str, int]:
    """Calls first, then the more frequent."""
    graph = piece.graph
    counts = Counter(
        _spelt(kind, detail)
        for kind, detail in zip(graph.kinds, graph.details, strict=True)
        if kind not in _UNREMARKABLE
    )
    return dict(sorted(counts.items(), key=lambda item: (not item[0].endswith("()"), -item[1], item[0])))


def _spelt(kind: str, detail: str) -> str:
    forms = {"call": f"{detail}()", "field": f".{detail}", "string": f'"{detail}"', "list": kind, "instanceof": kind}
    return forms.get(kind, detail or {"each": "for", "loop": "while"}.get(kind, kind))


def _constructs(
    pieces: tuple[Piece, Piece], subtrees: kernels.Features
) -> tuple[list[tuple[Construct, Construct]], list[list[Construct]]]:
    """The largest expressions and statements whose operator and operands both pieces have, or only one."""
    assert subtrees.trace is not None
    columns = np.zeros(len(subtrees.trace.source), np.int64)
    columns[subtrees.trace.source] = subtrees.trace.column
    firsts = [
        _first_nodes(piece, some.tolist())
        for piece, some in zip(pieces, np.split(columns, [len(pieces[0].graph)]), strict=True)
    ]
    shared = {node: firsts[1][column] for column, node in firsts[0].items() if column in firsts[1]}
    common = [(_excerpt(pieces[0], node), _excerpt(pieces[1], shared[node])) for node in _largest(pieces[0], [*shared])]
    only = [
        [_excerpt(piece, node) for node in _largest(piece, [own[column] for column in own if column not in other])]
        for piece, own, other in zip(pieces, firsts, firsts[::-1], strict=True)
    ]
    return common, only


def _first_nodes(piece: Piece, columns: list[int]) -> dict[int, int]:
    firsts: dict[int, int] = {}
    for node in sorted(set(piece.graph.parents) - {-1}):
        if piece.graph.kinds[node] not in _FRAMES:
            firsts.setdefault(columns[node], node)
    return firsts


def _largest(piece: Piece, nodes: list[int]) -> list[int]:
    """At most one a line, in the order of the text. A compound statement counts for its first line only."""
    graph = piece.graph
    by_line: dict[int, int] = {}
    for node in sorted(nodes, key=lambda node: -len(_first_line(piece, node))):
        if graph.kinds[node] not in ("if", "loop", "try", "catch", "finally"):  # their tests say more
            by_line.setdefault(piece.code.rfind(b"\n", 0, graph.starts[node]), node)
    return sorted([*by_line.values()][:_MOST_CONSTRUCTS], key=graph.starts.__getitem__)


def _first_line(piece: Piece, node: int) -> bytes:
    start, end = piece.graph.starts[node], piece.graph.ends[node]
    return piece.code[start : min(end, start + 4 * _EXCERPT)].partition(b"\n")[0]


def _excerpt(piece: Piece, node: int) -> Construct:
    text = " ".join(_first_line(piece, node).decode(errors="ignore").split()).rstrip("{:; ")
    line = piece.line + piece.code.count(b"\n", 0, piece.graph.starts[node])
    return Construct(line, text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "…")


def _token_shares(piece: Piece, amounts: Floats) -> list[TokenShare]:
    """Hands each node's amounts to the tokens that it holds and no smaller node does."""
    graph, tokens = piece.graph, piece.tokens
    children: list[list[int]] = [[] for _ in graph.parents]
    for node, parent in enumerate(graph.parents[1:], 1):
        children[parent].append(node)
    starts = [token.start for token in tokens]
    # A node may be part of one token, as in an interpolated string.
    firsts = np.searchsorted([token.end for token in tokens], graph.starts, side="right").tolist()
    spans = list(zip(firsts, np.searchsorted(starts, graph.ends).tolist(), strict=True))
    distinct = sorted(set(spans), key=lambda span: (span[0] - span[1], span))
    owners = np.full(len(tokens), -1)
    for number, (first, stop) in enumerate(distinct):
        owners[first:stop] = number
    owned: dict[tuple[int, int], list[int]] = {}
    for position, owner in enumerate(owners.tolist()):
        if owner >= 0:
            owned.setdefault(distinct[owner], []).append(position)
    totals = np.zeros((len(tokens), 2))
    for node, span in enumerate(spans):
        if graph.kinds[node] in _FRAMES and children[node]:
            amounts[children[node]] += amounts[node] / len(children[node])
            continue
        own = owned.get(span) or [min(span[0], len(tokens) - 1)]
        own = [position for position in own if tokens[position].kind != "punctuation"] or own
        totals[own] += amounts[node] / len(own)
    positions = Positions(piece.code)
    return [
        TokenShare(token.text, piece.line + line - 1, column, share, weight)
        for token, (share, weight) in zip(tokens, totals.tolist(), strict=True)
        for line, column in [positions.at(token.start)]
    ]
