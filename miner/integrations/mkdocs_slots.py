"""Finds the places for examples in the HTML of a MkDocs page: marks, and the entries that mkdocstrings wrote.

An entry looks like this, and its examples go after the docstring:

    <div class="doc doc-object doc-class">
      <h2 id="acme.Client">…</h2>
      <div class="doc doc-contents">
        docstring
        <details class="mkdocstrings-source">…</details>
        <div class="doc doc-children">more entries</div>
"""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

from apimine.integrations.shared import Slot

MARK = re.compile(r"<!--\s*apimine:\s*([^\s<>]+)(?:\s+([1-9]\d{0,3}))?\s*-->")
INSTRUCTION = re.compile(r"(?m)^[ \t>]*#* *::: ?([\w.]+) *$")  # mkdocstrings' `::: acme.Client`
_FENCED = re.compile(r"(?ms)^[ \t]*(```+|~~~+).*?^[ \t]*\1")
_NAMING_TAGS = ("a", "h1", "h2", "h3", "h4", "h5", "h6")


def find_slots(html: str, markdown: str) -> list[tuple[int, int, Slot]]:
    """Each slot with the start and end of the HTML that it replaces, in the page's order."""
    reader = _Reader(html)
    # With `show_root_heading` and `show_root_toc_entry` both off, only the Markdown names an outermost entry.
    outermost = [entry for entry in reader.entries if entry.is_outermost]
    instructions = INSTRUCTION.findall(_FENCED.sub("", markdown))
    if len(instructions) == len(outermost):
        for entry, name in zip(outermost, instructions, strict=True):
            entry.name = entry.name or name
    entries = [
        (entry.slot_at, entry.slot_at, Slot(entry.name, is_automatic=True))
        for entry in reader.entries
        if entry.is_callable and entry.name and entry.slot_at
    ]
    return sorted([*reader.marks, *entries], key=lambda found: found[:2])


@dataclass
class _Entry:
    depth: int  # the number of open divs, with its own
    is_callable: bool
    is_outermost: bool
    name: str = ""
    is_past_heading: bool = False
    slot_at: int = 0


class _Reader(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.marks: list[tuple[int, int, Slot]] = []
        self.entries: list[_Entry] = []
        self._html = html
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", html))]
        self._open: list[_Entry] = []
        self._depth = 0
        self.feed(html)

    def handle_comment(self, data: str) -> None:
        if mark := MARK.match(self._html, self._offset()):
            self.marks.append((*mark.span(), Slot(mark[1], is_automatic=False, patterns=int(mark[2] or 0))))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        classes = set((attributes.get("class") or "").split())
        self._depth += tag == "div"
        if tag == "div" and "doc-object" in classes:
            self._open.append(_Entry(self._depth, bool(classes & {"doc-function", "doc-class"}), not self._open))
            self.entries.append(self._open[-1])
        elif self._open:
            entry = self._open[-1]
            if "doc-contents" in classes:
                entry.is_past_heading = True
            elif tag in _NAMING_TAGS and not entry.is_past_heading:
                entry.name = entry.name or attributes.get("id") or ""
            elif classes & {"mkdocstrings-source", "doc-children"}:
                entry.slot_at = entry.slot_at or self._offset()

    def handle_endtag(self, tag: str) -> None:
        if tag != "div":
            return
        self._depth -= 1
        if self._open:
            entry = self._open[-1]
            if self._depth == entry.depth and entry.is_past_heading:
                entry.slot_at = entry.slot_at or self._offset()
            elif self._depth < entry.depth:
                self._open.pop()

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column
