"""The libraries of a Maven or Gradle project. Every query asks for them, so they are cached."""

import json
import os
from contextlib import suppress
from pathlib import Path

from apimine.corpora.base import CorpusError, Problem
from apimine.corpora.dependencies.libraries import Library, Resolved
from apimine.corpora.files import are_unchanged, digest, read_file, write_atomically
from apimine.corpora.home import cache_dir

_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_VARIABLES = ("HOME", "USERPROFILE", "MAVEN_OPTS", "MAVEN_ARGS", "GRADLE_USER_HOME")  # that can move the local caches


def resolve(project: Path) -> Resolved:
    """The cached result holds while all the files and folders that were read for it keep their stamps."""
    if not any(os.path.exists(f"{project}/{name}") for name in _BUILD_FILES):
        return Resolved([], {}, [])
    file = cache_dir() / "dependencies" / f"{digest(str(project), *map(os.environ.get, _VARIABLES))}.json"
    with suppress(CorpusError, ValueError, TypeError, AttributeError):
        stamps, (libraries, declared, problems) = json.loads(read_file(file))
        if are_unchanged(stamps):
            return Resolved([Library(*each) for each in libraries], declared, [Problem(*each) for each in problems])

    from apimine.corpora.dependencies.graph import follow
    from apimine.corpora.dependencies.reading import Reader

    reader = Reader()
    for module in Path(__file__).parent.glob("*.py"):
        reader.exists(module)  # another version of apimine may read a build differently
    resolved = follow(reader, project.resolve())
    with suppress(OSError):
        write_atomically(file, [json.dumps([reader.stamps, resolved]).encode()])
    return resolved
