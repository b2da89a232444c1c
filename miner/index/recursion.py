"""Lets analysis follow deep syntax trees."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

RECURSION_LIMIT = 30_000  # real syntax trees nest 3,000 deep, at several Python frames a level


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
