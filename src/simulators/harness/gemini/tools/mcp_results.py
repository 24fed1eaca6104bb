"""What the model and the user are shown of an MCP tool's result."""

from typing import NamedTuple

from simulators.conversation import Image, JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.jsonrpc import INVALID_PARAMS, INVALID_REQUEST
from simulators.harness.gemini.tools.inputs import schema_problem
from simulators.harness.gemini.tools.outcomes import Outcome, untrusted
from simulators.harness.services.mcp import McpClosed, McpError, McpRefused

_CONNECTION_CLOSED = -32000
_STRIPPED = ("audio/", "video/")


class _Part(NamedTuple):
    told: str
    displayed: str
    binary: Image | None = None


def check(result: JsonObject, tool: str, schema: JsonObject) -> None:
    """Raises `McpError` for a result that does not keep to the tool's output schema."""
    if schema and "structuredContent" in result:
        if problem := schema_problem(schema, lenient.mapping(result, "structuredContent")):
            problem = "data" + problem.removeprefix("params")
            raise McpError(f"Structured content does not match the tool's output schema: {problem}", INVALID_PARAMS)
    elif schema and not result.get("isError"):
        raise McpError(f"Tool {tool} has an output schema but did not return structured content", INVALID_REQUEST)


def worded(error: McpError) -> str:
    if isinstance(error, McpRefused):
        return f"Streamable HTTP error: Error POSTing to endpoint: {error.body}"
    code = _CONNECTION_CLOSED if isinstance(error, McpClosed) else error.code
    return str(error) if code is None else f"MCP error {code}: {error}"


def outcome(result: JsonObject, tool: str) -> Outcome:
    parts = [part for given in lenient.objects(result, "content") if (part := _read(given, tool))]
    binaries = [part.binary for part in parts if part.binary]
    told = [part.told for part in parts]
    if stripped := ", ".join({each.media_type: 0 for each in binaries if each.media_type.startswith(_STRIPPED)}):
        told.insert(0, f"[SYSTEM: Binary content ({stripped}) stripped from response due to protocol limitations.]")
    shown = Outcome([{"text": text} for text in told], "\n".join(part.displayed for part in parts))
    shown.images = [each for each in binaries if not each.media_type.startswith(_STRIPPED)]
    return shown


def _read(part: JsonObject, tool: str) -> _Part | None:
    def binary(what: str, label: str, media_type: str, data: str) -> _Part:
        told = f"[Tool '{tool}' provided the following {what} with mime-type: {media_type}]"
        return _Part(told, f"[{label}: {media_type}]", Image(media_type, data))

    match part:
        case {"type": "text", "text": str(text)} | {"type": "resource", "resource": {"text": str(text)}}:
            return _Part(untrusted(text), text)
        case {"type": "image" | "audio" as kind, "mimeType": str(media_type), "data": str(data)}:
            return binary(f"{kind} data", kind.title(), media_type, data)
        case {"type": "resource", "resource": {"blob": str(data), **resource}}:
            media_type = lenient.text(resource, "mimeType") or "application/octet-stream"
            return binary("embedded resource", "Embedded Resource", media_type, data)
        case {"type": "resource_link", "uri": uri}:
            name = part.get("title") or part.get("name")
            return _Part(f"Resource Link: {name} at {uri}", f"[Link to {name}: {uri}]")
    return None
