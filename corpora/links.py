"""Keeps symbolic links inside their project. Whoever wrote a project could point a link at the user's private code."""

import os
from collections.abc import Iterable
from pathlib import Path

from apimine.corpora.ignore import enclosing_checkout
from apimine.corpora.projects import BUILD_FILES

VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".bzr", ".jj", "_darcs", "CVS"})
LEADS_OUT = "it is a link that leads out of its project; to search its target, give that as a corpus"


def leaves_project(link: Path, root: Path) -> bool:
    """Whether a link in the corpus at `root` leads out of its project. One in a plain folder of the user's may."""
    project = _project_of(link, root)
    return project is not None and not _real(link).is_relative_to(project)


def _project_of(link: Path, root: Path) -> Path | None:
    """The nearest git checkout; else the outermost folder of the corpus with a build file or other version control."""
    folder = _real(link.parent)
    if checkout := folder if _holds(folder, [".git"]) else enclosing_checkout(folder):
        return checkout
    inside = (above for above in reversed(link.parents) if above.is_relative_to(root))
    return next((_real(above) for above in inside if _holds(above, VERSION_CONTROL | BUILD_FILES)), None)


def _holds(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, this does not raise on a loop
