"""What writing an example needs to know of a language."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias

from tree_sitter import Node

from apimine.groum.form import Call, Expression, Function, Origin, Span, Statement, Type, Variable

# Whether a reader outside the mined project knows the type or member that has this qualified name and origin.
IsPublic: TypeAlias = Callable[[str, Origin], bool]


class Source(Protocol):
    """The mined file, as one example quotes it. It keeps account of the names that the example uses."""

    code: bytes
    function: Function
    imports: set[str]
    local_names: set[str]  # those that mean nothing outside the mined project

    def is_public(self, name: str, origin: Origin) -> bool: ...

    def is_portable(self, span: Span) -> bool:
        """Whether the span is free of local names."""

    def quote(self, span: Span) -> str:
        """The text of the span, masked."""


class Input(NamedTuple):
    """A variable that the shown statements use but do not make."""

    variable: Variable
    value: Span | None = None  # a field's initial value, if that is to be shown
    is_receiver: bool = False  # of the API's call
    needs_own_type: bool = True  # False if the example only calls members of a public supertype on it


def set_up_note(field: Input) -> str:
    """For a comment above a field whose initial value is not all that there is to its object."""
    is_partial = field.value and field.variable.is_set_up_elsewhere
    return f"Added: other code goes on to set up {field.variable.name}" if is_partial else ""


@dataclass(frozen=True)
class Frame:
    """What must stand around the shown statements to make them whole."""

    source: Source
    parameters: Sequence[Input]
    fields: Sequence[Input]  # each after those that its value uses
    is_whole: bool  # no statement is cut
    gives_value: bool
    this: Variable | None  # if the statements use it
    base: str  # the class whose inherited members the statements call, if any
    unguarded: Sequence[tuple[Call, Sequence[Type]]]  # each shown call, with the types that shown handlers catch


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


class Style(Protocol):
    """A language package's `style.STYLE`."""

    gap: str  # stands for statements left out
    comment: str  # starts a comment that runs to the end of the line
    test_helpers: re.Pattern[bytes]  # assertions and fixtures, which mean nothing outside a test
    test_doubles: re.Pattern[bytes]  # mocks, and signs that a test expects the code to fail
    is_compiled: bool  # whether variables must be declared, and every path must return the function's value
    immutable_types: frozenset[str]  # the commonest, by their qualified names
    members_stand_alone: bool  # whether an example can be a method or a field without its class
    breaks_switch: bool  # whether `break` ends a switch, rather than the loop around it

    def is_incidental(self, statement: Statement, code: bytes) -> bool:
        """Whether an example can leave the statement out without a mark, as it does a docstring or an import."""

    def is_suspension(self, statement: Statement, code: bytes) -> bool:
        """Whether the statement hands control to the caller for a while, as `yield` does in a context manager."""

    def changed_arguments(self, call: Call) -> Sequence[Expression]:
        """Those that the call is known to fill or consume, as `read` does a buffer."""

    def standalone_start(self, statement: Statement, code: bytes) -> int:
        """Where to quote a statement from, if it is shown without what precedes it: `elif` then becomes `if`."""

    def cut(self, statements: Sequence[str], replaced: bytes, is_bare: bool) -> str:
        """Gaps and placeholders, written to replace some text; `is_bare` as `Clause` has it."""

    def jump_placeholder(self, is_throw: bool, returns: Type | None) -> str:
        """A `throw` or `return` whose value is left out."""

    def placeholder(self, type: Type | None) -> str:
        """An expression that stands for a value left out."""

    def may_catch(self, caught: Type | None, calls: Sequence[Call]) -> bool:
        """Whether a handler of this type is valid around just these calls."""

    def framed(self, frame: Frame, body: str, indent: str) -> str:
        """The statements with the function, fields and class that they need. `indent` is that of their later lines."""

    def formatted(self, code: str) -> str | None:
        """Statements or declarations, laid out as the language's users expect; None if they do not parse."""

    def needs_space_above(self, code: str) -> bool:
        """Whether a second empty line must stand between the imports and this code."""

    def import_block(self, lines: Collection[str]) -> list[str]:
        """In the usual order."""

    def tokens(self, code: bytes) -> list[Token]:
        """Of a function or of statements, even broken ones."""

    def texts(self, code: bytes) -> list[Text]:
        """Of the same."""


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
