"""Finds modules by name: in the corpora, in the user's environment and in typeshed. Nothing is imported."""

import os
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from apimine.corpora.files import read_optional, stamp_if_any
from apimine.languages.base import Environment, File, Sources
from apimine.languages.python.resolve.editable import editable_roots
from apimine.languages.python.resolve.values import Folder, Module, Mount, Root
from apimine.languages.python.syntax.declarations import EMPTY, ModuleData, declare_module
from apimine.languages.python.syntax.grammar import parse
from apimine.languages.python.syntax.terms import kind_of

_INITS = ("__init__.py", "__init__.pyi")
_stubs: dict[Path, ModuleData] = {}  # typeshed's, which all workspaces of a process share


@cache
def typeshed() -> Path:
    spec = find_spec("typeshed_client")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("typeshed-client is not installed")
    return Path(spec.origin).parent / "typeshed"


@cache
def standard_names() -> frozenset[str]:
    return frozenset(name.removesuffix(".pyi") for name in os.listdir(typeshed())) - {"VERSIONS", "__main__"}


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _declared(path: Path) -> ModuleData:
    return declare_module(parse(read(path)))


def dotted(path: str) -> str:
    """The name of the module at a path below an import root."""
    top, *rest = os.path.splitext(path)[0].removesuffix("/__init__").split("/")
    return ".".join([top.removesuffix("-stubs"), *rest])


def _on_disk(root: Mount | Path, path: str) -> Path:
    return Path(f"{root.path}{path[len(root.name) :]}") if isinstance(root, Mount) else root / path


