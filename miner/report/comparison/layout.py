"""What the formats of a comparison share."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from apimine.report.terminal import printable
from apimine.search.gists import Relation
from apimine.similarity.explanation import Explanation, Floats, Side, TokenShare
from apimine.similarity.pieces import Piece
from apimine.similarity.transformer import ModelView

READING = "1 is the same code, 0.8 or more an edited copy, about 0.65 another solution, and 0.4 or less unrelated."

_UNMATCHED = 0.4  # a token is marked as different if less of its weight than this counts towards the similarity


class Comparison(NamedTuple):
    pieces: list[Piece]
    matrix: Floats
    explanation: Explanation | None  # of two pieces
    model: ModelView | None
    relation: Relation | None = None  # of two pieces


class Run(NamedTuple):
    text: str  # printable
    token: int | None  # None between tokens


def purposes(relation: Relation) -> list[tuple[str, list[str]]]:
    """Headings, each with a line for either piece."""
    cosine = "" if relation.description is None else f" {relation.description:.2f}"
    said = [
        (gist.description or gist.name or "none") + f" (from {gist.lender})" * bool(gist.lender)
        for gist in relation.gists
    ]
    signatures = [str(gist.signature) for gist in relation.gists]
    return [(f"Descriptions{cosine}", said), (f"Signatures {relation.signature:.2f}", signatures)]


def short_names(pieces: Sequence[Piece]) -> list[str]:
    """File names without folders, but for the first folder that tells equal ones apart: `v2/…/util.py:retry`."""
    paths = [PurePath(piece.source).parts for piece in pieces]
    names = []
    for piece, path in zip(pieces, paths, strict=True):
        namesakes = {other for other in paths if other[-1] == path[-1]}
        differing = (depth for depth, parts in enumerate(zip(*namesakes, strict=False)) if len(set(parts)) > 1)
        *folders, file = path[next(differing, len(path) - 1) :]
        shown = [*folders[:1], *["…"] * (len(folders) > 1), file]
        names.append("/".join(shown) + f":{piece.function}" * bool(piece.function))
    return names


def mean_of_pairs(matrix: Floats) -> float:
    return float(matrix[np.triu_indices(len(matrix), 1)].mean())


def is_different(token: TokenShare) -> bool:
    return token.share < _UNMATCHED * token.weight


def lines_of(piece: Piece) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for text, token in _runs(piece):
        for position, part in enumerate(text.decode(errors="replace").split("\n")):
            if position:
                lines.append([])
            if part:
                lines[-1].append(Run(printable(part.replace("\t", "    ")), token))
    return lines[:-1]


def _runs(piece: Piece) -> Iterator[tuple[bytes, int | None]]:
    at = 0
    for number, token in enumerate(piece.tokens):
        yield piece.code[at : token.start], None
        yield piece.code[token.start : token.end], number
        at = token.end
    yield piece.code[at:], None


def numbered(side: Side) -> Iterator[tuple[int, float, list[Run]]]:
    """Each line's number, share and text."""
    for at, (share, runs) in enumerate(zip(side.line_shares, lines_of(side.piece), strict=True)):
        yield side.piece.line + at, share, runs
