"""Tells the project's own logic from what an example may show."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence

from apimine.groum import form
from apimine.languages.style import Style, Welcome
from apimine.patterns.examples.outline import operator_of, parts, walk
from apimine.patterns.kinship import Library

_NAMING_TYPES = ("instanceof", "array", "list", "other")  # operations whose own text may name a type
_WORD = re.compile(rb"\w*")
_LONGEST_MOVED = 120  # bytes


class Relevance:
    def __init__(
        self,
        code: bytes,
        mentions: Sequence[form.Mention],
        style: Style,
        welcome: Welcome,
        library: Library,
        needed: Collection[form.Expression],
        related: Collection[form.Expression],
    ) -> None:
        self.code = code
        self.style = style
        self.welcome = welcome
        self.library = library
        self.needed = needed  # what stays whatever its origin, even from inside project logic
        self.related = related  # all that has to do with the usage
        self._mentions = sorted(mentions, key=lambda mention: mention.start)
        self._noise: dict[form.Expression, bool] = {}

    def mentions_in(self, start: int, end: int) -> list[form.Mention]:
        first, last = (bisect_left(self._mentions, at, key=lambda mention: mention.start) for at in (start, end))
        return self._mentions[first:last]

    def is_foreign(self, start: int, end: int) -> bool:
        """Whether this text names something that another project would not have."""
        return any(not self.welcome(mention.name, mention.origin) for mention in self.mentions_in(start, end))

    def needs_its_class(self, call: form.Call) -> bool:
        word = _WORD.match(self.code, call.at)
        return word is not None and word[0] in self.style.class_words

    def holds_needed(self, expression: form.Expression) -> bool:
        return any(expression.start <= item.start and item.end <= expression.end for item in self.needed)

    def is_noise(self, expression: form.Expression) -> bool:
        """Whether the expression is project logic, or merely works on the results of some."""
        if expression not in self._noise:
            self._noise[expression] = expression not in self.needed and self._judge(expression)
        return self._noise[expression]

    def _judge(self, expression: form.Expression) -> bool:
        match expression:
            case form.Call() if self.needs_its_class(expression):
                return True
            case form.Call(passes_on=value) if value:
                return self.is_noise(value)
            case form.Access(target=target, receiver=form.Access() as holder) if _is_dynamic(target, holder.target):
                return self.is_noise(holder)
            case form.Call(target=target, receiver=receiver) | form.Access(target=target, receiver=receiver):
                if not self._may_use(target):
                    return True
                if receiver is None:
                    name_end = expression.at if isinstance(expression, form.Call) else expression.start
                    return self.is_foreign(expression.start, name_end + 1)
                return expression not in self.related and self.is_noise(receiver)
            case form.Constant(kind="class"):
                return self.is_foreign(expression.start, expression.end)
            case form.Operation(operator=operator, operands=operands) if operator in _NAMING_TYPES:
                is_definition = bool(operands) and isinstance(operands[-1], form.Closure)
                edges = [expression.start, *(at for part in operands for at in (part.start, part.end)), expression.end]
                return not is_definition and any(map(self.is_foreign, edges[::2], edges[1::2]))
            case form.Operation() | form.Conditional() if operator_of(expression) not in ("each", "enter", "caught"):
                computed = [part for part in parts(expression) if not isinstance(part, form.Constant)]
                is_value = operator_of(expression) not in ("spread", "dict", "part")
                return is_value and bool(computed) and all(map(self.is_noise, computed))
        return False

    def _may_use(self, member: form.Target) -> bool:
        if member.origin == "platform" or (member.origin != "unknown" and self.library.offers(member)):
            return True
        return not member.name.startswith("_") and self.welcome(member.declared_in or member.owner, member.origin)

    def is_self_contained(self, expression: form.Expression) -> bool:
        """Whether it can be moved: it is short, reads no variable and holds no project logic."""
        return (
            expression.end - expression.start < _LONGEST_MOVED
            and b"\n" not in self.code[expression.start : expression.end]
            and not self.is_foreign(expression.start, expression.end)
            and not any(
                isinstance(part, form.Read | form.Closure) or self.is_noise(part) for part in walk([expression])
            )
        )


def _is_dynamic(field: form.Target, holder: form.Target) -> bool:
    """Whether it is a field that a known one gets at run time, like the column in `table.c.name`."""
    return field.origin == "unknown" and holder.origin != "unknown" and not field.name.startswith("_")
