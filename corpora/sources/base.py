"""What every fetcher takes and gives."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from apimine.corpora.base import CorpusError
from apimine.corpora.files import reason
from apimine.corpora.source import Source, without_secrets

_PROGRAM_SECONDS = 3600


class Progress:
    """Hears how a fetch goes. This one tells nobody."""

    def note(self, message: str) -> None: ...

    def advance(self, label: str, done: int, total: int | None) -> None: ...


@dataclass(frozen=True)
class Job:
    source: Source
    folder: Path  # empty, for the fetcher to fill
    progress: Progress
    known_revision: str | None = None  # a fetcher may return None if this is still current
    repository: str | None = None
    limit: int | None = None


class Fetched(NamedTuple):
    file: str  # inside the job's folder; empty for the folder itself
    revision: str
    licence: str | None = None


def run(command: Sequence[str], what: str, folder: Path, environment: Mapping[str, str], answers: str = "") -> str:
    """Runs git or pip and returns its output; a failure becomes one line that starts with `what`."""
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            input=answers,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PROGRAM_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise CorpusError(f"{what}: gave up after {_PROGRAM_SECONDS // 60} minutes") from error
    except OSError as error:
        raise CorpusError(f"{what}: cannot run {command[0]}: {reason(error)}") from error
    if result.returncode:
        lines = result.stderr.strip().splitlines() or [f"exit status {result.returncode}"]
        errors = [line for line in lines if line.lower().startswith(("fatal:", "error:"))] or lines[-1:]
        raise CorpusError(f"{what}: {without_secrets(errors[0])[:400]}")
    return result.stdout
