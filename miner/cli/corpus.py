"""`apimine corpus`: keeps the corpora that queries search."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from apimine.cli.progress import Bar, note
from apimine.corpora import manage, store
from apimine.corpora.base import CorpusError
from apimine.corpora.defaults import built_in, uses_defaults
from apimine.corpora.files import as_unicode
from apimine.corpora.sources.base import Progress
from apimine.index.store import forget
from apimine.report.terminal import printable

_format_option = click.option(
    "--format",
    "-f",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="The form of the result.",
)


@click.group("corpus")
def command() -> None:
    """Keep corpora that queries search besides the defaults, when --corpus is not given.

    \b
    Example:
      apimine corpus add starter:java
    """


@command.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--name", metavar="NAME", help="What to call the corpus. By default, the last part of its source.")
@click.option("--repository", metavar="URL", help="The Maven repository. By default APIMINE_MAVEN_URL, else Central.")
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="The most files to take from a code search. By default 200.",
)
@_format_option
def add(
    sources: tuple[str, ...], name: str | None, repository: str | None, limit: int | None, output_format: str
) -> None:
    """Store corpora, downloading those that are elsewhere.

    \b
    SOURCE is one of:
      PATH                             a folder, file or archive, read in place
      URL[#REF]                        a git repository, pinned to a commit
      github:OWNER/REPO[#REF]          the same, on GitHub
      maven:GROUP:ARTIFACT[:VERSION]   a sources jar
      pypi:NAME[==VERSION]             a Python package, through pip
      pypi:NAME/FOLDER[==VERSION]      one folder of its source archive
      github-search:LANGUAGE:API       code search; needs GITHUB_TOKEN
      starter:java, starter:python     applications and example collections

    \b
    Example:
      apimine corpus add ~/work/shop maven:commons-io:commons-io:2.15.1
    """
    with _changing() as progress:
        outcomes = manage.add(sources, progress, name=name, repository=repository, limit=limit)
    _show(outcomes, output_format)


@command.command("list")
@_format_option
def list_corpora(output_format: str) -> None:
    """Show the stored corpora and those of the project's apimine.toml.

    \b
    Example:
      apimine corpus list --format json
    """
    cwd = Path().resolve()
    defaults = [corpus.name for corpus in built_in(None, cwd)] if uses_defaults() else []
    _show(manage.overview(cwd), output_format, defaults)


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--project", is_flag=True, help="Fetch what the project's apimine.toml declares. Read that file first.")
@_format_option
def update(names: tuple[str, ...], project: bool, output_format: str) -> None:
    """Move stored corpora, or all of them, to their newest revision.

    A source that names a commit or a version stays there.

    \b
    Example:
      apimine corpus update commons-io
    """
    if project and names:
        raise click.UsageError("give names or --project, not both")
    with _changing() as progress:
        outcomes = manage.update_project(Path(), progress) if project else manage.update(names, progress)
    _show(outcomes, output_format)
    if not outcomes:
        note("no corpus is stored; those of an apimine.toml need --project")
        sys.exit(1)


@command.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@_format_option
def remove(names: tuple[str, ...], output_format: str) -> None:
    """Forget corpora, and delete their downloads and caches. Your own files are never deleted.

    \b
    Example:
      apimine corpus remove commons-io starter:python
    """
    with _changing() as progress:
        outcomes = manage.remove(names, progress)
    _show(outcomes, output_format)


@contextmanager
def _changing() -> Iterator[Progress]:
    """Shows progress. Afterwards, deletes the caches of the corpora that were removed or replaced by a new download."""

    def locations() -> set[str]:
        return {str(record.path.resolve()) for record in store.load()}

    before = locations()
    try:
        with closing(_Fetching()) as progress:
            yield progress
    finally:
        for location in before - locations():
            forget(location)


def _show(outcomes: list[manage.Outcome], output_format: str, defaults: list[str] | None = None) -> None:
    if output_format == "json":
        document: dict[str, object] = {"schema_version": 1, "corpora": list(map(_as_json, outcomes))}
        click.echo(json.dumps(document if defaults is None else document | {"defaults": defaults}, indent=2))
    else:
        rows = [list(map(printable, _as_row(outcome))) for outcome in outcomes]
        if rows and sys.stdout.isatty():
            rows.insert(0, ["NAME", "STATUS", "REVISION", "LICENCE", "SOURCE"])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
        if defaults:
            click.echo(printable(f"Queries here {'also search' if rows else 'search'}: {', '.join(defaults)}"))
        elif defaults is not None and not outcomes:
            note("no corpus is configured or found; try: apimine corpus add starter:java")
    if failed := sum(outcome.error is not None for outcome in outcomes):
        raise CorpusError(f"{failed} of {len(outcomes)} corpora failed; run the command again to retry them")


def _as_json(outcome: manage.Outcome) -> dict[str, str | None]:
    record = outcome.record
    return {
        "name": record.name,
        "status": outcome.status,
        "kind": record.kind,
        "source": as_unicode(record.source),
        "revision": record.revision,
        "licence": record.licence,
        "configured_by": "project" if record.for_projects else "user",
        "error": outcome.error,
    }


def _as_row(outcome: manage.Outcome) -> list[str]:
    record = outcome.record
    revision = (record.revision or "-")[: 12 if record.kind == "git" else None]
    return [record.name, outcome.status, revision, record.licence or "-", as_unicode(record.source)]


class _Fetching(Progress):
    def __init__(self) -> None:
        self._bar = Bar()

    def note(self, message: str) -> None:
        self._bar.hide()
        note(message)

    def advance(self, label: str, done: int, total: int | None) -> None:
        if sys.stderr.isatty():
            self._bar.update(label, done, total)

    def close(self) -> None:
        self._bar.hide()
