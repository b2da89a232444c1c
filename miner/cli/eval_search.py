from contextlib import closing
from pathlib import Path

import click

from apimine.cli.common import StartExecutor, executor_options, scope_options
from apimine.cli.output import Output, output_options
from apimine.cli.progress import note
from apimine.cli.search import model_option
from apimine.evaluation.search import evaluate, read_queries
from apimine.index.scope import Scope
from apimine.report import FORMATS
from apimine.report.retrieval import render


@click.command("search")
@click.argument("queries", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--platform", is_flag=True, help="Only the queries that the JDK or the standard library answers.")
@model_option
@scope_options
@output_options(*FORMATS)
@executor_options
def command(
    queries: Path, platform: bool, model: str | None, scope: Scope, output: Output, start_executor: StartExecutor
) -> None:
    """Score search by top-k success and mean reciprocal rank, beside baselines.

    QUERIES is JSON Lines: {"query": "...", "apis": [...], "classes": [...]} or {"query": "...", "functions": [...]}.

    \b
    Example:
      apimine eval search queries.jsonl --corpus src.zip --corpus clients/ --platform
    """
    labelled = read_queries(queries)
    notes: list[str] = []
    with closing(start_executor()) as executor:
        scored = evaluate(labelled, scope, executor, model, platform, notes)
    for text in notes:
        note(text)
    output.write([render(scored, output.format, output.table_width)])
