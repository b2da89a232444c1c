"""The requirements of a Python project: from pyproject.toml, requirements files, setup.cfg, setup.py and Pipfile."""

import ast
import configparser
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from apimine.corpora.base import CorpusError
from apimine.corpora.dependencies.reading import outermost
from apimine.corpora.files import read_file, read_optional
from apimine.corpora.limits import MB
from apimine.corpora.settings import parse_toml
from apimine.corpora.source import package_name
from apimine.corpora.text import decode

_REQUIREMENTS_FILES = ("*requirements*.txt", "*requirements*.in", "requirements/*.txt", "requirements/*.in")
# A name, and then what may follow one in PEP 508. That leaves out options, paths and URLs.
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)(?<!\.whl)(?<!\.gz)(?<!\.zip)\s*(?:[\[(<>=!~;@#\\]|--|$)")
_SETUP_KEYWORDS = ("install_requires", "extras_require", "tests_require")


def declared(project: Path, python_path: Sequence[Path]) -> dict[str, list[str]]:
    """The top-level modules of each required distribution."""
    lines = [*_pyproject(project), *_requirements_files(project), *_setup_cfg(project), *_setup_py(project)]
    lines += _keys(_toml(project / "Pipfile"), "packages") + _keys(_toml(project / "Pipfile"), "dev-packages")
    names = {package_name(match[1]) for match in map(_REQUIREMENT.match, lines) if match} - {"python"}
    installed = {
        package_name(info.name.rpartition(".")[0].partition("-")[0]): info
        for root in reversed(python_path if names else ())
        for info in root.glob("*.*-info")
    }
    return {
        name: (_modules(installed[name]) if name in installed else []) or [name.replace("-", "_")] for name in names
    }


def _pyproject(project: Path) -> Iterator[str]:
    settings = _toml(project / "pyproject.toml")
    yield from _strings(_at(settings, "project", "dependencies"))
    for path in (("project", "optional-dependencies"), ("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        for group in _keys(settings, *path):
            yield from _strings(_at(settings, *path, group))
    poetry = _at(settings, "tool", "poetry")
    yield from _keys(poetry, "dependencies") + _keys(poetry, "dev-dependencies")
    for group in _keys(poetry, "group"):
        yield from _keys(poetry, "group", group, "dependencies")


def _requirements_files(project: Path) -> Iterator[str]:
    files = sorted(file.resolve() for pattern in _REQUIREMENTS_FILES for file in project.glob(pattern))
    for file in files:  # the list grows meanwhile
        for line in _text(file).splitlines():
            if included := re.match(r"\s*(?:-r|--requirement)[\s=]*([^\s\0]+)", line):
                if (other := (file.parent / included[1]).resolve()) not in files and other.is_relative_to(project):
                    files.append(other)
            else:
                egg = re.search(r"#egg=([\w.]+(?:-[A-Za-z][\w.]*)*)", line)
                yield egg[1] if egg else line


def _setup_cfg(project: Path) -> Iterator[str]:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        settings.read_string(_text(project / "setup.cfg"))
        values = [settings.get("options", keyword, fallback="") for keyword in _SETUP_KEYWORDS]
        if settings.has_section("options.extras_require"):
            values += settings["options.extras_require"].values()
        yield from (line for value in values for line in value.splitlines())


def _setup_py(project: Path) -> Iterator[str]:
    """Only lists that are written out, in the call or in a variable that it names."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(_text(project / "setup.py"))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    variables = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    pending = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg in _SETUP_KEYWORDS]
    for value in pending:  # the list grows meanwhile
        match value:
            case ast.Constant(str(text)):
                yield from text.splitlines()
            case ast.List(items) | ast.Tuple(items) | ast.Dict(values=items):
                pending += items
            case ast.BinOp(left, ast.Add(), right):
                pending += [left, right]
            case ast.Name(name) if name in variables:
                pending.append(variables.pop(name))


def _modules(info: Path) -> list[str]:
    """What an installed distribution offers to import. In a namespace such as `google`, that is its own subpackage."""
    paths = [row.partition(",")[0] for row in read_optional(info / "RECORD").splitlines()]
    modules = {path.removesuffix(".py").removesuffix("/__init__") for path in paths if path.endswith(".py")}
    names = {module.replace("/", ".") for module in modules if module.replace("/", "_").isidentifier()}
    return outermost(names) or sorted(read_optional(info / "top_level.txt").split())


def _text(file: Path) -> str:
    try:
        return decode(read_file(file, MB))
    except CorpusError:
        return ""


def _toml(file: Path) -> dict[str, Any]:
    try:
        return parse_toml(read_file(file, MB))
    except (CorpusError, ValueError, RecursionError):
        return {}


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _keys(value: Any, *keys: str) -> list[str]:
    return list(table) if isinstance(table := _at(value, *keys), dict) else []


def _strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
