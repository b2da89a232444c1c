from contextlib import closing

import click

from apimine.cli.common import StartExecutor, a_number, executor_options, scope_options
from apimine.cli.output import Output, output_options
from apimine.cli.progress import note
from apimine.errors import NoUsesError
from apimine.index.scope import Scope
from apimine.plural import counted

THRESHOLDS = {"graph": 0.8, "tokens": 0.9}
SIZES = {"graph": 20, "tokens": 50}
SHOWN_GROUPS = {"text": 20, "html": 100}
TERMINAL_MEMBERS = 8  # of a group


@click.command("clones")
@click.option(
    "--method", type=click.Choice(list(THRESHOLDS)), default="graph", show_default=True, help="What is compared."
)
@click.option(
    "--threshold",
    type=click.FloatRange(0.5, 1),
    callback=a_number,
    metavar="X",
    help="The least similarity of a copy. [default: {graph} for graph, {tokens} for tokens]".format(**THRESHOLDS),
)
@click.option(
    "--min-size",
    type=click.IntRange(1),
    metavar="N",
    help="Leave out smaller functions. [default: {graph} graph nodes, or {tokens} tokens]".format(**SIZES),
)
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1),
    metavar="N",
    help="Only the first N groups. [default: {text} at a terminal, {html} in HTML, else all]".format(**SHOWN_GROUPS),
)
@scope_options
@output_options("text", "json", "html")
@executor_options
def command(
    method: str,
    threshold: float | None,
    min_size: int | None,
    limit: int | None,
    scope: Scope,
    output: Output,
    start_executor: StartExecutor,
) -> None:
    """Group the copied, renamed and edited functions of the corpora, those with the most redundant lines first.

    \b
    Examples:
      apimine clones --corpus src
      apimine clones --corpus src --method tokens --no-tests -o clones.html
    """
    from apimine.report.clones import Clones, render_clones
    from apimine.similarity import clones, functions

    threshold, min_size = threshold or THRESHOLDS[method], min_size or SIZES[method]
    notes: list[str] = []
    with closing(start_executor()) as executor:
        found = functions.load(scope, executor, method, notes)
    for text in notes:
        note(text)
    large = [function for function in found.all if function.size >= min_size]
    groups = clones.find_clones(large, method, threshold)
    if not groups:
        hint = f"Compared {len(large):,} of {counted(len(found.all), 'function')}; lower `--threshold` or `--min-size`."
        raise NoUsesError(scope.nothing("clones"), [hint] if found.all else [])
    if output.format == "html" or output.is_terminal:
        limit = limit or SHOWN_GROUPS.get(output.format)
    result = Clones(
        found, method, threshold, len(large), groups, groups[:limit], TERMINAL_MEMBERS if output.is_terminal else None
    )
    output.write([render_clones(result, output.format, output.colour)])
