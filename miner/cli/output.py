"""Where a command's result goes, and in what format."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from apimine.cli.common import Command, with_options
from apimine.corpora.files import write_atomically

_SUFFIX_FORMATS = {
    ".json": "json",
    ".jsonl": "json",
    ".md": "markdown",
    ".html": "html",
    ".htm": "html",
    ".graphml": "graphml",
}


class Output:
    def __init__(self, format: str, path: Path | None) -> None:
        self.format = format
        self.path = path

    @property
    def is_terminal(self) -> bool:
        return self.path is None and sys.stdout.isatty()

    @property
    def colour(self) -> bool:
        if self.path or os.environ.get("NO_COLOR"):
            return False
        return bool(os.environ.get("FORCE_COLOR")) or (self.is_terminal and os.environ.get("TERM") != "dumb")

    @property
    def width(self) -> int:
        return min(os.get_terminal_size().columns or 100, 120) if self.is_terminal else 100

    @property
    def table_width(self) -> int | None:
        """A table that goes to a file or a pipe keeps each row on one line."""
        return self.width if self.is_terminal else None

    def page(self, text: str) -> None:
        """Text that does not fit the terminal goes through the pager."""
        rows = os.get_terminal_size().lines if self.is_terminal and self.format == "text" else 0
        if not 0 < rows <= text.count("\n"):
            self.write([text])
            return
        # As git has it, `less` leaves the text on the screen. It must also pass colours and links through.
        os.environ["LESS"] = os.environ.get("LESS", "-FX") + " -R"
        click.echo_via_pager(text.removesuffix("\n"), color=True)

    def write(self, pieces: Iterable[str]) -> None:
        """A file is replaced only once all of the new one is written."""
        if self.path is None:
            sys.stdout.writelines(pieces)
            return
        encoded = (piece.encode(errors="backslashreplace") for piece in pieces)
        if self.path.exists() and not self.path.is_file():
            with self.path.open("wb") as file:
                file.writelines(encoded)
        else:
            write_atomically(self.path.resolve(), encoded, 0o666)


def output_options(*formats: str) -> Callable[[Command], Command]:
    """Gives the command an `output`. The first format is the default."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(format: str | None, output: Path | None, **rest: Any) -> Any:
            output = None if output == Path("-") else output
            if output and not output.parent.is_dir():
                raise click.ClickException(f"cannot write {output}: there is no folder {output.parent}")
            by_suffix = _SUFFIX_FORMATS.get(output.suffix.lower()) if output else None
            return command(
                output=Output(format or (by_suffix if by_suffix and by_suffix in formats else formats[0]), output),
                **rest,
            )

        return with_options(
            [
                click.option(
                    "--format",
                    "-f",
                    type=click.Choice(formats, case_sensitive=False),
                    help=f"[default: by the suffix of -o, else {formats[0]}]",
                ),
                click.option(
                    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
                ),
            ],
            run,
        )

    return decorate


def folder_option(help: str, *, required: bool) -> Callable[[Command], Command]:
    """`--output` for a command that writes several files."""

    def checked(context: click.Context, option: click.Parameter, folder: Path | None) -> Path | None:
        if folder == Path("-"):
            raise click.BadParameter("several files cannot go to standard output; name a folder.")
        return folder

    kind = click.Path(file_okay=False, path_type=Path)
    return click.option("--output", "-o", type=kind, required=required, callback=checked, help=help)
