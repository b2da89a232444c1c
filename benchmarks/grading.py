"""Sheets for a grader, who sees examples and their source functions but none of apimine's code."""

import json
import textwrap
from pathlib import Path

AROUND = 18  # lines of the source function on each side of the call


def listing(code, marked):
    return "\n".join(
        f"{'>' if number in marked else ' '} {line}".rstrip() for number, line in enumerate(code.split("\n"), 1)
    )


def source_of(function):
    """The function that an example was cut from, without its lines far from the call."""
    lines = [line.expandtabs(2)[:150] for line in listing(function.code, function.marked).split("\n")]
    first, last = (function.marked[0], function.marked[-1]) if function.marked else (1, 1)
    start, end = max(first - 1 - AROUND, 0), min(last, first + 2 * AROUND) + AROUND
    kept = [*([lines[0], "  [far lines not shown]"] if start else []), *lines[start:end]]
    kept += ["  [far lines not shown]"] * (end < len(lines))
    return textwrap.indent("\n".join(line.replace("    ", " ") for line in kept if line.strip()), "|")


def write_sheet(folder, api, text, records):
    """`records` are what `graded` gives back, one for each numbered item of the sheet."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{api}.txt").write_text(f"API: {api} ({len(records)} examples)\n{text}\n", encoding="utf-8")
    (folder / f"{api}.records").write_text(json.dumps(records), encoding="utf-8")


def graded(folder):
    """Each record with the grader's verdict, which stands in `API.json` as {"examples": [{"grade": ...}, ...]}."""
    for file in sorted(Path(folder).rglob("*.json")):
        records = json.loads(file.with_suffix(".records").read_text(encoding="utf-8"))
        verdicts = json.loads(file.read_text(encoding="utf-8"))["examples"]
        yield from ({**record, **verdict} for record, verdict in zip(records, verdicts, strict=True))
