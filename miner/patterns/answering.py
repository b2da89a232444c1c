"""Answers a request from the cache, or else by mining. A hit loads neither a parser nor NumPy."""

import logging
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from apimine.corpora import defaults
from apimine.errors import AmbiguousQueryError, ApimineError, NoMatchError, NoUsesError, SourcesChangedError
from apimine.index.memo import Memo
from apimine.index.scope import Scope
from apimine.patterns.answer import Answer
from apimine.patterns.request import Request

if TYPE_CHECKING:
    from apimine.index.executor import Executor
    from apimine.patterns.members import Method

FEW = 20  # uses; with fewer from the default corpora, the answer says how to add others
_REPLACED = "The corpora in apimine.toml replace the defaults: this project, the JDK and the Python environment."
_RETRIES = 2  # when files change under a query


def answer(
    request: Request,
    scope: Scope,
    start_executor: "Callable[[], Executor]",
    method: "Callable[[], Method] | None" = None,
) -> Answer:
    """`method` loads the one that the request names, if that is not the default."""
    for _ in range(_RETRIES):
        with suppress(SourcesChangedError):
            return _answer(request, scope, start_executor, method)
        scope = replace(scope)  # which lists the files anew
    return _answer(request, scope, start_executor, method)


def _answer(
    request: Request, scope: Scope, start_executor: "Callable[[], Executor]", method: "Callable[[], Method] | None"
) -> Answer:
    memo = Memo[tuple[Answer | ApimineError, list[str]]].of(scope, (request, scope))
    notes: list[str] = []
    is_kept = not request.position  # its file may lie outside the corpora, where the cache would miss an edit
    if is_kept and request.device != "gpu" and (earlier := memo.get()):
        outcome, notes = earlier
    else:
        try:
            with closing(scope), closing(start_executor()) as executor:
                outcome = _mine_or_sample(request, method and method(), scope, executor, notes)
        except (NoUsesError, AmbiguousQueryError) as error:
            outcome = error
        if is_kept:
            memo.put((outcome, notes))
        notes += memo.store.notes
    for note in notes:
        logging.getLogger("apimine").warning("%s", note)
    if isinstance(outcome, ApimineError):
        raise outcome
    return outcome


def _mine_or_sample(
    request: Request, method: "Method | None", scope: Scope, executor: "Executor", notes: list[str]
) -> Answer:
    from apimine.patterns.mining import DEFAULT, mine

    method = method or DEFAULT
    if request.uncommon or scope.corpus:
        return mine(request, method, scope, executor, notes)
    is_default = defaults.uses_defaults()
    try:
        found = mine(request, method, scope, executor, notes)
    except NoMatchError:
        raise
    except NoUsesError as nothing:
        if not is_default:
            raise NoUsesError(str(nothing), (*nothing.hints, _REPLACED)) from None
        if not request.is_confined and not request.position:
            with suppress(ApimineError), closing(replace(scope, use_sample=True)) as sample:
                found = mine(request, method, sample, executor, [])
                how = defaults.how_to_add("real", [found.language])
                return replace(found, hints=(f"{nothing}.", *nothing.hints, how))
        raise NoUsesError(str(nothing), (*nothing.hints, defaults.how_to_add("more", scope.languages))) from None
    is_thin = is_default and found.uses < FEW and not (found.narrowing or found.variants_of)
    return replace(found, hints=(*found.hints, defaults.how_to_add("more", [found.language]))) if is_thin else found
