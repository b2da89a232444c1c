"""A comparison for the terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from apimine.plural import counted
from apimine.report.comparison.layout import READING, Comparison, is_different, numbered, purposes, short_names
from apimine.report.terminal import BOLD, DIM, GREEN, YELLOW, paint, printable
from apimine.similarity.explanation import Explanation, Floats, Side
from apimine.similarity.pieces import Piece
from apimine.similarity.transformer import ModelView

_SHADES = " ░▒▓█"
_MOST_LABELS = 16
_SALIENT = 6
_CELL = 8  # the width of a heat map's column
_GUTTER = 12  # a line's number, its share and a mark


def render(comparison: Comparison, colour: bool, width: int) -> str:
    pieces, matrix, explanation, model, relation = comparison
    if explanation:
        lines = [*_explained(explanation, colour, width)]
    else:
        lines = [*_heat_map("Similarity", pieces, matrix, width), *textwrap.wrap(READING, max(width, 20))]
    for heading, said in purposes(relation) if relation else ():
        rows = [textwrap.shorten(printable(text), max(width - 5, 20)) for text in said]
        lines += ["", paint(heading, *[BOLD] * colour), f"  A  {rows[0]}", f"  B  {rows[1]}"]
    if model:
        lines += ["", *_model(model, pieces, width)]
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _explained(explanation: Explanation, colour: bool, width: int) -> Iterator[str]:
    parts = ", ".join(f"{name} {cosine:.2f}" for name, cosine in explanation.parts.items())
    yield f"{paint(f'Similarity {explanation.similarity:.3f}', *[BOLD] * colour)} · {parts}"
    yield ""
    half = max((width - 3) // 2, 2 * _GUTTER)
    columns = [_column(letter, side, half, colour) for letter, side in zip("AB", explanation.sides, strict=True)]
    yield from (f"{left} │ {right}" for left, right in zip_longest(*columns, fillvalue=" " * half))
    yield ""
    yield paint("Each side's shares add up to the similarity. ≠ marks a line that mostly differs.", *[DIM] * colour)
    pairs = [f"{f'A:{a.line}':<6} {f'B:{b.line}':<6} {a.code}" for a, b in explanation.common_constructs]
    yield from _section("In both", explanation.common, pairs, colour, width)
    for letter, side in zip("AB", explanation.sides, strict=True):
        rows = [f"{f'{letter}:{line}':<6} {code}" for line, code in side.only_constructs]
        yield from _section(f"Only in {letter}", side.only, rows, colour, width)


def _column(letter: str, side: Side, width: int, colour: bool) -> Iterator[str]:
    yield paint(f"{letter}  {_end_of(printable(side.piece.name), width - 3)}", *[BOLD] * colour)
    for line, share, runs in numbered(side):
        tokens = [side.tokens[run.token] for run in runs if run.token is not None]
        differs = 2 * sum(token.weight for token in tokens if is_different(token)) > sum(
            token.weight for token in tokens
        )
        figure = f"{share:.3f}".removeprefix("0") if share else ""
        text, room = f"{line:>4} {figure:>4} {'≠' if differs else ' '} ", width - _GUTTER
        text = paint(text, *[DIM] * colour)
        is_cut = cell_len("".join(run.text for run in runs)) > room
        room -= is_cut
        for run in runs:
            shown = run.text if cell_len(run.text) <= room else set_cell_size(run.text, room)
            room -= cell_len(shown)
            token = None if run.token is None else side.tokens[run.token]
            text += (
                paint(shown, YELLOW if is_different(token) else GREEN) if colour and token and token.weight else shown
            )
        yield text + ("…" if is_cut else " " * room)


def _section(title: str, labels: Sequence[str], rows: Sequence[str], colour: bool, width: int) -> Iterator[str]:
    if labels or rows:
        yield ""
        yield paint(title, *[BOLD] * colour)
        listed = "  ".join(
            [*labels[:_MOST_LABELS], *[f"and {len(labels) - _MOST_LABELS} more"] * (len(labels) > _MOST_LABELS)]
        )
        yield from textwrap.wrap(printable(listed), max(width, 20), initial_indent="   ", subsequent_indent="   ")
        yield from (f"   {printable(row)}" for row in rows)


def _heat_map(title: str, pieces: Sequence[Piece], matrix: Floats, width: int) -> Iterator[str]:
    """Names give way to the cells, and columns that still do not fit go into further blocks."""
    names = [printable(name) for name in short_names(pieces)]
    margin = min(max(map(cell_len, names)), max(width - 4 - _CELL * len(names), width // 3, _CELL))
    names = [_end_of(name, margin) for name in names]
    step = max((width - 4 - margin) // _CELL, 1)
    yield title
    for start in range(0, len(names), step):
        columns = range(len(names))[start : start + step]
        yield from [""] * bool(start)
        yield " " * (margin + 4) + "".join(f"{column + 1:>{_CELL}}" for column in columns)
        for number, (name, row) in enumerate(zip(names, matrix[:, columns].tolist(), strict=True), 1):
            cells = [f" {_SHADES[min(max(int(value * 5), 0), 4)] * 2}{value:z5.2f}" for value in row]
            yield f"{number:>3} {name}{''.join(cells)}"
    yield ""
    yield "Scale: " + "  ".join(f"{shade * 2} from {at / 5:.1f}" for at, shade in enumerate(_SHADES) if at)


def _end_of(name: str, width: int) -> str:
    """Padded or cut to the width. The end of a path says the most."""
    return set_cell_size(name if cell_len(name) <= width else f"…{name[1 - width :]}", width)


def _model(model: ModelView, pieces: Sequence[Piece], width: int) -> Iterator[str]:
    name = printable(model.name)
    if len(pieces) > 2:
        yield from _heat_map(f"{name}: cosine of the mean embeddings", pieces, model.similarity, width)
        yield ""
        yield from _heat_map(f"{name}: token matches, weighted by attention", pieces, model.attention_similarity, width)
        return
    yield f"{name} · mean embeddings {model.similarity[0, 1]:.3f} · by attention {model.attention_similarity[0, 1]:.3f}"
    for letter, piece, encoded in zip("AB", pieces, model.encoded, strict=True):
        assert encoded.saliency is not None
        best = [at for at in (-encoded.saliency).argsort(kind="stable")[:_SALIENT] if encoded.saliency[at]]
        salient = "  ".join(f"{printable(piece.tokens[at].text[:20])} {encoded.saliency[at]:.0%}" for at in best)
        size = f"{counted(len(piece.tokens), 'token')} in {counted(encoded.windows, 'window')}"
        yield f"   {letter}  {size}{'; most salient: ' * bool(best)}{salient}"
