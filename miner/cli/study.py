from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from apimine.cli.common import Command, StartExecutor, device_option, executor_options, scope_options, unresolved_option
from apimine.cli.output import Output, folder_option
from apimine.cli.progress import note
from apimine.errors import NoUsesError
from apimine.evaluation.methods import METHODS
from apimine.index.scope import Scope
from apimine.plural import counted
from apimine.report.study import FORMATS
from apimine.report.terminal import printable
from apimine.study import folder
from apimine.study.key import KEY_FILE, TASKS, Settings, load_key
from apimine.study.wording import default_text, load_wording

_EXISTING = click.Path(exists=True, path_type=Path)


def _count(name: str, default: int, least: int, most: int, help: str) -> Callable[[Command], Command]:
    return click.option(
        name, type=click.IntRange(least, most), default=default, show_default=True, metavar="N", help=help
    )


@click.group("study")
def command() -> None:
    """User studies of examples, from the questionnaire to the results.

    \b
    Examples:
      apimine study export BufferedReader.readLine Matcher.find --against codekernel -o study
      apimine study analyze study
    """


@command.command(short_help="Print the consent text and the questions, to edit.")
def questions() -> None:
    """Print the consent text and the questions, to edit for `export --questions`.

    \b
    Example:
      apimine study questions > questions.toml
    """
    click.echo(default_text(), nl=False)


@command.command(short_help="Write the questionnaires, and their key.")
@click.argument("apis", nargs=-1)
@folder_option("A new or empty folder.", required=True)
@click.option(
    "--task",
    "tasks",
    type=click.Choice(TASKS),
    multiple=True,
    help="Repeatable. [default: comparison with --against, else usefulness]",
)
@_count("--participants", 10, 1, 1000, "How many questionnaires to make.")
@click.option("--method", type=click.Choice(METHODS), default="default", help="The method under study.")
@click.option(
    "--against",
    metavar="METHOD|FOLDER",
    multiple=True,
    help="A second method, or another tool's examples as FOLDER/<API>/1.java. Repeatable.",
)
@_count("--sample", 0, 0, 1000, "Draw this many APIs at random.")
@click.option("--prefix", default="", help="Draw only APIs of this package, module or class.")
@_count("--min-uses", 10, 1, 10**6, "Draw only APIs with this many uses.")
@click.option("--seed", type=int, default=1, show_default=True, metavar="N", help="Decides every random draw.")
@_count("--examples", 3, 1, 10, "Examples shown of an API, at most.")
@_count("--members", 4, 1, 20, "Uses shown beside an example, at most.")
@_count("--snippets", 20, 3, 200, "Uses of an API to sort, at most.")
@click.option("--questions", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Your own wording.")
@click.option(
    "--format",
    "-f",
    "formats",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    multiple=True,
    help="Repeatable. [default: all]",
)
@unresolved_option
@scope_options
@device_option
@executor_options
def export(
    output: Path,
    participants: int,
    questions: Path | None,
    formats: tuple[str, ...],
    device: str,
    scope: Scope,
    start_executor: StartExecutor,
    **options: Any,
) -> None:
    """Write a questionnaire on APIS for each participant, and the key that unblinds them.

    \b
    Examples:
      apimine study export BufferedReader.readLine Matcher.find --participants 12 -o study
      apimine study export --sample 10 --prefix java. --against other-tool/ -o study
      apimine study export json.dumps --task labelling --participants 2 -o study
    """
    from apimine.report.study import participant_files
    from apimine.study.planning import plan

    folder.check_unused(output)
    notes: list[str] = []
    try:
        key = plan(Settings(**options), participants, load_wording(questions), scope, start_executor, notes, device)
    finally:
        for text in notes:
            note(text)
    folder.create(output, key, participant_files(key, formats or FORMATS))
    apis = list(dict.fromkeys(item.api for item in key.items.values()))
    for line in (
        f"Study {key.study}: {counted(len(key.items), 'item')} for each of {counted(participants, 'participant')}",
        f"APIs: {', '.join(apis)}",
        f"Hand out:    {output / folder.PARTICIPANTS}",
        f"Keep secret: {output / KEY_FILE}",
        f"Collect in:  {output / folder.RESPONSES}",
    ):
        click.echo(printable(line))


@command.command(short_help="Turn the responses into a report and a tidy CSV.")
@click.argument("study", type=_EXISTING)
@click.argument("responses", nargs=-1, type=_EXISTING)
@folder_option("The folder for the results. [default: results, beside the key]", required=False)
@click.option(
    "--format",
    "-f",
    type=click.Choice(("text", "json", "markdown"), case_sensitive=False),
    default="text",
    help="Of the summary on standard output.",
)
@click.option("--have-consent", is_flag=True, help="Count those who left the consent question blank.")
def analyze(study: Path, responses: tuple[Path, ...], output: Path | None, format: str, have_consent: bool) -> None:
    """Write an HTML report and a tidy CSV of the RESPONSES to STUDY.

    STUDY is the exported folder, or its key. RESPONSES are response files, filled sheets, Qualtrics' exports or
    folders of them; by default, the study's `responses` folder.

    \b
    Examples:
      apimine study analyze study
      apimine study analyze study/key.json inbox/ qualtrics.csv -o results
    """
    from apimine.report.study import results as report
    from apimine.study.analysis import analyse
    from apimine.study.cleaning import clean
    from apimine.study.responses import Problem, read_submissions
    from apimine.study.results_folder import REPORT, ResultsFolder

    key_file = study / KEY_FILE if study.is_dir() else study
    key = load_key(key_file)
    sources = responses or (key_file.parent / folder.RESPONSES,)
    target = ResultsFolder(output or key_file.parent / folder.RESULTS)
    problems: list[Problem] = []
    submissions = read_submissions(target.responses_in(sources, key_file), key, problems)
    participants = clean(submissions, key, have_consent, problems)
    for problem in problems:
        note(f"{problem.where}: {problem.text}")
    if not participants:
        raise NoUsesError(f"No response to count in {', '.join(map(str, sources))}")
    results = analyse(key, participants, problems)
    for text in target.write(report.files(key, participants, results)):
        note(text)
    click.echo(report.summary(key, results, format, Output(format, None).table_width), nl=False)
    note(f"wrote {target.path / REPORT}")
