"""Decides which of several APIs a short name means, or that the user has to say."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from apimine.corpora import dependencies
from apimine.corpora.files import stamp_if_any
from apimine.corpora.settings import current_project
from apimine.index.scope import Scope
from apimine.index.uses import Usage
from apimine.index.view import View

DOMINANT = 0.9  # of the uses


class Meaning(NamedTuple):
    api: str
    view: View
    usages: Sequence[Usage[Any]]

    def uses(self) -> int:
        return sum(len(usage.offsets) for usage in self.usages)

    def uses_in_project(self) -> int:
        corpora = self.view.corpora
        return sum(len(usage.offsets) for usage in self.usages if corpora[usage.file.corpus].is_current_project)


def likeliest(meanings: Sequence[Meaning], scope: Scope) -> int | None:
    """Its position. The current project decides first, unless corpora are named: by its language, then by its own
    uses, then by its dependencies. Otherwise an API needs nine tenths of the uses."""
    left = list(meanings)
    if project := None if scope.corpus or scope.use_sample else current_project(Path.cwd()):
        _watch_build_files(project, scope)
        languages = {meaning.view.language for meaning in left}
        needs = {name: dependencies.declared(name, project, scope.signatures[1]) for name in languages}
        left = [each for each in left if needs[each.view.language] or _is_written_in(each.view)] or left
        left = _dominant(left, Meaning.uses_in_project) or left
        left = [each for each in left if any(need.provides(each.api) for need in needs[each.view.language])] or left
    return meanings.index(chosen[0]) if (chosen := _dominant(left, Meaning.uses)) else None


def _dominant(meanings: Sequence[Meaning], count: Callable[[Meaning], int]) -> list[Meaning]:
    total = sum(map(count, meanings))
    return [meaning for meaning in meanings if total and count(meaning) / total >= DOMINANT]


def _is_written_in(view: View) -> bool:
    """Whether the current project has source files in the view's language."""
    return any(view.corpora[file.corpus].is_current_project for file in view.files)


def _watch_build_files(project: Path, scope: Scope) -> None:
    """A cached answer must go when a dependency is added."""
    for path in map(os.fspath, [project, *filter(Path.is_file, project.iterdir())]):
        scope.consulted[path] = stamp_if_any(path)
