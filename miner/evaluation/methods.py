"""Answers a request by any method: the default, or a baseline. It loads a baseline only when that must run."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from apimine.errors import ApimineError
from apimine.index.scope import Scope
from apimine.patterns import answering
from apimine.patterns.answer import Answer
from apimine.patterns.request import Request

if TYPE_CHECKING:
    from apimine.index.executor import Executor
    from apimine.patterns.members import Method

METHODS = ("default", "codekernel", "wl", "sp", "edges", "syntax", "sequences", "text", "tokens", "one")


def answer(request: Request, scope: Scope, start_executor: "Callable[[], Executor]") -> Answer:
    def baseline() -> "Method":
        from apimine.evaluation.baselines import BASELINES

        return BASELINES[request.method]

    if request.method not in METHODS:
        raise ApimineError(f"the method must be one of {', '.join(METHODS)}, not {request.method!r}")
    return answering.answer(request, scope, start_executor, None if request.method == "default" else baseline)
