"""Finds the corpus's classes by file name, and resolves type names through a file's package and imports."""

import re
from collections import defaultdict
from collections.abc import Iterator

from apimine.groum.form import Origin
from apimine.languages.base import File, Sources
from apimine.languages.java.resolve.classes import EMPTY, JDK, JDK_TABLE, ClassInfo, Compiled, Root
from apimine.languages.java.resolve.lazy import lazy
from apimine.languages.java.resolve.stars import inferred_supplier, listed_supplier
from apimine.languages.java.resolve.types import JavaType
from apimine.languages.java.syntax.declarations import IMPLICIT, FileRecord
from apimine.languages.java.syntax.headers import ClassRecord

MAX_SIBLINGS = 1000  # a bigger folder is not searched for a class that has no file of its own
_JDK_MODULE = re.compile(rb"^module (?:java|jdk)\.", re.MULTILINE)
_EXPORT = re.compile(rb"^[ \t]*+exports\s++([\w.]++)\s*+;", re.MULTILINE)


def _folder(file: File) -> str:
    return file.path[: file.path.rfind("/") + 1]


class Catalogue:
    """What all projects share: the files by name and by folder, and the compiled classes."""

    def __init__(self, sources: Sources, compiled: Compiled, imports: set[tuple[str, str]]) -> None:
        self.sources = sources
        self.compiled = compiled
        self.imports = imports  # as in `Environment`

    @lazy
    def by_name(self) -> dict[str, list[File]]:
        found: dict[str, list[File]] = {}
        for file in self.sources.files:
            if not file.is_snippet:
                found.setdefault(file.path.rpartition("/")[2].rpartition(".")[0], []).append(file)
        return found

    @lazy
    def by_folder(self) -> dict[tuple[int, str], list[File]]:
        found = defaultdict(list)
        for file in self.sources.files:
            if not file.is_snippet:
                found[file.corpus, _folder(file)].append(file)
        return found

    @lazy
    def _folder_ends(self) -> set[str]:
        """The package that each folder would be, for every choice of source root."""
        paths = [folder.split("/")[:-1] for _, folder in self.by_folder]
        return {".".join(path[start:]) for path in paths for start in range(len(path))}

    @lazy
    def _jdk_modules(self) -> dict[tuple[int, str], set[str]]:
        """By the corpus and top folder of each module of the JDK, the folders of the packages that it exports."""
        found = {}
        for file in self.by_name.get("module-info", ()):
            if _JDK_MODULE.search(code := self.sources.text(file)):
                root = _folder(file)
                found[file.corpus, root] = {
                    f"{root}{name.decode().replace('.', '/')}/" for name in _EXPORT.findall(code)
                }
        return found

    def is_jdk_internal(self, file: File) -> bool:
        """Whether it lies in a package that a module of the JDK keeps to itself, as two thirds of its source do."""
        return any(
            file.corpus == corpus and file.path.startswith(root) and _folder(file) not in exported
            for (corpus, root), exported in self._jdk_modules.items()
        )

    def has_package(self, package: str) -> bool:
        return package in JDK_TABLE.packages or package in self._folder_ends or package in self.compiled.packages


class Project:
    """The corpus as the files of one project see it: only their own classes have the origin `project`."""

    def __init__(self, catalogue: Catalogue, key: tuple[int, str] | None) -> None:
        self.catalogue = catalogue
        self.key = key
        self._scopes: dict[File, FileScope] = {}

    def scope(self, file: File) -> "FileScope":
        if file not in self._scopes:
            self._scopes[file] = FileScope(self, file)
        return self._scopes[file]

    def in_source(self, package: str, name: str, near: "FileScope") -> ClassInfo | None:
        self.catalogue.imports.add((near.package, package))
        files = self.catalogue.by_name.get(name)
        if not files:
            return None
        here, root = near.file, near.source_root
        folder = package.replace(".", "/") + "/"
        if package:
            beside = root + folder if root is not None else _folder(here) if package == near.package else None
        else:
            beside = _folder(here)
            files = [file for file in files if _folder(file) == beside and not here.is_snippet]
        if root is not None:  # the layout follows the packages, so a path says enough
            files = [file for file in files if f"/{_folder(file)}".endswith("/" + folder)]

        def distance(file: File) -> tuple[bool, bool, int, str]:
            same_corpus = file.corpus == here.corpus
            same_project = same_corpus and file.project == here.project
            return not (same_corpus and _folder(file) == beside), not same_project, file.corpus, file.path

        for file in sorted(files, key=distance):
            scope = self.scope(file)
            if root is not None and not distance(file)[0]:
                return scope.declared(package, name)
            if scope.record[0] == package and name in scope.record[2]:
                return scope.declared(package, name)
        return None


