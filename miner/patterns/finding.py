"""From a query to the uses of exactly one API, or to the reason why there are none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, Self

from apimine.errors import AmbiguousQueryError, NoUsesError
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence
from apimine.index.executor import Executor
from apimine.index.locating import Located
from apimine.index.losses import Losses
from apimine.index.query import UNRESOLVED, Matcher, Query, ends_with
from apimine.index.scope import Scope, problem_notes
from apimine.index.uses import Describe, Description, Findings, Usage, UseReader, find_usages
from apimine.index.view import View
from apimine.languages import LANGUAGES
from apimine.languages.naming import is_internal, package_and_classes
from apimine.patterns.answer import Alternative
from apimine.patterns.hints import why_none


@dataclass
class Found(Generic[Description]):
    api: str
    reader: UseReader
    usages: list[Usage[Description]]
    internal: int
    unresolved: int
    located: Located | None = None
    alternatives: tuple[Alternative, ...] = ()
    asked_for: Callable[[Occurrence], list[Node]] | None = None  # the nodes of a use that its example must show

    @classmethod
    def of(cls, api: str, reader: UseReader, findings: Findings[Description], unresolved: int) -> Self:
        """`unresolved` counts the calls of that name whose receiver's type is unknown."""
        matcher = reader.matcher
        vague = [
            usage
            for name, found in findings.usages.items()
            if name != api and (name == UNRESOLVED or ends_with(api, name))
            for usage in found
        ]
        usages = reader.in_order(findings.usages.get(api, []) + (vague if matcher.include_unresolved else []))
        unresolved = 0 if matcher.include_unresolved else unresolved + _count(vague)
        return cls(api + matcher.query.overload, reader, usages, findings.internal[api], unresolved)


class _Result(NamedTuple):
    """Of one language, and one reading of the name."""

    reader: UseReader
    located: Located
    findings: Findings[Any]

    def usages(self, api: str) -> list[Usage[Any]]:
        return self.findings.usages.get(api) or self.findings.usages[UNRESOLVED]


def find(
    query: Query,
    scope: Scope,
    executor: Executor,
    describe: Describe[Description],
    include_unresolved: bool,
    notes: list[str],
    language: str | None = None,
) -> Found[Description]:
    notes += problem_notes(scope.problems())
    views = [view for view in scope.views() if language in (None, view.language)]
    results = []
    for reader in _readers(query, views, include_unresolved):
        located, findings = find_usages(reader.view, reader.matcher, describe, scope.wants, executor)
        notes += problem_notes(located.problems)
        if skipped := (located.losses + Losses(findings.skipped)).note():
            notes.append(skipped)
        results.append(_Result(reader, located, findings))
    choices = _choices(results)
    if not choices:
        names = (
            " or ".join(dict.fromkeys(result.reader.matcher.query.name + query.overload for result in results)) or query
        )
        raise NoUsesError(scope.nothing(f"use of {names}"), _hints(query, results, scope, executor))
    chosen, alternatives = _choose(query, choices, scope) if len(choices) > 1 else (0, ())
    api, (reader, located, findings) = choices[chosen]
    found = Found.of(api, reader, findings, located.namesakes[UNRESOLVED])
    return replace(found, located=located, alternatives=alternatives)


def _readers(query: Query, views: Sequence[View], include_unresolved: bool) -> list[UseReader]:
    """Where some language knows the name, or has it built in like `open`, the others' files need not be read."""
    readers = [UseReader(view, _matcher(query, view, include_unresolved)) for view in views]
    if knowing := [reader for reader in readers if reader.matcher.declared]:
        return list(filter(_is_built_in, knowing)) or knowing
    from apimine.patterns.aliases import spelt_out

    aliased = [
        UseReader(view, _matcher(replace(query, name=name), view, include_unresolved))
        for view in views
        for name in spelt_out(query.name, view)
    ]
    return [reader for reader in aliased if reader.matcher.declared] or aliased or readers


def _choices(results: Sequence[_Result]) -> list[tuple[str, _Result]]:
    """The APIs in use that the name can mean, the most used first."""
    by_api = {
        (api, result.reader.view.language): (api, result)
        for result in results
        for api in _apis(result.reader.matcher, result.findings)
    }
    choices = sorted(by_api.values(), key=lambda choice: (-_count(choice[1].usages(choice[0])), choice[0]))
    choices = [choice for choice in choices if choice[0] == choice[1].reader.matcher.query.name] or choices
    return [choice for choice in choices if not is_internal(choice[0].rpartition(".")[0])] or choices


def _choose(query: Query, choices: Sequence[tuple[str, _Result]], scope: Scope) -> tuple[int, tuple[Alternative, ...]]:
    """The position of the API that is likely meant, and all the others."""
    from apimine.patterns.meanings import Meaning, likeliest

    is_tie = len({api for api, _ in choices}) < len(choices)
    listed = [
        Alternative(f"{api} --language {result.reader.view.language}" if is_tie else api, _count(result.usages(api)))
        for api, result in choices
    ]
    chosen = likeliest([Meaning(api, result.reader.view, result.usages(api)) for api, result in choices], scope)
    if chosen is None:
        raise AmbiguousQueryError(str(query), dict(listed))
    return chosen, (*listed[:chosen], *listed[chosen + 1 :])


def _hints(query: Query, results: Sequence[_Result], scope: Scope, executor: Executor) -> list[str]:
    hints = [hint for result in results for hint in why_none(*result, scope, executor)]
    if not results:
        hints.append(
            f"There is no {scope.kinds} source there; name some with `--corpus`. "
            "Archives and `.jsonl` files inside a folder must be named one by one."
        )
    elif not any(result.reader.matcher.declared for result in results):
        hints += [
            f"{query} is known in {language.title()}, but there is no {language.title()} source there."
            for language in scope.languages
            if not (view := scope.view(language)).files and query.owner and view.workspace.lookup(query.name)
        ]
    return hints


def _is_built_in(reader: UseReader) -> bool:
    matcher, prelude = reader.matcher, LANGUAGES[reader.view.language].prelude
    return matcher.is_function and f"{prelude}.{matcher.query.name}" in matcher.declared


def _matcher(query: Query, view: View, include_unresolved: bool) -> Matcher:
    """The arguments play no part here, unless they name an overload. With them, a class means its constructor."""
    has_overloads, lookup = LANGUAGES[view.language].has_overloads, view.workspace.lookup
    plain = Query(query.name, query.parameters if has_overloads else None)
    # In a language with overloads, other arguments after a class's name are the elements of an annotation.
    is_construction = plain.parameters is not None if has_overloads else bool(query.arguments)
    if is_construction and {item.kind for item in lookup(query.name)} == {"class"}:
        plain = replace(plain, name=f"{query.name}.new")
    return replace(Matcher.of(plain, lookup), include_unresolved=include_unresolved)


def _apis(matcher: Matcher, findings: Findings[Description]) -> list[str]:
    """The distinct APIs found. A class name that its file never imports may stand for any of the qualified ones."""
    names = [api for api in findings.usages if api]
    if not names and UNRESOLVED in findings.usages:
        return [min(matcher.declared) if len(matcher.declared) == 1 else matcher.query.name]

    def is_vague(api: str) -> bool:
        is_bare = api not in matcher.declared and api.count(".") < 2 and not package_and_classes(api)[0]
        return is_bare and any(other != api and ends_with(other, api) for other in names)

    return [api for api in names if not is_vague(api)]


def _count(usages: Iterable[Usage[Description]]) -> int:
    return sum(len(usage.offsets) for usage in usages)
