"""The answer for a terminal: the examples stand out, and the rest is dim."""

import re
from collections.abc import Iterable, Iterator, Sequence

from apimine.patterns.answer import Answer, Location, Pattern
from apimine.plural import first_few
from apimine.report import Options, code, wording
from apimine.report.terminal import BOLD, CYAN, DIM, GREEN, MAGENTA, YELLOW, paint, printable

_INDENT = "   "
_SHARE_COLUMN = 88  # on a wide terminal, a share at the right edge would be far from its title
_TOKEN_STYLES = {"keyword": (MAGENTA,), "string": (GREEN,), "constant": (CYAN,), "comment": (DIM,), None: ()}


def render(answer: Answer, options: Options) -> str:
    page = _Page(answer, options)
    patterns = [page.pattern(number, pattern) for number, pattern in enumerate(answer.patterns, 1)]
    blocks = ("\n".join(block) for block in (page.header(), *patterns, page.summary(), page.notes()))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _words(prose: str) -> list[str]:
    """Code between backticks stays in one piece, so that a command can be copied."""
    return re.findall(r"(?:`[^`]*`|[^ \t])+", prose)


def _listed(items: Sequence[str], end: str = "") -> list[str]:
    return [item + ("," if number < len(items) else end) for number, item in enumerate(items, 1)]


def wrap(pieces: Iterable[str], width: int, first: str = "", rest: str = "") -> list[str]:
    """Fills lines that start with `first` and then `rest`, without breaking a piece."""
    lines: list[str] = []
    for piece in map(printable, pieces):
        if lines and len(lines[-1]) + 1 + len(piece) <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append((rest if lines else first) + piece)
    return lines or [first.rstrip()]


def code_line(line: code.Line, colour: bool) -> str:
    if not line.tokens:
        return ""
    if line.is_import:
        return _INDENT + paint(line.text, *[DIM] * colour)
    emphasis = (BOLD,) if line.is_marked else ()
    gutter = paint(" > ", *[BOLD] * colour) if line.is_marked else _INDENT
    return gutter + "".join(paint(text, *(*emphasis, *_TOKEN_STYLES[kind]) * colour) for text, kind, _ in line.tokens)


class _Page:
    def __init__(self, answer: Answer, options: Options) -> None:
        self.answer = answer
        self.options = options

    def header(self) -> Iterator[str]:
        answer = self.answer
        api = printable(answer.api)
        first, *rest = wrap([api, "·", *wording.totals(answer).split()], self.options.width)
        yield self._paint(api, BOLD) + first.removeprefix(api)
        yield from rest
        if answer.corpora:
            yield from self._prose(["Searched", *_listed(first_few(answer.corpora))])
        for notice in wording.notices(answer):
            yield from self._prose(_words(notice), style=YELLOW)

    def pattern(self, number: int, pattern: Pattern) -> Iterator[str]:
        example = pattern.example
        yield from self._title(number, pattern)
        language = self.answer.language if self.options.colour else None
        yield from (code_line(line, self.options.colour) for line in code.lines(example, self.options.full, language))
        source = [f"from {wording.place(example.location)}", f"({', '.join(wording.credits(example))})"]
        if url := wording.web_address(example.url):
            source.append(url)
        yield from self._prose(source, _INDENT)
        calls: list[str] = []
        for side, entries in wording.typical_calls(pattern).items():
            first, *rest = _listed([entry.name for entry in entries])
            calls += ["·", f"{side}: {first}", *rest]
        if calls:
            yield from self._prose(calls[1:], _INDENT)
        if self.options.members:
            yield from self._prose([f"{wording.counted(pattern.size, 'use')}:"], _INDENT)
            yield from self._members(pattern.members, _INDENT * 2)

    def summary(self) -> Iterator[str]:
        rows = wording.summary(self.answer)
        margin = max(map(len, rows), default=0) + 2
        for heading, entries in rows.items():
            shares = _listed([f"{entry.name} ({wording.percent(entry.share)})" for entry in entries])
            yield from self._prose(shares, heading.ljust(margin))

    def notes(self) -> Iterator[str]:
        answer = self.answer
        if answer.uncommon:
            yield from self._prose(_words(wording.uncommon(answer, self.options.members)))
            if self.options.members:
                yield from self._members(answer.uncommon, _INDENT)
        if left_out := wording.left_out(answer):
            yield from self._prose(_words(left_out))
        for hint in answer.hints:
            yield from self._prose(_words(hint), "Hint: ")

    def _title(self, number: int, pattern: Pattern) -> Iterator[str]:
        label, weight = f"{number}. ", wording.weight(pattern)
        room = self.options.width - len(weight) - 2
        first, *rest = wrap(_words(pattern.title), room, label, " " * len(label))
        gap = max(2, min(self.options.width, _SHARE_COLUMN) - len(first) - len(weight))
        yield self._paint(first, BOLD) + " " * gap + weight
        yield from (self._paint(line, BOLD) for line in rest)

    def _members(self, locations: Iterable[Location], indent: str) -> Iterator[str]:
        return (indent + self._paint(printable(wording.member(location)), DIM) for location in locations)

    def _prose(self, pieces: Iterable[str], lead: str = "", style: str = DIM) -> Iterator[str]:
        return (self._paint(line, style) for line in wrap(pieces, self.options.width, lead, " " * len(lead)))

    def _paint(self, text: str, *styles: str) -> str:
        return paint(text, *styles) if self.options.colour else text
