"""The files that Maven and Gradle have downloaded to this machine."""

import os
import re
from functools import cache
from pathlib import Path

from apimine.corpora.dependencies.reading import Reader, expand
from apimine.corpora.dependencies.versions import version_order

PROPERTY = re.compile(r"\$\{([^${}]+)\}")
# Coordinates come from files that anyone may have written, and become paths.
_COORDINATE = re.compile(r"\w[\w+-]*(?:\.[\w+-]+)*")


class Caches:
    def __init__(self, reader: Reader, options: dict[str, str]) -> None:
        """`options` are Maven's `-D` options."""
        home = Path(os.path.expanduser("~"))
        self._reader = reader
        self._maven = _local_repository(reader, home, options)
        self._gradle = Path(os.environ.get("GRADLE_USER_HOME") or home / ".gradle", "caches/modules-2/files-2.1")
        self.files = cache(self._files)

    def versions(self, group: str, artifact: str) -> list[str]:
        """The oldest first."""
        found = {version.name for folder in self._folders(group, artifact) for version in self._reader.children(folder)}
        return sorted(found, key=lambda version: (version_order(version), version))

    def _files(self, group: str, artifact: str, version: str) -> dict[str, Path]:
        """By what follows the version in their names: ".pom", ".jar", "-sources.jar"."""
        files = []
        for folder in self._folders(group, artifact) if _COORDINATE.fullmatch(version) else ():
            children = self._reader.children(folder / version)
            if folder.is_relative_to(self._gradle):  # each file is in a folder named after its checksum
                children = [file for checksum in children for file in self._reader.children(checksum)]
            files += children
        stem = f"{artifact}-{version}"
        return {file.name.removeprefix(stem): file for file in files if file.name.startswith(stem)}

    def _folders(self, group: str, artifact: str) -> list[Path]:
        if not (_COORDINATE.fullmatch(group) and _COORDINATE.fullmatch(artifact)):
            return []
        folders = {self._maven: f"{group.replace('.', '/')}/{artifact}", self._gradle: f"{group}/{artifact}"}
        return [root / folder for root, folder in folders.items() if self._reader.exists(root)]


def maven_options(reader: Reader, project: Path) -> dict[str, str]:
    """The `-Dname=value` options in the environment and in the build's `.mvn/maven.config`."""
    configs = [folder / ".mvn/maven.config" for folder in (project, *project.parents)]
    config = next(filter(None, map(reader.text, configs)), "")
    text = " ".join([os.environ.get("MAVEN_OPTS", ""), config, os.environ.get("MAVEN_ARGS", "")])
    return {name: quoted or plain for name, quoted, plain in re.findall(r'-D\s*([\w.-]+)=(?:"([^"]*)"|(\S*))', text)}


def _local_repository(reader: Reader, home: Path, options: dict[str, str]) -> Path:
    settings = reader.xml(home / ".m2/settings.xml")
    given = options.get("maven.repo.local") or (settings is not None and settings.findtext("localRepository", ""))
    known = {"user.home": str(home)} | {f"env.{name}": value for name, value in os.environ.items()}
    return home / expand((given or "").strip() or ".m2/repository", PROPERTY, known.get)
