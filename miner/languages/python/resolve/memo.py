"""A cache of function calls whose results do not depend on the order of the calls, even if they form a cycle."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")
_MISSING: Any = object()
MAX_DEPTH = 1000  # questions inside questions; past it the answer is None, which keeps long chains linear


class Memo:
    """Questions that depend on each other all get None for each other's answers, whichever is asked first.

    They are found as in Tarjan's algorithm for strongly connected components, so each is worked out once.
    """

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._open: dict[Hashable, int] = {}  # the questions whose component is incomplete, by order of asking
        self._waiting: dict[Hashable, Any] = {}  # their answers
        self._earliest = 0  # the first open question that the current one depends on
        self._depth = 0

    def get(self, compute: Callable[..., Result], *arguments: Hashable) -> Result | None:
        key = (compute, arguments)
        answer: Result = self._answers.get(key, _MISSING)
        if answer is not _MISSING:
            return answer
        if key in self._open:
            self._earliest = min(self._earliest, self._open[key])
            return None
        if self._depth >= MAX_DEPTH:
            return None
        self._depth += 1
        outer = self._earliest
        position = self._earliest = self._open[key] = len(self._open)
        try:
            answer = compute(*arguments)
        except BaseException:
            while len(self._open) > position:
                self._waiting.pop(self._open.popitem()[0], None)
            self._earliest = outer
            raise
        finally:
            self._depth -= 1
        self._waiting[key] = answer
        if self._earliest < position:
            self._earliest = min(self._earliest, outer)
            return None
        while len(self._open) > position:
            closed = self._open.popitem()[0]
            self._answers[closed] = self._waiting.pop(closed)
        self._earliest = outer
        return answer
