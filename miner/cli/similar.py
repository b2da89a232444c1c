from contextlib import closing

import click

from apimine.cli.common import StartExecutor, executor_options, scope_options
from apimine.cli.output import Output, output_options
from apimine.cli.progress import note
from apimine.errors import NoUsesError
from apimine.index.scope import Scope


@click.command("similar")
@click.argument("place", metavar="FILE[:FUNCTION]")
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1),
    metavar="N",
    help="Matches for each function. [default: 10, or 3 for each of several]",
)
@click.option(
    "--by",
    type=click.Choice(("code", "description")),
    default="code",
    help="Compare how functions work, or what their names, comments and signatures say. [default: code]",
)
@scope_options
@output_options("text", "json", "html")
@executor_options
def command(
    place: str, limit: int | None, by: str, scope: Scope, output: Output, start_executor: StartExecutor
) -> None:
    """Find the corpora's functions that are most like those of FILE, in either language. - is standard input.

    \b
    Examples:
      apimine similar util.py:retry --corpus ~/src
      apimine similar search.py --corpus src.zip --language java
    """
    from apimine.report.similar import render_neighbours
    from apimine.similarity import functions, nearest, pieces

    notes: list[str] = []
    queries = pieces.queries(place, scope.language, notes)
    limit = limit or (10 if len(queries) == 1 else 3)
    with closing(start_executor()) as executor:
        if by == "description":
            from apimine.search.descriptions import counterparts

            results, found = counterparts(queries, scope, executor, limit, notes)
        else:
            found = functions.load(scope, executor, "graph", notes)
            results = nearest.nearest(queries, found, limit)
    for text in notes:
        note(text)
    if not any(result.matches for result in results):
        raise NoUsesError(scope.nothing("other function" if by == "code" else "function with a like description"))
    output.write([render_neighbours(results, found, output.format, output.colour)])
