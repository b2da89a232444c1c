"""A questionnaire as a sheet: one row for each question, between rows that show the code."""

import io
import re
import textwrap
from collections.abc import Iterator
from datetime import datetime
from itertools import zip_longest
from typing import TYPE_CHECKING, Literal, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from apimine.evaluation.sheets import to_csv
from apimine.examples.model import Listing
from apimine.report.terminal import printable
from apimine.study.questionnaire import Field, Questionnaire

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

# The answer comes before the wide columns, or it would be off the screen.
_WIDTHS = {"question": 10, "answer": 22, "text": 76, "other side": 76, "comment": 26, "study": 11, "participant": 11}
_MOST_LINES = 30  # in one cell: a row is at most 409 points high
_LINE_HEIGHTS = {"heading": 15, "text": 15, "code": 12}  # points
_LONGEST_LIST = 255  # characters of a drop-down list


class _Row(NamedTuple):
    kind: Literal["heading", "text", "code"]
    text: str
    other_side: str = ""
    field: Field | None = None


def _rows(form: Questionnaire) -> Iterator[_Row]:
    yield _Row("heading", form.title)
    yield _Row("text", "Fill in the column “answer” in each row that names a question.")
    for page in form.pages:
        yield _Row("heading", page.heading)
        yield from (_Row("text", paragraph) for paragraph in page.paragraphs)
        if page.panels:
            titles = [panel.title for panel in page.panels] + [""]
            yield _Row("heading", titles[0], titles[1])
        for listings in zip_longest(*(panel.listings for panel in page.panels)):
            yield from _code(*listings)
        for field in page.fields:
            if field.listing:
                *above, last = _code(field.listing)
                yield from (*above, last._replace(field=field))
            else:
                options = [
                    f"{at} = {each}" if field.kind == "scale" else each for at, each in enumerate(field.options, 1)
                ]
                yield _Row("text", "\n".join([field.text, *options]), field=field)
    yield _Row("heading", form.closing)


def _code(left: Listing | None, right: Listing | None = None) -> Iterator[_Row]:
    def cells(listing: Listing | None) -> list[str]:
        lines = [
            f"{'>' if listing and number in listing.marked else ' '} {line}"
            for number, line in enumerate(listing.code.split("\n") if listing else (), 1)
        ]
        return ["\n".join(lines[start : start + _MOST_LINES]) for start in range(0, len(lines), _MOST_LINES)]

    return (_Row("code", first, second) for first, second in zip_longest(cells(left), cells(right), fillvalue=""))


def _cells(row: _Row, form: Questionnaire) -> list[str]:
    # XML has no place for the two non-characters, and a workbook is XML.
    texts = ["\n".join(map(printable, re.sub("[\ufffe\uffff]", "\ufffd", text).split("\n"))) for text in row[1:3]]
    return [row.field.id, "", *texts, "", form.study, form.participant] if row.field else ["", "", *texts, "", "", ""]


def as_csv(form: Questionnaire) -> bytes:
    return to_csv([list(_WIDTHS), *(_cells(row, form) for row in _rows(form))]).encode()


def as_xlsx(form: Questionnaire) -> bytes:
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    workbook = Workbook()
    _fill(workbook.worksheets[0], form)
    # With fixed dates in the workbook and in its archive, the same study gives the same bytes.
    workbook.properties.created = workbook.properties.modified = datetime(2000, 1, 1)
    dated, undated = io.BytesIO(), io.BytesIO()
    ExcelWriter(workbook, ZipFile(dated, "w")).save()
    with ZipFile(dated) as source, ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return undated.getvalue()


def _fill(sheet: "Worksheet", form: Questionnaire) -> None:
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
    from openpyxl.worksheet.datavalidation import DataValidation

    fonts = {"heading": Font("Calibri", 11, b=True), "text": Font("Calibri", 11), "code": Font("Consolas", 9)}
    wrapped, ruled = Alignment(vertical="top", wrap_text=True), Border(top=Side("thin", "D0D4DC"))
    grey, yellow = PatternFill("solid", "E9ECF2"), PatternFill("solid", "FFF5D9")
    sheet.title, sheet.freeze_panes = "Questionnaire", "A2"
    for letter, width in zip("ABCDEFG", _WIDTHS.values(), strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.column_dimensions["D"].hidden = all(len(page.panels) < 2 for page in form.pages)
    table = [(_Row("heading", ""), list(_WIDTHS)), *((row, _cells(row, form)) for row in _rows(form))]
    for number, (row, values) in enumerate(table, 1):
        for column, (name, value) in enumerate(zip(_WIDTHS, values, strict=True), 1):
            cell = sheet.cell(number, column, value or None)
            cell.font = fonts[row.kind if name in ("text", "other side") or row.kind == "heading" else "text"]
            cell.alignment, cell.border = wrapped, ruled
            if value:
                cell.data_type, cell.quotePrefix = "s", True  # text, also once edited, whatever it starts with
            if row.kind == "heading":
                cell.fill = grey
            elif row.field and name == "answer":
                cell.fill, cell.number_format = yellow, "@"  # or a group named 1-2 would turn into a date
        lines = max(sum(len(textwrap.wrap(line, 80)) or 1 for line in value.split("\n")) for value in values)
        sheet.row_dimensions[number].height = min(_LINE_HEIGHTS[row.kind] * lines + 8, 409)
        options = row.field.options if row.field else ()
        if (
            options
            and len(",".join(options)) <= _LONGEST_LIST
            and all(re.fullmatch(r"\w[\w '.-]*", each) for each in options)
        ):
            choices = DataValidation("list", f'"{",".join(options)}"', allow_blank=True)
            choices.add(f"B{number}")
            sheet.add_data_validation(choices)
