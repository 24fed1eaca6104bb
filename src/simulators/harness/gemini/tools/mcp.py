"""The tools of MCP servers."""

from simulators.conversation import JsonObject, Returns, compact_json
from simulators.harness.gemini.tools import mcp_results
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.mcp_servers import McpServer, McpTool
from simulators.harness.gemini.tools.outcomes import Outcome, untrusted
from simulators.harness.services import mcp


class McpCall(ToolCall):
    @property
    def _server(self) -> McpServer:
        assert isinstance(self.tool, McpTool)
        return self.tool.connection

    def hook_fields(self) -> JsonObject:
        settings = self._server.settings
        place = {key: settings[key] for key in ("command", "args", "cwd", "url") if key in settings}
        place |= {"url": settings["httpUrl"]} if "httpUrl" in settings and "url" not in settings else {}
        names = {"server_name": self.tool.server, "tool_name": self.tool.own_name}
        return {**super().hook_fields(), "mcp_context": names | place}

    def confirmation(self) -> JsonObject:
        names = {"serverName": self.tool.server, "toolName": self.tool.own_name, "toolDisplayName": self.tool.title}
        return {"type": "mcp", "title": "Confirm MCP Tool Execution", **names}

    def perform(self) -> Outcome:
        assert isinstance(self.tool, McpTool)
        client = self._server.client
        try:
            if client.has_ended:
                raise mcp.McpError("Not connected")
            result = client.call(self.tool.own_name, self.args, self.runtime.cancel, self._server.timeout)
            mcp_results.check(result, self.tool.own_name, self.tool.output_schema)
        except mcp.McpError as error:
            self.output = mcp_results.worded(error)
            return self._failed({"error": {"message": self.output, "isError": True}})
        if result.get("isError"):
            self.output = mcp.text_of(result)
            return self._failed(result)
        outcome = mcp_results.outcome(result, self.tool.own_name)
        self.output = outcome.display
        return outcome

    def scripted(self, returns: Returns) -> Outcome:
        if returns.is_error:
            return self._failed({"content": [{"type": "text", "text": returns.output}], "isError": True})
        return Outcome([{"text": untrusted(returns.output)}], returns.output)

    def _failed(self, result: JsonObject) -> Outcome:
        name = self.tool.own_name
        call = compact_json({"name": name, "args": self.args})
        response = compact_json([{"functionResponse": {"name": name, "response": result}}])
        message = f"MCP tool '{name}' reported tool error for function call: {call} with response: {response}"
        return Outcome(message, f"Error: MCP tool '{name}' reported an error.", "mcp_tool_error")
