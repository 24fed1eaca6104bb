"""An MCP server with a scenario's `mcp_tools`, on stdio or streamable HTTP."""

import asyncio
import socket
from collections import defaultdict
from importlib.metadata import version

import uvicorn
from jsonschema import validators
from jsonschema.exceptions import best_match
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from referencing import Registry
from referencing.exceptions import Unresolvable

from simulators.conversation import Json, JsonObject
from simulators.engine.answer import Miss
from simulators.engine.script import Script, ServedTool, Template
from simulators.engine.templates import Renderer, as_text
from simulators.scenario.errors import suggestion
from simulators.seeded import digest

PATH = "/mcp"
_SHUTDOWN_SECONDS = 1


class McpServer:
    def __init__(self, script: Script) -> None:
        self._tools = script["mcp_tools"]
        self._seed = script["seed"]
        self._server = Server(
            script["name"], version=version("agent-simulators"), on_list_tools=self._list, on_call_tool=self._call
        )

    async def serve_stdio(self) -> None:
        """Until stdin is closed."""
        async with stdio_server() as (incoming, outgoing):
            await self._server.run(incoming, outgoing, self._server.create_initialization_options())

    async def serve_http(self, listening: socket.socket) -> None:
        """Until SIGINT or SIGTERM."""
        app = self._server.streamable_http_app(streamable_http_path=PATH)
        config = uvicorn.Config(app, log_level="critical", ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
        await uvicorn.Server(config).serve([listening])

    async def _list(self, context: ServerRequestContext[Json], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=name, description=tool["description"], input_schema=tool["schema"])
                for name, tool in self._tools.items()
            ]
        )

    async def _call(
        self, context: ServerRequestContext[Json], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        name, args = params.name, params.arguments or {}
        if (tool := self._tools.get(name)) is None:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {name}. {suggestion(name, self._tools)}")
        try:
            if problem := _problem_with(args, tool):
                return _result(f"Invalid arguments for {name}: {problem}", fails=True)
            answer = _render(tool["answer"], args, digest(self._seed, name, as_text(args)))
        except (Miss, Unresolvable) as error:
            raise MCPError(types.INTERNAL_ERROR, f"sim: tool '{name}' cannot answer: {error}") from None
        await asyncio.sleep(tool["delay"])
        if tool["code"] is not None:
            raise MCPError(tool["code"], as_text(answer))
        return _result(answer, tool["fails"])


def _render(template: Template, args: JsonObject, seed: str) -> Json:
    """A call has no conversation, so its arguments stand in for the facts as well."""
    variables = defaultdict(lambda: None, args, args=args)
    return Renderer(variables, variables, seed).render(template)


def _problem_with(args: JsonObject, tool: ServedTool) -> str:
    # An empty registry keeps a `$ref` from being fetched.
    validator = validators.validator_for(tool["schema"])(tool["schema"], registry=Registry())
    error = best_match(validator.iter_errors(args))
    return f"{error.json_path}: {error.message}" if error else ""


def _result(answer: Json, fails: bool) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=as_text(answer))],
        structured_content=answer if isinstance(answer, dict) else None,
        is_error=fails,
    )
