"""Follows a Maven or Gradle project's dependencies through their POMs, to the jars in the local caches."""

import zipfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from apimine.corpora.dependencies.caches import Caches, maven_options
from apimine.corpora.dependencies.gradle import read_build
from apimine.corpora.dependencies.libraries import Library, Resolved
from apimine.corpora.dependencies.pom import Key, Model, Poms, Requirement
from apimine.corpora.dependencies.reading import Reader, outermost
from apimine.corpora.dependencies.versions import closest, version_order

_INHERITED_SCOPES = ("", "compile", "runtime")
_ARCHIVES = (".jar", ".aar")


def follow(reader: Reader, project: Path) -> Resolved:
    graph = _Graph(reader, project)
    for module in graph.modules:
        graph.add(graph.poms.model(module), newest_wins=False)
    build = read_build(reader, project)
    managed = graph.poms.imported(build.platforms) | {each.key: each for each in build.locked}
    locked = {each.key: each for each in build.locked}
    direct = [
        each.managed_by(managed.get(each.key), overrides=each.key in locked or not each.version[:1].isdigit())
        for each in build.requirements
    ]
    graph.add(Model(direct, managed), newest_wins=True)
    return graph.result(build.jars)


class _Graph:
    def __init__(self, reader: Reader, project: Path) -> None:
        options = maven_options(reader, project)
        self._reader = reader
        self._project = project
        self._caches = Caches(reader, options)
        self.poms = Poms(reader, self._caches, options)
        self.modules = self.poms.modules(project)
        self._chosen: dict[Key, Requirement] = {}
        self._direct: set[Key] = set()

    def add(self, module: Model, *, newest_wins: bool) -> None:
        """Where two versions are asked for, Maven takes the one nearest to the project, and Gradle the newest."""
        self._direct |= {each.key for each in module.requirements}
        chosen: dict[Key, Requirement] = {}
        pending = deque(module.requirements)
        while pending:
            wanted = pending.popleft()
            earlier = chosen.get(wanted.key)
            if earlier and not newest_wins:
                continue
            wanted = wanted._replace(version=self._cached_version(wanted))
            if earlier and version_order(wanted.version) <= version_order(earlier.version):
                continue
            chosen[wanted.key] = wanted
            pending += self._needed_by(wanted, module.managed)
        self._chosen |= {key: wanted for key, wanted in chosen.items() if key not in self._chosen}

    def _needed_by(self, parent: Requirement, managed: dict[Key, Requirement]) -> Iterator[Requirement]:
        model = self.poms.published(*parent[:3])
        for child in model.requirements if model else ():
            names = {(group, artifact) for group in (child.group, "*") for artifact in (child.artifact, "*")}
            if child.scope in _INHERITED_SCOPES and not child.is_optional and names.isdisjoint(parent.exclusions):
                child = child.managed_by(managed.get(child.key), overrides=True)
                yield child._replace(exclusions=child.exclusions | parent.exclusions)

    def _cached_version(self, wanted: Requirement) -> str:
        """Another version of a library resolves nearly all calls as the right one would, so it beats none."""

        def is_cached(version: str) -> bool:
            if self._jar(wanted._replace(version=version)):
                return True
            model = self.poms.published(wanted.group, wanted.artifact, version)
            return model is not None and not model.has_jar

        exact = wanted.version.strip("[]") if "," not in wanted.version else wanted.version
        if is_cached(exact):
            return exact
        return closest(exact, list(filter(is_cached, self._caches.versions(wanted.group, wanted.artifact)))) or exact

    def _jar(self, wanted: Requirement) -> Path | None:
        if wanted.system_path:
            jar = (self._project / wanted.system_path).resolve()
            return jar if jar.is_relative_to(self._project) and self._reader.exists(jar) else None
        files, classifier = self._caches.files(*wanted[:3]), f"-{wanted.classifier}" * bool(wanted.classifier)
        return next(filter(None, (files.get(classifier + suffix) for suffix in _ARCHIVES)), None)

    def result(self, local_jars: list[Path]) -> Resolved:
        libraries, declared = [], {}
        for wanted in self._chosen.values():
            if self.poms.reactor.get(wanted[:2]) in self.modules:
                continue  # its source is in the project, and newer than an installed jar
            name, jar = f"{wanted.group}:{wanted.artifact}", self._readable(self._jar(wanted))
            if jar:
                sources = None if wanted.classifier else self._caches.files(*wanted[:3]).get("-sources.jar")
                libraries.append(Library(name, wanted.version, str(jar), str(sources or "")))
            if wanted.key in self._direct and "$" not in name:
                # A starter has no classes of its own, and stands for the libraries that it brings in.
                jars = [jar] if jar and _packages(jar) else map(self._jar, self._started_by(wanted))
                packages = {package for each in jars if each for package in _packages(each)}
                declared[name] = outermost(packages) or [wanted.group]
        libraries += [Library(jar.stem, "", str(jar), "") for jar in dict.fromkeys(local_jars) if self._readable(jar)]
        return Resolved(libraries, declared, self._reader.problems)

    def _started_by(self, starter: Requirement) -> Iterator[Requirement]:
        return (self._chosen[child.key] for child in self._needed_by(starter, {}) if child.key in self._chosen)

    def _readable(self, jar: Path | None) -> Path | None:
        """A download that was cut off must not sink every query."""
        if jar and self._reader.exists(jar) and not (jar.is_file() and zipfile.is_zipfile(jar)):
            self._reader.report(jar, "it is not a zip file")
            return None
        return jar


def _packages(jar: Path) -> set[str]:
    try:
        with zipfile.ZipFile(jar) as archive:
            names = archive.namelist()
    except (OSError, ValueError, zipfile.BadZipFile):
        return set()
    folders = {
        name.rpartition("/")[0] for name in names if name.endswith(".class") and not name.startswith("META-INF/")
    }
    return {folder.replace("/", ".") for folder in folders if folder}
