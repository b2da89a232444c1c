"""Errors whose message is meant for the user."""

from collections.abc import Sequence


class ApimineError(Exception):
    """A wrong call or bad input."""


class NoUsesError(ApimineError):
    """The corpora hold no use of the API. `hints` say why, and what to try."""

    def __init__(self, message: str, hints: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.hints = tuple(hints)


class NoMatchError(NoUsesError):
    """No use is as the request asks, for a reason that more code to search would not change."""


class AmbiguousQueryError(ApimineError):
    """A short name fits several APIs. `candidates` gives each one's number of uses."""

    def __init__(self, query: str, candidates: dict[str, int]) -> None:
        super().__init__(f"{query} fits {len(candidates)} APIs; name one of them")
        self.query = query
        self.candidates = candidates

    def __reduce__(self) -> tuple[type, tuple[str, dict[str, int]]]:
        return type(self), (self.query, self.candidates)


class SourcesChangedError(ApimineError):
    """The files changed while they were being read."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to be part of a message."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
