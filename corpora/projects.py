"""Tells which project a file in a tree belongs to, and under what licence."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple

from apimine.corpora.base import CorpusError

BUILD_FILES = frozenset(
    {"pom.xml", "build.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}
    | {"MODULE.bazel", "WORKSPACE", "pyproject.toml", "setup.py", "setup.cfg"}
)
_PACKAGE_FILES = frozenset({"METADATA", "PKG-INFO", "RECORD", "top_level.txt"})
_DESCRIPTIONS = BUILD_FILES | _PACKAGE_FILES
_LICENCE_STARTS = ("licen", "copying", "unlicense")
_LICENCE_FILE = r"(?i)(licen[sc]e|copying|unlicense)([-_][\w-]+(\.\d)?)?(\.(txt|md|rst|lesser|apache2?|bsd|mit))?"
VENDORED = frozenset(
    {"vendor", "_vendor", "vendored", "_vendored", "third_party", "thirdparty", "extern", "external", "shaded"}
)
_ROOT_FILES = BUILD_FILES | {"PKG-INFO"}
_UNPACKED = re.compile(r"[A-Za-z][^/]*(?:[-_][vV]?\d+\.\d[^/]*|-main|-master)/$")  # `shop-1.2/`, `shop-main/`
_LIKELY, _CERTAIN = 1, 2
_NOT_FOLDERS = (".py", ".java", ".ipynb")
_SITE_FOLDERS = ("site-packages/", "dist-packages/")


class Project(NamedTuple):
    name: str
    root: str  # every folder here is "" or ends in a slash
    metadata: str | None = None  # the path of an installed distribution's metadata


def describes_project(name: str) -> bool:
    """Whether a file of this name can bear on a project's extent, version or licence."""
    return name in _DESCRIPTIONS or name.lower().startswith(_LICENCE_STARTS)


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, the root last."""
    end = len(path)
    while (end := path.rfind("/", 0, end)) >= 0:
        yield path[: end + 1]
    yield ""


class Projects:
    """The projects in a tree, given its name, a way to list a folder and a way to read a file."""

    def __init__(
        self, name: str, children: Callable[[str], Collection[str]], read: Callable[[str], bytes], location: str = ""
    ) -> None:
        self._name = name
        self._is_site = f"{location}/".endswith(_SITE_FOLDERS)
        self._read = read
        self._children = cache(children)
        self._owners = cache(self._find_owners)
        self._of_folder = cache(self._find_of_folder)
        self._boundaries = cache(self._find_boundaries)
        self._unmarked = cache(self._find_unmarked)
        self._likeness = cache(self._find_likeness)
        self._is_collection = cache(self._find_is_collection)
        self._headers = cache(self._read_headers)
        self._licences = cache(self._read_licences)

    def find(self, path: str) -> Project:
        return self._of_folder(path[: path.rfind("/") + 1]) or self._find(path)

    def _find_of_folder(self, folder: str) -> Project | None:
        """The project of all its files, unless installed packages may share it."""
        is_shared = any(self._holds_packages(above) or self._owners(above) for above in self._boundaries(folder))
        return None if is_shared else self._find(folder)

    def _find(self, path: str) -> Project:
        for folder in self._boundaries(path[: path.rfind("/") + 1]):
            if owner := self._owners(folder).get(path[len(folder) :]):
                return owner
            is_site = self._holds_packages(folder)
            if is_site or self._owners(folder):
                top, slash, _ = path[len(folder) :].partition("/")
                if owner := self._owners(folder).get(top.removesuffix(".py") + "/"):
                    return owner
                if is_site:
                    return Project(top.removesuffix(".py"), folder + top + slash)
            if ".git" in self._children(folder):
                return Project(folder[:-1] or self._name, folder)
        top, *below = path.split("/", 2)
        return self._unmarked(f"{top}/" if below else "", f"{below[0]}/" if below[1:] else "")

    def _find_boundaries(self, folder: str) -> tuple[str, ...]:
        """This folder and those above it, as far as a project can start in them."""
        return tuple(
            above
            for above in folders_above(folder)
            if self._holds_packages(above) or self._owners(above) or ".git" in self._children(above)
        )

    def _find_unmarked(self, top: str, second: str) -> Project:
        """Unless the whole tree is one project, a folder one or two levels down is one if it looks like it."""
        if top and self._likeness("") < _CERTAIN:
            least = _CERTAIN if self._likeness("") else _LIKELY
            for folder in (top, top + second):
                if self._likeness(folder) >= least:
                    return Project(folder[:-1], folder)
            for parent, folder in ((top, top + second), ("", top)):
                if least == _LIKELY and folder != parent and self._is_collection(parent):
                    return Project(folder[:-1], folder)
        return Project(self._name, "")

    def _find_likeness(self, folder: str) -> int:
        """How much a folder looks like the root of a project."""
        names = self._children(folder)
        if not _ROOT_FILES.isdisjoint(names) or _UNPACKED.search(folder):
            return _CERTAIN
        has_mark = "src" in names or any(
            name.lower().startswith(_LICENCE_STARTS) and _is_licence(name) for name in names
        )
        return _LIKELY if has_mark and "__init__.py" not in names else 0

    def _find_is_collection(self, folder: str) -> bool:
        """Whether most of its subfolders look like projects. Then the others are taken for projects too."""
        inside = [f"{folder}{name}/" for name in self._children(folder) if not name.endswith(_NOT_FOLDERS)]
        likenesses = [self._likeness(path) for path in inside if self._children(path)]
        return 2 * sum(map(bool, likenesses)) > len(likenesses) > 2

    def is_checkout(self, project: Project) -> bool:
        return project.metadata is None and ".git" in self._children(project.root)

    def version(self, project: Project) -> str | None:
        return self._header(project.metadata, "version") if project.metadata else None

    def licence(self, path: str, project: Project, outer: Callable[[], str | None]) -> str | None:
        """From the nearest licence file, else from metadata, else from `outer` if the tree is one project."""
        for folder in folders_above(path):
            if len(folder) < len(project.root) or (project.metadata and folder == project.root):
                break
            if found := self._licences(folder):
                return _only(found)
            if folder[:-1].rpartition("/")[2] in VENDORED:
                return None
        if project.metadata:
            return self.declared_licence(project)
        return None if project.root else outer()

    def licence_in(self, *folders: str) -> str | None:
        """From the first of the folders that has a licence file."""
        return _only(next(filter(None, map(self._licences, folders)), set()))

    def _holds_packages(self, folder: str) -> bool:
        return folder.endswith(_SITE_FOLDERS) if folder else self._is_site

    def _read_licences(self, folder: str) -> set[str | None]:
        from apimine.corpora import licence

        names = [name for name in self._children(folder) if _is_licence(name)]
        return {licence.of_text(raw) for name in names if (raw := self._read_if_possible(folder + name))}

    def declared_licence(self, project: Project) -> str | None:
        from apimine.corpora import licence

        if (metadata := project.metadata) is None:
            return None
        if declared := self._header(metadata, "license-expression"):
            return licence.expression(declared)
        classifiers = [value for key, value in self._headers(metadata) if key == "classifier"]
        named = [value.rpartition("::")[2] for value in classifiers if value.startswith("License ::")]
        if len(named) > 1:
            return None
        folder = next(folders_above(metadata))
        return licence.of_name(self._header(metadata, "license") or "".join(named)) or self.licence_in(
            folder + "licenses/", folder
        )

    def _find_owners(self, folder: str) -> dict[str, Project]:
        """For a folder with installed distributions: the owner of each file, or of each top-level "name/"."""
        owners: dict[str, Project] = {}
        for child in sorted(name for name in self._children(folder) if name.endswith((".dist-info", ".egg-info"))):
            info, name = f"{folder}{child}/", child.rpartition(".")[0].partition("-")[0]
            if child.endswith(".dist-info"):
                paths = [row.rsplit(",", 2)[0].strip('"') for row in self._lines(info + "RECORD")]
                owners |= dict.fromkeys(paths, Project(name, folder, info + "METADATA"))
            elif self._holds_packages(folder):  # elsewhere it is a build's leftover
                paths = [top + "/" for top in self._lines(info + "top_level.txt")]
                owners |= dict.fromkeys(paths, Project(name, folder, info + "PKG-INFO"))
        return owners

    def _header(self, metadata: str, wanted: str) -> str | None:
        return next((value for key, value in self._headers(metadata) if key == wanted), None)

    def _read_headers(self, metadata: str) -> list[tuple[str, str]]:
        from email.parser import HeaderParser

        message = HeaderParser().parsestr("\n".join(self._lines(metadata)))
        return [(key.lower(), str(value).strip()) for key, value in message.items()]

    def _lines(self, path: str) -> list[str]:
        return self._read_if_possible(path).decode(errors="replace").splitlines()

    def _read_if_possible(self, path: str) -> bytes:
        try:
            return self._read(path)
        except CorpusError:
            return b""


def _is_licence(name: str) -> bool:
    return re.fullmatch(_LICENCE_FILE, name) is not None


def _only(licences: set[str | None]) -> str | None:
    return next(iter(licences)) if len(licences) == 1 else None
