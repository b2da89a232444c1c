"""The dependencies that can be read off a Gradle build's scripts, in Groovy or Kotlin, without running them.

A script is a program, so this looks for the usual spellings only. It errs on the side of finding too much: a coordinate
that the build does not use is not in Gradle's cache either.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from apimine.corpora.dependencies.pom import Requirement
from apimine.corpora.dependencies.reading import Reader, expand

_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_BUILD_LOGIC = ("buildSrc", "build-logic")  # where convention plugins and constants are kept
_MAX_DEPTH = 8  # of folders in those

_STRING = r"""["']([^"'\n]*)["']"""
_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|//.*|/\*(?s:.*?)(?:\*/|\Z)""")
# `${property("name")}` and `${versions["name"]}` become `${name}`, which leaves no quotes inside a string.
_LOOKUP = re.compile(r"""\$\{[\w.]*+[(\[]["']([\w.-]+)["'][^{}\n]*+\}""")
_VARIABLE = re.compile(r"\$\{([^${}]+)\}|\$(\w+(?:\.\w+)*)")
_ASSIGNMENT = re.compile(
    rf"""(?<![\w.-])(?:[\w.]*\bext\.)?([\w.-]++)(?:["']?\]?\s*+(?::\s*String\s*)?[=:]|["']\s*,|\s+by\s+extra\()\s*{_STRING}"""
)
_CONCATENATION = re.compile(r"""(?<=:)(["'])\s*\+\s*([\w.]+)""")
_COORDINATES = re.compile(r"([\w.-]+):([\w.-]+)(?::([^:@]*))?(?::([\w.-]+))?(?:@\w+)?")
_MAP_NOTATION = re.compile(
    rf"""\bgroup\s*[:=]\s*{_STRING}\s*,\s*name\s*[:=]\s*{_STRING}(?:\s*,\s*version\s*[:=]\s*(?:{_STRING}|([\w.]+)))?"""
)
_CATALOG_ENTRY = re.compile(r"\b(?:rootProject\.)?(\w++)\.(?!find[LB])([\w.]++)|\bfind(Library|Bundle)\(\"([\w.-]+)\"")
# These end where a dependency starts.
_CONFIGURATION = re.compile(r"(?i)(?:implementation|api|compile|only|runtime)[\s(]*$")
_PLATFORM = re.compile(r"(?:[pP]latform|mavenBom)[\s(]*$")
_BUILD_TOOL = re.compile(r"\b(?:classpath|kapt|ksp|errorprone|artifact|id|force)[\s(=]*$")
_BOOT_PLUGIN = re.compile(
    r"""org\.springframework\.boot(?:["']\)?\s+version[\s(]+["']|:spring-boot-gradle-plugin:)([^"'\n]+)"""
)


class Build(NamedTuple):
    requirements: list[Requirement]
    platforms: list[Requirement]  # the BOMs
    locked: list[Requirement]  # from lock files, so with the transitive ones
    jars: list[Path]  # kept in the project itself


def read_build(reader: Reader, project: Path) -> Build:
    """For a subproject, also what the scripts of its build's root declare."""
    is_gradle = any(reader.exists(project / name) for name in (*_SETTINGS, "build.gradle", "build.gradle.kts"))
    build = Build([], [], [], [])
    if not is_gradle:
        return build
    folders = (project, *project.parents)
    root = next((folder for folder in folders if any(reader.exists(folder / name) for name in _SETTINGS)), project)
    folders = (*dict.fromkeys([root, project, *_subprojects(reader, root, project)]),)
    scripts = _scripts(reader, root, folders)
    catalogs = {
        file.name.partition(".")[0]: _Catalog(reader.toml(file))
        for file in reader.children(root / "gradle")
        if file.name.endswith(".versions.toml")
    }
    shared = {
        f"{name}.versions.{alias}": version
        for name, catalog in catalogs.items()
        for alias, version in catalog.versions.items()
    }
    for text in reversed(scripts.values()):
        shared |= dict(_ASSIGNMENT.findall(text))
    for folder in folders[::-1]:
        shared |= dict(
            re.findall(r"(?m)^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(\S+)", reader.text(folder / "gradle.properties"))
        )
        locks = re.findall(r"(?m)^([\w.-]+):([\w.-]+):([^=\s]+)=.*Classpath", reader.text(folder / "gradle.lockfile"))
        build.locked.extend(Requirement(*lock) for lock in locks)

    for file, text in scripts.items():
        script = _Script(text, shared | dict(_ASSIGNMENT.findall(text)))
        for start, requirement in sorted([*script.literals(), *script.catalog_entries(catalogs)], key=lambda at: at[0]):
            before = text[max(start - 40, 0) : start]
            if _PLATFORM.search(before):
                build.platforms.append(requirement)
            elif _CONFIGURATION.search(before) or ("." in requirement.group and not _BUILD_TOOL.search(before)):
                build.requirements.append(requirement)
        build.jars.extend(jar for jar in _local_jars(reader, file.parent, text) if jar.is_relative_to(root))
        boot = [*map(script.expanded, _BOOT_PLUGIN.findall(text))] + [each.boot_version for each in catalogs.values()]
        build.platforms.extend(
            Requirement("org.springframework.boot", "spring-boot-dependencies", version) for version in boot if version
        )
    return build._replace(platforms=list(dict.fromkeys(build.platforms)))


def _subprojects(reader: Reader, root: Path, project: Path) -> Iterator[Path]:
    """Those inside `project`."""
    settings = "\n".join(_code(reader, root / name) for name in _SETTINGS)
    included = re.findall(r"""\binclude[\s(]*((?:["'][^"'\n]*["'][\s,]*)+)""", settings)
    paths = [name.strip(":").replace(":", "/") for names in included for name in re.findall(_STRING, names)]
    paths += re.findall(rf"projectDir\s*=[^\n\"']*{_STRING}", settings)
    for path in paths:
        folder = _inside(root, path)
        yield from (each for each in (folder, *folder.parents) if each.is_relative_to(project))


