"""Finds the source files in a folder."""

import os
import stat
from pathlib import Path

from apimine.corpora.base import CorpusError, Entry, FileListing, Problem
from apimine.corpora.checkout import Checkout
from apimine.corpora.files import as_unicode, read_start, reason, settle, stamp
from apimine.corpora.ignore import ENVIRONMENT_MARKERS, Ignores, ignores_above
from apimine.corpora.limits import MAX_FILE, max_size, too_large
from apimine.corpora.links import LEADS_OUT, VERSION_CONTROL, leaves_project
from apimine.corpora.projects import describes_project
from apimine.corpora.scripts import HEAD, may_be_script, script_suffix

# Jupyter and its language server keep older copies of notebooks and scripts in the last two.
SKIPPED_FOLDERS = VERSION_CONTROL | {"__pycache__", ".ipynb_checkpoints", ".virtual_documents"}
_SKIP_MARKERS = ENVIRONMENT_MARKERS | {".apimine-ignore"}
_NEEDS_GIT = "git is missing or cannot read the checkout's index, so committed files may be among them"


class Walk:
    """One pass over a folder: its listing, and the state of everything that provenance rests on."""

    def __init__(self, root: Path, suffixes: tuple[str, ...], skip: frozenset[str]) -> None:
        self.checkouts: list[Checkout] = []
        self.marks: list[str] = []
        self.children: dict[str, frozenset[str]] = {}  # the names in each folder, by its path inside the root
        self.scripts: dict[str, str] = {}  # the suffix that each script counts as, by its path in the listing
        self._root = root.as_posix().rstrip("/") + "/"
        self._suffixes = tuple(suffix.lower() for suffix in suffixes)
        self._skip = {self._root + name for name in skip}
        self._entries: list[Entry] = []
        self._problems: list[Problem] = []
        self._seen: set[tuple[int, int]] = set()
        self._links: list[tuple[str, Ignores]] = []
        self._newest = 0

        outer = ignores_above(root)
        self._descend(root.as_posix(), outer)
        # Links go last, so that a file keeps its real name. The list grows meanwhile.
        for link, ignores in self._links:
            self._follow(link, ignores)
        for checkout in (outer.checkout, *self.checkouts):
            if checkout and checkout.is_index_unreadable:
                self._problems.append(Problem(f"the ignored files of {as_unicode(checkout.root.name)}", _NEEDS_GIT))
        settle(self._newest)
        self.listing = FileListing(sorted(self._entries), sorted(self._problems))

    def _descend(self, top: str, ignores: Ignores) -> None:
        pending = [(top, ignores)]
        while pending:
            folder, ignores = pending.pop()
            try:
                if not self._is_new(os.stat(folder)):
                    continue
                with os.scandir(folder) as scan:
                    children = {child.name: child for child in scan}
            except OSError as error:
                if self._is_root(folder):
                    raise CorpusError(f"{as_unicode(folder)}: {reason(error)}") from error
                self._report(folder, reason(error))
                continue
            if self._is_root(folder) or not _is_left_out(folder, children):
                pending += reversed(self._scan(folder, children, ignores))

    def _scan(self, folder: str, children: dict[str, os.DirEntry[str]], ignores: Ignores) -> list[tuple[str, Ignores]]:
        """Takes a folder's files and returns its subfolders."""
        ignores = ignores.with_files_of(folder, children)
        if ".git" in children and ignores.checkout:
            self.checkouts.append(ignores.checkout)
        subfolders, prefix = [], folder.rstrip("/") + "/"
        if "".join(children).isascii():  # other names need escaping
            self.children[prefix[len(self._root) :]] = frozenset(children)
        for name in sorted(children):
            child, path = children[name], prefix + name
            if child.is_dir(follow_symlinks=False):
                if (inside := self._enter(path, ignores)) is not None:
                    subfolders.append((path, inside))
                continue
            if child.is_symlink():
                self._links.append((path, ignores))
            elif self._is_wanted(path, ignores):
                self._add(path)
            if describes_project(name):
                self._mark(path)
        return subfolders

    def _enter(self, folder: str, ignores: Ignores) -> Ignores | None:
        is_skipped = folder.rpartition("/")[2] in SKIPPED_FOLDERS or folder in self._skip
        return None if is_skipped else ignores.enter(folder)

    def _is_wanted(self, file: str, ignores: Ignores) -> bool:
        if not may_be_script(file):
            return file.lower().endswith(self._suffixes) and not ignores.skips(file)
        if suffix := script_suffix(
            file, self._suffixes, lambda _: b"" if ignores.skips(file) else read_start(file, HEAD)
        ):
            self.scripts[as_unicode(file[len(self._root) :])] = suffix
        return bool(suffix)

    def _follow(self, link: str, ignores: Ignores) -> None:
        is_folder, target = os.path.isdir(link), Path(os.path.realpath(link))
        inside = self._enter(link, ignores) if is_folder else ignores
        if inside is None or not (is_folder or self._is_wanted(link, ignores)):
            return
        if is_folder and target.is_relative_to(self._root):
            return  # it was walked, or left out on purpose
        if leaves_project(Path(link), Path(self._root)):
            self._report(link, LEADS_OUT)
        elif not is_folder:
            self._add(link)
        elif not Path(self._root).is_relative_to(target):  # a folder above would take in the neighbours
            self._descend(link, inside)

    def _add(self, path: str) -> None:
        try:
            status = os.stat(path)
        except OSError as error:
            self._report(path, reason(error))
            return
        if not stat.S_ISREG(status.st_mode):
            self._report(path, "not a regular file")
        elif status.st_size > MAX_FILE and status.st_size > max_size(path):
            self._report(path, too_large(path))
        elif self._is_new(status):
            self._newest = max(self._newest, status.st_ctime_ns)
            self._entries.append(Entry(as_unicode(path[len(self._root) :]), stamp(status), status.st_size))

    def _mark(self, path: str) -> None:
        try:
            status = os.stat(path)
        except OSError:
            return  # what cannot be read describes nothing
        self._newest = max(self._newest, status.st_ctime_ns)
        self.marks.append(f"{path} {stamp(status)}")

    def _is_new(self, status: os.stat_result) -> bool:
        identity = (status.st_dev, status.st_ino)
        new = identity not in self._seen or not status.st_ino  # some file systems number nothing
        self._seen.add(identity)
        return new

    def _is_root(self, folder: str) -> bool:
        return len(folder) <= len(self._root)

    def _report(self, path: str, why: str) -> None:
        self._problems.append(Problem(as_unicode(path[len(self._root) :]), why))


def _is_left_out(folder: str, children: dict[str, os.DirEntry[str]]) -> bool:
    is_installed_apimine = folder.endswith("/apimine") and "__init__.py" in children and "corpora" in children
    return is_installed_apimine or any(marker in children for marker in _SKIP_MARKERS)
