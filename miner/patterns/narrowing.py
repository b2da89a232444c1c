"""Keeps the uses that have every term: `--with agg`, `--with indicator=`, or the arguments in `merge(how="left")`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from apimine.errors import NoMatchError
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence
from apimine.index.query import Query
from apimine.index.uses import Usage
from apimine.languages import LANGUAGES
from apimine.patterns.answer import Narrowing
from apimine.patterns.copies import originals
from apimine.patterns.description import Described, Describer
from apimine.patterns.finding import Found
from apimine.patterns.summary import Tally
from apimine.plural import counted
from apimine.usage.facts import ANY_VALUE, Topic
from apimine.usage.slicer import call_of
from apimine.usage.terms import Companion, Keyword, Positional, Term, parse_term, terms_in

_SUGGESTIONS = 6


class Checked(NamedTuple):
    described: Described  # just the kept calls, if there are any
    kept: tuple[int, ...]  # the positions among the usage's offsets of the calls that have every term


@dataclass(frozen=True)
class Narrower:
    """Stands in for a `Describer` in the workers."""

    terms: tuple[Term, ...]
    parameters: tuple[Term, ...]  # terms only in a language without overloads; else they name an overload
    describe: Describer

    @classmethod
    def of(cls, query: Query, texts: Sequence[str], describe: Describer) -> "Narrower":
        written, given = terms_in(query.arguments), tuple(map(parse_term, texts))
        return cls((*written, *given), (), describe) if query.parameters is None else cls(given, written, describe)

    def terms_for(self, language: str) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(self.terms if LANGUAGES[language].has_overloads else self.parameters + self.terms))

    def __call__(self, occurrence: Occurrence) -> Checked:
        terms, calls = self.terms_for(occurrence.language), occurrence.calls
        on_call = [term for term in terms if not isinstance(term, Companion)]
        if len({call.label for call in calls}) > 1:  # what is done with an object of a class stays together
            kept = calls if all(any(term.fits(call, occurrence) for call in calls) for term in on_call) else []
        else:
            kept = [call for call in calls if all(term.fits(call, occurrence) for term in on_call)]
        narrowed = occurrence._replace(calls=kept)
        if not kept or not all(term.nodes(narrowed) for term in terms if isinstance(term, Companion)):
            return Checked(self.describe(occurrence), ())
        in_order = sorted(calls, key=lambda call: call_of(call).at)
        return Checked(self.describe(narrowed), tuple(at for at, call in enumerate(in_order) if call in kept))

    def companions(self, occurrence: Occurrence) -> list[Node]:
        """What an example must show besides the call."""
        return [node for term in self.terms if isinstance(term, Companion) for node in term.nodes(occurrence)[:1]]

    def narrowed(self, found: Found[Checked]) -> tuple[Found[Described], Narrowing | None]:
        terms = self.terms_for(found.reader.view.language)
        counting = originals(found.usages, lambda checked: checked.described.facts)
        total = sum(len(usage.offsets) for usage in counting)
        kept = [_only(usage, usage.description.kept) for usage in found.usages if usage.description.kept]
        if not kept:
            everything = [_only(usage, range(len(usage.offsets))) for usage in counting]
            message = f"None of the {counted(total, 'use')} of {found.api} has {' and '.join(map(str, terms))}"
            raise NoMatchError(message, _suggestions(terms, everything))
        result: Found[Described] = replace(found, usages=kept, asked_for=self.companions)  # type: ignore[arg-type, assignment]
        return result, Narrowing(tuple(map(str, terms)), total) if terms else None


def _only(usage: Usage[Checked], positions: Sequence[int]) -> Usage[Described]:
    offsets, places = tuple(usage.offsets[at] for at in positions), tuple(usage.places[at] for at in positions)
    return usage._replace(offsets=offsets, places=places, description=usage.description.described)  # type: ignore[arg-type, return-value]


def _suggestions(terms: Sequence[Term], usages: Sequence[Usage[Described]]) -> list[str]:
    tally = Tally(usages)
    keywords = [entry.name.partition("=")[0] + "=" for entry in tally.summary().arguments if "=" in entry.name]
    calls = [entry.name for topic in (Topic.AFTER, Topic.BEFORE) for entry in tally.commonest(topic)]
    common = list(dict.fromkeys([*keywords[: _SUGGESTIONS // 2], *calls]))[:_SUGGESTIONS]
    hints = [f"`{term.name}=` takes any value." for term in terms if isinstance(term, Keyword) and term.value]
    if any(isinstance(term, Positional) for term in terms):
        hints.append(f"A name stands for any one argument, and a last `{ANY_VALUE}` or `...` for any more.")
    return [*hints, f"Common with it: {', '.join(f'`{name}`' for name in common)}."] if common else hints
