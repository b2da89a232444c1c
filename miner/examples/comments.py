"""Keeps the comments that explain a shown statement, and drops the rest."""

import re
from collections.abc import Iterator

from apimine.examples.edits import edited
from apimine.groum.form import Span
from apimine.languages.style import Style

MOST_LINES = 3  # of one comment

_PROSE = re.compile(r"(?://|#) ?[A-Za-z(][^=;{}<>@]{2,100}")
# Notes for the project's maintainers or its tools. The last would switch our own formatter off.
_REMINDER = re.compile(
    r"(?i)\b(?:todo|fixme|xxx|hack|noqa|pylint|noinspection|nosec|bug|issue|see|https?)\b|\d{4}|\b(?:fmt|yapf):"
)


def start_with_comments(code: bytes, start: int, style: Style) -> int:
    """Where the comment lines directly above a statement start; else the statement's own start."""
    while True:
        line = code.rfind(b"\n", 0, start)
        above = code[code.rfind(b"\n", 0, max(line, 0)) + 1 : max(line, 0)]
        if code[line + 1 : start].strip() or not above.lstrip().startswith(style.comment.encode()):
            return start
        start = line - len(above.lstrip())


def without_stray_comments(text: str, style: Style) -> str:
    """Keeps only the marks for cuts, and short prose on lines of its own above a shown statement."""
    code, edits = text.encode(), {}
    for run in _runs(code, style):
        lines = [code[start:end].decode(errors="replace").rstrip() for start, end in run]
        above, _, indent = code[: run[0][0]].rpartition(b"\n")
        is_prose = len(lines) <= MOST_LINES and all(
            _PROSE.fullmatch(each) and not _REMINDER.search(each) for each in lines
        )
        if indent.strip():
            edits[run[0][0]] = run[-1][1], " "  # the comment may be all that separates two tokens
        elif not is_prose or code[run[-1][1] :].lstrip().startswith(style.gap.encode()):
            edits[len(above)] = run[-1][1], ""
    return edited(code, (0, len(code)), edits)


def _runs(code: bytes, style: Style) -> Iterator[list[Span]]:
    """Comments on consecutive lines of their own belong together."""
    run: list[Span] = []
    for start, end, is_comment in style.texts(code):
        if is_comment and code[start:end].strip(b"/* \n") not in (b"...", b"\\"):
            is_trailing = run and code[code.rfind(b"\n", 0, run[0][0]) + 1 : run[0][0]].strip()
            if run and (is_trailing or code[run[-1][1] : start].strip(b" \t") != b"\n"):
                yield run
                run = []
            run.append((start, end))
    yield from filter(None, [run])
