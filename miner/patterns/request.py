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

METHODS = ("default", "codekernel", "wl", "sp", "edges", "syntax", "sequences", "text", "tokens", "one")
DEVICES = ("auto", "cpu", "gpu")
FEW = 20  # uses; with fewer from the default corpora, the answer says how to add others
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
        for name, value, allowed in (("method", self.method, METHODS), ("device", self.device, DEVICES)):
            if value not in allowed:
                raise ApimineError(f"the {name} must be one of {', '.join(allowed)}, not {value!r}")
        if self.patterns is not None and self.patterns < 1:
            raise ApimineError("the number of patterns must be at least 1")


def answer(request: Request, scope: Scope, start_executor: "Callable[[], Executor]") -> Answer:
    for _ in range(_RETRIES):
        with suppress(SourcesChangedError):
            return _answer(request, scope, start_executor)
        scope = replace(scope)  # which lists the files anew
    return _answer(request, scope, start_executor)


def _answer(request: Request, scope: Scope, start_executor: "Callable[[], Executor]") -> Answer:
    memo = Memo[tuple[Answer | ApimineError, list[str]]](scope, (request, scope))
    notes: list[str] = []
    if request.device != "gpu" and (earlier := memo.get()):
        outcome, notes = earlier
    else:
        try:
            with closing(scope), closing(start_executor()) as executor:
                outcome = _mine_or_sample(request, scope, executor, notes)
        except (NoUsesError, AmbiguousQueryError) as error:
            outcome = error
        memo.put((outcome, notes))
        notes += memo.store.notes
    for note in notes:
        logging.getLogger("apimine").warning("%s", note)
    if isinstance(outcome, ApimineError):
        raise outcome
    return outcome


def _mine_or_sample(request: Request, scope: Scope, executor: "Executor", notes: list[str]) -> Answer:
    from apimine.patterns.mining import mine

    if request.uncommon or scope.corpus:
        return mine(request, scope, executor, notes)
    is_default = defaults.uses_defaults()
    try:
        found = mine(request, scope, executor, notes)
    except NoUsesError as nothing:
        if not is_default:
            raise NoUsesError(str(nothing), (*nothing.hints, defaults.REPLACED)) from None
        try:
            with closing(replace(scope, use_sample=True)) as sample:
                found = mine(request, sample, executor, [])
        except ApimineError:
            raise NoUsesError(str(nothing), (*nothing.hints, _how_to_add("more", scope.languages))) from None
        return replace(found, hints=(f"{nothing}.", *nothing.hints, _how_to_add("real", [found.language])))
    is_thin = is_default and found.uses < FEW
    return replace(found, hints=(*found.hints, _how_to_add("more", [found.language]))) if is_thin else found


def _how_to_add(kind: str, languages: list[str]) -> str:
    starters = " ".join(f"starter:{language}" for language in languages)
    return f"To search {kind} code, pass `--corpus PATH` or run `apimine corpus add {starters}`."
