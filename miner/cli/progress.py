"""Notes and the progress bar, on standard error."""

import logging
import time
from typing import TYPE_CHECKING

import click

from apimine.report.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 1.0  # seconds before a progress bar appears
_REDRAW = 0.1  # seconds, since a download reports every few kilobytes


class Bar(logging.Handler):
    """A progress bar for steps that turn out to be long, which gives way to notes."""

    def __init__(self) -> None:
        super().__init__()
        self.due = time.monotonic() + _PATIENCE
        self.display: Progress | None = None

    def update(self, title: str, done: int, total: int | None) -> None:
        if done == total:
            self.hide()
        elif (now := time.monotonic()) > self.due:
            from rich.markup import escape

            self.due = now + _REDRAW
            if self.display is None:
                from rich.console import Console
                from rich.progress import Progress

                console = Console(stderr=True)
                console.width -= len("^C ")  # or the echo of Ctrl-C starts a new line, and only that one is erased
                self.display = Progress(console=console, transient=True, auto_refresh=False, redirect_stdout=False)
                self.display.add_task("", total=total)
                self.display.start()
            task, label = self.display.task_ids[0], escape(printable(title))
            self.display.update(task, description=label, completed=done, total=total, refresh=True)

    def hide(self) -> None:
        if self.display is not None:
            self.display.stop()
            self.display = None

    def emit(self, record: logging.LogRecord) -> None:
        self.hide()
        note(record.getMessage())


def note(text: str) -> None:
    click.echo(printable(f"apimine: {text}"), err=True)
