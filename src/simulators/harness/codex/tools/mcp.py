"""The tools of MCP servers."""

from simulators.conversation import Call, Json, JsonObject, Returns, compact_json
from simulators.harness.agent.tool_use import Rejected
from simulators.harness.codex.policy.permissions import Decision
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools.calls import ToolCall
from simulators.harness.codex.tools.context import ToolContext
from simulators.harness.codex.tools.mcp_servers import McpServer
from simulators.harness.formats import lenient
from simulators.harness.services import mcp

_CALL_SECONDS = 300
_RESULT_HEADER = "Wall time: 0.0010 seconds\nOutput:"
_ANY_OBJECT = {"*": object}
_NO_AUDIO = {"type": "text", "text": "<audio content omitted because you do not support audio input>"}


class McpCall(ToolCall):
    shape = _ANY_OBJECT
    nobody_to_ask = "MCP tool call cancelled: interactive approval is unavailable in exec mode"
    declined = "user rejected MCP tool call"

    def __init__(self, context: ToolContext, call: Call, server: McpServer | None) -> None:
        super().__init__(context, call)
        self.names = [f"{call.namespace}__{call.name}"]
        self._server = server
        self._listed = self._server.tools.get(call.name) if self._server else None
        self._tool = self._listed or {"name": call.name}
        self._result: JsonObject | None = None

    def check(self) -> None:
        if self._listed is None:
            super().check()
        if self.call.arguments.strip():
            self.parse_arguments()

    def decide(self) -> Decision:
        self.begin()
        return self.context.permissions.for_mcp(self._server.settings if self._server else {}, self._tool)

    def describe(self) -> Item:
        server = self._server.name if self._server else self.call.namespace.removeprefix("mcp__")
        fields = {"server": server, "tool": self._tool["name"], "arguments": self.args}
        hints = self._tool.get("annotations")
        details = {
            "description": self._tool.get("description"),
            "read_only": hints.get("readOnlyHint") if isinstance(hints, dict) else None,
        }
        return Item("mcp_tool_call", {**fields, "result": None, "error": None, "status": "in_progress"}, details)

    def run(self) -> None:
        assert self._server
        timeout = self._server.settings.get("tool_timeout_sec", _CALL_SECONDS)
        client, cancel = self._server.client, self.context.runtime.cancel
        try:
            result = client.call(self._tool["name"], self.args, cancel, timeout, {"callId": self.call.id})
        except mcp.McpError as error:
            said = "Transport closed" if isinstance(error, mcp.McpClosed) else str(error)
            cause = said if error.code is None else f"Mcp error: {error.code}: {said}"
            where = f"{self._server.name}/{self._tool['name']}"
            self.output = f"tool call error: tool call failed for `{where}`\n\nCaused by:\n    {cause}"
            self.is_error = True
            return
        parts = [_NO_AUDIO if part.get("type") == "audio" else part for part in lenient.objects(result, "content")]
        self._result = result | {"content": parts}
        structured = self._result.get("structuredContent")
        self.output = mcp.text_of(self._result) if structured is None else compact_json(structured)
        self.is_error = bool(self._result.get("isError"))

    def simulate(self, returns: Returns) -> None:
        super().simulate(returns)
        self._result = {"content": [{"type": "text", "text": returns.output}], "isError": returns.is_error}

    def reject(self, rejection: Rejected) -> None:
        """A refusal that comes after the call was shown is reported as the call's own error."""
        if self.item:
            self.complete_item()
        else:
            super().reject(rejection)

    def outcome(self) -> JsonObject:
        if self._result is None:
            return {"error": {"message": self.output}, **super().outcome()}
        result = {
            "content": self._result.get("content") or [],
            "structured_content": self._result.get("structuredContent"),
        }
        if self._result.get("_meta") is not None:
            result["_meta"] = self._result["_meta"]
        return {"result": result, **super().outcome()}

    def hook_response(self) -> Json:
        return None if self.is_error else self._result

    def content(self) -> Json:
        if self._result and self._result.get("structuredContent") is not None:
            return f"{_RESULT_HEADER}\n{self.output}"
        parts = [self.output] if self._result is None else self._result.get("content") or []
        return [_for_model(part) for part in (_RESULT_HEADER, *parts)]


def _for_model(part: Json) -> JsonObject:
    """What is neither text nor a picture goes as its JSON."""
    match part:
        case {"type": "image", "data": str(data), "mimeType": str(media_type)}:
            return {"type": "input_image", "image_url": f"data:{media_type};base64,{data}", "detail": "original"}
        case str(text) | {"type": "text", "text": str(text)}:
            return {"type": "input_text", "text": text}
    return {"type": "input_text", "text": compact_json(part)}
