"""From a query to the uses of exactly one API, or to the reason why there are none."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Generic

from apimine.errors import AmbiguousQueryError, NoUsesError
from apimine.groum.usages import Occurrence
from apimine.index.executor import Executor
from apimine.index.query import UNRESOLVED, Matcher, Query, ends_with
from apimine.index.scope import Scope, problem_notes
from apimine.index.uses import Description, Findings, Search, Usage
from apimine.index.view import View
from apimine.languages import LANGUAGES
from apimine.patterns.hints import why_none
from apimine.plural import counted


@dataclass
class Found(Generic[Description]):
    api: str
    search: Search[Description]
    usages: list[Usage[Description]]
    internal: int
    unresolved: int


def find(
    query: Query,
    scope: Scope,
    executor: Executor,
    describe: Callable[[Occurrence], Description],
    include_unresolved: bool,
    notes: list[str],
) -> Found[Description]:
    notes += problem_notes(scope.problems())
    searches = [Search(view, _matcher(query, view), describe, include_unresolved) for view in scope.views()]
    results: list[tuple[Search[Description], Findings[Description]]] = []
    # Where some language knows the name, or has it built in like `open`, the others' files need not be read.
    knowing = [search for search in searches if search.matcher.declared]
    for search in list(filter(_is_built_in, knowing)) or knowing or searches:
        findings = search.run(executor, scope.wants)
        notes += problem_notes(findings.problems)
        if findings.skipped:
            notes.append(
                f"skipped {counted(findings.skipped, 'function')} with a syntax error or nesting past the limit"
            )
        results.append((search, findings))
    api, search, findings = _choose(query, results, scope, executor)
    vague = [
        usage
        for name, found in findings.usages.items()
        if name != api and (name == UNRESOLVED or ends_with(api, name))
        for usage in found
    ]
    usages = search.in_order(findings.usages.get(api, []) + (vague if include_unresolved else []))
    unresolved = 0 if include_unresolved else findings.namesakes[UNRESOLVED] + _count(vague)
    return Found(api + search.matcher.query.overload, search, usages, findings.internal[api], unresolved)


def _choose(
    query: Query, results: list[tuple[Search[Description], Findings[Description]]], scope: Scope, executor: Executor
) -> tuple[str, Search[Description], Findings[Description]]:
    choices = [(api, search, findings) for search, findings in results for api in _apis(search.matcher, findings)]
    choices = [choice for choice in choices if choice[0] == query.name] or choices
    choices = [choice for choice in choices if "._" not in choice[0].rpartition(".")[0]] or choices  # pip._vendor.rich
    if len(choices) == 1:
        return choices[0]
    if not choices:
        hints = [hint for search, findings in results for hint in why_none(search, findings, scope, executor)]
        if not results:
            hints.append(
                f"There is no {scope.kinds} source there; name some with `--corpus`. "
                "Archives and `.jsonl` files inside a folder must be named one by one."
            )
        elif not any(search.matcher.declared for search, _ in results):
            hints += [
                f"{query} is known in {language.title()}, but there is no {language.title()} source there."
                for language in scope.languages
                if not (view := scope.view(language)).files and query.owner and view.workspace.lookup(query.name)
            ]
        raise NoUsesError(scope.nothing(f"use of {query}"), hints)
    is_tie = len({api for api, _, _ in choices}) < len(choices)
    counts = {
        f"{api} --language {search.view.language}" if is_tie else api: _count(
            findings.usages.get(api) or findings.usages[UNRESOLVED]
        )
        for api, search, findings in choices
    }
    raise AmbiguousQueryError(str(query), dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))))


def _is_built_in(search: Search[Description]) -> bool:
    matcher, prelude = search.matcher, LANGUAGES[search.view.language].prelude
    return matcher.is_function and f"{prelude}.{matcher.query.name}" in matcher.declared


def _matcher(query: Query, view: View) -> Matcher:
    if not LANGUAGES[view.language].has_overloads:
        query = replace(query, parameters=None)
    return Matcher.of(query, view.workspace.lookup)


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
