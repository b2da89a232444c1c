"""What `calls`, `apis` and `index` print."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from apimine.report.table import Table, render
from apimine.report.terminal import printable

if TYPE_CHECKING:
    from apimine.index.builder import Indexed
    from apimine.index.calls import ApiCount, FileCalls

_COUNTING = "All uses count, by receiver type; `apimine API` adds subtypes and drops copies and internal uses."


def call_lines(files: "Iterable[FileCalls]", format: str) -> Iterator[str]:
    for corpus, language, file, calls in files:
        if format == "text":
            source = printable(file.path)
            yield "".join(
                [
                    f"{source}:{line}:{column}: {'' if use.is_resolved else '? '}{printable(use.target.api)}\n"
                    for line, column, use in calls
                ]
            )
            continue
        for line, column, use in calls:
            record = {
                "corpus": corpus,
                "source": file.path,
                "line": line,
                "column": column,
                "language": language,
                "api": use.target.api if use.is_resolved else None,
                "declared_in": use.target.declared_in or None,
                "name": use.target.name,
                "parameters": use.target.parameters,
                "reference": use.is_reference,
            }
            yield json.dumps(record) + "\n"


def api_table(
    shown: "Sequence[ApiCount]", total: int, corpora: Sequence[str], format: str, width: int | None = None
) -> str:
    rows = [(count.api, f"{count.uses:,}", f"{count.projects:,}") for count in shown]
    note = f"The first {len(shown):,} of {total:,}; --limit shows more. " if total > len(shown) else ""
    table = Table(f"APIs used in {', '.join(corpora)}", ("API", "uses", "projects"), rows, note=note + _COUNTING)
    data = {"corpora": corpora, "total": total, "apis": [count._asdict() for count in shown]}
    return render([table], data, format, width)


def index_report(outcomes: "Mapping[str, Indexed]", corpora: Sequence[str], format: str) -> str:
    rows = [(language, f"{outcome.files:,}", f"{outcome.resolved:,}") for language, outcome in outcomes.items()]
    table = Table(f"Indexed {', '.join(corpora)}", ("language", "files", "new or changed"), rows)
    data = [
        {"language": name, "files": outcome.files, "changed": outcome.resolved} for name, outcome in outcomes.items()
    ]
    return render([table], {"corpora": corpora, "languages": data}, format)
