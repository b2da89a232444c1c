"""Decides which files .gitignore leaves out. As in git, a tracked file is never ignored."""

import os
import re
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from apimine.corpora.checkout import Checkout
from apimine.corpora.files import read_optional

_MAX_WILDCARDS = 6  # matching time can grow as the name's length to this power
ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})


class Rule(NamedTuple):
    base: int  # the length of the path of the folder that holds the rule, with its slash
    pattern: re.Pattern[str]
    ignores: bool
    only_folders: bool


Rules = tuple[Rule, ...]  # the one that takes precedence comes first


class Ignores(NamedTuple):
    """What is ignored in one folder. Paths are absolute, with forward slashes."""

    rules: Rules = ()
    checkout: Checkout | None = None
    only_tracked: bool = False  # the folder is ignored itself, and entered for its tracked files

    def with_files_of(self, folder: str, names: Container[str]) -> "Ignores":
        """Adds the folder's own .gitignore. A checkout starts afresh."""
        found = _of_checkout(Path(folder)) if ".git" in names else self
        # An environment ignores all of itself, but it is only entered when the user has named it.
        if ".gitignore" in names and not any(marker in names for marker in ENVIRONMENT_MARKERS):
            return found._replace(rules=_read_rules(folder) + found.rules)
        return found

    def enter(self, folder: str) -> "Ignores | None":
        """The state inside a subfolder, or None if all of it is ignored."""
        if not self._matches(folder, is_folder=True):
            return self
        if self.checkout is None:
            # An unpacked download has no list of tracked files. But unlike build output, a package named
            # `build` or `target` holds its source files directly.
            return self if _is_package(folder) else None
        return self._replace(only_tracked=True) if self.checkout.tracks(folder) else None

    def skips(self, file: str) -> bool:
        return self._matches(file, is_folder=False) and not (self.checkout and self.checkout.tracks(file))

    def _matches(self, path: str, *, is_folder: bool) -> bool:
        if self.only_tracked:
            return True
        for base, pattern, ignores, only_folders in self.rules:
            if is_folder or not only_folders:
                match = pattern.search(path[base:])
                # pathspec captures a group when only a parent matched, and parents have had their turn.
                if match and match.lastindex is None:
                    return ignores
        return False


def ignores_above(path: Path) -> Ignores:
    """What the checkout above a folder ignores inside it. A checkout that ignores the whole folder has no say."""
    root = next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)
    if root is None or root == path:
        return Ignores()
    ignores, folder = _of_checkout(root), root
    for name in path.relative_to(root).parts:
        ignores = ignores._replace(rules=_read_rules(folder.as_posix()) + ignores.rules)
        folder /= name
        if (inside := ignores.enter(folder.as_posix())) is None:
            return Ignores()
        ignores = inside
    # A folder that the user names is always searched.
    return Ignores(checkout=ignores.checkout) if ignores.only_tracked else ignores


def enclosing_checkout(path: Path) -> Path | None:
    """The root of the checkout that a folder is a part of."""
    checkout = ignores_above(path).checkout
    return checkout.root if checkout else None


def _of_checkout(root: Path) -> Ignores:
    return Ignores(_read_rules(root.as_posix(), ".git/info/exclude"), Checkout(root))


def _is_package(folder: str) -> bool:
    try:
        return any(name == "__init__.py" or name.endswith(".java") for name in os.listdir(folder))
    except OSError:
        return False


def _read_rules(folder: str, file: str = ".gitignore") -> Rules:
    lines = read_optional(f"{folder}/{file}").splitlines()
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    if not lines:
        return ()
    from pathspec import GitIgnoreSpec

    rules = []
    for line in reversed(lines):
        if len(re.findall(r"\*+", line)) > _MAX_WILDCARDS:
            continue
        only_folders = line.rstrip().endswith("/")
        try:
            (parsed,) = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if only_folders else line]).patterns
        except (ValueError, re.error):
            continue  # for git too, an invalid pattern matches nothing
        if parsed.regex is not None and parsed.include is not None:
            rules.append(Rule(len(folder.rstrip("/")) + 1, parsed.regex, parsed.include, only_folders))
    return tuple(rules)
