"""Folds forks, vendored copies and generated code, so that they cannot make a usage look popular."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from apimine.corpora.projects import VENDORED
from apimine.index.fingerprints import unpacked
from apimine.index.scope import is_test
from apimine.index.uses import Description, Usage
from apimine.languages.base import File

SAME_LINES = 0.75  # the share of their lines that two copies of a function have in common
SAME_FILE = 0.8  # the same for files; higher, since small ones are mostly imports and headers
TELLING_LENGTH = 8  # lines; shorter functions are often equal by chance, and are copies only in copied files
_COMPARED = 20  # earlier functions of the same name and shape


def originals(
    usages: Sequence[Usage[Description]], shape: Callable[[Description], Hashable]
) -> list[Usage[Description]]:
    """The usages that are no copy of another, in their order. Labels name snippets, so a copied one stays, marked."""
    earlier: dict[Hashable, list[Usage[Description]]] = defaultdict(list)
    copies: dict[int, File] = {}
    for position in sorted(range(len(usages)), key=lambda position: _is_secondary(usages[position])):
        usage = usages[position]
        place: Hashable = (usage.file.project, True) if usage.is_generated else usage.function
        keys = [(place, shape(usage.description)), (place, shape(usage.description), _name(usage))]
        sources = (other.file for key in keys for other in earlier[key][:_COMPARED] if is_copy(usage, other))
        if source := next(sources, None):
            copies[position] = source
        else:
            for key in keys:
                earlier[key].append(usage)
    return [
        usage._replace(copy_of=copies[position]) if position in copies else usage
        for position, usage in enumerate(usages)
        if position not in copies or usage.file.is_snippet
    ]


def _is_secondary(usage: Usage[Description]) -> tuple[bool, bool, bool]:
    return usage.file.is_snippet, not VENDORED.isdisjoint(usage.file.path.split("/")), is_test(usage.file)


def _name(usage: Usage[Description]) -> str:
    return usage.file.path.rpartition("/")[2]


def is_copy(usage: Usage[Description], other: Usage[Description]) -> bool:
    if usage.is_generated:
        return True
    is_short = usage.length < TELLING_LENGTH
    if usage.file == other.file or (is_short and _name(usage) != _name(other)):
        return False
    return _are_alike(usage.lines, other.lines, SAME_LINES) and (
        not is_short or _are_alike(usage.sketch, other.sketch, SAME_FILE)
    )


def _are_alike(checksums: bytes, other_checksums: bytes, share: float) -> bool:
    lines, others = unpacked(checksums), unpacked(other_checksums)
    return len(lines & others) >= share * max(len(lines), len(others))
