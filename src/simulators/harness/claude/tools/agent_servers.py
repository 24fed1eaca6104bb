"""The MCP servers that an agent's definition brings, which run only while that agent works."""

from collections.abc import Iterator
from contextlib import contextmanager

from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.claude.tools.context import ToolContext
from simulators.harness.claude.tools.mcp_servers import McpServer
from simulators.harness.formats import lenient


@contextmanager
def connected(context: ToolContext, agent: Definition) -> Iterator[list[str]]:
    """Gives their tools' names. An entry that is only a name means a server that the session has already."""
    servers, workspace = context.declarations.servers, context.workspace
    tables = lenient.objects(agent.fields, "mcpServers") if agent.may_run_programs(context.config) else []
    own = [McpServer(name, "agent", server) for table in tables for name, server in table.items()]
    own = [server for server in own if server.is_admitted(context.config)]
    try:
        for server in own:
            server.connect(context.runtime, workspace.project_env(), workspace.folders)
        servers.all += own
        servers.list_tools()
        yield [name for server in own for name in server.tools()]
    finally:
        for server in own:
            server.close()
        servers.all = [server for server in servers.all if server not in own]
        servers.list_tools()
