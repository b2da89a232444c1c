"""Scores Java call resolution against javac.

    python benchmarks/resolution_java.py SOURCE_DIR ORACLE [--corpus DIR] [--errors N] [-- JAVAC_OPTION...]

ORACLE is a program (`.java`) that prints what javac resolves each call under SOURCE_DIR to, or its saved output: a
tab-separated row a call, of path, line, receiver type, declaring type and method name. A call is right when its API
names the receiver type or the declaring type. Calls that javac could not resolve are not scored. Without ORACLE, the
script only counts what it resolves and skips.
"""

import argparse
import re
import subprocess
import sys
import time
from bisect import bisect_right
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from apimine.languages.base import Environment, File
from apimine.languages.java import LANGUAGE

Place = tuple[str, int, str]  # path, line, method name


class Folder:
    """Java files on disk, as `Sources`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.java"))
        self.files = [File(0, path, root.name, False) for path in paths]
        self._declarations: dict[File, Any] = {}

    def text(self, file: File) -> bytes:
        return (self.root / file.path).read_text("utf-8", "replace").encode()

    def declarations(self, file: File) -> Any:
        if file not in self._declarations:
            self._declarations[file] = LANGUAGE.declarations(file, self.text(file))
        return self._declarations[file]


def comparable(type_name: str) -> str:
    """javac calls every array type `Array`."""
    return "Array" if type_name.endswith("[]") else type_name


def read_oracle(oracle: Path, source: Path, javac_options: list[str]) -> dict[Place, list[set[str]]]:
    if oracle.suffix == ".java":
        command = ["java", str(oracle), str(source), *javac_options]
        rows = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    else:
        rows = oracle.read_text("utf-8")
    truth = defaultdict(list)
    for row in rows.splitlines():
        path, line, receiver, declaring, name = row.split("\t")
        truth[path, int(line), name].append({comparable(receiver), comparable(declaring)})
    return truth


def resolve(source: Path, corpus: Path) -> tuple[dict[Place, list[str]], Counter[str]]:
    """The owner of each method call, and some counts."""
    sources = Folder(corpus)
    workspace = LANGUAGE.workspace(sources, Environment())
    owners = defaultdict(list)
    counts: Counter[str] = Counter()
    for file in sources.files:
        if (corpus / file.path).is_relative_to(source):
            path = (corpus / file.path).relative_to(source).as_posix()
            unit = workspace.analyse(file)
            line_starts = [0, *(match.end() for match in re.finditer(b"\n", sources.text(file)))]
            counts.update(files=1, functions=len(unit.functions), skipped=unit.skipped)
            for function in unit.functions:
                for call in function.calls:
                    if call.target.is_call and call.target.name != "new" and not call.is_reference:
                        owners[path, bisect_right(line_starts, call.at), call.target.name].append(call.target.owner)
                        counts["calls"] += 1
                        counts["resolved"] += bool(call.target.owner)
                        counts["overload known"] += call.target.parameters is not None
    return owners, counts


def score(truth: dict[Place, list[set[str]]], owners: dict[Place, list[str]]) -> tuple[int, int, list[str]]:
    """How many calls are right and how many wrong, and a line for each place that is not all right."""
    right = wrong = 0
    errors = []
    for place, expected in truth.items():
        left = sorted(expected, key=len)
        unmatched = []
        for owner in filter(None, owners.get(place, ())):
            match = next((names for names in left if comparable(owner) in names), None)
            if match is None:
                unmatched.append(owner)
            else:
                left.remove(match)
        right += len(expected) - len(left)
        wrong += min(len(unmatched), len(left))
        if left:
            errors.append(f"{place[0]}:{place[1]} {place[2]}: javac {sorted(left[0])}, apimine {unmatched}")
    return right, wrong, errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("oracle", type=Path, nargs="?")
    parser.add_argument("javac_options", nargs="*")
    parser.add_argument("--corpus", type=Path, help="a folder above SOURCE_DIR, whose other files give declarations")
    parser.add_argument("--errors", type=int, default=0, metavar="N", help="show N of the calls that are not right")
    options = parser.parse_intermixed_args()
    sys.setrecursionlimit(30_000)
    source = options.source.resolve()
    started = time.process_time()
    owners, counts = resolve(source, (options.corpus or source).resolve())
    print(", ".join(f"{count:,} {what}" for what, count in counts.items()), f"({time.process_time() - started:.1f} s)")
    if options.oracle:
        truth = read_oracle(options.oracle, source, options.javac_options)
        right, wrong, errors = score(truth, owners)
        total = sum(map(len, truth.values()))
        if not total:
            parser.error(f"{options.oracle} gives no calls")
        print(f"{total:,} calls by javac: precision {right / max(right + wrong, 1):.4f}, recall {right / total:.4f}")
        if options.errors:
            print(*errors[:: max(len(errors) // options.errors, 1)], sep="\n")


if __name__ == "__main__":
    main()
