"""What to search for, what comes back, and the cache of finished searches. A hit loads no parser and no NumPy."""

import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from apimine.errors import NoUsesError
from apimine.examples.model import Listing
from apimine.index.memo import Memo
from apimine.index.scope import Scope
from apimine.patterns.answer import Example, Location

if TYPE_CHECKING:
    from apimine.index.executor import Executor

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Request:
    words: str = ""
    signature: str = ""
    limit: int = 10
    examples: int | None = None  # for how many of the results; None for all
    functions: bool = False  # find functions and snippets, not APIs
    model: str | None = None


@dataclass(frozen=True)
class ApiResult:
    api: str
    language: str
    score: float
    declaration: str  # of the overload that fits best; empty if the corpora do not declare it
    signature: str  # the same in kinds
    summary: str
    callers: int  # functions
    used_with: tuple[str, ...]
    example: Example | None


@dataclass(frozen=True)
class FunctionResult:
    name: str
    language: str
    score: float
    signature: str
    summary: str
    location: Location
    code: Listing | None


@dataclass(frozen=True)
class Results:
    request: Request
    corpora: tuple[str, ...]
    languages: tuple[str, ...]
    found: tuple[ApiResult | FunctionResult, ...]  # best first
    sampled: tuple[str, ...] = ()  # the corpora of which only some functions were read


def search(request: Request, scope: Scope, start_executor: "Callable[[], Executor]") -> Results:
    memo = Memo[tuple[Results, list[str]]].of(scope, (request, scope))
    notes: list[str] = []
    if not request.model and (earlier := memo.get()):  # a model's files can change unseen
        results, notes = earlier
    else:
        from apimine.search.answering import answer

        with closing(scope), closing(start_executor()) as executor:
            results = answer(request, scope, executor, notes)
        memo.put((results, notes))
    for note in dict.fromkeys(notes):
        logging.getLogger("apimine").warning("%s", note)
    if not results.found:
        asked = " and ".join(repr(part) for part in (request.words, request.signature) if part)
        raise NoUsesError(scope.nothing(f"{'function' if request.functions else 'API'} that matches {asked}"))
    return results
