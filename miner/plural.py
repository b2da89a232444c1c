from collections.abc import Sequence

_NAMED = 8


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun + 's'}"


def first_few(names: Sequence[str]) -> list[str]:
    """For a list in a sentence. A starter list alone has dozens of corpora."""
    return list(names) if len(names) <= _NAMED + 1 else [*names[:_NAMED], f"and {len(names) - _NAMED:,} more"]
