from pathlib import Path

import click

from apimine.cli.common import StartExecutor, device_option, executor_options, scope_options, unresolved_option
from apimine.cli.output import Output, output_options
from apimine.cli.progress import note
from apimine.errors import ApimineError, NoUsesError
from apimine.evaluation.clusters import evaluate
from apimine.evaluation.labels import read_labels
from apimine.evaluation.methods import METHODS
from apimine.index.scope import Scope
from apimine.patterns.request import Request
from apimine.report import FORMATS
from apimine.report.clusters import render


@click.command("clusters")
@click.argument("labels", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--method", "methods", type=click.Choice(METHODS), multiple=True, help="Score only this one. Repeatable.")
@unresolved_option
@scope_options
@output_options(*FORMATS)
@device_option
@executor_options
def command(
    labels: tuple[Path, ...],
    methods: tuple[str, ...],
    include_unresolved: bool,
    device: str,
    scope: Scope,
    output: Output,
    start_executor: StartExecutor,
) -> None:
    """Score usage patterns against LABELS by pairwise precision, recall, F1 and adjusted Rand index.

    LABELS are files or folders: `<API>.json` as {"usage": ["id", ...]}, or CSV or XLSX with the columns id, label
    and, unless the file is named after it, api. An id is a snippet's id, a source path or path:line.
    A --corpus folder that holds `<API>.jsonl` stands for that file.

    \b
    Examples:
      apimine eval clusters labels.csv --corpus src
      apimine eval clusters labels/ --corpus snippets/ --include-unresolved --method default
    """
    notes: list[str] = []
    settings = Request("", include_unresolved=include_unresolved, device=device)
    try:
        results = evaluate(read_labels(labels, notes), methods or METHODS, settings, scope, start_executor, notes)
    finally:
        for text in notes:
            note(text)
    if not results:
        raise ApimineError("there are no labels to score")
    if all(len(result.missed) == len(result.labels.usage_of) for result in results):
        example = next(iter(results[0].labels.usage_of))
        raise NoUsesError(
            f"No labelled id, such as {example[:80]}, names a use in the corpus",
            ["An id is a snippet's id, or a path inside the --corpus. Snippets often need --include-unresolved."],
        )
    output.write([render(results, output.format, output.table_width)])
