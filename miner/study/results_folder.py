"""The folder that `study analyze` writes to. Only a file that it wrote, and nobody has changed, is ever replaced."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from apimine.errors import ApimineError
from apimine.evaluation.labels import files_in
from apimine.study.agreement import consensus_csv
from apimine.study.analysis import Results
from apimine.study.key import load

REPORT, ANSWERS, FIGURES, CONSENSUS = "report.html", "answers.csv", "results.json", "consensus.csv"
MANIFEST = ".apimine-results.json"

_BACKUP = ".bak"
_TIDY_HEADER = '\ufeff"study","participant","form",'.encode()


class _Manifest(Struct):
    format: Literal["study-results-manifest"]
    schema_version: Literal[1]
    files: dict[str, str | None]  # the checksum of each as it was written; None if that is not known


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._written = self._read_manifest() if (path / MANIFEST).exists() else self._without_manifest()

    def responses_in(self, sources: Sequence[Path], key_file: Path) -> list[Path]:
        """The files to read: not the key, and not the results of an earlier run."""
        for source in sources:
            if not source.exists():
                raise ApimineError(f"there is no {source}; name the responses after the key")
            if source.resolve() == self.path.resolve():
                raise ApimineError(f"the results would mix with the responses in {source}; name another folder with -o")
        own = [self.path / (name + suffix) for name in self._written for suffix in ("", _BACKUP)]
        skipped = {path.resolve() for path in (key_file, *own)}
        return [file for file in files_in(sources) if file.resolve() not in skipped]

    def write(self, texts: Mapping[str, str]) -> list[str]:
        """Makes these the folder's results, or changes nothing. Returns notes for the researcher."""
        new = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
        edited, unchecked = self._in_the_way(new)
        self.path.mkdir(parents=True, exist_ok=True)
        for name in unchecked:
            (self.path / name).rename(self.path / (name + _BACKUP))
        try:
            for name in [name for name in self._written if name not in new]:
                (self.path / name).unlink(missing_ok=True)
                del self._written[name]
            for name in [name for name in new if name not in edited]:
                self._replace(name, new[name])
                self._written[name] = _checksum(new[name])
        finally:  # a spreadsheet may have locked one of the files
            self._replace(MANIFEST, msgspec.json.encode(_Manifest("study-results-manifest", 1, self._written)) + b"\n")
        return [
            *(f"kept your edits in {self.path / name}: the results behind it are the same" for name in edited),
            *(
                f"kept the earlier {name} as {self.path / (name + _BACKUP)}, in case you edited it"
                for name in unchecked
            ),
        ]

    def _in_the_way(self, new: Mapping[str, bytes]) -> tuple[list[str], list[str]]:
        """The edited files that can stay, and the files that may have been edited. Refuses what else would be lost."""
        edited, unchecked = [], []
        for name in sorted({*new, *self._written}):
            path, wanted = self.path / name, _checksum(new[name]) if name in new else None
            if not os.path.lexists(path):
                continue
            found = _checksum(path.read_bytes()) if path.is_file() and not path.is_symlink() else None
            if found and found in (wanted, self._written.get(name)):
                continue
            if not found or name not in self._written:
                raise ApimineError(f"{path} is in the way, and apimine did not write it; name another folder with -o")
            if wanted and wanted == self._written[name]:
                edited.append(name)
            elif self._written[name] is None and not os.path.lexists(self.path / (name + _BACKUP)):
                unchecked.append(name)
            else:
                raise ApimineError(
                    f"{path} was edited, and the results have changed; rename it, or name another folder with -o"
                )
        return edited, unchecked

    def _replace(self, name: str, content: bytes) -> None:
        partial = self.path / f".{name}.partial"
        partial.write_bytes(content)
        partial.replace(self.path / name)

    def _read_manifest(self) -> dict[str, str | None]:
        try:
            files = load(self.path / MANIFEST, _Manifest, "study-results-manifest").files
        except ApimineError as error:
            raise ApimineError(f"cannot read {self.path / MANIFEST}: {error}; name another folder with -o") from None
        return {name: files[name] for name in (REPORT, ANSWERS, FIGURES, CONSENSUS) if name in files}

    def _without_manifest(self) -> dict[str, str | None]:
        """Version 0.2.0 wrote none. Its results.json shows that the files are results, and what the consensus was."""

        def content(name: str) -> bytes:
            return (self.path / name).read_bytes() if (self.path / name).is_file() else b""

        try:
            earlier = msgspec.json.decode(content(FIGURES), type=Results)
        except (msgspec.DecodeError, RecursionError):
            return {}
        is_ours = {
            FIGURES: True,
            REPORT: earlier.study.encode() in content(REPORT),
            ANSWERS: content(ANSWERS).startswith(_TIDY_HEADER),
        }
        consensus = _checksum(consensus_csv(earlier.labelling).encode()) if earlier.labelling else None
        return {CONSENSUS: consensus} | {name: None for name in is_ours if is_ours[name]}


def _checksum(content: bytes) -> str:
    """Other line endings, as Git makes them, are no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
