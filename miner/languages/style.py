"""What writing an example needs to know of a language, and the layout that the languages share."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias

from tree_sitter import Node

from apimine.groum.form import Call, Function, Mention, Origin, Type

WIDTH = 96
INDENT = "    "

# Whether an example may name the type or member that has this qualified name and origin.
Welcome: TypeAlias = Callable[[str, Origin], bool]
# A type, or the name of a class or primitive, or None if any will do.
Wanted: TypeAlias = Type | str | None


class StandIn(NamedTuple):
    """What an example writes for a type that it may not name."""

    text: str
    end: int  # of the source text that it replaces
    imports: tuple[str, ...]


class Declaration(NamedTuple):
    """A line that gives an example one of its variables; empty if the language needs none."""

    line: str
    imports: tuple[str, ...]


class Override(NamedTuple):
    """A method or constructor that calls its superclass's."""

    code: bytes
    function: Function
    call: Call
    base: str  # the class that was asked about
    parameters: list[tuple[str, Wanted]]
    ends_open: bool  # whether the example's last statement is no `return`


class Token(NamedTuple):
    start: int
    end: int
    kind: Literal["string", "comment", "code"]
    node: Node


class Text(NamedTuple):
    """A string literal or a comment."""

    start: int
    end: int
    is_comment: bool


class Word(NamedTuple):
    """A token in a line."""

    start: int
    text: str
    is_spaced: bool  # from the word before
    break_rank: int  # 0 if a long line may not break before this word; else lower is better


@dataclass
class Line:
    """A statement, or the head of one, before any wrapping."""

    depth: int
    words: list[Word]


class Style(Protocol):
    """A language package's `style.STYLE`."""

    gap: str  # a statement that stands for code left out
    block: tuple[str, str]  # what opens and closes a body
    terminator: str  # of a simple statement
    otherwise: str  # the head of an `else` clause
    throw: str  # a statement that raises some error
    leave: str  # a `return` whose value is left out
    returns_values: bool  # whether any `return` may have a value, whatever the others have
    breaks_switch: bool  # whether `break` ends a switch, rather than the loop around it
    reserved: frozenset[str]  # no names for variables
    class_words: frozenset[bytes]  # what can be called only inside a class

    def declare(self, name: str, type: Wanted, value: str | None, welcome: Welcome) -> Declaration:
        """Declares a variable. With `value` None the reader supplies one; with "", later code does."""

    def subclass(self, override: Override, body: str, welcome: Welcome) -> Declaration:
        """A class with this one member. The body is indented twice."""

    def import_block(self, lines: Collection[str]) -> list[str]:
        """In the usual order."""

    def placeholder(self, type: Type | None) -> str:
        """An expression that stands for a value left out."""

    def short_placeholder(self, type: Type | None, has_keyword: bool) -> str:
        """The same as an argument; empty where a variable would be clearer."""

    def fits(self, type: Type | None, wanted: Wanted, welcome: Welcome) -> bool:
        """Whether a variable that `declare` gives this type can stand where the other is wanted."""

    def stand_in(self, type: Type | None, code: bytes, mention: Mention, welcome: Welcome) -> StandIn | None:
        """None if the language can declare the name like a variable."""

    def unchained(self, text: str) -> str:
        """An `if` statement as it is written when it does not continue another."""

    def may_catch(self, caught: Type | None, calls: Sequence[Call]) -> bool:
        """Whether a handler of this type is valid around just these calls."""

    def tokens(self, code: bytes) -> list[Token]:
        """Of a function or of statements, even broken ones."""

    def texts(self, code: bytes) -> list[Text]:
        """Of the same."""

    def lines(self, code: bytes) -> list[Line] | None:
        """The statements, evenly spaced and without comments except gaps; None if they do not parse."""


def leaves(root: Node, strings: Collection[str], comments: Collection[str]) -> Iterator[Token]:
    """The tokens of a tree, a string literal being one."""
    pending = [root]
    while pending:
        node = pending.pop()
        kind = node.type
        if node.child_count and kind not in strings:
            pending += reversed(node.children)
        elif node.end_byte > node.start_byte:
            token_kind: Literal["string", "comment", "code"]
            token_kind = "string" if kind in strings else "comment" if kind in comments else "code"
            yield Token(node.start_byte, node.end_byte, token_kind, node)


def lay_out(lines: Sequence[Line], marks: Collection[int]) -> tuple[list[str], list[int]]:
    """The text of the lines, wrapped, and the numbers from 0 of those that hold a word at one of the offsets."""
    text: list[str] = []
    starts: list[int] = []
    numbers: list[int] = []
    for line in lines:
        for indent, words in _wrap(line.words, INDENT * line.depth):
            starts.append(words[0].start)
            numbers.append(len(text))
            text += (indent + _join(words)).split("\n")
    return text, sorted({numbers[bisect_right(starts, mark) - 1] for mark in marks})


def _join(words: Sequence[Word]) -> str:
    return words[0].text + "".join([" " * word.is_spaced + word.text for word in words[1:]])


def _wrap(words: Sequence[Word], indent: str) -> Iterator[tuple[str, Sequence[Word]]]:
    continuation = indent + 2 * INDENT
    while True:
        column, best = len(indent), 0
        for position, word in enumerate(words):
            is_over = column > WIDTH
            if is_over and best:
                break
            worthwhile = word.break_rank and column > len(continuation) + len(INDENT)
            if position and worthwhile and (not best or word.break_rank <= words[best].break_rank):
                best = position
            column += word.is_spaced + len(word.text.partition("\n")[0])
        if column <= WIDTH or not best:
            yield indent, words
            return
        yield indent, words[:best]
        words, indent = words[best:], continuation
