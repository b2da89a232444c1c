"""A comparison as one HTML page. Shades are classes and plots are SVG, since the page's policy admits no styles."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from apimine.report.comparison import layout
from apimine.report.comparison.layout import Comparison, purposes
from apimine.report.functions import page
from apimine.similarity.explanation import Floats, Side
from apimine.similarity.kernel import PARTS
from apimine.similarity.pieces import Piece

SHADES = 8
_MOST_CELLS = 160  # along one side of the token matrix; beyond that a cell shows the best of several tokens
_PROJECTION_NAMES = {"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP"}


class Span(NamedTuple):
    text: str
    style: str = ""
    tip: str = ""


class Row(NamedTuple):
    number: int
    amount: float
    spans: list[Span]


class Grid(NamedTuple):
    rows: list[str]
    columns: list[str]
    paths: list[str]  # one for each shade
    low: float
    high: float


class Point(NamedTuple):
    x: float
    y: float
    piece: int
    text: str


def render(comparison: Comparison) -> str:
    pieces, _, explanation, model, relation = comparison
    values: dict[str, object] = {"shares": [_shares(side) for side in explanation.sides] if explanation else []}
    values["purposes"] = purposes(relation) if relation else []
    values |= {"names": layout.short_names(pieces), "reading": layout.READING, "shades": range(SHADES)}
    if model:
        pairs = zip(pieces, model.encoded, strict=True)
        values["saliencies"] = [_shaded(piece, each.saliency) for piece, each in pairs if each.saliency is not None]
        values["grid"] = None if model.token_cosines is None else _grid(model.token_cosines, pieces)
        values["plots"] = {
            _PROJECTION_NAMES[name]: _points(points, pieces) for name, points in model.projections.items()
        }
    return page("compare.html", **comparison._asdict(), parts=PARTS, shade=shade, **values)


def shade(fraction: float) -> int:
    return min(max(int(fraction * SHADES), 0), SHADES - 1)


def _shares(side: Side) -> list[Row]:
    different = [layout.is_different(token) for token in side.tokens]
    return _shaded(side.piece, np.array([token.share for token in side.tokens]), different)


def _shaded(piece: Piece, amounts: Floats, different: Sequence[bool] = ()) -> list[Row]:
    top = float(np.quantile(amounts, 0.97)) or float(amounts.max()) or 1
    rows, counted = [], set()
    for number, runs in enumerate(layout.lines_of(piece), piece.line):
        spans, total = [], 0.0
        for text, token in runs:
            if token is None:
                spans.append(Span(text, "comment" if text.strip() else ""))
                continue
            amount = float(amounts[token])
            total += 0 if token in counted else amount  # a string of several lines counts on its first
            counted.add(token)
            style = "different" if different and different[token] else f"s{shade(amount / top * 0.7)}" if amount else ""
            spans.append(Span(text, style, f"{amount:.4f}"))
        rows.append(Row(number, total, spans))
    return rows


def _grid(cosines: Floats, pieces: Sequence[Piece]) -> Grid:
    labels = []
    for axis, piece in enumerate(pieces):
        firsts = np.arange(0, len(piece.tokens), -(-len(piece.tokens) // _MOST_CELLS))
        cosines = np.maximum.reduceat(cosines, firsts, axis=axis)
        labels.append([piece.tokens[first].text[:12] for first in firsts])
    low, high = float(np.quantile(cosines, 0.05)), float(cosines.max())
    shades = ((cosines - low) / (high - low or 1) * SHADES).clip(0, SHADES - 1).astype(int)
    paths = ["".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(shades == level).tolist()) for level in range(SHADES)]
    return Grid(labels[0], labels[1], paths, low, high)


def _points(points: Floats, pieces: Sequence[Piece]) -> list[Point]:
    places = ((points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-12) * 100).round(1).tolist()
    bounds = pairwise(np.cumsum([0, *(len(piece.tokens) for piece in pieces)]).tolist())
    return [
        Point(x, y, number, token.text[:40])
        for number, (piece, (start, stop)) in enumerate(zip(pieces, bounds, strict=True))
        for (x, y), token in zip(places[start:stop], piece.tokens, strict=True)
    ]
