"""The options that commands share."""

import logging
import math
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from apimine.cli.progress import Bar
from apimine.index.scope import Scope
from apimine.languages import LANGUAGES
from apimine.patterns.request import DEVICES

if TYPE_CHECKING:
    from apimine.index.executor import Executor

Command: TypeAlias = Callable[..., Any]
StartExecutor: TypeAlias = "Callable[[], Executor]"

device_option = click.option(
    "--device",
    type=click.Choice(DEVICES, case_sensitive=False),
    default="auto",
    show_default=True,
    help="Where the kernels run.",
)
unresolved_option = click.option(
    "--include-unresolved", is_flag=True, help="Also take calls whose receiver's type is unknown, as in snippets."
)


def a_number(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """A callback for `FloatRange`, which lets `nan` pass."""
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number.")
    return value


def with_options(options: Sequence[Callable[[Command], Command]], command: Command) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def corpus_options(command: Command) -> Command:
    """Gives the command a `scope` of whole corpora."""

    @wraps(command)
    def run(
        corpus: tuple[str, ...], language: str | None, classpath: tuple[str, ...], python: str | None, **rest: Any
    ) -> Any:
        jars = tuple(
            entry.removesuffix("*") or "." for given in classpath for entry in given.split(os.pathsep) if entry
        )
        return command(scope=Scope(corpus, language, classpath=jars, python=python), **rest)

    path = click.Path(readable=False)
    return with_options(
        [
            click.option(
                "--corpus",
                "-c",
                type=path,
                multiple=True,
                help="A folder, file, archive, snippet file or stored corpus to search, or stored:all. Repeatable.",
            ),
            click.option(
                "--language",
                type=click.Choice(list(LANGUAGES), case_sensitive=False),
                help="Look at this language only.",
            ),
            click.option(
                "--classpath",
                type=path,
                multiple=True,
                help="Jars, or folders of them, that the Java code is built against. Repeatable.",
            ),
            click.option("--python", type=path, help="The interpreter or virtual environment of the Python code."),
        ],
        run,
    )


def scope_options(command: Command) -> Command:
    """Gives the command a `scope`, of corpora and the files in them that count."""

    @wraps(command)
    def run(scope: Scope, include: tuple[str, ...], exclude: tuple[str, ...], no_tests: bool, **rest: Any) -> Any:
        return command(scope=replace(scope, include=include, exclude=exclude, tests=not no_tests), **rest)

    return with_options(
        [
            corpus_options,
            click.option(
                "--include", metavar="GLOB", multiple=True, help="Only files that match, as in .gitignore. Repeatable."
            ),
            click.option("--exclude", metavar="GLOB", multiple=True, help="No files that match. Repeatable."),
            click.option("--no-tests", is_flag=True, help="Leave out test code."),
        ],
        run,
    )


def executor_options(command: Command) -> Command:
    """Gives the command a `start_executor`, and shows progress and notes on standard error."""

    @wraps(command)
    def run(jobs: int | None, scheduler: str | None, **rest: Any) -> Any:
        bar = Bar()

        def start() -> "Executor":
            from apimine.index.executor import Executor

            return Executor(jobs, scheduler, bar.update if sys.stderr.isatty() else None)

        logger = logging.getLogger("apimine")
        logger.addHandler(bar)
        try:
            return command(start_executor=start, **rest)
        finally:
            bar.hide()
            logger.removeHandler(bar)

    return with_options(
        [
            click.option(
                "--jobs",
                "-j",
                type=click.IntRange(1, 1024),
                metavar="N",
                help="Worker processes. [default: one for each core]",
            ),
            click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
        ],
        run,
    )
