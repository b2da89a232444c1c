from pathlib import Path

import click
from msgspec.structs import replace

from apimine.cli.common import StartExecutor, device_option, executor_options, scope_options
from apimine.cli.output import folder_option
from apimine.index.scope import Scope
from apimine.plural import counted
from apimine.report.terminal import printable
from apimine.site.build import build
from apimine.site.settings import FORMATS, SMALLEST_SAMPLE, SiteOptions, prefixes, read_settings

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command("site")
@click.argument("apis", metavar="[PREFIX]...", nargs=-1)
@folder_option("The site's folder.", required=True)
@click.option(
    "--format",
    "-f",
    "formats",
    type=click.Choice(FORMATS, case_sensitive=False),
    multiple=True,
    help="Repeatable. [default: html and markdown]",
)
@click.option("--title", help="The site's name.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the N most used APIs.")
@click.option("--min-uses", type=click.IntRange(1), metavar="N", help="An API needs N uses for a page. [default: 5]")
@click.option(
    "--sample",
    type=click.IntRange(SMALLEST_SAMPLE),
    metavar="N",
    help=f"Cluster a seeded sample of N usages of an API that has more. [default: {SMALLEST_SAMPLE}]",
)
@click.option("--templates", type=_FOLDER, help="Templates that replace apimine's. They can run code.")
@click.option("--javadoc", type=_FOLDER, help="Write a copy of this generated Javadoc, with examples.")
@scope_options
@device_option
@executor_options
def command(
    apis: tuple[str, ...],
    output: Path,
    formats: tuple[str, ...],
    templates: Path | None,
    javadoc: Path | None,
    device: str,
    scope: Scope,
    start_executor: StartExecutor,
    **options: str | int | None,
) -> None:
    """Write a static site with a page for each API under the prefixes: packages, modules, classes or single APIs.

    Options and prefixes take the place of those in the [site] table of apimine.toml.

    \b
    Examples:
      apimine site java.io java.nio.file -o site
      apimine site requests -o site --corpus ~/src
      apimine site --top 1000 -o site
      apimine site --javadoc build/apidocs -o build/apidocs-with-examples
    """
    given = {name: value for name, value in {**options, "apis": prefixes(apis)}.items() if value}
    settings = replace(read_settings(Path.cwd()), **given)
    if not (settings.apis or settings.top or javadoc):
        raise click.UsageError("Name a package, class or API, or pass --top.", click.get_current_context())
    request = SiteOptions(settings, tuple(sorted(set(formats))) or SiteOptions.formats, templates, javadoc, device)
    count, (written, kept, removed), left_out = build(request, scope, output, start_executor)
    summary = f"{counted(written, 'file')} written, {kept:,} unchanged, {removed:,} removed"
    click.echo(printable(f"{counted(count, 'API')} in {output}: {summary}"))
    if left_out:
        click.echo(left_out)
