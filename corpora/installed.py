"""Finds the user's JDK and Python environment from how they lie on disk."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from apimine.corpora.base import CorpusError
from apimine.corpora.files import read_optional

_MACOS_JDKS = "Library/Java/JavaVirtualMachines/*/Contents/Home"
_SYSTEM_JDKS = ("usr/lib/jvm/*", "usr/lib64/jvm/*", "usr/java/*", _MACOS_JDKS)
_WINDOWS_JDKS = ("*/*[Jj][Dd][Kk]*", "Zulu/*")  # under Program Files, in a folder of each vendor
_USER_JDKS = (".jdks/*", ".sdkman/candidates/java/*", "scoop/apps/*jdk*/current", _MACOS_JDKS)
_ASK_PYTHON = "import sys; print(sys.executable)"


class Jdk(NamedTuple):
    sources: Path
    version: str  # may be empty


class Python(NamedTuple):
    version: str
    stdlib: Path | None
    site_packages: tuple[Path, ...]


def find_jdk() -> Jdk | None:
    """The first JDK with sources: JAVA_HOME, the one on the path, then the newest in the usual folders."""
    homes = [Path(home) for home in [os.environ.get("JAVA_HOME")] if home]
    homes += [program.resolve().parent.parent for name in ("javac", "java") for program in _on_path(name)]
    if jdk := next(filter(None, map(_jdk_at, homes)), None):
        return jdk
    return max(filter(None, map(_jdk_at, _usual_jdk_homes())), key=lambda jdk: int(jdk.version or 0), default=None)


def _usual_jdk_homes() -> Iterator[Path]:
    roots = [
        ("/", _SYSTEM_JDKS),
        (os.environ.get("PROGRAMFILES"), _WINDOWS_JDKS),
        (os.path.expanduser("~"), _USER_JDKS),
    ]
    for root, patterns in roots:
        for pattern in patterns:
            yield from sorted(Path(root).glob(pattern)) if root else ()


def _jdk_at(home: Path) -> Jdk | None:
    sources = next(filter(os.path.isfile, (home / "lib/src.zip", home / "src.zip")), None)
    if sources is None:
        return None
    version = re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', read_optional(home / "release"))
    return Jdk(sources, version[1] if version else "")


def find_python(given: str | os.PathLike[str] | None, project: Path | None, cwd: Path) -> Python | None:
    """The given interpreter or environment, else VIRTUAL_ENV, else the project's .venv, else python3 on the path."""
    if given is not None:
        path = cwd / os.path.expanduser(given)
        for candidate in [path] if os.path.exists(path) else _on_path(os.fspath(given)):
            if python := _environment(candidate) if candidate.is_dir() else _interpreter(candidate, cwd):
                return python
        raise CorpusError(f"{os.fspath(given)} is not a Python 3 interpreter or environment")
    for folder in (os.environ.get("VIRTUAL_ENV"), (project or cwd) / ".venv"):
        if folder and (python := _virtual(Path(folder))):
            return python
    programs = (program for name in ("python3", "python") for program in _on_path(name))
    return next(filter(None, (_interpreter(program, cwd, untrusted=project) for program in programs)), None)


def import_roots(python: Python) -> tuple[Path, ...]:
    """In the order of sys.path. Of a .pth file only the lines that name a folder count: the others are code."""
    roots = [python.stdlib] if python.stdlib else []
    for site in python.site_packages:
        lines = (line.strip() for file in sorted(site.glob("*.pth")) for line in read_optional(file).splitlines())
        roots += [site, *((site / line).resolve() for line in lines if line and os.path.isdir(site / line))]
    return tuple(dict.fromkeys(roots))


def _on_path(name: str) -> Iterator[Path]:
    for folder in filter(os.path.isabs, os.get_exec_path()):
        program = Path(folder, name + (".exe" if os.name == "nt" else ""))
        if os.path.isfile(program) and os.access(program, os.X_OK):
            yield program


