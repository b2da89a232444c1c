"""The command line. Each command is a module of this package, imported only when it runs."""

import gc
import io
import os
import sys
from typing import TYPE_CHECKING

import click

import apimine
from apimine.cli.lazy import LazyGroup

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

COMMANDS = {
    "show": "Show one example for each usage of an API (the default).",
    "search": "Find APIs for a task in words, or for a type signature.",
    "mcp": "Serve the same answers to a coding assistant.",
    "apis": "List APIs by number of uses.",
    "calls": "List every resolved call.",
    "corpus": "Add, list, update and remove the corpora to search.",
    "index": "Index the corpora, so that queries are quicker.",
    "compare": "Say how similar pieces of code are, and why.",
    "similar": "Find the functions most like a given one.",
    "clones": "Group copied, renamed and edited functions.",
    "graph": "Export a function's object-usage or property graph.",
    "site": "Write a documentation site, or add examples to Javadoc.",
    "study": "Export a user study, and analyse its responses.",
    "eval": "Score accuracy against labels, beside baselines.",
}


class _Commands(LazyGroup):
    summaries = COMMANDS

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*COMMANDS, "--help", "-h", "--version"):
            if args[0].isalpha() and args[1:] and not args[1].startswith("-") and not ctx.resilient_parsing:
                from difflib import get_close_matches

                for name in get_close_matches(args[0], COMMANDS, 1, 0.75):
                    ctx.fail(f"No such command {args[0]!r}. Did you mean {name!r}?")
            args = ["show", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError as error:  # click would exit with 1, which means "no result"
            from apimine.cli.failure import exit_status

            ctx.exit(exit_status(error))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        from apimine.cli.completion import complete_api

        if incomplete.startswith("-"):
            return click.Command.shell_complete(self, ctx, incomplete)
        commands = [CompletionItem(name, help=text) for name, text in COMMANDS.items() if name.startswith(incomplete)]
        return commands + [CompletionItem(api) for api in complete_api(ctx, None, incomplete)]


@click.group(
    cls=_Commands,
    subcommand_metavar="API | FILE:LINE | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(apimine.__version__, message="apimine %(version)s")
def group() -> None:
    """How is this API really used? One short example for each distinct usage in Java or Python code.

    \b
    Examples:
      apimine BufferedReader.readLine
      apimine subprocess.run --with check=True
      apimine app.py:7
      apimine FileReader.read --corpus ~/src --format html -o read.html
    """


def main() -> None:
    """Exits with 0 for a result, 1 for none, and 2 for a wrong call or bad input."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The matrices are small, and threads that wait for work would take the cores from the worker processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)  # most of what a command makes lives until its end
    try:
        status = group.main(prog_name="apimine", standalone_mode=False)
        sys.stdout.flush()
    except BaseException as error:
        from apimine.cli.failure import exit_status

        status = exit_status(error)
    gc.freeze()  # or the interpreter searches it all for cycles on its way out
    sys.exit(status)
