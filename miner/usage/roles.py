"""What a node of a slice can say about a usage."""

from enum import IntEnum, auto
from typing import NamedTuple


class Subject(IntEnum):
    """The part of the call that a step was reached through."""

    CALL = 0
    RECEIVER = auto()
    ARGUMENT = auto()
    RESULT = auto()
    SURROUNDINGS = auto()


class Role(IntEnum):
    """How a step relates to its parent in the slice. Each comment gives a typical name of such a step."""

    # The call itself.
    METHOD = 0  # `read`; the root of a slice
    ARITY = auto()  # `2`, `unpacked`, `reference`
    OVERLOAD = auto()  # `read(char[])`
    POSITION = auto()  # `1`; the argument's value hangs below it
    KEYWORD = auto()  # `check=`; the same
    REPEATED = auto()  # the method is called again on the same object
    AGAIN = auto()  # `after`, `FINALLY`: the API is called on another object
    WRAPS = auto()  # the function has the API's name
    DISCARDED = auto()  # nothing uses the result
    # Where a value comes from.
    SOURCE = auto()  # `parameter`, `field`, `string`, `call`
    TYPE = auto()  # `byte[]`
    LITERAL = auto()  # `0`, `"UTF-8"`
    LITERAL_PART = auto()  # `%s`, `select`
    CONSTANT = auto()  # `Calendar.YEAR`
    MADE_BY = auto()  # `Paths.get`
    COMPUTED_BY = auto()  # `+`, `index`
    MADE_WITH = auto()  # `2`: how many arguments the maker takes
    # What becomes of a value.
    CALLED_BEFORE = auto()  # `setInt`
    CALLED_AFTER = auto()  # `close`
    ATTRIBUTE = auto()  # `length`
    PASSED_TO = auto()  # `append`
    OPERAND_OF = auto()  # `-`, `each`
    COMPARED = auto()  # `==`
    CAST_TO = auto()  # `String`
    DECIDES = auto()  # `IF`, `LOOP`
    ENDS_IN = auto()  # `RETURN`, `WITH`
    STORED = auto()  # `field`; `back`, as in `x = f(x)`
    # Control flow.
    INSIDE = auto()  # `LOOP`, `FINALLY`, `SYNCHRONIZED`
    CATCHES = auto()  # `NumberFormatException`
    FINALLY = auto()  # a `finally` clause follows the call
    TESTS = auto()  # `exists`: a call or operator in a condition
    DOES = auto()  # `THROW`, `interrupt`: what a branch, handler, loop or lambda does
    NEAR_BEFORE = auto()  # `Class.forName`: a call close by, with or without data flow
    NEAR_AFTER = auto()
    # The author's words.
    FUNCTION = auto()  # `__exit__`, `<short>`
    CLASS = auto()  # the class or module that holds the function
    FUNCTION_WORD = auto()
    CLASS_WORD = auto()
    NAME_WORD = auto()  # of a variable or of a called name
    LINE_WORD = auto()  # in the call's statement
    NEAR_WORD = auto()  # in the lines and comments around it


class Step(NamedTuple):
    """A node of a slice, such as: the result is passed to `append`."""

    subject: Subject
    role: Role
    name: str
    is_local: bool = False  # the name is the calling project's own, which means nothing to other readers


# Steps that are the author's words or the place of the call, and stand for no code.
WORD_ROLES = frozenset(role for role in Role if role >= Role.FUNCTION)
