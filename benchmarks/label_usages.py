"""Writes sheets of uses for a labeller, and turns the labeller's answers into label files.

    python benchmarks/label_usages.py draw PROJECTS CORPUS SHEETS API...
    python benchmarks/label_usages.py collect SHEETS

`draw` writes SHEETS/CORPUS/API.txt. The labeller answers in API.json beside it, as {"title": [use numbers]}.
"""

import json
import random
import sys
import textwrap
from collections import Counter
from pathlib import Path

from labelled import LABELS, found_in, scope_of, split_of, use_ids

from apimine.patterns.copies import originals

USES, USES_A_FILE = 40, 4
BEFORE, AFTER, WIDEST = 4, 5, 130  # lines around a call, and columns
COMMENTS = ("*", "/*", '"""')


def excerpt(occurrence):
    """The function's first line and the lines around the calls, which a `>` marks."""
    start = occurrence.code.rfind(b"\n", 0, occurrence.function.start) + 1
    lines = occurrence.code[start : occurrence.function.end].decode(errors="replace").expandtabs(4).split("\n")
    calls = {occurrence.code.count(b"\n", start, node.source.at) for node in occurrence.calls[:3]}
    filled = [
        n for n, line in enumerate(lines) if n in calls or (line.strip() and not line.strip().startswith(COMMENTS))
    ]
    shown = {n for at, call in enumerate(filled) if call in calls for n in filled[max(at - BEFORE, 0) : at + AFTER + 1]}
    text = textwrap.dedent("\n".join(lines[n] for n in sorted(shown))).split("\n")
    rows = [
        f"{'>' if n in calls else ' '} {line[:WIDEST].replace('    ', ' ')}"
        for n, line in zip(sorted(shown), text, strict=True)
    ]
    return "\n".join([f"in {occurrence.function.owner.rpartition('.')[2]}.{occurrence.function.name}", *rows])


def sample(found):
    usages = originals(found.usages, lambda _: None)
    random.Random(found.api).shuffle(usages)
    taken = Counter()
    return [usage for usage in usages if taken.update([usage.file]) or taken[usage.file] <= USES_A_FILE][:USES]


def write_sheet(folder, api, usages, texts):
    folder.mkdir(parents=True, exist_ok=True)
    uses = [f"[{number}] {text}" for number, text in enumerate(texts, 1)]
    (folder / f"{api}.txt").write_text(f"API: {api} ({len(uses)} uses)\n" + "\n".join(uses) + "\n", encoding="utf-8")
    (folder / f"{api}.ids").write_text("\n".join(use_ids(usage)[0] for usage in usages), encoding="utf-8")


def draw(projects, corpus, sheets, *apis):
    for found in found_in(scope_of(Path(projects), corpus), apis, excerpt):
        usages = sample(found)
        write_sheet(Path(sheets, corpus), found.api, usages, [usage.description for usage in usages])


def collect(sheets):
    for answer in sorted(Path(sheets).glob("*/*.json")):
        ids = answer.with_suffix(".ids").read_text(encoding="utf-8").split("\n")
        usages = json.loads(answer.read_text(encoding="utf-8"))
        if sorted(number for numbers in usages.values() for number in numbers) != list(range(1, len(ids) + 1)):
            print(f"skipped {answer.stem}: not every use stands exactly once", file=sys.stderr)
            continue
        usages |= {f"other {count}": [number] for count, number in enumerate(usages.pop("other", ()), 1)}
        rows = [
            f"{json.dumps(title)}: {json.dumps([ids[n - 1] for n in numbers])}" for title, numbers in usages.items()
        ]
        target = LABELS / split_of(answer.stem) / answer.parent.name / answer.name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    {"draw": draw, "collect": collect}[sys.argv[1]](*sys.argv[2:])
