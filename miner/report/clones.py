"""What `clones` prints."""

from collections.abc import Iterator
from typing import NamedTuple

from apimine.plural import counted
from apimine.report import table
from apimine.report.functions import Excerpt, differing_lines, excerpt, json_entry, page, place, text_row
from apimine.report.terminal import BOLD, DIM, paint, printable
from apimine.similarity.clones import Group
from apimine.similarity.functions import Function, Functions

MOST_VERSIONS = 20  # of a group's code, on a page
_SCORE = "Each function's number is its similarity to the closest other copy, from 0 to 1."


class Clones(NamedTuple):
    functions: Functions
    method: str
    threshold: float
    compared: int
    groups: list[Group]
    shown: list[Group]
    most_members: int | None = None  # that text lists of a group

    @property
    def totals(self) -> str:
        members = sum(len(group.members) for group in self.groups)
        lines = counted(sum(group.redundant_lines for group in self.groups), "redundant line")
        return f"{counted(len(self.groups), 'group')} · {members:,} of {self.compared:,} functions · {lines}"

    @property
    def remainder(self) -> str:
        is_cut = len(self.shown) < len(self.groups)
        return f"The first {len(self.shown):,} of {len(self.groups):,} groups; --limit shows more." if is_cut else ""


class Version(NamedTuple):
    """One of the different texts in a group, beside that of the first copy."""

    copies: list[int]  # the members that have it, counted from 1
    function: Function  # the first of those
    sides: tuple[Excerpt, Excerpt]
    note: str  # why no line is marked


class Versions(NamedTuple):
    first: Excerpt
    same: list[int]  # the other members that have the first one's text
    others: list[Version]
    left_out: int  # members whose text the page has no room for


def heading(group: Group) -> str:
    return f"{len(group.members):,} {group.kind} copies · {counted(group.redundant_lines, 'redundant line')}"


def versions(functions: Functions, group: Group) -> Versions:
    by_text: dict[object, list[int]] = {}
    for number, member in enumerate(group.members, 1):
        by_text.setdefault(member.identity, []).append(number)
    same, *others = by_text.values()
    first = functions.piece(group.members[0].function)
    shown = []
    for copies in others[:MOST_VERSIONS]:
        function = group.members[copies[0] - 1].function
        piece = functions.piece(function)
        if piece.language == first.language:
            left, right = differing_lines(first, piece)
            note = "" if left or right else "They differ only in text that is masked as a secret."
        else:
            left, right, note = set(), set(), "The languages differ, so no line is marked."
        shown.append(Version(copies, function, (excerpt(first, left), excerpt(piece, right)), note))
    return Versions(excerpt(first), same[1:], shown, sum(map(len, others[MOST_VERSIONS:])))


def render_clones(clones: Clones, format: str, colour: bool) -> str:
    functions = clones.functions
    if format == "html":
        return page("clones.html", clones=clones, place=place, heading=heading, versions=versions)
    if format == "text":
        return "\n".join(_clone_lines(clones, colour)) + "\n"
    groups = [
        {
            "kind": group.kind,
            "redundant_lines": group.redundant_lines,
            "members": [json_entry(functions, *member) for member in group.members],
        }
        for group in clones.shown
    ]
    settings = {"corpora": functions.corpora, "method": clones.method, "threshold": clones.threshold}
    return table.render(
        [], {**settings, "functions": clones.compared, "total": len(clones.groups), "groups": groups}, format
    )


def _clone_lines(clones: Clones, colour: bool) -> Iterator[str]:
    yield paint(printable(f"Clones in {', '.join(clones.functions.corpora)}"), *[BOLD] * colour) + f" · {clones.totals}"
    yield paint(_SCORE, *[DIM] * colour)
    for number, group in enumerate(clones.shown, 1):
        yield ""
        yield paint(f"{number}. {heading(group)}", *[BOLD] * colour)
        listed = group.members[: clones.most_members]
        yield from (text_row(clones.functions, *member, colour) for member in listed)
        if more := len(group.members) - len(listed):
            yield paint(f"   and {more:,} more; a file or a pipe gets them all", *[DIM] * colour)
    if clones.remainder:
        yield from ("", clones.remainder)
