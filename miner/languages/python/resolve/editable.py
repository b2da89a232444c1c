"""Finds the packages that are installed in editable mode through an import hook. The hook is read, never run.

Installers that list a folder in a `.pth` file need nothing here: that folder is an import root already.
"""

import ast
import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from apimine.languages.python.resolve.values import Mount, Root

_HOOK = re.compile(r"(?m)^import[ \t]+(\w*editable\w*|_\w+)")
_SETUPTOOLS = re.compile(r"(?m)^MAPPING\b[^=\n]*= *(\{.*\})\s*$")
_EDITABLES = re.compile(r"(?m)^F\.map_module(\(.*\))\s*$")  # the library behind hatchling and pdm-backend
_UNREADABLE = (SyntaxError, ValueError, TypeError, KeyError, AttributeError, RecursionError, MemoryError)


def editable_roots(site: Path, names: Collection[str], read: Callable[[Path], str]) -> list[Root]:
    """For a `site-packages` folder that holds files of these names."""
    found: list[Root] = []
    for name in sorted(name for name in names if name.endswith((".pth", ".egg-link"))):
        with suppress(*_UNREADABLE):  # the imports of a damaged install stay unresolved
            if name.endswith(".egg-link"):
                found.append(site / read(site / name).partition("\n")[0].strip())
                continue
            hooks = [hook for hook in _HOOK.findall(read(site / name)) if f"{hook}.py" in names]
            mounts = [mount for hook in hooks for mount in _mounts(read(site / f"{hook}.py"))]
            found += mounts or (_project_folders(site, name, names, read) if hooks else ())
    return found


def _mounts(hook: str) -> Iterator[Mount]:
    pairs = [pair for table in _SETUPTOOLS.findall(hook) for pair in ast.literal_eval(table).items()]
    for module, path in pairs + [ast.literal_eval(call) for call in _EDITABLES.findall(hook)]:
        yield Mount(module.replace(".", "/"), Path(re.sub(r"(?:[/\\]__init__)?\.py$", "", path)))


def _project_folders(site: Path, pth: str, names: Collection[str], read: Callable[[Path], str]) -> Iterator[Path]:
    """For any other hook, such as meson-python's: the checkout that the installer recorded in `direct_url.json`."""
    from urllib.request import url2pathname

    project = re.sub(r"[-_.]+", "_", re.sub(r"^_+|[-_.]?editable|\.pth$", "", pth)).lower()
    for name in sorted(names):
        if name.endswith(".dist-info") and name.partition("-")[0].lower() == project:
            origin = json.loads(read(site / name / "direct_url.json"))
            if origin["dir_info"]["editable"]:
                folder = Path(url2pathname(urlsplit(origin["url"]).path))
                yield from (folder / "src", folder)