def _environment(folder: Path) -> Python | None:
    return _virtual(folder) or _installation(folder, _version_in((folder / "bin/python3").resolve().name))


def _interpreter(program: Path, cwd: Path, untrusted: Path | None = None) -> Python | None:
    if program.parent.name != "shims":
        return _beside(program) if re.match(r"python|pypy", program.name, re.IGNORECASE) else None
    manager = program.parent.parent
    if os.path.isdir(manager / "versions"):
        return _pyenv(manager, program.name, cwd)
    if untrusted and program.resolve().is_relative_to(untrusted):
        return None
    return _beside(_behind_shim(program))


def _beside(program: Path) -> Python | None:
    real = program.resolve()
    return (
        _virtual(program.parent.parent)
        or _installation(real.parent.parent, _version_in(real.name))
        or _installation(real.parent, "")
    )


def _pyenv(root: Path, program: str, cwd: Path) -> Python | None:
    """Follows pyenv's order: its variable, the nearest .python-version, its global file. None stands for "system"."""
    files = [*(folder / ".python-version" for folder in (cwd, *cwd.parents)), root / "version"]
    chosen = os.environ.get("PYENV_VERSION") or next(filter(None, map(read_optional, files)), "")
    installed = sorted(os.listdir(root / "versions"), key=_numbers, reverse=True)
    for wanted in re.sub(r"#.*", "", chosen).replace(":", " ").split():
        for name in installed:
            candidate = root / "versions" / name / "bin" / program
            if f"{name}.".startswith(f"{wanted}.") and candidate.is_file():
                return _beside(candidate)
    return None


def _behind_shim(shim: Path) -> Path:
    """Asks another version manager's shim, away from the project's settings and without site's .pth files."""
    import subprocess

    command = [str(shim), "-I", "-S", "-c", _ASK_PYTHON]
    try:
        answer = subprocess.run(command, cwd=shim.anchor, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        return shim
    return Path(os.fsdecode(answer.stdout).strip() or shim)


def _virtual(folder: Path) -> Python | None:
    pairs = (line.partition("=") for line in read_optional(folder / "pyvenv.cfg").splitlines())
    settings = {key.strip().lower(): value.strip() for key, _, value in pairs}
    if "home" not in settings or "\0" in settings["home"]:
        return None
    version = _version_in(settings.get("version") or settings.get("version_info", ""))
    sites = _folders(*sorted(folder.glob(f"lib*/py*{version}*/site-packages")), folder / "Lib/site-packages")
    home = folder / settings["home"]
    real = Path(os.path.realpath(home / f"python{version}"))
    base = _installation(real.parent.parent, version) or _installation(home, version)
    if base and settings.get("include-system-site-packages", "").lower() == "true":
        sites += base.site_packages
    return Python(base.version if base else version, base.stdlib if base else None, sites)


def _installation(prefix: Path, version: str) -> Python | None:
    landmarks = [*prefix.glob(f"lib*/py*{version or '3.*'}/os.py"), *filter(os.path.isfile, [prefix / "Lib/os.py"])]
    if not landmarks:
        return None
    stdlib = max(landmarks, key=lambda landmark: (_numbers(landmark.parent.name), landmark)).parent
    version = _version_in(stdlib.name) or version
    sites = _folders(
        Path(os.environ.get("PYTHONUSERBASE") or os.path.expanduser("~/.local"), "lib", stdlib.name, "site-packages"),
        prefix / "local/lib" / stdlib.name / "dist-packages",  # Debian
        prefix / "lib/python3/dist-packages",
        prefix / "local/lib" / stdlib.name / "site-packages",  # Fedora
        stdlib / "site-packages",
        prefix / "lib" / stdlib.name / "site-packages",
    )
    return Python(version, stdlib.resolve(), sites)


def _folders(*paths: Path) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(path.resolve() for path in paths if os.path.isdir(path)))


def _version_in(text: str) -> str:
    match = re.search(r"\d+\.\d+", text)
    return match[0] if match else ""


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]
