"""Maven's effective POM: a pom.xml merged with its parents, its default profiles and the BOMs that it imports."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from apimine.corpora.dependencies.caches import PROPERTY, Caches
from apimine.corpora.dependencies.reading import Reader, expand
from apimine.corpora.dependencies.versions import closest

_MAX_DEPTH = 20  # of parents, and of BOMs that import BOMs

Key = tuple[str, str, str]  # group, artifact and classifier


class Requirement(NamedTuple):
    """One `<dependency>`, or its like in a Gradle script."""

    group: str
    artifact: str
    version: str = ""
    classifier: str = ""
    scope: str = ""
    is_optional: bool = False
    exclusions: frozenset[tuple[str, str]] = frozenset()
    system_path: str = ""

    @property
    def key(self) -> Key:
        return self.group, self.artifact, self.classifier

    def managed_by(self, rule: "Requirement | None", *, overrides: bool = False) -> "Requirement":
        """A project's `<dependencyManagement>` fills gaps in its own dependencies, and overrides transitive ones."""
        if rule is None:
            return self
        first, second = (rule, self) if overrides else (self, rule)
        return self._replace(
            version=first.version or second.version,
            scope=self.scope or rule.scope,
            exclusions=self.exclusions | rule.exclusions if overrides else self.exclusions or rule.exclusions,
        )


class Model(NamedTuple):
    requirements: list[Requirement]
    managed: dict[Key, Requirement]
    has_jar: bool = True


class Poms:
    def __init__(self, reader: Reader, caches: Caches, options: dict[str, str]) -> None:
        self.reactor: dict[tuple[str, str], Path] = {}  # the modules of the project's own build
        self._reader = reader
        self._caches = caches
        self._options = options
        self._trees: dict[Path, Element | None] = {}
        self._models: dict[Path, Model] = {}
        self._depth = 0

    def modules(self, project: Path) -> list[Path]:
        """The project's POM and those of its modules. Also notes the other modules of a build that it is a part of."""
        top = project
        while top.parent != top and self._reader.exists(top.parent / "pom.xml"):
            top = top.parent
        own = self._with_modules(project / "pom.xml")
        for file in (*self._with_modules(top / "pom.xml"), *own):
            if (tree := self._tree(file)) is not None:
                self.reactor[_name(tree)] = file
        return own

    def published(self, group: str, artifact: str, version: str) -> Model | None:
        file = self.reactor.get((group, artifact)) or self._caches.files(group, artifact, version).get(".pom")
        return self.model(file) if file else None

    def imported(self, boms: Iterable[Requirement]) -> dict[Key, Requirement]:
        """What these BOMs manage. The first to name an artifact wins."""
        managed: dict[Key, Requirement] = {}
        for group, artifact, version, *_ in boms:
            bom = self.published(group, artifact, version)
            if bom is None and (other := closest(version, self._caches.versions(group, artifact))):
                bom = self.published(group, artifact, other)
            managed = (bom.managed if bom else {}) | managed
        return managed

    def model(self, file: Path) -> Model:
        if file not in self._models:
            self._models[file] = Model([], {})  # which is what a BOM gets that imports itself
            if self._depth < _MAX_DEPTH and (lineage := list(self._lineage(file))):
                self._depth += 1
                self._models[file] = self._merged(file, lineage)
                self._depth -= 1
        return self._models[file]

    def _merged(self, file: Path, lineage: list[Element]) -> Model:
        """Properties are expanded after merging, so a child can change the versions that its parent declares."""
        parts = [part for tree in lineage for part in (*_active_profiles(tree), tree)]
        properties = {entry.tag: _text(entry) for part in reversed(parts) for entry in part.iterfind("properties/*")}
        properties |= _built_in_properties(file, lineage[0])
        if file in self.reactor.values():
            properties |= self._options

        def listed(path: str) -> Iterable[Requirement]:
            found: dict[Key, Requirement] = {}
            for part in parts:
                # Within one list the last mention wins; between lists, the nearest POM's.
                own = {each.key: each for each in (_requirement(item, properties) for item in part.iterfind(path))}
                found |= {key: each for key, each in own.items() if key not in found}
            return found.values()

        rules = listed("dependencyManagement/dependencies/dependency")
        managed = self.imported(rule for rule in rules if rule.scope == "import")
        managed |= {rule.key: rule for rule in rules if rule.scope != "import"}
        requirements = [each.managed_by(managed.get(each.key)) for each in listed("dependencies/dependency")]
        if (relocation := lineage[0].find("distributionManagement/relocation")) is not None:
            new = _requirement(relocation, properties)
            (group, artifact), version = _name(lineage[0]), properties["project.version"]
            moved = Requirement(new.group or group, new.artifact or artifact, new.version or version)
            return Model([moved], {}, has_jar=False)
        return Model(requirements, managed, has_jar=_text(lineage[0], "packaging") != "pom")

    def _lineage(self, file: Path) -> Iterator[Element]:
        """A POM, then its parents."""
        for _ in range(_MAX_DEPTH):
            if (tree := self._tree(file)) is None:
                return
            yield tree
            if (parent := tree.find("parent")) is None:
                return
            beside = _pom_at(file.parent, parent.findtext("relativePath", "..").strip())
            if file.suffix != ".pom" and (found := self._tree(beside)) is not None and _name(found) == _name(parent):
                file = beside
            elif cached := self._caches.files(*_name(parent), _text(parent, "version")).get(".pom"):
                file = cached
            else:
                return

    def _with_modules(self, top: Path) -> list[Path]:
        files = [top]
        for file in files:  # the list grows meanwhile
            if (tree := self._tree(file)) is not None:
                names = [*tree.iterfind(".//modules/module"), *tree.iterfind(".//subprojects/subproject")]
                modules = dict.fromkeys(_pom_at(file.parent, _text(name)) for name in names)
                files += [module for module in modules if module not in files]
        return files

    def _tree(self, file: Path) -> Element | None:
        if file not in self._trees:
            self._trees[file] = self._reader.xml(file)
        return self._trees[file]


