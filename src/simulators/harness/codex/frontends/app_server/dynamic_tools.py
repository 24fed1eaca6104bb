"""Tools that a client declares when it starts a thread, and then carries out itself."""

import re

from simulators.conversation import Call, Json, JsonObject, Returns, compact_json
from simulators.harness.codex.frontends.app_server.audience import Audience
from simulators.harness.codex.settings import validation
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools.calls import ToolCall
from simulators.harness.codex.tools.context import ToolContext
from simulators.harness.codex.tools.toolbox import Toolbox
from simulators.harness.formats.jsonrpc import RequestFailed

_FUNCTION = {"name!": str, "description!": str, "inputSchema!": object}
_NAMESPACE = {"name!": str, "description!": str, "tools!": [_FUNCTION]}
_CONTENT = validation.tagged({"inputText": {"text!": str}, "inputImage": {"imageUrl!": str}})
_RESULT = {"success!": bool, "contentItems": [_CONTENT], "errorMessage": str}
_NAME = "^[a-zA-Z0-9_-]+$"


def spec_shape(spec: Json) -> validation.Shape:
    return _NAMESPACE if isinstance(spec, dict) and "tools" in spec else _FUNCTION


def check_names(specs: list[JsonObject]) -> None:
    for index, spec in enumerate(specs):
        if not re.fullmatch(_NAME, name := spec["name"]):
            raise RequestFailed(f"dynamic tool name must match {_NAME} to match Responses API: {name}")
        if any(earlier["name"] == name for earlier in specs[:index]):
            raise RequestFailed(f"duplicate dynamic tool name: {name}")
        check_names(spec.get("tools", []))


class ClientToolbox(Toolbox):
    """The built-in tools, and before them those that the client has declared."""

    def __init__(self, audience: Audience) -> None:
        super().__init__()
        self._audience = audience

    def use(self, context: ToolContext, call: Call) -> ToolCall:
        if _is_declared(call, context.thread.dynamic_tools):
            return DynamicCall(context, call, self._audience)
        return super().use(context, call)


def _is_declared(call: Call, specs: list[JsonObject]) -> bool:
    if call.namespace not in ("", "functions"):
        specs = [tool for spec in specs if spec["name"] == call.namespace for tool in spec.get("tools", ())]
    return any(spec["name"] == call.name and "tools" not in spec for spec in specs)


class DynamicCall(ToolCall):
    def __init__(self, context: ToolContext, call: Call, audience: Audience) -> None:
        super().__init__(context, call)
        self._audience = audience
        self._which = {"namespace": call.namespace or None, "tool": call.name}
        self._content: list[JsonObject] = []

    def check(self) -> None:
        self.parse_arguments()

    def describe(self) -> Item:
        pending = {"status": "in_progress", "contentItems": None, "success": None}
        return Item("dynamic_tool_call", {**self._which, "arguments": self.args, **pending})

    def run(self) -> None:
        params = {"turnId": self.context.thread.turn_id, "callId": self.call.id, **self._which, "arguments": self.args}
        params["supportedResultFormat"] = "structuredContent"
        response = self._audience.ask("item/tool/call", params, self.context.runtime.cancel)
        result = response.get("result")
        try:
            validation.check(result, _RESULT)
        except validation.Invalid:
            result = None
        match result:
            case {"success": success, "contentItems": list(content)}:
                self._take(content, not success)
            case {"success": success, "structuredContent": value}:
                self.simulate(Returns(compact_json(value), not success))
            case {"errorMessage": str(message)}:
                self.simulate(Returns(message, True))
            case _:
                problem = "request failed" if "error" in response else "response was invalid"
                self.simulate(Returns(f"dynamic tool {problem}", True))

    def simulate(self, returns: Returns) -> None:
        self._take([{"type": "inputText", "text": returns.output}], returns.is_error)

    def abandon(self) -> str:
        self.is_error = True
        self.complete_item()
        return "dynamic tool call was cancelled before receiving a response"

    def outcome(self) -> JsonObject:
        return {"contentItems": self._content, "success": not self.is_error, **super().outcome()}

    def content(self) -> Json:
        if [part["type"] for part in self._content] == ["inputText"]:
            return self.output
        return [
            {"type": "input_text", "text": part["text"]}
            if part["type"] == "inputText"
            else {"type": "input_image", "image_url": part["imageUrl"]}
            for part in self._content
        ]

    def _take(self, content: list[JsonObject], is_error: bool) -> None:
        self._content, self.is_error = content, is_error
        self.output = "\n".join(part["text"] for part in content if part["type"] == "inputText")
