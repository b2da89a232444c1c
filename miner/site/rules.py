"""Finds the usages that the `[[site.example]]` rules of apimine.toml name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from apimine.index.uses import Usage
from apimine.languages.base import File
from apimine.patterns.description import Described
from apimine.site.naming import UseNames
from apimine.site.settings import CLASS_ITSELF, Rule

_SUGGESTED_NAMES = 3


class Match(NamedTuple):
    rule: Rule
    usages: list[Usage[Described]]
    is_exact: bool  # the rule names one usage by its hash, and that usage exists
    problem: str = ""  # for the maintainers


@dataclass(frozen=True)
class Rules:
    """The rules that affect one API's page."""

    own: tuple[Rule, ...] = ()
    # A call of `List.add` is also a use of `Collection.add`, so a rule that hides it on one page hides it on both.
    # These are other APIs' rules, each with the file and offset of a call that the two APIs share.
    shared: tuple[tuple[Rule, File, int], ...] = ()

    @property
    def can_hide(self) -> bool:
        return bool(self.shared) or any(rule.hide for rule in self.own)

    def matches(self, api: str, names: UseNames, copies: Sequence[Usage[Described]]) -> list[Match]:
        """`copies` are the usages that do not count, since they repeat others."""
        return [_match(rule, api, names, copies) for rule in self.own]

    def is_hidden_by_other_api(self, usage: Usage[Described]) -> bool:
        return any(
            file == usage.file and at in usage.offsets and rule.names(file.path, usage.function)
            for rule, file, at in self.shared
        )


def class_advice(rule: Rule, api: str) -> str:
    """The end of a note, for a rule that has named a class and so reached its constructor."""
    if not api.endswith(".new") or rule.api.endswith(".new"):
        return ""
    return f'; for the page of the class itself, write api = "{api.removesuffix(".new")}{CLASS_ITSELF}"'


def _match(rule: Rule, api: str, names: UseNames, copies: Sequence[Usage[Described]]) -> Match:
    found = [usage for usage in names.usages if rule.names(usage.file.path, usage.function)]
    if not found and any(rule.names(usage.file.path, usage.function) for usage in copies):
        return Match(rule, [], False, f"{rule.use} is a copy of other code that uses {api}; name the original")
    if not found:
        advice = "; name a file or file#function, since lines move" * rule.use.rpartition(":")[2].isdigit()
        return Match(rule, [], False, f"{rule.use} holds no use of {api}{advice}{class_advice(rule, api)}")
    if not rule.code:
        return Match(rule, found, False)
    if exact := [usage for usage in found if names[usage].code == rule.code]:
        return Match(rule, exact, True)
    # The call was edited. What was hidden must stay so, but a pin or a title does not guess among several calls.
    current = ", ".join(str(names[usage]) for usage in found[:_SUGGESTED_NAMES])
    current += " and others" * (len(found) > _SUGGESTED_NAMES)
    problem = f"{rule.use} is no longer a use of {api}"
    if rule.hide or len(found) == 1:
        return Match(rule, found, False, f"{problem}; the rule now applies to {current}")
    return Match(rule, [], False, f"{problem}; name one of {current}")
