"""What a project depends on, read from its build files. No build tool is run, and nothing is downloaded.

Take a `pom.xml` that names `jackson-databind` without a version. `pom.Poms.model` merges the POM with its parents and
BOMs, which supply the version; for a Gradle build, `gradle.read_build` reads the scripts and version catalogs instead.
`java.resolve` then follows the POM of `jackson-databind` to `jackson-core`, and `caches.Caches` finds the jars of both
in `~/.m2` or `~/.gradle`. The jars join the class path, and `sources_jars.SourcesJars` offers their source as a corpus.

`declared` gives just the direct dependencies of a Java or Python project.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Dependency(NamedTuple):
    name: str  # "com.google.code.gson:gson", or "scikit-learn"
    packages: tuple[str, ...]  # what its APIs' names start with: ("com.google.gson",), or ("sklearn",)

    def provides(self, api: str) -> bool:
        return any(f"{api}.".startswith(f"{package}.") for package in self.packages)


def declared(language: str, project: Path, python_path: Sequence[Path] = ()) -> list[Dependency]:
    """The direct dependencies of the project in that folder, sorted by name.

    The packages come from the jar, or from the distribution installed in `python_path`. Without one, they are guessed
    from the name.
    """
    if language == "java":
        from apimine.corpora.dependencies import java

        found = java.resolve(project).declared
    else:
        from apimine.corpora.dependencies import python

        found = python.declared(project, python_path)
    return [Dependency(name, tuple(packages)) for name, packages in sorted(found.items())]
