"""What to mine, and the cache of finished answers. A hit loads neither a parser nor NumPy."""

import logging
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from apimine.corpora import defaults
from apimine.errors import AmbiguousQueryError, ApimineError, NoUsesError, SourcesChangedError
from apimine.index.memo import Memo
from apimine.index.scope import Scope
from apimine.patterns.answer import Answer

if TYPE_CHECKING:
    from apimine.index.executor import Executor
    from apimine.patterns.members import Method

DEVICES = ("auto", "cpu", "gpu")
FEW = 20  # uses; with fewer from the default corpora, the answer says how to add others
_REPLACED = "The corpora in apimine.toml replace the defaults: this project, the JDK and the Python environment."
_RETRIES = 2  # when files change under a query


@dataclass(frozen=True)
class Request:
    api: str
    method: str = "default"
    patterns: int | None = None
    include_unresolved: bool = False
    uncommon: bool = False  # mine just the uses that the usual answer leaves out of its patterns
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise ApimineError(f"the device must be one of {', '.join(DEVICES)}, not {self.device!r}")
        if self.patterns is not None and self.patterns < 1:
            raise ApimineError("the number of patterns must be at least 1")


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
    if request.device != "gpu" and (earlier := memo.get()):
        outcome, notes = earlier
    else:
        try:
            with closing(scope), closing(start_executor()) as executor:
                outcome = _mine_or_sample(request, method and method(), scope, executor, notes)
        except (NoUsesError, AmbiguousQueryError) as error:
            outcome = error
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
    except NoUsesError as nothing:
        if not is_default:
            raise NoUsesError(str(nothing), (*nothing.hints, _REPLACED)) from None
        try:
            with closing(replace(scope, use_sample=True)) as sample:
                found = mine(request, method, sample, executor, [])
        except ApimineError:
            raise NoUsesError(str(nothing), (*nothing.hints, defaults.how_to_add("more", scope.languages))) from None
        return replace(found, hints=(f"{nothing}.", *nothing.hints, defaults.how_to_add("real", [found.language])))
    is_thin = is_default and found.uses < FEW
    return replace(found, hints=(*found.hints, defaults.how_to_add("more", [found.language]))) if is_thin else found
