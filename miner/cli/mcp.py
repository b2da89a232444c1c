from importlib.util import find_spec

import click

from apimine.cli.common import StartExecutor, executor_options, scope_options
from apimine.errors import ApimineError
from apimine.index.scope import Scope


@click.command("mcp")
@scope_options
@executor_options
def command(scope: Scope, start_executor: StartExecutor) -> None:
    """Serve examples, search and the comparison of one line to a coding assistant, by the Model Context Protocol.

    The assistant starts this command itself, and talks to it on standard input and output. It can read only from the
    corpora that are given here, or from the default ones.

    \b
    Examples:
      apimine mcp
      apimine mcp --corpus src --no-tests
    """
    if not find_spec("mcp") or not find_spec("mcp.server.mcpserver"):
        raise ApimineError("`apimine mcp` needs version 2 of the MCP SDK: install apimine with the extra [mcp]")
    from apimine.integrations.mcp.server import serve
    from apimine.integrations.mcp.session import Session

    serve(Session(scope, start_executor))
