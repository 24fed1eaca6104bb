"""The tools of MCP servers."""

from simulators.conversation import Json, compact_json
from simulators.harness.claude.tools.calls import ToolCall
from simulators.harness.formats import lenient


class McpCall(ToolCall):
    def run(self) -> None:
        from simulators.harness.services import mcp

        server, tool = self.context.declarations.servers.tools.get(self.name, (None, {}))
        if not server or not server.client:
            self.fail(f"The MCP server of {self.name} is no longer connected")
            return
        timeout = lenient.number(server.config.get("timeout")) or self.context.config.number("MCP_TOOL_TIMEOUT", 0)
        params = {"name": tool.get("name"), "arguments": self.args, "_meta": {"claudecode/toolUseId": self.call.id}}
        try:
            result = server.client.request("tools/call", params, self.context.runtime.cancel, timeout / 1000 or None)
        except mcp.McpError as error:
            self.fail(str(error))
            return
        self.attached = {key: result[key] for key in ("_meta", "structuredContent") if key in result}
        if result.get("isError"):
            self.fail(mcp.text_of(result) or "Unknown error")
        elif "structuredContent" in result:
            text = compact_json(result["structuredContent"])
            self.succeed(text, text)
        else:
            blocks = [_block(part) for part in lenient.objects(result, "content")]
            self.succeed(blocks, blocks, mcp.text_of(result))

    def pretend(self, output: str) -> None:
        blocks = [{"type": "text", "text": output}] if output else []
        self.succeed(blocks, blocks, output)

    def replace_output(self, detail: Json) -> None:
        blocks = [_block(part) for part in lenient.objects(detail)]
        self.succeed(blocks or (detail if isinstance(detail, str) else compact_json(detail)), detail, self.output)


def _block(part: Json) -> Json:
    """A part of an MCP result, as the Messages API has it."""
    if part.get("type") == "image":
        return {
            "type": "image",
            "source": {"type": "base64", "media_type": part.get("mimeType"), "data": part.get("data")},
        }
    return {"type": "text", "text": lenient.text(part, "text") if part.get("type") == "text" else compact_json(part)}
