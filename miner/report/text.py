"""The answer for a terminal: the examples stand out, and the rest is dim."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from apimine.patterns.answer import Answer, Inherited, Location, Pattern
from apimine.plural import first_few
from apimine.report import Options, code, wording
from apimine.report.terminal import BOLD, CYAN, DIM, GREEN, MAGENTA, YELLOW, link, paint, printable

_INDENT = "   "
_SHARE_COLUMN = 88  # on a wide terminal, a share at the right edge would be far from its title
_TOKEN_STYLES = {"keyword": (MAGENTA,), "string": (GREEN,), "constant": (CYAN,), "comment": (DIM,), None: ()}


def render(answer: Answer, options: Options) -> str:
    page = _Page(answer, options)
    parts = [page.header(), page.own_use(), *starmap(page.pattern, enumerate(answer.patterns, 1)), page.summary()]
    if answer.inherited:
        parts += [page.inherited(answer.inherited), *starmap(page.pattern, wording.lettered(answer.inherited))]
    blocks = ("\n".join(block) for block in (*parts, page.notes(), page.next_commands()))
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

    def own_use(self) -> Iterator[str]:
        for number, line in enumerate(wording.own_use(self.answer)):
            yield from self._prose(_words(line), _INDENT * bool(number), YELLOW if number else BOLD)

    def inherited(self, inherited: Inherited) -> Iterator[str]:
        words = ["From the supertype:", inherited.api, "·", *wording.inherited_totals(inherited).split()]
        return self._prose(words, style=BOLD)

    def pattern(self, number: int | str, pattern: Pattern) -> Iterator[str]:
        example = pattern.example
        yield from self._title(number, pattern)
        if wording.is_nearest(self.answer, number):
            yield from self._prose([wording.NEAREST], _INDENT, YELLOW)
        language = self.answer.language if self.options.colour else None
        yield from (code_line(line, self.options.colour) for line in code.lines(example, self.options.full, language))
        source = [f"from {wording.place(example.location)}", f"({', '.join(wording.credits(example))})"]
        if url := wording.web_address(example.url):
            source.append(url)
        yield from (self._linked(line, example.location, url) for line in self._prose(source, _INDENT))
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

    def next_commands(self) -> Iterator[str]:
        """Each stays on one line, with what it gives as a shell's comment, so that it can be pasted."""
        answer, arguments = self.answer, self.options.arguments
        if not arguments or answer.variants_of:
            return
        commands = {}
        number = (answer.place and answer.place.nearest) or 1
        if answer.patterns and answer.patterns[number - 1].size > 1:
            commands[f"more examples of pattern {number}"] = [*arguments, "--pattern", str(number)]
        if term := wording.likely_term(answer):
            commands["only the uses that also have this"] = [*arguments, "--with", shlex.quote(term)]
        if answer.inherited:
            commands["the supertype's own answer"] = [shlex.quote(answer.inherited.api), *arguments[1:]]
        lines = {remark: printable(" ".join(["apimine", *words])) for remark, words in commands.items()}
        for position, (remark, line) in enumerate(lines.items()):
            lead, comment = "      " if position else "Next: ", f"  # {remark}"
            yield self._paint(lead, DIM) + line.ljust(max(map(len, lines.values()))) + self._paint(comment, DIM)

    def _linked(self, line: str, location: Location, upstream: str | None = None) -> str:
        url = self.options.address and (self.options.address(location) or upstream)
        place = printable(wording.place(location))
        return line.replace(place, link(place, url), 1) if url else line

    def _title(self, number: int | str, pattern: Pattern) -> Iterator[str]:
        label, weight = f"{number}. ", wording.weight(pattern)
        room = self.options.width - len(weight) - 2
        first, *rest = wrap(_words(pattern.title), room, label, " " * len(label))
        gap = max(2, min(self.options.width, _SHARE_COLUMN) - len(first) - len(weight))
        yield self._paint(first, BOLD) + " " * gap + weight
        yield from (self._paint(line, BOLD) for line in rest)

    def _members(self, locations: Iterable[Location], indent: str) -> Iterator[str]:
        return (indent + self._linked(self._paint(printable(wording.member(each)), DIM), each) for each in locations)

    def _prose(self, pieces: Iterable[str], lead: str = "", style: str = DIM) -> Iterator[str]:
        return (self._paint(line, style) for line in wrap(pieces, self.options.width, lead, " " * len(lead)))

    def _paint(self, text: str, *styles: str) -> str:
        return paint(text, *styles) if self.options.colour else text
