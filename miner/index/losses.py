"""Counts the code that an analysis had to skip, and words the note that tells the user where it is."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from apimine.plural import counted

_NAMED_PLACES = 5


@dataclass
class Losses:
    functions: int = 0
    places: list[tuple[str, int]] = field(default_factory=list)  # paths and lines

    def add(self, path: str, functions: int, lines: Iterable[int]) -> None:
        self.functions += functions
        self.places += [(path, line) for line in lines]

    def __add__(self, other: "Losses") -> "Losses":
        return Losses(self.functions + other.functions, self.places + other.places)

    def note(self) -> str:
        """Empty if nothing was skipped."""
        if self.functions:
            count = counted(self.functions, "function")
            return f"skipped {count} with a syntax error or nesting past the limit{self._where()}"
        return f"skipped code that the parser rejects{self._where()}" if self.places else ""

    def _where(self) -> str:
        named = ", ".join(f"{path}:{line}" for path, line in sorted(self.places)[:_NAMED_PLACES])
        more = len(self.places) - _NAMED_PLACES
        return f", at {named}" * bool(named) + f" and {more:,} more" * (more > 0)
