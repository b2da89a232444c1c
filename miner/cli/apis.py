from contextlib import closing

import click

from apimine.cli.common import StartExecutor, executor_options, scope_options
from apimine.cli.completion import complete_api
from apimine.cli.output import Output, output_options
from apimine.cli.progress import note
from apimine.errors import NoUsesError
from apimine.index.calls import Tally, count_apis
from apimine.index.scope import Scope
from apimine.report.listings import api_table

TERMINAL_ROWS = 40


@click.command("apis")
@click.argument("prefix", default="", shell_complete=complete_api)
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1),
    metavar="N",
    help=f"Only the first N. [default: {TERMINAL_ROWS} at a terminal, else all]",
)
@scope_options
@output_options("text", "json", "markdown", "html")
@executor_options
def command(prefix: str, limit: int | None, scope: Scope, output: Output, start_executor: StartExecutor) -> None:
    """List APIs by their number of uses. PREFIX is the start of a package, module, class or method name.

    \b
    Examples:
      apimine apis java.nio.file --corpus src
      apimine apis BufferedReader
    """
    tally = Tally()
    with closing(start_executor()) as executor:
        counts = count_apis(scope, executor, prefix, tally)
    for line in tally.notes():
        note(line)
    if not counts:
        raise NoUsesError(scope.nothing(f"API that starts with {prefix}" if prefix else "resolved call"))
    shown = counts[: limit or (TERMINAL_ROWS if output.is_terminal and output.format == "text" else None)]
    corpora = [corpus.name for corpus in scope.corpora]
    output.write([api_table(shown, len(counts), corpora, output.format, output.table_width)])
