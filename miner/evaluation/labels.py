"""Reads label files, which say for some uses of an API which group each belongs to."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from apimine.corpora.files import reason
from apimine.corpora.text import decode
from apimine.errors import ApimineError
from apimine.evaluation import sheets


class Labels(NamedTuple):
    api: str
    file: str
    usage_of: dict[str, str]  # by id


def files_in(paths: Iterable[Path]) -> list[Path]:
    """The files named and those in the folders named, each once, but for hidden files and spreadsheets' locks."""
    found: dict[Path, Path] = {}
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if not any(part[0] in ".~" for part in file.relative_to(path).parts):
                found.setdefault(file.resolve(), file)
    return [file for file in found.values() if not file.is_dir()]


def read_labels(paths: Sequence[Path], notes: list[str]) -> list[Labels]:
    """A bad file in a folder is noted and skipped; one that was named is an error."""
    found: list[Labels] = []
    for file in files_in(paths):
        try:
            found += _read(file, notes)
        except (ApimineError, OSError) as error:
            if file in paths:
                raise ApimineError(f"{file.name} holds no labels: {reason(error)}") from None
            notes.append(f"skipped {file.name}: {reason(error)}")
    return sorted(found, key=lambda labels: (labels.api, labels.file))


def _read(file: Path, notes: list[str]) -> list[Labels]:
    by_api: dict[str, dict[str, str]] = {}
    for api, name, usage in _json_entries(file) if file.suffix.lower() == ".json" else _sheet_entries(file, notes):
        earlier = by_api.setdefault(api, {}).setdefault(name, usage)
        if earlier != usage:
            raise ApimineError(f"{name} is labelled both {earlier} and {usage}")
    if not by_api:
        raise ApimineError("it gives no id a label")
    return [Labels(api, file.name, usage_of) for api, usage_of in by_api.items()]


def _json_entries(file: Path) -> list[tuple[str, str, str]]:
    try:
        # Pairs, so that a usage named twice keeps both of its lists.
        usages = json.loads(decode(sheets.read_bytes(file)), object_pairs_hook=tuple)
    except (ValueError, RecursionError) as error:
        raise ApimineError(f"it is not JSON: {error}") from None
    if not isinstance(usages, tuple) or not all(
        isinstance(names, list) and all(isinstance(name, str | int) for name in names) for _, names in usages
    ):
        raise ApimineError('it is not of the form {"usage": ["id", ...]}')
    return [(file.stem, str(name).strip(), usage) for usage, names in usages for name in names]


def _sheet_entries(file: Path, notes: list[str]) -> list[tuple[str, str, str]]:
    entries = []
    api = file.stem
    for number, cells in sheets.read(file, ("id", "label")):
        api = cells.get("api") or api  # merged cells are saved as one value and blanks below it
        if cells["id"] and cells["label"]:
            entries.append((api, cells["id"], plain(cells["label"])))
        else:
            notes.append(f"skipped row {number} of {file.name}: it has no {'label' if cells['id'] else 'id'}")
    return entries


def plain(typed: str) -> str:
    """Normalises case, spacing and Unicode form, so that typed answers can be compared."""
    return " ".join(unicodedata.normalize("NFKC", typed).casefold().split())
