"""The terms that narrow a query, and whether a use has one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from apimine.errors import ApimineError
from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence
from apimine.index.query import KEYWORD, Query, ends_with, split_arguments
from apimine.redaction import masks
from apimine.usage.attachments import attachments, is_attached
from apimine.usage.facts import ANY_VALUE
from apimine.usage.slicer import call_of, slice_of

_ANY = ("", "...", ANY_VALUE)
_PLACEHOLDER = re.compile(r"(?!(?:true|false|null|none)$)[a-z_]\w*|[A-Z]\d*(?:_[a-z]\w*)?")  # `path`, `X_train`
_FORWARDS, _BACKWARDS = 6, 2  # calls and operators that a value is followed through


@dataclass(frozen=True)
class Keyword:
    """`indicator=`, or `indicator=True`."""

    name: str
    value: str = ""

    def fits(self, node: Node, occurrence: Occurrence) -> bool:
        call = call_of(node)
        passed = dict(zip(call.keywords, call.arguments, strict=False))
        return self.name in passed and (not self.value or _is_value(passed[self.name], self.value, occurrence))

    def __str__(self) -> str:
        return f"{self.name}={self.value}"


@dataclass(frozen=True)
class Positional:
    """`(path, "w")`: two arguments without a keyword, of which the second is that string."""

    values: tuple[str, ...]

    def fits(self, node: Node, occurrence: Occurrence) -> bool:
        call = call_of(node)
        passed = [value for at, value in enumerate(call.arguments) if not (call.keywords and call.keywords[at])]
        is_open = self.values[-1] in _ANY
        wanted = self.values[:-1] if is_open else self.values
        return (len(passed) >= len(wanted) if is_open else len(passed) == len(wanted)) and all(
            text in _ANY or _PLACEHOLDER.fullmatch(text) or _is_value(value, text, occurrence)
            for text, value in zip(wanted, passed, strict=False)
        )

    def __str__(self) -> str:
        return f"({', '.join(self.values)})"


@dataclass(frozen=True)
class Companion:
    """Another API or member: `agg`, `Paths.get`, `BufferedReader`."""

    name: str

    def nodes(self, occurrence: Occurrence) -> list[Node]:
        """Its uses that share a value with the usage; else the ones close by that belong to no other usage."""
        groum, own = occurrence.groum, occurrence.calls
        named = [node for use, node in groum.calls.items() if self._names(use.target)]
        if len({call.label for call in own}) == 1:
            named = [node for node in named if node not in own]
        if not named:
            return []
        tied = _tied_to(own)
        if is_attached(use := call_of(own[0])):
            tied.update(each.node for each in attachments(occurrence, own[0]))
        if not tied.isdisjoint(named) or occurrence.function.is_declaration:
            return [node for node in named if node in tied]
        others = _tied_to(node for node in groum.by_api[use.target.api] if node not in own)
        close = set(slice_of(occurrence).nodes) - others
        return [node for node in named if node in close]

    def _names(self, target: form.Target) -> bool:
        owners = [target.owner, *target.supertypes]
        members = [target.api] if target.is_class else [f"{owner}.{target.name}" for owner in owners]
        return any(ends_with(name, self.name) for name in (*members, *owners))

    def __str__(self) -> str:
        return self.name


Term: TypeAlias = Keyword | Positional | Companion


def parse_term(text: str) -> Term:
    text = text.strip()
    if keyword := KEYWORD.fullmatch(text):
        return Keyword(keyword[1], "" if keyword[2] in _ANY else keyword[2])
    if (arguments := split_arguments(text)) and len(terms := terms_in(arguments)) == 1:
        return terms[0]
    try:
        if not (query := Query.parse(text.removeprefix("."))).arguments:
            return Companion(query.name)
    except ApimineError:
        pass
    raise ApimineError(f"{text[:80]!r} is no term to narrow by; write it like agg, Paths.get, indent= or indent=2")


def terms_in(arguments: Sequence[str]) -> tuple[Term, ...]:
    """What the arguments of a query ask for. A lone `...` asks for nothing."""
    positional = tuple(text for text in arguments if not KEYWORD.fullmatch(text))
    keywords = tuple(parse_term(text) for text in arguments if text not in positional)
    return keywords if all(text in _ANY for text in positional) else (Positional(positional), *keywords)


def _is_value(value: form.Expression, wanted: str, occurrence: Occurrence) -> bool:
    """A masked value equals nothing, or a query could be used to guess it."""
    if isinstance(value, form.Access) and ends_with(value.target.api, wanted):
        return True
    written = occurrence.code[value.start : value.end].decode(errors="replace")
    return _plain(written) == _plain(wanted) and not masks(occurrence, value.start, value.end)


def _plain(code: str) -> str:
    """Without quotes, which a shell takes away, and without the spaces around commas."""
    return re.sub(r"""^(["'])(.+)\1$""", r"\2", re.sub(r"\s*,\s*(?=[^\s\"']|.\w)", ",", code.replace("'", '"')))


def _tied_to(calls: Iterable[Node]) -> set[Node]:
    """What is done with the results of some calls, what makes their inputs, and what else takes those."""
    found: set[Node] = set()
    forwards = backwards = own = list(calls)
    for _ in range(_FORWARDS):
        users = {user for node in forwards for _, value in node.outputs for _, user in (*value.outputs, *value.carried)}
        forwards = list(users - found)
        found |= users
    for _ in range(_BACKWARDS):
        backwards = [maker for node in backwards for _, value in node.inputs for _, maker in value.inputs]
        found.update(backwards)
    return found | {user for node in own for _, value in node.inputs for _, user in value.outputs}
