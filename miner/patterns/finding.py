"""From a query to the uses of exactly one API, or to the reason why there are none."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, Self

from apimine.errors import AmbiguousQueryError, NoUsesError
from apimine.index.executor import Executor
from apimine.index.locating import Located
from apimine.index.losses import Losses
from apimine.index.query import UNRESOLVED, Matcher, Query, ends_with
from apimine.index.scope import Scope, problem_notes
from apimine.index.uses import Describe, Description, Findings, Usage, UseReader, find_usages
from apimine.index.view import View
from apimine.languages import LANGUAGES
from apimine.patterns.hints import why_none


@dataclass
class Found(Generic[Description]):
    api: str
    reader: UseReader
    usages: list[Usage[Description]]
    internal: int
    unresolved: int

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
    """Of one language."""

    reader: UseReader
    located: Located
    findings: Findings[Any]


def find(
    query: Query,
    scope: Scope,
    executor: Executor,
    describe: Describe[Description],
    include_unresolved: bool,
    notes: list[str],
) -> Found[Description]:
    notes += problem_notes(scope.problems())
    readers = [UseReader(view, _matcher(query, view, include_unresolved)) for view in scope.views()]
    results = []
    # Where some language knows the name, or has it built in like `open`, the others' files need not be read.
    knowing = [reader for reader in readers if reader.matcher.declared]
    for reader in list(filter(_is_built_in, knowing)) or knowing or readers:
        located, findings = find_usages(reader.view, reader.matcher, describe, scope.wants, executor)
        notes += problem_notes(located.problems)
        if skipped := (located.losses + Losses(findings.skipped)).note():
            notes.append(skipped)
        results.append(_Result(reader, located, findings))
    api, (reader, located, findings) = _choose(query, results, scope, executor)
    return Found.of(api, reader, findings, located.namesakes[UNRESOLVED])


def _choose(query: Query, results: list[_Result], scope: Scope, executor: Executor) -> tuple[str, _Result]:
    choices = [(api, result) for result in results for api in _apis(result.reader.matcher, result.findings)]
    choices = [choice for choice in choices if choice[0] == query.name] or choices
    choices = [choice for choice in choices if "._" not in choice[0].rpartition(".")[0]] or choices  # pip._vendor.rich
    if len(choices) == 1:
        return choices[0]
    if not choices:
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
        raise NoUsesError(scope.nothing(f"use of {query}"), hints)
    is_tie = len({api for api, _ in choices}) < len(choices)
    counts = {
        f"{api} --language {reader.view.language}" if is_tie else api: _count(
            findings.usages.get(api) or findings.usages[UNRESOLVED]
        )
        for api, (reader, _, findings) in choices
    }
    raise AmbiguousQueryError(str(query), dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))))


def _is_built_in(reader: UseReader) -> bool:
    matcher, prelude = reader.matcher, LANGUAGES[reader.view.language].prelude
    return matcher.is_function and f"{prelude}.{matcher.query.name}" in matcher.declared


def _matcher(query: Query, view: View, include_unresolved: bool) -> Matcher:
    if not LANGUAGES[view.language].has_overloads:
        query = replace(query, parameters=None)
    return replace(Matcher.of(query, view.workspace.lookup), include_unresolved=include_unresolved)


def _apis(matcher: Matcher, findings: Findings[Description]) -> list[str]:
    """The distinct APIs found. A class name that its file never imports may stand for any of the qualified ones."""
    names = [api for api in findings.usages if api]
    if not names and UNRESOLVED in findings.usages:
        return [min(matcher.declared) if len(matcher.declared) == 1 else matcher.query.name]

    def is_vague(api: str) -> bool:
        is_bare = api not in matcher.declared and api.count(".") < 2 and api[0].isupper()
        return is_bare and any(other != api and ends_with(other, api) for other in names)

    return [api for api in names if not is_vague(api)]


def _count(usages: Iterable[Usage[Description]]) -> int:
    return sum(len(usage.offsets) for usage in usages)
