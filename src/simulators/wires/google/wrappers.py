"""The objects that frameworks put around a tool's output, since this wire takes nothing else as a result."""

from simulators.conversation import Json, JsonObject, compact_json


def take_off(response: JsonObject, tool: str) -> str | None:
    """None when it is no such wrapper."""
    match response:
        case {"return_value": output, **rest} if not rest:  # pydantic-ai
            return _as_text(output)
        case {"name": name, "content": output, **rest} if name == tool and not rest:  # The AI SDK
            return _as_text(output)
        case {"output": [_, *_] as parts, **rest} if not rest and all(map(_is_part, parts)):  # Strands
            return "\n".join(_as_text(*part.values()) for part in parts)
    return None


def _is_part(part: Json) -> bool:
    return isinstance(part, dict) and list(part) in (["text"], ["json"])


def _as_text(output: Json) -> str:
    return output if isinstance(output, str) else compact_json(output)
