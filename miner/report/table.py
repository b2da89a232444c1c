"""A table of names and figures, in every format."""

import json
import re
import sys
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from apimine.report.terminal import printable


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1  # the leading columns that hold names; the rest hold figures
    note: str = ""


def render(tables: Sequence[Table], data: Mapping[str, object], format: str, width: int | None = None) -> str:
    """JSON shows `data`, and the other formats the tables. Text is folded to fit `width`."""
    if format == "json":
        return json.dumps({"schema_version": 1, **data}, indent=2, allow_nan=False) + "\n"
    if format == "html":
        from apimine.report.html import environment

        return environment().get_template("tables.html").render(tables=tables)
    return "\n".join(
        _markdown(table) if format == "markdown" else _text(table, width or sys.maxsize) for table in tables
    )


def _text(table: Table, width: int) -> str:
    rows = [[printable(cell) for cell in row] for row in (table.headings, *table.rows)]
    widths = [min(max(map(len, column)), 70) for column in zip(*rows, strict=True)]
    room = max(width - sum(each + 2 for each in widths[1:3]), width // 2)
    if widths[0] > room:
        rows = [line for row in rows for line in _folded(row, room)]
        widths[0] = max(len(row[0]) for row in rows)
    rows = [
        [(str.ljust if at < table.names else str.rjust)(cell, widths[at]) for at, cell in enumerate(row)]
        for row in rows
    ]
    blocks = ["\n".join("  ".join(row[at] for at in part).rstrip() for row in rows) for part in _parts(widths, width)]
    title, note = (textwrap.fill(printable(text), width) for text in (table.title, table.note))
    return "\n\n".join(filter(None, [title, *blocks, note])) + "\n"


def _folded(row: Sequence[str], room: int) -> list[list[str]]:
    """A long name is broken before a dot or a space, and its figures follow its last line."""
    name, lines = row[0], []
    while len(name) > room > 4:
        end = max(name.rfind(mark, 3, room + 1) for mark in ". ")
        end = end if end > 0 else room
        lines.append([name[:end], *[""] * len(row[1:])])
        name = "  " + name[end:].lstrip()
    return [*lines, [name, *row[1:]]]


def _parts(widths: Sequence[int], width: int) -> list[list[int]]:
    """Runs of columns that fit side by side. Each starts with the first, which names the rows."""
    parts = [[0]]
    for column in range(1, len(widths)):
        if parts[-1][1:] and sum(widths[at] + 2 for at in parts[-1]) + widths[column] > width:
            parts.append([0])
        parts[-1].append(column)
    return parts


def _markdown(table: Table) -> str:
    from apimine.report.markdown import prose

    rule = ["---" if at < table.names else "---:" for at in range(len(table.headings))]
    heading, *rows = [
        [re.sub(r"(?<!\\)\|", r"\|", prose(cell)) for cell in row] for row in (table.headings, *table.rows)
    ]
    lines = [f"| {' | '.join(row)} |" for row in (heading, rule, *rows)]
    return "\n".join([f"## {prose(table.title)}", "", *lines, *["", prose(table.note)] * bool(table.note)]) + "\n"
