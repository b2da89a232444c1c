"""What `clones` and `similar` print."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apimine.examples.model import Listing
from apimine.plural import counted
from apimine.report import code, table
from apimine.report.terminal import BOLD, CYAN, DIM, paint, printable
from apimine.similarity.clones import Group
from apimine.similarity.functions import Function, Functions
from apimine.similarity.nearest import Neighbours
from apimine.similarity.pieces import Piece

SHOWN_MEMBERS = 4  # with their code, in HTML
_SHOWN_LINES = 150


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


def place(functions: Functions, function: Function) -> str:
    corpus, source, _, _, line, end_line = functions.location(function)
    return f"{f'{corpus}: ' if len(functions.corpora) > 1 else ''}{source}:{line}-{end_line}"


def heading(group: Group) -> str:
    return f"{len(group.members):,} {group.kind} copies · {counted(group.redundant_lines, 'redundant line')}"


def listing(piece: Piece, other: Piece | None = None) -> list[code.Line]:
    """Marks the lines that the other piece lacks, if it has the same language."""
    lines = piece.code.decode().split("\n")[:-1]
    lines[_SHOWN_LINES:] = [f"… {counted(len(lines) - _SHOWN_LINES, 'more line')}"] * (len(lines) > _SHOWN_LINES)
    marked = []
    if other and other.language == piece.language:
        known = {"", *("".join(line.split()) for line in other.code.decode().split("\n"))}
        marked = [at for at, line in enumerate(lines[:_SHOWN_LINES], 1) if "".join(line.split()) not in known]
    return code.listing_lines(Listing("\n".join(lines), tuple(marked)), piece.language)


def page(template: str, **values: object) -> str:
    from apimine.report.html import assets, environment

    return environment().get_template(template).render(**assets(["style.css", "similarity.css"], ["page.js"]), **values)


def _entry(functions: Functions, function: Function, similarity: float) -> dict[str, object]:
    return {**functions.location(function)._asdict(), "similarity": similarity}


def _row(functions: Functions, function: Function, similarity: float, colour: bool) -> str:
    where, name = printable(place(functions, function)), printable(function.span.name)
    return f"   {similarity:.2f}  {paint(where, *[CYAN] * colour)}  {name}"


def render_clones(clones: Clones, format: str, colour: bool) -> str:
    functions = clones.functions
    if format == "html":
        return page("clones.html", clones=clones, place=place, heading=heading, lines=listing, most=SHOWN_MEMBERS)
    if format == "text":
        return "\n".join(_clone_lines(clones, colour)) + "\n"
    groups = [
        {
            "kind": group.kind,
            "redundant_lines": group.redundant_lines,
            "members": [_entry(functions, *member) for member in group.members],
        }
        for group in clones.shown
    ]
    settings = {"corpora": functions.corpora, "method": clones.method, "threshold": clones.threshold}
    return table.render(
        [], {**settings, "functions": clones.compared, "total": len(clones.groups), "groups": groups}, format
    )


def _clone_lines(clones: Clones, colour: bool) -> Iterator[str]:
    yield paint(printable(f"Clones in {', '.join(clones.functions.corpora)}"), *[BOLD] * colour) + f" · {clones.totals}"
    for number, group in enumerate(clones.shown, 1):
        yield ""
        yield paint(f"{number}. {heading(group)}", *[BOLD] * colour)
        listed = group.members[: clones.most_members]
        yield from (_row(clones.functions, *member, colour) for member in listed)
        if more := len(group.members) - len(listed):
            yield paint(f"   and {more:,} more; a file or a pipe gets them all", *[DIM] * colour)
    if clones.remainder:
        yield from ("", clones.remainder)


def render_neighbours(results: Sequence[Neighbours], functions: Functions, format: str, colour: bool) -> str:
    total = len(functions.all) + functions.indexed
    searched = f"{counted(total, 'function')} in {', '.join(functions.corpora)}"
    if format == "html":
        return page("similar.html", results=results, functions=functions, searched=searched, place=place, lines=listing)
    if format == "json":
        entries = [
            {
                "query": {"source": query.source, "function": query.function, "line": query.line},
                **_entry(functions, *match),
            }
            for query, matches in results
            for match in matches
        ]
        return table.render([], {"corpora": functions.corpora, "functions": total, "results": entries}, format)
    lines = []
    for query, matches in results:
        lines.append(paint(printable(f"Most like {query.name} (line {query.line})"), *[BOLD] * colour))
        lines += [*(_row(functions, *match, colour) for match in matches), ""]
    return "\n".join([*lines, paint(printable(f"Searched {searched}."), *[DIM] * colour)]) + "\n"
