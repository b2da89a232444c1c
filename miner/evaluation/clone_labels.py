"""Labelled snippets and pairs, and their split into training, development and test."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from apimine.errors import ApimineError
from apimine.evaluation import sheets
from apimine.languages import LANGUAGES
from apimine.plural import counted

TRAIN, DEV, TEST = SPLITS = "train", "dev", "test"
MAX_SNIPPETS = 50_000
MAX_SNIPPET = 500_000  # bytes
_DEV_SHARE = 0.2  # of what is not held out
_SPLIT_NAMES = {"valid": DEV, "validation": DEV, "val": DEV, **{name: name for name in SPLITS}}
_TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


class Snippet(NamedTuple):
    language: str
    code: bytes
    group: str  # empty if only pairs label it


class Pair(NamedTuple):
    left: int
    right: int
    is_clone: bool
    split: str


@dataclass
class DataSet:
    name: str
    rows: range  # of its snippets
    pairs: list[Pair] = field(default_factory=list)
    groups: dict[str, dict[str, list[int]]] = field(default_factory=dict)  # by split and name, if there are no pairs


def read_sets(paths: Sequence[Path], held_out: float, notes: list[str]) -> tuple[list[Snippet], list[DataSet]]:
    """A path is a snippet file, or a folder with `snippets.jsonl` and perhaps a file of `pairs`."""
    snippets: list[Snippet] = []
    sets = []
    for path in paths:
        pair_files = [file for suffix in (".jsonl", *sheets.SUFFIXES) if (file := path / f"pairs{suffix}").is_file()]
        first = len(snippets)
        numbers = _read_snippets(path / "snippets.jsonl" if path.is_dir() else path, snippets)
        data = DataSet(path.resolve().name, range(first, len(snippets)))
        if pair_files:
            data.pairs = _split_pairs(_read_pairs(pair_files[0], numbers), held_out)
        else:
            data.groups = _split_groups(snippets, data, held_out)
        sets.append(data)
    _drop_seen(snippets, sets, notes)
    return snippets, sets


def _records(path: Path, *columns: str) -> Iterable[tuple[str, dict[str, Any]]]:
    if path.suffix.lower() not in sheets.SUFFIXES:
        return sheets.json_lines(path, *columns)
    try:
        return [(f"{path}, row {number}", cells) for number, cells in sheets.read(path, columns)]
    except ApimineError as error:
        raise ApimineError(f"{path}: {error}") from None


def _cell(record: dict[str, Any], key: str) -> str:
    return "" if record.get(key) is None else str(record[key]).strip()


def _read_snippets(path: Path, snippets: list[Snippet]) -> dict[str, int]:
    found: dict[str, Snippet] = {}
    for where, record in _records(path, "id", "language", "code"):
        name, language, group = _cell(record, "id"), _cell(record, "language").lower(), _cell(record, "group")
        if language not in LANGUAGES:
            raise ApimineError(f"{where}: the language must be one of {', '.join(LANGUAGES)}")
        if name in found:
            raise ApimineError(f"{where}: the id {name} comes twice")
        if len(code := str(record["code"]).encode(errors="replace")) > MAX_SNIPPET:
            raise ApimineError(f"{where}: the code is longer than {MAX_SNIPPET // 1000} kB")
        found[name] = Snippet(language, code, group)
    if len(snippets) + len(found) > MAX_SNIPPETS:
        raise ApimineError(f"there are more than {MAX_SNIPPETS:,} snippets; score a sample of them")
    numbers = {name: number for number, name in enumerate(sorted(found), len(snippets))}
    snippets += map(found.__getitem__, numbers)
    return numbers


def _read_pairs(path: Path, numbers: dict[str, int]) -> list[Pair]:
    pairs = []
    for where, record in _records(path, "a", "b", "clone"):
        ends, truth = (_cell(record, "a"), _cell(record, "b")), _cell(record, "clone").lower()
        split = _cell(record, "split").lower()
        if missing := [name for name in ends if name not in numbers]:
            raise ApimineError(f"{where}: no snippet has the id {missing[0]}")
        if truth not in _TRUTHS:
            raise ApimineError(f"{where}: clone must be true or false")
        if split and split not in _SPLIT_NAMES:
            raise ApimineError(f"{where}: the split must be one of {', '.join(SPLITS)}")
        pairs.append(Pair(numbers[ends[0]], numbers[ends[1]], _TRUTHS[truth], _SPLIT_NAMES.get(split, "")))
    return sorted(pairs)


def _splits(names: Sequence[str], held_out: float) -> dict[str, str]:
    """By the names' hashes, so that neither the order of the file nor the names' own order matters."""
    ranked = sorted(names, key=lambda name: blake2b(name.encode(errors="replace")).digest())
    kept = round(len(ranked) * (1 - held_out))
    dev = round(kept * _DEV_SHARE)
    return {name: DEV if rank < dev else TRAIN if rank < kept else TEST for rank, name in enumerate(ranked)}


def _split_pairs(pairs: list[Pair], held_out: float) -> list[Pair]:
    """Pairs without a split take their snippets', and are lost if those differ. So are those that give up `dev`."""
    given = {pair.split for pair in pairs}
    if given == {""}:
        splits = _splits([str(row) for row in {row for pair in pairs for row in pair[:2]}], held_out)
        return [
            pair._replace(split=split) for pair in pairs if (split := splits[str(pair.left)]) == splits[str(pair.right)]
        ]
    if "" in given:
        raise ApimineError("either all pairs have a split, or none")
    if DEV in given:
        return pairs
    chance = Random(0)
    return [
        pair._replace(split=DEV) if pair.split == TRAIN and chance.random() < _DEV_SHARE else pair for pair in pairs
    ]


def _split_groups(snippets: Sequence[Snippet], data: DataSet, held_out: float) -> dict[str, dict[str, list[int]]]:
    members = defaultdict(list)
    for row in data.rows:
        if snippets[row].group:
            members[snippets[row].group].append(row)
    if not members:
        raise ApimineError(
            f"{data.name} has no labels: give the snippets a group, or name a folder that also has pairs"
        )
    splits = _splits(list(members), held_out)
    return {split: {name: members[name] for name in splits if splits[name] == split} for split in SPLITS}


def _drop_seen(snippets: Sequence[Snippet], sets: Sequence[DataSet], notes: list[str]) -> None:
    """Leaves out of the test whatever has the text of a training snippet."""
    trained = {row for data in sets for pair in data.pairs if pair.split == TRAIN for row in pair[:2]}
    trained |= {row for data in sets for rows in data.groups.get(TRAIN, {}).values() for row in rows}
    texts = [b"".join(snippet.code.split()) for snippet in snippets]
    seen = {texts[row] for row in trained}
    for data in sets:
        pairs = [
            pair for pair in data.pairs if pair.split != TEST or seen.isdisjoint((texts[pair.left], texts[pair.right]))
        ]
        lost, data.pairs = len(data.pairs) - len(pairs), pairs
        for rows in data.groups.get(TEST, {}).values():
            lost += sum(texts[row] in seen for row in rows)
            rows[:] = [row for row in rows if texts[row] not in seen]
        if lost:
            what = counted(lost, "test snippet" if data.groups else "test pair")
            notes.append(f"{data.name}: left out {what} whose text is also in training")