class Modules:
    def __init__(self, sources: Sources, environment: Environment) -> None:
        self.sources = sources
        self.python_path = environment.python_path
        self._consulted, self._imports = environment.consulted, environment.imports
        self._cached = environment.cached
        self._by_file: dict[File, Module] = {}
        self._by_place: dict[tuple[Root, str, bool], Module | None] = {}
        self._by_name: dict[tuple[str, Root | None, bool], Module | None] = {}
        self._listings: dict[Path, frozenset[str]] = {}

    def of(self, file: File) -> Module:
        """The module in a file of a corpus."""
        module = self._by_file.get(file)
        if module is None:
            data = self.sources.declarations(file) or EMPTY
            module = self._module(file, data)
            if not file.is_snippet:
                self._by_file[file] = module
        return module

    def blank(self, file: File) -> Module:
        """The module in a file without its declarations: enough to name it and to follow its imports."""
        return self._module(file, EMPTY)

    def find(self, name: str, importer: Module | None = None) -> Module | None:
        top = name.partition(".")[0]
        if importer:
            self.note_import(importer, name)
        near = importer.root if importer and type(importer.root) is Folder and not importer.is_standard else None
        # Only a script's own folder, or a package's own name, comes before the standard library.
        if importer and near and top in standard_names():
            is_script = "." not in importer.name and not importer.is_package and importer.name != name
            if not (is_script or importer.name.startswith(f"{top}.")) or self._is_standard(near):
                near = None
        # If an installed package could pass on a corpus's objects, an edit there would reach files under any name.
        is_installed = bool(importer and importer.root and importer.file is None and type(importer.root) is not Folder)
        key = name, near, is_installed
        if key not in self._by_name:
            self._by_name[key] = self._search(name, top, self._roots(top, near, is_installed))
        return self._by_name[key]

    def note_import(self, importer: Module, name: str) -> None:
        self._imports.add((importer.name.partition(".")[0], name.partition(".")[0]))

    def is_in_corpora(self, top: str) -> bool:
        """Whether the corpora hide the environment's package or module of this name."""
        return any(self._has(root, f"{top}{end}") for root in self._main_roots for end in ("/__init__.py", ".py"))

    def source_of(self, stub: Module) -> Module | None:
        """The code that a stub describes, for the names that the stub leaves out."""
        if not stub.is_stub or stub.root is None:
            return None
        for root in self._standard_roots if stub.root == typeshed() else [stub.root]:
            if module := self._at(root, stub.name, stubs=False):
                return module
        return None

    def consult(self, path: Path) -> Path:
        """Notes that a file or folder outside the corpora is about to be read."""
        if (name := str(path)) not in self._consulted and not name.startswith(str(typeshed())):
            self._consulted[name] = stamp_if_any(name)
        return path

    def listing(self, folder: Path) -> frozenset[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = frozenset(os.listdir(self.consult(folder)))
            except (OSError, ValueError):
                self._listings[folder] = frozenset()
        return self._listings[folder]

    def _module(self, file: File, data: ModuleData) -> Module:
        if file.is_snippet:
            return Module("", data, None, "snippet", file)
        path = self._mounts.get(file.corpus, "") + file.path
        root = self._root_of(file.corpus, path)
        module = Module(dotted(path[len(root.prefix) :]), data, root, path, file)
        module.is_standard = module.name.partition(".")[0] in standard_names() and self._is_standard(root)
        return module

    def _search(self, name: str, top: str, roots: Iterator[Root]) -> Module | None:
        namespace = None
        for root in roots:
            if module := self._at(root, name, stubs=True):
                return module
            if namespace is None and self._has_folder(root, name.replace(".", "/")):
                namespace = Module(name, EMPTY, root, "")
            if root != typeshed() and self._has(root, f"{top}/__init__.py"):
                break  # a regular package hides the others of its name
        return namespace

    def _roots(self, top: str, near: Root | None, for_installed: bool) -> Iterator[Root]:
        if near:
            yield near
        if top in standard_names():
            yield typeshed()
            yield from self._standard_roots
            return
        yield from () if for_installed else self._main_roots
        yield from self.python_path
        yield from self._editable_roots
        yield from () if for_installed else self._nested_roots.get(top, ())

    def _at(self, root: Root, name: str, *, stubs: bool) -> Module | None:
        key = (root, name, stubs)
        if key not in self._by_place:
            top, slash, rest = name.replace(".", "/").partition("/")
            stem = f"{top}{slash}{rest}"
            if stubs:
                stems = (f"{top}-stubs{slash}{rest}", stem)
                paths = [path for stem in stems for path in (f"{stem}/__init__.pyi", f"{stem}.pyi")]
            else:
                paths = [f"{stem}/__init__.py", f"{stem}.py"]
            path = next((path for path in paths if self._has(root, path)), None)
            if path:
                self._by_place[key] = self._load(root, name, path)
            else:
                self._by_place[key] = self._at(root, name, stubs=False) if stubs else None
        return self._by_place[key]

    def _load(self, root: Root, name: str, path: str) -> Module:
        if isinstance(root, Folder):
            return self.of(self.files[root.corpus, root.prefix + path])
        file = _on_disk(root, path)
        data = _stubs.get(file) or self._cached(self.consult(file), _declared)
        if root == typeshed():
            _stubs[file] = data
        module = Module(name, data, root, path)
        module.is_standard = name.partition(".")[0] in standard_names()
        return module

    def _has(self, root: Root, path: str) -> bool:
        if isinstance(root, Folder):
            return (root.corpus, root.prefix + path) in self.files
        if isinstance(root, Mount):
            is_inside = f"{path}/".startswith((f"{root.name}/", f"{root.name}.py"))
            return is_inside and (file := _on_disk(root, path)).name in self.listing(file.parent)
        folder, _, name = path.rpartition("/")
        return path.partition("/")[0] in self.listing(root) and name in self.listing(root / folder)

    def _has_folder(self, root: Root, path: str) -> bool:
        if isinstance(root, Folder):
            return (root.corpus, root.prefix + path) in self._folders
        if isinstance(root, Mount) and root.name.startswith(f"{path}/"):
            return True  # a namespace package above it
        return self._has(root, path) and bool(self.listing(_on_disk(root, path)))

    def _is_standard(self, root: Root) -> bool:
        return self._has(root, "os.py") and self._has(root, "abc.py")

    def _is_package(self, corpus: int, folder: str) -> bool:
        return any((corpus, f"{folder}/{name}") in self.files for name in _INITS)

    def _root_of(self, corpus: int, path: str) -> Folder:
        """The folder above the outermost package that holds a file; for a loose script, its own."""
        *folders, _ = path.split("/")
        if folders and (
            self._is_standard(Folder(corpus, "")) or any(self._has(root, path) for root in self.python_path)
        ):
            start = folders.index("site-packages") + 1 if "site-packages" in folders else 0
            return Folder(corpus, "".join(f"{folder}/" for folder in folders[:start]))
        start = len(folders)
        for position in range(len(folders)):
            if self._is_package(corpus, "/".join(folders[: position + 1])):
                start = self._namespace_start(corpus, folders[: position + 1])
                break
        return Folder(corpus, "".join(f"{folder}/" for folder in folders[:start]))

    def _namespace_start(self, corpus: int, folders: list[str]) -> int:
        """Where a package's name starts. Its own imports tell `google/cloud/storage` from `src/storage`."""
        init = self.files.get((corpus, "/".join([*folders, "__init__.py"])))
        if init and len(folders) > 1:
            names = (self.sources.declarations(init) or EMPTY)[0]
            imported = {f"{item[2]}." for bindings in names.values() for item in bindings if kind_of(item) == "import"}
            for start in range(len(folders) - 1):
                prefix = ".".join(folders[start:]) + "."
                if any(name.startswith(prefix) for name in imported):
                    return start
        return len(folders) - 1

    @cached_property
    def _mounts(self) -> dict[int, str]:
        """A corpus that is itself a package gets its project's name as a folder."""
        inits = [file for file in self.sources.files if file.path in _INITS and not file.is_snippet]
        return {file.corpus: file.project.rpartition("/")[2] + "/" for file in inits}

    @cached_property
    def files(self) -> dict[tuple[int, str], File]:
        mounts = self._mounts
        return {
            (file.corpus, mounts[file.corpus] + file.path if file.corpus in mounts else file.path): file
            for file in self.sources.files
            if not file.is_snippet
        }

    @cached_property
    def _folders(self) -> set[tuple[int, str]]:
        folders = {(corpus, path.rpartition("/")[0]) for corpus, path in self.files}
        for corpus, folder in list(folders):
            while (folder := folder.rpartition("/")[0]) and (corpus, folder) not in folders:
                folders.add((corpus, folder))
        return folders

    @cached_property
    def _main_roots(self) -> list[Root]:
        corpora = sorted({corpus for corpus, _ in self._folders})
        return [
            Folder(corpus, prefix)
            for corpus in corpora
            for prefix in (("", "src/") if (corpus, "src") in self._folders else ("",))
        ]

    @cached_property
    def _editable_roots(self) -> list[Root]:
        def text(path: Path) -> str:
            return read_optional(self.consult(path))

        return [root for site in self.python_path for root in editable_roots(site, self.listing(site), text)]

    def editable_packages(self) -> list[str]:
        return [root.name.replace("/", ".") for root in self._editable_roots if isinstance(root, Mount)]

    @cached_property
    def _standard_roots(self) -> list[Root]:
        return [root for root in (*self._main_roots, *self.python_path) if self._is_standard(root)]

    @cached_property
    def _nested_roots(self) -> dict[str, list[Root]]:
        """For each outermost package deeper in a corpus, the folders that hold one of its name."""
        packages = {place for place in self._folders if self._is_package(*place)}
        roots: dict[str, list[Root]] = {}
        for corpus, folder in sorted(packages):
            parent, _, name = folder.rpartition("/")
            while parent and (corpus, parent) not in packages:
                parent = parent.rpartition("/")[0]
            if not parent and name != folder:
                roots.setdefault(name, []).append(Folder(corpus, folder.removesuffix(name)))
        return roots
