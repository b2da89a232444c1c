import os

import click

from apimine.cli.common import StartExecutor, device_option, executor_options, scope_options, unresolved_option
from apimine.cli.completion import complete_api
from apimine.cli.output import Output, output_options
from apimine.evaluation.methods import METHODS, answer
from apimine.index.scope import Scope
from apimine.patterns.request import Request
from apimine.report import FORMATS, render


@click.command("show")
@click.argument("api", metavar="API", nargs=-1, required=True, shell_complete=complete_api)
@click.option("--full", is_flag=True, help="Show each example's whole function.")
@click.option("--members", is_flag=True, help="List where every use is.")
@click.option(
    "--patterns",
    "-n",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Make N patterns. [default: as many as are distinct, up to 10]",
)
@click.option("--uncommon", is_flag=True, help="Show the uses that the usual answer leaves out of its patterns.")
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="default",
    help="How uses are compared; all but the default are baselines.",
)
@unresolved_option
@scope_options
@output_options(*FORMATS)
@device_option
@executor_options
def command(
    api: tuple[str, ...],
    full: bool,
    members: bool,
    patterns: int | None,
    uncommon: bool,
    method: str,
    include_unresolved: bool,
    device: str,
    scope: Scope,
    output: Output,
    start_executor: StartExecutor,
) -> None:
    """Show one example for each distinct usage of API: a method, function, constructor, overload or class.

    \b
    Examples:
      apimine FileReader.read
      apimine 'java.io.FileReader#read(char[])' --corpus src
      apimine FileReader.new --full
      apimine pathlib.Path.read_text --format json
    """
    for path in filter(os.path.exists, api[1:]):
        raise click.UsageError(f"To search {path}, put --corpus before it.")
    request = Request(" ".join(api), method, patterns, include_unresolved, uncommon, device)
    found = answer(request, scope, start_executor)
    output.write([render(found, output.format, full=full, members=members, colour=output.colour, width=output.width)])
