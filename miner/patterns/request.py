"""What to mine."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from apimine.errors import ApimineError

DEVICES = ("auto", "cpu", "gpu")
_POSITION = re.compile(r"(.+?):([0-9]{1,9})(?::([0-9]{1,9}))?:?")


class Position(NamedTuple):
    path: str
    line: int
    column: int | None


@dataclass(frozen=True)
class Request:
    api: str  # or `FILE:LINE[:COLUMN]`
    method: str = "default"
    patterns: int | None = None
    include_unresolved: bool = False
    uncommon: bool = False  # mine just the uses that the usual answer leaves out of its patterns
    device: str = "auto"
    terms: tuple[str, ...] = ()  # keep the uses that have all of these
    pattern: int | None = None  # mine just the uses of the pattern with this number
    is_confined: bool = False  # read no code but that of the corpora: no other file, and not the sample

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise ApimineError(f"the device must be one of {', '.join(DEVICES)}, not {self.device!r}")
        if self.patterns is not None and self.patterns < 1:
            raise ApimineError("the number of patterns must be at least 1")
        if self.pattern is not None and self.pattern < 1:
            raise ApimineError("patterns are numbered from 1")

    @property
    def position(self) -> Position | None:
        """The place in a file, if the request names one instead of an API."""
        found = _POSITION.fullmatch(self.api.strip())
        return Position(found[1], int(found[2]), int(found[3]) if found[3] else None) if found else None
