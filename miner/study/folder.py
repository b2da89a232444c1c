"""A study's folder. Nothing here replaces a key or a response."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import msgspec

from apimine.errors import ApimineError
from apimine.study.key import KEY_FILE, Key

PARTICIPANTS, RESPONSES, RESULTS = "participants", "responses", "results"


def check_unused(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise ApimineError(f"{folder} is not empty, and a study is never overwritten; name a new folder with -o")


def create(folder: Path, key: Key, files: Iterable[tuple[str, bytes]]) -> None:
    """Leaves a whole study or nothing."""
    check_unused(folder)
    # This fails for the second of two exports that race for one folder.
    (folder / PARTICIPANTS).mkdir(parents=True)
    try:
        for name, content in files:
            path = folder / PARTICIPANTS / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
        with open(folder / KEY_FILE, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(msgspec.json.format(msgspec.json.encode(key), indent=1) + b"\n")
    except BaseException:
        shutil.rmtree(folder / PARTICIPANTS)
        raise
    (folder / RESPONSES).mkdir()
