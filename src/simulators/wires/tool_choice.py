"""What each format's request demands of a reply's calls. A form that is not known here demands nothing."""

from simulators.conversation import Json, JsonObject, ToolChoice, ToolMode
from simulators.wires.fields import Fields

_MODES: dict[str, ToolMode] = {
    "none": "none",
    **dict.fromkeys(("any", "required", "tool", "function", "custom"), "required"),
}


def _mode(word: Json) -> ToolMode:
    return _MODES.get(word.lower(), "auto") if isinstance(word, str) else "auto"


def _object(value: Json) -> JsonObject:
    return value if isinstance(value, dict) else {}


def _names(tools: Json) -> list[str]:
    """Chat has a tool's name one level down, under its type."""
    named = (_object(tool.get(str(tool.get("type")), tool)) for tool in map(_object, tools))
    return [tool["name"] for tool in named if isinstance(tool.get("name"), str)]


def anthropic(request: Fields) -> ToolChoice:
    choice = _object(request.raw("tool_choice"))
    return ToolChoice(_mode(choice.get("type")), _names([choice]), not choice.get("disable_parallel_tool_use"))


def openai(request: Fields) -> ToolChoice:
    choice, parallel = request.raw("tool_choice"), request.raw("parallel_tool_calls") is not False
    if not isinstance(choice, dict):
        return ToolChoice(_mode(choice), (), parallel)
    if choice.get("type") == "allowed_tools":
        allowed = _object(choice.get("allowed_tools", choice))
        tools = allowed.get("tools")
        return ToolChoice(_mode(allowed.get("mode")), _names(tools) if isinstance(tools, list) else (), parallel)
    return ToolChoice(_mode(choice.get("type")), _names([choice]), parallel)


def google(calling: Fields) -> ToolChoice:
    return ToolChoice(_mode(calling.raw("mode")), calling.strings("allowedFunctionNames"))


def interactions(config: Fields) -> ToolChoice:
    if not isinstance(config.raw("tool_choice"), dict):
        return ToolChoice(_mode(config.raw("tool_choice")))
    allowed = config.child("tool_choice").child("allowed_tools")
    return ToolChoice(_mode(allowed.raw("mode")), allowed.strings("tools"))


def converse(choice: Fields) -> ToolChoice:
    return ToolChoice(_mode(next(iter(choice.data), None)), _names([choice.raw("tool")]))
