"""Reads a checkout's objects, index and reftable with git, without letting its configuration or hooks run anything.

Git runs in an empty temporary repository that only borrows that data. Each function gives None if git fails.
"""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from apimine.corpora.base import CorpusError
from apimine.corpora.files import read_file
from apimine.corpora.limits import MB

_MAX_COPIED = 200 * MB


def committed_blobs(shared: Path, algorithm: str, commit: str) -> dict[str, str] | None:
    """The hash of each file in a commit, by its path."""
    tree = _git(["ls-tree", "-r", "-z", commit], algorithm, {"GIT_OBJECT_DIRECTORY": shared / "objects"}, {})
    if tree is None:
        return None
    rows = (row.partition("\t") for row in tree.decode(errors="replace").split("\0"))
    return {path: details.rpartition(" ")[2] for details, _, path in rows}


@lru_cache(maxsize=8)
def tracked_paths(own: Path, shared: Path, algorithm: str, index_stamp: str) -> list[bytes] | None:
    """The sorted paths in the index. The stamp is only part of the cache's key."""
    borrowed = {"GIT_INDEX_FILE": own / "index", "GIT_OBJECT_DIRECTORY": shared / "objects"}
    split_index = {file.name: file for file in own.glob("sharedindex.*")}
    listed = _git(["ls-files", "-z"], algorithm, borrowed, split_index)
    return None if listed is None else sorted(listed.split(b"\0"))


def reftable_head(own: Path, shared: Path, algorithm: str) -> str | None:
    """The commit of HEAD. A linked work tree keeps its HEAD in its own tables, and the branches in the shared ones."""

    def ask(folder: Path, *command: str) -> str:
        tables = {f"reftable/{file.name}": file for file in folder.glob("reftable/*") if file.suffix != ".lock"}
        return os.fsdecode(_git(list(command), algorithm, {}, tables, "refstorage = reftable") or b"").strip()

    branch = ask(own, "symbolic-ref", "HEAD") if own != shared else ""
    folder, name = (shared, branch) if branch.startswith("refs/") else (own, "HEAD")
    return ask(folder, "rev-parse", "--verify", name) or None


def _git(
    arguments: list[str], algorithm: str, borrowed: Mapping[str, Path], copied: Mapping[str, Path], extension: str = ""
) -> bytes | None:
    """`borrowed` is by environment variable, and `copied` by the path in the temporary repository."""
    import subprocess
    import tempfile

    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    environment |= {name: str(path) for name, path in borrowed.items()}
    core = "[core]\nrepositoryformatversion = 1\nbare = true\n"
    try:
        with tempfile.TemporaryDirectory() as empty:
            for folder in ("objects", "refs", "reftable"):
                Path(empty, folder).mkdir()
            Path(empty, "HEAD").write_text("ref: refs/heads/main\n")
            Path(empty, "config").write_text(f"{core}[extensions]\nobjectformat = {algorithm}\n{extension}\n")
            for name, file in copied.items():
                Path(empty, name).write_bytes(read_file(file, _MAX_COPIED))
            command = ["git", f"--git-dir={empty}", *arguments]
            done = subprocess.run(
                command, env=environment, cwd=empty, stdin=subprocess.DEVNULL, capture_output=True, timeout=30
            )
    except (OSError, ValueError, CorpusError, subprocess.SubprocessError):
        return None
    return None if done.returncode else done.stdout
