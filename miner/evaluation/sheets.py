"""Tables as people and spreadsheets save them: any delimiter, a title above the header, empty rows."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from apimine.corpora.text import decode
from apimine.errors import ApimineError

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MAX_BYTES = 50_000_000  # of a file, and of a workbook once unpacked
MAX_CELLS = 5_000_000  # of a table, the empty ones under its header included

_END = "\0end"  # a last line, which an unclosed quotation swallows
_TITLE_ROWS = 30  # that may stand above the header
# Where a cell may start with a formula, also for a spreadsheet that expects another delimiter and so misses the quotes.
_SIGN = r"[=+\-@＝＋－＠]"
_FORMULA = rf"""(?:^(?=['\s]*{_SIGN}|'*[\t\r\n])|(?<=[;\t\r\n])(?=['"]*{_SIGN}))"""
_UNGUARDED = re.compile(_FORMULA)
_GUARD = re.compile(_FORMULA + "'")


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by `heading`, trimmed


def heading(text: str) -> str:
    return " ".join(text.replace("_", " ").lower().split())


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        raw = file.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise ApimineError(f"it is larger than {MAX_BYTES // 10**6} MB")
    return raw


def json_lines(path: Path, *keys: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object with its place, for messages."""
    try:
        lines = decode(read_bytes(path)).split("\n")
    except ApimineError as error:
        raise ApimineError(f"{path}: {error}") from None
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict) or any(record.get(key) is None for key in keys):
                raise ApimineError(f"{path}, line {number}: expected a JSON object with {', '.join(keys)}")
            yield f"{path}, line {number}", record


def read(path: Path, *headers: Collection[str]) -> list[Row]:
    """The filled rows below the first row that holds all the columns of one of `headers`, on every worksheet."""
    raw = read_bytes(path)
    if path.suffix.lower() == ".xlsx":
        tables = [rows for sheet in _worksheets(raw) if (rows := _below_header(sheet, headers)) is not None]
    else:
        text = decode(raw)
        tables = [rows for mark in ",;\t|" if (rows := _below_header(_lines(text, mark), headers)) is not None][:1]
    if not tables:
        raise ApimineError(f"it has no header row with the columns {', '.join(headers[0])}")
    return [row for rows in tables for row in rows]


def _lines(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_BYTES)
    return csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=delimiter, skipinitialspace=True)


def _below_header(lines: Iterable[Sequence[str]], headers: Sequence[Collection[str]]) -> list[Row] | None:
    names: list[str] = []
    rows: list[Row] = []
    for number, line in enumerate(lines, 1):
        if names and line != [_END]:
            if line and line[-1].endswith(_END):
                raise ApimineError(f"row {number} opens a quotation mark that is never closed")
            if len(rows) * len(names) > MAX_CELLS:
                raise ApimineError(f"it has more than {MAX_CELLS:,} cells")
            cells = [_GUARD.sub("", cell).strip() for cell in line]
            if any(cells) and list(map(heading, line)) != names:
                rows.append(Row(number, dict(zip(names, cells + [""] * len(names), strict=False))))
        elif number > _TITLE_ROWS:
            break
        elif wanted := next((header for header in headers if {*header} <= {*map(heading, line)}), None):
            names = list(map(heading, line))
            if twice := [name for name in wanted if names.count(name) > 1]:
                raise ApimineError(f"row {number} has two columns named {twice[0]}")
    return rows if names else None


def _worksheets(raw: bytes) -> Iterator[list[list[str]]]:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    try:
        if sum(member.file_size for member in ZipFile(io.BytesIO(raw)).infolist()) > MAX_BYTES:
            raise ValueError(f"larger than {MAX_BYTES // 10**6} MB once unpacked")
        for sheet in load_workbook(io.BytesIO(raw), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
            yield [list(map(_as_shown, row)) for row in sheet.iter_rows(values_only=True)]
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise ApimineError(f"it cannot be read as a workbook: {error}") from error


def _as_shown(cell: object) -> str:
    """Some programs store the number 1 as 1.0."""
    return "" if cell is None else str(cell).removesuffix(".0" if isinstance(cell, float) else "")


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    """With a byte-order mark, which makes Excel read UTF-8. An apostrophe keeps text from running as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_UNGUARDED.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()