def _pom_at(folder: Path, path: str) -> Path:
    return Path(os.path.realpath(folder / path / ("" if path.endswith(".xml") else "pom.xml")))


def _active_profiles(tree: Element) -> list[Element]:
    """Those that a build with a current JDK and no options turns on, the last first."""
    profiles = tree.findall("profiles/profile")[::-1]

    def is_triggered(profile: Element) -> bool:
        conditions = [each for each in profile.iterfind("activation/*") if each.tag != "activeByDefault"]
        return bool(conditions) and all(
            (each.tag == "jdk" and _text(each).replace(" ", "").endswith(",)"))
            or (each.tag == "property" and (_text(each, "value") or _text(each, "name")).startswith("!"))
            for each in conditions
        )

    by_default = [profile for profile in profiles if _text(profile, "activation/activeByDefault") == "true"]
    return list(filter(is_triggered, profiles)) or by_default


def _built_in_properties(file: Path, tree: Element) -> dict[str, str]:
    values = {f"parent.{tag}": _text(tree, f"parent/{tag}") for tag in ("groupId", "artifactId", "version")}
    values |= {tag: _text(tree, tag) or values[f"parent.{tag}"] for tag in ("groupId", "artifactId", "version")}
    values["basedir"] = str(file.parent)
    properties = {f"{prefix}.{name}": value for prefix in ("project", "pom") for name, value in values.items()}
    return properties | {"basedir": values["basedir"], "parent.version": values["parent.version"]}


def _requirement(element: Element, properties: dict[str, str]) -> Requirement:
    def value(parent: Element, tag: str) -> str:
        return expand(_text(parent, tag), PROPERTY, properties.get)

    exclusions = element.iterfind("exclusions/exclusion")
    return Requirement(
        value(element, "groupId"),
        value(element, "artifactId"),
        value(element, "version"),
        value(element, "classifier") or ("tests" if value(element, "type") == "test-jar" else ""),
        value(element, "scope"),
        value(element, "optional") == "true",
        frozenset((value(each, "groupId"), value(each, "artifactId")) for each in exclusions),
        value(element, "systemPath"),
    )


def _name(element: Element) -> tuple[str, str]:
    return _text(element, "groupId") or _text(element, "parent/groupId"), _text(element, "artifactId")


def _text(element: Element, path: str = "") -> str:
    return ((element.findtext(path) if path else element.text) or "").strip()
