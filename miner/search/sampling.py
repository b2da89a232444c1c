"""Which files of a corpus search reads. Resolving calls takes most of the time, and a sample shows what is popular."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate

from apimine.corpora.files import digest
from apimine.index.scope import is_test
from apimine.index.view import View
from apimine.languages.base import File

CALLER_BYTES = 20_000_000  # of one corpus
_LARGEST_CALLER = 100_000  # bytes; larger files are often generated, and would crowd a sample
# Of a big collection of projects, such as an environment's packages, only a share of each gives functions.
MANY_PROJECTS = 20
BIG_CORPUS = 50_000_000
PROJECT_SHARE = 1_000_000

_PLATFORM_MODULE = re.compile(rb"^module (?:java|jdk)\.", re.MULTILINE)
_EXPORT = re.compile(rb"^[ \t]*+exports\s++([\w.]++)\s*+;", re.MULTILINE)


def for_callers(view: View, files: Sequence[File]) -> set[File]:
    """Projects and top folders take turns, since small ones often use what no large one does."""
    if sum(map(view.size, files)) <= CALLER_BYTES:
        return set(files)
    small = [file for file in files if view.size(file) <= _LARGEST_CALLER]
    turns = _turns(view, small, lambda file: (file.project, file.path.partition("/")[0]))
    in_turn = sorted(turns, key=turns.__getitem__)
    totals = accumulate(map(view.size, in_turn))
    return {file for file, total in zip(in_turn, totals, strict=True) if total <= CALLER_BYTES}


def for_functions(view: View, files: Sequence[File]) -> set[File]:
    if len({file.project for file in files}) < MANY_PROJECTS or sum(map(view.size, files)) < BIG_CORPUS:
        return set(files)
    return {file for file, turn in _turns(view, files, lambda file: file.project).items() if turn < PROJECT_SHARE}


def _turns(view: View, files: Sequence[File], part_of: Callable[[File], Hashable]) -> dict[File, int]:
    """The bytes of its part that come before each file, in a fixed shuffle with the tests last."""
    turns, spent = {}, Counter[Hashable]()
    for file in sorted(files, key=lambda file: (is_test(file), digest(file.path))):
        turns[file] = spent[part_of(file)]
        spent[part_of(file)] += view.size(file)
    return turns


def for_documentation(view: View, files: Sequence[File]) -> set[File]:
    """Not tests, nor the packages that the JDK's modules keep to themselves, which are two thirds of its source."""
    exported: dict[str, set[str]] = {}
    for file in (file for file in view.files if file.corpus == files[0].corpus):
        root, _, name = file.path.rpartition("/")
        if name == "module-info.java" and _PLATFORM_MODULE.search(code := view.text(file)):
            exported[f"{root}/"] = {f"{root}/{name.decode().replace('.', '/')}" for name in _EXPORT.findall(code)}
    roots, folders = tuple(exported), set[str]().union(*exported.values())
    return {
        file
        for file in files
        if not is_test(file) and (not file.path.startswith(roots) or file.path.rpartition("/")[0] in folders)
    }
