"""Turns results into text, JSON, Markdown or HTML. Nothing here mines or scores.

For `apimine json.dumps -o page.html`, `render` imports the module `html` and no other format's. That fills the
template `answer.html` from the `Answer`, with phrases such as "62 uses in 4 projects" from `wording` and highlighted
lines from `code`. Mined text is escaped, and `terminal.printable` replaces its control characters.

Other commands have a module each, such as `clones`, `similar`, `search`, `comparison/` and `study/`. Those that print
figures fill a `table.Table`, which renders in every format.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from apimine.patterns.answer import Answer, Location

FORMATS = ("text", "json", "markdown", "html")  # each is a module here, with a `render(answer, options)`


class Options(NamedTuple):
    full: bool
    members: bool
    colour: bool
    width: int
    arguments: Sequence[str] = ()
    address: "Callable[[Location], str | None] | None" = None


def render(
    answer: "Answer",
    format: str,
    *,
    full: bool = False,
    members: bool = False,
    colour: bool = False,
    width: int = 100,
    arguments: Sequence[str] = (),
    address: "Callable[[Location], str | None] | None" = None,
) -> str:
    """The answer in one of `FORMATS`, ending in a line break.

    `full` shows each example's whole function, and `members` lists every use in text and Markdown; JSON and HTML
    always hold both. The rest applies to text. With the `arguments` of the command that gave the answer, already quoted
    for a shell, a footer offers the next one. With `address`, which gives a source's URL, sources are links.
    """
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    options = Options(full, members, colour, width, arguments, address)
    output: str = import_module(f"{__name__}.{format}").render(answer, options)
    return output
