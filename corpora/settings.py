"""The current project, and the corpora that its apimine.toml declares. That file is untrusted."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from apimine.corpora.base import CorpusError
from apimine.corpora.files import read_file, reason
from apimine.corpora.limits import MB
from apimine.corpora.projects import BUILD_FILES
from apimine.corpora.source import Source, check_name, parse, starter_list

VERSION = 1
# tomllib's time and memory grow with the square of a dotted key's parts.
_LONG_KEY = r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}"""


def current_project(cwd: Path) -> Path | None:
    """The nearest folder with .git or a build file."""
    marks = (".git", *BUILD_FILES)
    return next((folder for folder in _upwards(cwd) if any(os.path.exists(f"{folder}/{mark}") for mark in marks)), None)


def declared(cwd: Path) -> dict[str, Source]:
    """The sources, by name, in the nearest apimine.toml within the checkout."""
    file, settings = nearest(cwd)
    try:
        return _sources(settings, file.parent)
    except (CorpusError, ValueError) as error:
        raise CorpusError(f"{file}: {reason(error)}") from error


def nearest(cwd: Path) -> tuple[Path, dict[str, Any]]:
    """The nearest apimine.toml within the checkout, and what it says: nothing, if there is none."""
    for folder in _upwards(cwd):
        if os.path.lexists(file := folder / "apimine.toml"):
            raw = read_file(file, MB)
            try:
                return file, _parse(raw)
            except UnicodeDecodeError as error:
                raise CorpusError(f"{file}: TOML must be saved as UTF-8") from error
            except (CorpusError, ValueError, RecursionError) as error:
                raise CorpusError(f"{file}: {reason(error)}") from error
        if os.path.exists(folder / ".git"):
            break
    return cwd / "apimine.toml", {}


def parse_toml(raw: bytes) -> dict[str, Any]:
    import tomllib

    if re.search(_LONG_KEY, text := raw.decode("utf-8-sig")):
        raise CorpusError("a key has more than 100 parts")
    return tomllib.loads(text)


def _parse(raw: bytes) -> dict[str, Any]:
    settings = parse_toml(raw)
    if (version := settings.get("version", VERSION)) != VERSION:
        is_newer = isinstance(version, int) and version > VERSION
        raise CorpusError(f"version {version} needs a newer apimine" if is_newer else f"expected version = {VERSION}")
    return settings


def _sources(settings: dict[str, Any], folder: Path) -> dict[str, Source]:
    table = settings.get("corpora", {})
    if not isinstance(table, dict) or not all(isinstance(text, str) for text in table.values()):
        raise CorpusError('expected a table [corpora] of lines like name = "source"; quote a name that has a dot')
    sources: dict[str, Source] = {}
    for name, text in table.items():
        source = parse(text, folder)
        if source.kind == "local" and _holds_home(Path(source.place)):
            raise CorpusError(f"{name}: a project may not declare a whole home folder")
        if source.kind == "starter":
            sources |= {f"{check_name(name)}/{entry.default_name}": entry for entry in starter_list(source.place)}
        else:
            sources[check_name(name)] = source
    return sources


def _upwards(cwd: Path) -> Iterator[Path]:
    for folder in (cwd, *cwd.parents):
        if _holds_home(folder):
            return
        yield folder


def _holds_home(folder: Path) -> bool:
    return Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(folder)