class FileScope(Root):
    def __init__(self, project: Project, file: File) -> None:
        super().__init__()
        self.project = project
        self.file = file
        self._classes: dict[str, ClassInfo] = {}
        self._found: dict[str, JavaType | None] = {}
        self._twins: dict[ClassInfo, ClassInfo] = {}

    @lazy
    def record(self) -> FileRecord:
        record: FileRecord | None = self.project.catalogue.sources.declarations(self.file)
        return record or ("", [], {})

    @lazy
    def package(self) -> str:
        return self.record[0]

    @lazy
    def source_root(self) -> str | None:
        """The folder that holds the package's folders; None if the file does not lie where its package says."""
        folder, tail = _folder(self.file), self.package.replace(".", "/") + "/"
        return folder[: -len(tail)] if self.package and f"/{folder}".endswith("/" + tail) else None

    def declared(self, package: str, name: str) -> ClassInfo:
        """A top-level class of this file, which need not have been read yet."""
        qualified = f"{package}.{name}".lstrip(".") if name != IMPLICIT else IMPLICIT
        if qualified not in self._classes:
            self._classes[qualified] = ClassInfo(qualified, package, self)
        return self._classes[qualified]

    def record_of(self, cls: ClassInfo) -> ClassRecord:
        return self.record[2].get(cls.simple_name, EMPTY)

    def origin_of(self, cls: ClassInfo) -> Origin:
        if self.file.is_snippet:
            return "project"
        if cls.package in JDK_TABLE.packages:
            compiled = JDK.qualified(cls.name)
            return compiled.origin if compiled.is_known else "project"
        is_own = (self.file.corpus, self.file.project) == self.project.key
        return "project" if is_own or not cls.is_api else "library"

    def top_level(self, package: str, name: str) -> ClassInfo | None:
        if package == self.package and name in self.record[2]:
            return self.declared(package, name)
        # The table is quicker than source, and has all that code in another package may use.
        compiled = JDK.top_level(package, name)
        if compiled and compiled.is_api and package != self.package:
            return compiled
        return self.project.in_source(package, name, self) or self.project.catalogue.compiled.top_level(package, name)

    def twin(self, cls: ClassInfo) -> ClassInfo:
        """A compiled class of this package, from source if possible: the table has only public members."""
        if cls not in self._twins:
            found = self.qualified(cls.name)
            self._twins[cls] = found if found.is_known else cls
        return self._twins[cls]

    @lazy
    def _imports(self) -> dict[str, list[str]]:
        """By `Name`, `*`, `static name`, `static *` or `module`, what it is imported from."""
        found = defaultdict(list)
        for line in self.record[1]:
            keyword, _, name = line.rpartition(" ")
            holder, _, last = name.rpartition(".")
            found[keyword if keyword == "module" else f"{keyword} {last}".lstrip()].append(holder)
        return dict(found)

    @lazy
    def _wildcard_classes(self) -> list[ClassInfo]:
        """The classes whose nested classes are all imported."""
        holders = [holder for holder in self._imports.get("*", ()) if not holder.rpartition(".")[2].islower()]
        return [self.qualified(holder) for holder in holders] + self.static_wildcards

    @lazy
    def static_wildcards(self) -> list[ClassInfo]:
        return [self.qualified(holder) for holder in self._imports.get("static *", ())]

    def static_imports(self, name: str) -> list[ClassInfo]:
        """The classes from which that name, as written, is imported."""
        return [self.qualified(holder) for holder in self._imports.get(f"static {name}", ())]

    def find(self, name: str) -> JavaType | None:
        if name not in self._found:
            cls = next(filter(None, self._candidates(name)), None)
            self._found[name] = cls.raw if cls else None
        return self._found[name]

    def _candidates(self, name: str) -> Iterator[ClassInfo | None]:
        if name in self.record[2]:
            yield self.declared(self.package, name)
        for holder in self._imports.get(name, ()):
            yield self.qualified(f"{holder}.{name}")
        for cls in self.static_imports(name):
            yield cls.member_class(name)
        yield self.top_level(self.package, name)
        for package in self._imports.get("*", ()):
            found = self.top_level(package, name)
            yield found if found and found.is_api else None
        yield self._implicit(name)
        for cls in self._wildcard_classes:
            yield cls.member_class(name)
        if supplier := listed_supplier(name, self._imports.get("*", ())):
            yield self.qualified(f"{supplier}.{name}")
        yield self._last_resort(name)

    def _implicit(self, name: str) -> ClassInfo | None:
        cls = JDK.top_level("java.lang", name)
        return cls if cls and cls.is_api else None

    def _last_resort(self, name: str) -> ClassInfo | None:
        if not name[:1].isupper():
            return None
        if "module" in self._imports or not (self.package or self._imports):
            rows = [row for row in JDK_TABLE.named(name) if "." not in row[0]]
            if len(rows) == 1 or (rows and "module" in self._imports):
                return JDK.binary(max(rows, key=lambda row: row[1])[0])
        return self._auxiliary(name) or self._from_unseen_star(name)

    @lazy
    def _unseen_stars(self) -> list[str]:
        """The packages and classes that `import ....*` names, and that have neither a jar nor source."""
        holders = [holder for holder in self._imports.get("*", ()) if not self.project.catalogue.has_package(holder)]
        return [holder for holder in holders if not self.qualified(holder).is_known]

    def _from_unseen_star(self, name: str) -> ClassInfo | None:
        # A name in capitals may be a constant. Build tools generate `BuildConfig` and `Order_` in the file's package.
        if not self._unseen_stars or name.isupper() or name == "BuildConfig" or name.endswith("_"):
            return None
        supplier = inferred_supplier(name, self._unseen_stars, lambda: self._sibling_imports)
        return self.qualified(f"{supplier}.{name}") if supplier else None

    def static_supplier(self, name: str, may_be_inherited: bool) -> ClassInfo | None:
        """Which class of an `import static ....*` has this member, among those whose members are not all known."""
        unseen = {cls.name: cls for cls in self.static_wildcards if not cls.is_complete}
        supplier = listed_supplier(name, list(unseen)) if unseen else None
        if supplier is None and unseen and not may_be_inherited:
            only = next(iter(unseen)) if len(unseen) == 1 else None
            supplier = only or inferred_supplier(name, list(unseen), lambda: self._sibling_imports)
        return unseen[supplier] if supplier else None

    @lazy
    def _sibling_imports(self) -> set[str]:
        return {line.rpartition(" ")[2] for file in self._siblings for line in self.project.scope(file).record[1]}

    def _auxiliary(self, name: str) -> ClassInfo | None:
        """A class of this package that is declared in another class's file. This reads the whole folder."""
        if name.isupper() and len(name) > 2:  # a constant
            return None
        for file in self._siblings:
            scope = self.project.scope(file)
            if scope.package == self.package and name in scope.record[2]:
                return scope.declared(self.package, name)
        return None

    @lazy
    def _siblings(self) -> list[File]:
        siblings = self.project.catalogue.by_folder.get((self.file.corpus, _folder(self.file)), [])
        return sorted(siblings) if len(siblings) <= MAX_SIBLINGS else []
