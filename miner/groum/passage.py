"""Code that was lifted out of documentation."""

from bisect import bisect_right
from typing import NamedTuple


class Passage(NamedTuple):
    """The code of one doc comment, or of one section of a page, without the prose, prompts and margins."""

    code: bytes
    starts: tuple[int, ...]  # of the pieces of `code`, in rising order
    origins: tuple[int, ...]  # where each piece starts in the file
    printed: tuple[tuple[int, int], ...] = ()  # the spans of the statements whose output the documentation shows

    def in_file(self, offset: int) -> int:
        piece = bisect_right(self.starts, offset) - 1
        return self.origins[piece] + offset - self.starts[piece]

    def is_printed(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.printed)