def _scripts(reader: Reader, root: Path, folders: tuple[Path, ...]) -> dict[Path, str]:
    """The code of the build scripts, of the scripts that they apply, and of the build's own plugins."""
    files = [file for folder in folders for file in reader.children(folder) if file.name.endswith((".gradle", ".kts"))]
    pending = [root / name / "src/main" for name in _BUILD_LOGIC] + [root / "build-logic/convention/src/main"]
    for _ in range(_MAX_DEPTH):
        found = [child for folder in pending for child in reader.children(folder)]
        files += [file for file in found if file.suffix in (".gradle", ".kts", ".kt", ".groovy")]
        pending = [folder for folder in found if not folder.suffix and not folder.is_symlink()]
    scripts: dict[Path, str] = {}
    for file in files:  # the list grows meanwhile
        if file not in scripts and file.is_relative_to(root):
            scripts[file] = _code(reader, file)
            for path in re.findall(rf"\bapply[\s(]*from\s*[:=][^\n\"']*{_STRING}", scripts[file]):
                files += [_inside(file.parent, path), _inside(root, path)]
    return scripts


def _inside(folder: Path, path: str) -> Path:
    """A path in a script may start with a variable such as `$rootDir`."""
    return Path(os.path.realpath(folder / re.sub(r"^\$[\w.{}]+/|\0", "", path)))


def _code(reader: Reader, file: Path) -> str:
    text = _LOOKUP.sub(r"${\1}", _COMMENT.sub(lambda found: found[1] or " ", reader.text(file)))
    return _CONCATENATION.sub(r"${\2}\1", text)


def _local_jars(reader: Reader, folder: Path, text: str) -> Iterator[Path]:
    for arguments in re.findall(r"(?i)(?:implementation|api|compile|only)[\s(]*file(?:s|Tree)\b(.*)", text):
        for path in (_inside(folder, name) for name in re.findall(_STRING, arguments)):
            yield from (
                file for file in (path, *reader.children(path)) if file.suffix == ".jar" and reader.exists(file)
            )


class _Catalog:
    """A version catalog. Its names are spelt as in scripts: `spring-web` is `spring.web`."""

    def __init__(self, tables: dict[str, Any]) -> None:
        def table(name: str) -> dict[str, Any]:
            found = tables.get(name)
            return {_alias(key): value for key, value in found.items()} if isinstance(found, dict) else {}

        self.versions: dict[str, str] = {}
        self.versions = {alias: self._version(value) for alias, value in table("versions").items()}
        self.entries = {alias: self._library(value) for alias, value in table("libraries").items()}
        for alias, names in table("bundles").items():
            members = [self.entries.get(_alias(str(name)), []) for name in (names if isinstance(names, list) else ())]
            self.entries[f"bundles.{alias}"] = [library for member in members for library in member]
        plugins = [plugin for plugin in table("plugins").values() if isinstance(plugin, dict)]
        boot = next((plugin for plugin in plugins if plugin.get("id") == "org.springframework.boot"), {})
        self.boot_version = self._version(boot.get("version"))

    def _version(self, value: Any) -> str:
        if not isinstance(value, dict):
            return value if isinstance(value, str) else ""
        rich = value.get("prefer") or value.get("strictly") or value.get("require")
        return self.versions.get(_alias(str(value["ref"])), "") if "ref" in value else self._version(rich)

    def _library(self, value: Any) -> list[Requirement]:
        if isinstance(value, dict):
            module = value.get("module") or f"{value.get('group')}:{value.get('name')}"
            value = f"{module}:{self._version(value.get('version'))}"
        return _parsed(str(value))


class _Script(NamedTuple):
    text: str
    variables: dict[str, str]

    def literals(self) -> Iterator[tuple[int, Requirement]]:
        """Each with its offset: `"group:name:version"`, and `group: "…", name: "…", version: "…"`."""
        for match in re.finditer(_STRING, self.text):
            if ":" in match[1]:
                yield from ((match.start(), each) for each in _parsed(self.expanded(match[1])))
        for match in _MAP_NOTATION.finditer(self.text):
            version = match[3] or (f"${{{match[4]}}}" if match[4] else "")
            yield from ((match.start(), each) for each in _parsed(self.expanded(f"{match[1]}:{match[2]}:{version}")))

    def catalog_entries(self, catalogs: dict[str, _Catalog]) -> Iterator[tuple[int, Requirement]]:
        for match in _CATALOG_ENTRY.finditer(self.text) if catalogs else ():
            if catalog := catalogs.get(match[1] or "libs"):
                alias = "bundles." * (match[3] == "Bundle") + _alias(match[2] or match[4]).removesuffix(".get")
                yield from ((match.start(), each) for each in catalog.entries.get(alias, ()))

    def expanded(self, text: str) -> str:
        return expand(text, _VARIABLE, self._value)

    def _value(self, name: str) -> str | None:
        """`rootProject.ext.guava` and `versions.guava` are both found as `guava`."""
        parts = name.strip().removesuffix(".get()").split(".")
        return next(filter(None, (self.variables.get(".".join(parts[start:])) for start in range(len(parts)))), None)


def _parsed(text: str) -> list[Requirement]:
    match = _COORDINATES.fullmatch(text)
    if match is None or not match[2][0].isalpha():  # as in "localhost:8080"
        return []
    return [Requirement(match[1], match[2], (match[3] or "").removesuffix("!!"), match[4] or "")]


def _alias(name: str) -> str:
    return re.sub("[-_]", ".", name)
