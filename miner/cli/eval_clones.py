from pathlib import Path

import click

from apimine.cli.common import a_number
from apimine.cli.output import Output, output_options
from apimine.cli.progress import note
from apimine.report import FORMATS

METHODS = ("graph-fitted", "graph", "tokens-fitted", "edits", "tfidf", "identifiers")


@click.command("clones")
@click.argument("data", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--fit", is_flag=True, help="Also fit scorers on the training split.")
@click.option("--method", "methods", type=click.Choice(METHODS), multiple=True, help="Score only this one. Repeatable.")
@click.option("--mask-identifiers", is_flag=True, help="Hide all names, also those of what is called.")
@click.option(
    "--held-out",
    type=click.FloatRange(0, 1, min_open=True),
    callback=a_number,
    metavar="SHARE",
    default=0.5,
    show_default=True,
    help="The share of groups to test on, where the data gives no split.",
)
@output_options(*FORMATS)
def command(
    data: tuple[Path, ...], fit: bool, methods: tuple[str, ...], mask_identifiers: bool, held_out: float, output: Output
) -> None:
    """Score code similarity against labelled groups or pairs: within, across and between languages.

    DATA is JSON Lines or a sheet with id, language, code and group; or a folder with such a snippets.jsonl, and
    instead of groups perhaps pairs.jsonl, .csv or .xlsx with a, b, clone and optionally split.

    \b
    Examples:
      apimine eval clones solutions.jsonl
      apimine eval clones java-pairs/ python-solutions/ --fit
    """
    from apimine.evaluation.clone_labels import read_sets
    from apimine.evaluation.clones import FITTED, evaluate
    from apimine.report.clone_scores import render

    chosen = methods or [method for method in METHODS if fit or method not in FITTED]
    notes: list[str] = []
    try:
        results = list(evaluate(*read_sets(data, held_out, notes), chosen, mask_identifiers, notes))
    finally:
        for text in notes:
            note(text)
    output.write([render(results, output.format, output.table_width)])
