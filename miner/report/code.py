"""An example's code as printable, highlighted lines."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from apimine.examples.model import Listing
from apimine.patterns.answer import Example
from apimine.report.terminal import printable

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Longer code stays plain, because some of Pygments' expressions take quadratic time.
_LONGEST_HIGHLIGHTED = 20_000

# From Pygments' token types; the first match wins.
_KINDS = {
    "Token.Comment": "comment",
    "Token.Keyword.Constant": "constant",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "constant",
    "Token.Name.Decorator": "constant",
}


class Token(NamedTuple):
    text: str
    kind: str | None  # one of the values of `_KINDS`
    link: str = ""


class Line(NamedTuple):
    tokens: list[Token]
    is_marked: bool
    is_import: bool

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.tokens)


def lines(example: Example, full: bool, language: str | None = None) -> list[Line]:
    """The trimmed example, or its whole function. Highlights it only when given its language."""
    if full:
        return listing_lines(example.function, language)
    return listing_lines(Listing(example.code, example.marked), language, len(example.imports))


def listing_lines(listing: Listing, language: str | None, imports: int = 0) -> list[Line]:
    code, marked = listing
    code = "".join(f"{printable(line)}\n" for line in code.removesuffix("\n").split("\n"))
    rows: list[list[Token]] = [[]]
    for text, kind, _ in _tokens(code, language):
        for index, part in enumerate(text.split("\n")):
            if index:
                rows.append([])
            if part:
                rows[-1].append(Token(part, kind))
    return [Line(row, number in marked, number <= imports) for number, row in enumerate(rows[:-1], 1)]


def _tokens(code: str, language: str | None) -> Iterator[Token]:
    lexer = _lexer(language) if language and len(code) <= _LONGEST_HIGHLIGHTED else None
    if lexer is None:
        yield Token(code, None)
        return
    for kind, run in groupby(lexer.get_tokens_unprocessed(code), lambda token: _kind(str(token[1]))):
        yield Token("".join(text for _, _, text in run), kind)


@cache
def _kind(token_type: str) -> str | None:
    return next((kind for prefix, kind in _KINDS.items() if token_type.startswith(prefix)), None)


@cache
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None
