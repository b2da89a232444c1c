"""The entry point, with the cache of finished searches. A hit in it loads no parser and no NumPy."""

import logging
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from apimine.corpora import dependencies
from apimine.errors import NoUsesError
from apimine.index.memo import Memo
from apimine.index.scope import Scope
from apimine.search.results import ApiResult, FunctionResult, Request, Results

if TYPE_CHECKING:
    from apimine.index.executor import Executor

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

__all__ = ["DEFAULT_MODEL", "ApiResult", "FunctionResult", "Request", "Results", "search"]


def search(request: Request, scope: Scope, start_executor: "Callable[[], Executor]") -> Results:
    declared = _declared_packages(scope)
    memo = Memo[tuple[Results, list[str]]].of(scope, (request, scope), declared)
    notes: list[str] = []
    if not request.model and (earlier := memo.get()):  # a model's files can change unseen
        results, notes = earlier
    else:
        from apimine.search.answering import answer

        with closing(scope), closing(start_executor()) as executor:
            results = answer(request, scope, declared, executor, notes)
        memo.put((results, notes))
    for note in dict.fromkeys(notes):
        logging.getLogger("apimine").warning("%s", note)
    if not results.found:
        asked = " and ".join(repr(part) for part in (request.words, request.signature) if part)
        raise NoUsesError(scope.nothing(f"{'function' if request.functions else 'API'} that matches {asked}"))
    return results


def _declared_packages(scope: Scope) -> dict[str, list[str]]:
    """By language, the packages of the current project's direct dependencies, if that project is searched."""
    projects = [corpus.folder for corpus in scope.corpora if corpus.is_current_project and corpus.folder]
    return {
        language: [
            package
            for project in projects
            for dependency in dependencies.declared(language, project, scope.signatures[1])
            for package in dependency.packages
        ]
        for language in scope.languages
    }
