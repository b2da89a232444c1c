"""What `similar` prints."""

from collections.abc import Sequence

from apimine.plural import counted
from apimine.report import table
from apimine.report.functions import excerpt, json_entry, page, place, text_row
from apimine.report.terminal import BOLD, DIM, paint, printable
from apimine.similarity.functions import Functions
from apimine.similarity.nearest import Neighbours

_SCORE = "The number is the similarity, from 0 to 1."


def render_neighbours(results: Sequence[Neighbours], functions: Functions, format: str, colour: bool) -> str:
    total = len(functions.all) + functions.indexed
    searched = f"{counted(total, 'function')} in {', '.join(functions.corpora)}"
    if format == "html":
        values = {"results": results, "functions": functions, "searched": searched, "score": _SCORE}
        return page("similar.html", **values, place=place, excerpt=excerpt)
    if format == "json":
        entries = [
            {
                "query": {"source": query.source, "function": query.function, "line": query.line},
                **json_entry(functions, *match),
            }
            for query, matches in results
            for match in matches
        ]
        return table.render([], {"corpora": functions.corpora, "functions": total, "results": entries}, format)
    lines = []
    for query, matches in results:
        lines.append(paint(printable(f"Most like {query.name} (line {query.line})"), *[BOLD] * colour))
        lines += [*(text_row(functions, *match, colour) for match in matches), ""]
    return "\n".join([*lines, paint(printable(f"Searched {searched}. {_SCORE}"), *[DIM] * colour)]) + "\n"
