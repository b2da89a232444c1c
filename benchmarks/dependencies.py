"""Compares the class paths that apimine reads off POMs with Maven's own.

python benchmarks/dependencies.py [PROJECTS]

It makes up projects that each depend on three artifacts in ~/.m2, drawn among those whose POM has four dependencies or
more. Maven resolves them offline, so it needs maven-compiler-plugin 3.13.0 there too. A project that Maven cannot
resolve from what is cached is left out.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from apimine.corpora.dependencies.java import resolve

REPOSITORY = Path.home() / ".m2/repository"
GOAL = "org.apache.maven.plugins:maven-compiler-plugin:3.13.0:testCompile"  # whose debug log has the class path


def coordinates(group, artifact, version):
    return f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"


def write_pom(folder, body):
    folder.mkdir(exist_ok=True)
    own = coordinates("benchmark", folder.name, 1)
    (folder / "pom.xml").write_text(f"<project><modelVersion>4.0.0</modelVersion>{own}{body}</project>", "utf-8")


def dependency(pom):
    *group, artifact, version = pom.parent.relative_to(REPOSITORY).parts
    return f"<dependency>{coordinates('.'.join(group), artifact, version)}</dependency>"


def main(count):
    poms = [
        pom
        for pom in sorted(REPOSITORY.rglob("*.pom"))
        if pom.with_suffix(".jar").exists() and pom.read_bytes().count(b"<dependency>") >= 4
    ]
    draw = random.Random(0)
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["APIMINE_HOME"] = f"{temporary}/home"
        root = Path(temporary, "build")
        projects = [root / f"p{number}" for number in range(count)]
        modules = "".join(f"<module>{project.name}</module>" for project in projects)
        write_pom(root, f"<packaging>pom</packaging><modules>{modules}</modules>")
        for project in projects:
            write_pom(project, f"<dependencies>{''.join(map(dependency, draw.sample(poms, 3)))}</dependencies>")
        command = ["mvn", "--offline", "--batch-mode", "--fail-at-end", "--debug", GOAL]
        log = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False).stdout

        compared = equal = jars = found = extra = 0
        for project in projects:
            if answer := re.search(rf"testPath = \[{re.escape(str(project))}/(.*)\]", log):
                expected = {entry for entry in answer[1].split(", ") if entry.endswith(".jar")}
                actual = {library.jar for library in resolve(project).libraries}
                compared, equal, jars = compared + 1, equal + (actual == expected), jars + len(expected)
                found, extra = found + len(actual & expected), extra + len(actual - expected)
                for jar in sorted(actual ^ expected):
                    print(project.name, "extra" if jar in actual else "missing", Path(jar).name)
    print(f"{equal} of {compared} class paths equal Maven's; {found} of {jars} jars found, {extra} extra")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
