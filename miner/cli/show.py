import os
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from apimine.cli.common import StartExecutor, device_option, executor_options, scope_options, unresolved_option
from apimine.cli.completion import complete_api
from apimine.cli.output import Output, output_options
from apimine.evaluation.methods import METHODS, answer
from apimine.index.scope import Scope
from apimine.languages import LANGUAGES
from apimine.patterns.answer import Location
from apimine.patterns.request import Request
from apimine.report import FORMATS, render


@click.command("show")
@click.argument("api", metavar="API", nargs=-1, required=True, shell_complete=complete_api)
@click.option(
    "--with",
    "terms",
    metavar="TERM",
    multiple=True,
    help="Only uses that also have this API, member, keyword= or keyword=value. Repeatable.",
)
@click.option(
    "--pattern", type=click.IntRange(1), metavar="N", help="Show more examples of pattern N, one for each variant."
)
@click.option("--full", is_flag=True, help="Show each example's whole function.")
@click.option("--members", is_flag=True, help="List where every use is.")
@click.option(
    "--patterns",
    "-n",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Make N patterns. [default: as many as are worth showing, up to 6]",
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
    terms: tuple[str, ...],
    pattern: int | None,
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

    For FILE:LINE or FILE:LINE:COLUMN, show those of the API used there, and how that use differs from the others.

    \b
    Examples:
      apimine FileReader.read
      apimine 'java.io.FileReader#read(char[])' --corpus src
      apimine FileReader.new --full
      apimine json.dumps --with indent=
      apimine Matcher.find --pattern 1
      apimine app.py:7
      apimine pathlib.Path.read_text --format json
    """
    for path in filter(os.path.exists, api[1:]):
        raise click.UsageError(f"To search {path}, put --corpus before it.")
    if any(api[0].endswith(row.suffixes) for row in LANGUAGES.values()) and os.path.isfile(api[0]):
        raise click.UsageError(f"Name a line of that file, as in {api[0]}:12.")
    request = Request(" ".join(api), method, patterns, include_unresolved, uncommon, device, terms, pattern)
    found = answer(request, scope, start_executor)
    text = render(
        found,
        output.format,
        full=full,
        members=members,
        colour=output.colour,
        width=output.width,
        arguments=() if output.path else _arguments(request, scope),
        address=partial(_address, scope) if output.is_terminal and output.colour else None,
    )
    output.page(text)


def _arguments(request: Request, scope: Scope) -> list[str]:
    """What asks the same question again, quoted for a shell."""
    values: dict[str, Sequence[object]] = {
        "--with": request.terms,
        "--corpus": scope.corpus,
        "--language": [scope.language],
        "--classpath": scope.classpath,
        "--python": [scope.python],
        "--include": scope.include,
        "--exclude": scope.exclude,
        "--patterns": [request.patterns],
        "--method": [request.method] * (request.method != "default"),
    }
    flags = {"--no-tests": not scope.tests, "--include-unresolved": request.include_unresolved}
    flags["--uncommon"] = request.uncommon
    pairs = [(name, _quoted(str(value))) for name, given in values.items() for value in given if value]
    return [_quoted(request.api), *(word for pair in pairs for word in pair), *filter(flags.get, flags)]


def _quoted(word: str) -> str:
    """Answers get pasted into issues, so the home folder is written as `~`."""
    home = os.path.expanduser("~") + "/"
    return "~/" + shlex.quote(word.removeprefix(home)) if word.startswith(home) else shlex.quote(word)


def _address(scope: Scope, location: Location) -> str | None:
    """Of a source that is a file on this machine."""
    places = [Path(corpus.location) for corpus in scope.corpora if corpus.name == location.corpus]
    paths = [place if place.name == location.source else place / location.source for place in places]
    return next((path.as_uri() for path in paths if path.is_absolute() and os.path.isfile(path)), None)
