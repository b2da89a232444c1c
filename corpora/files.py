"""Careful access to files that anyone may have made."""

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from apimine.corpora.base import CorpusError
from apimine.corpora.limits import MAX_FILE, MB

_CLOCK_TICK_NS = 20_000_000  # file times come from a coarse clock


def read_file(path: str | os.PathLike[str], limit: int = MAX_FILE) -> bytes:
    """The bytes of a regular file. Never waits on a pipe or a device."""
    try:
        with open(path, "rb", buffering=0, opener=_open_without_waiting) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise CorpusError(f"{as_unicode(path)}: not a regular file")
            if status.st_size > limit:
                raise CorpusError(f"{as_unicode(path)}: larger than the limit of {limit // MB} MB")
            return file.read()
    except (OSError, ValueError) as error:
        raise CorpusError(f"{as_unicode(path)}: {reason(error)}") from error


def read_start(path: str | os.PathLike[str], size: int) -> bytes:
    """The first bytes of a regular file; none if it is something else or cannot be read."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG(os.stat(path).st_mode):
            with open(path, "rb", buffering=0, opener=_open_without_waiting) as file:
                return file.read(size)
    return b""


def read_optional(path: str | os.PathLike[str], limit: int = MAX_FILE) -> str:
    """The text of a tool's settings file, spelled like file names; empty if it cannot be read."""
    try:
        return os.fsdecode(read_file(path, limit)).removeprefix("\ufeff")
    except CorpusError:
        return ""


def _open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def stamp(status: os.stat_result) -> str:
    # The change time, unlike the modification time, cannot be set back.
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}-{status.st_ino}"


def settle(changed_ns: int) -> None:
    """Waits until a file that changed at this time cannot change again and keep its stamp."""
    age = time.time_ns() - changed_ns
    if abs(age) < _CLOCK_TICK_NS:
        time.sleep((_CLOCK_TICK_NS - age) / 1e9)


def file_stamp(path: str | os.PathLike[str]) -> str:
    try:
        status = os.stat(path)
    except OSError as error:
        raise CorpusError(f"{as_unicode(path)}: {reason(error)}") from error
    settle(status.st_ctime_ns)
    return stamp(status)


def stamp_if_any(path: str) -> str:
    """That of a folder changes with the names in it, but not when Python adds its bytecode."""
    try:
        return digest(sorted({*os.listdir(path)} - {"__pycache__"})) if os.path.isdir(path) else file_stamp(path)
    except (CorpusError, OSError):
        return ""


def tree_stamps(paths: Iterable[Path]) -> dict[str, str]:
    """Of these files and folders, and of all that is in the folders."""
    return {name: stamp_if_any(name) for path in paths for name in map(str, (path, *sorted(path.rglob("*"))))}


def are_unchanged(stamps: dict[str, str]) -> bool:
    return all(stamp_if_any(path) == stamp for path, stamp in stamps.items())


def digest(*parts: object) -> str:
    """A key for values with a stable repr."""
    from hashlib import blake2b

    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def as_unicode(path: str | os.PathLike[str]) -> str:
    r"""A file name as valid Unicode: a byte that is not UTF-8 becomes \xNN."""
    name = os.fspath(path)
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def reason(error: BaseException) -> str:
    return " ".join(str(getattr(error, "strerror", None) or error).split()) or type(error).__name__


def write_atomically(path: Path, pieces: Iterable[bytes], mode: int = 0o600) -> None:
    """Readers see the old file or the new one, whatever happens in between. `mode` is for a new file."""
    import shutil

    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if path.exists():
                shutil.copymode(path, temporary)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_tree(folder: Path) -> None:
    """Deletes as much of a folder as it can, and follows no link."""
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    # Windows deletes no read-only file, and git makes its objects read-only.
    for parent, _, names in () if os.path.islink(folder) else os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            with suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, stat.S_IREAD | stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)
