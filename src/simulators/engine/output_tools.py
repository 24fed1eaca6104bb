"""Which tool carries a `json` reply, when the request demands a call but leaves the choice of tool to the model."""

import re
from collections.abc import Sequence

from simulators.conversation import Json, Tool

_OUTPUT_NAME = r"(?i)final|output|answer|respon|result|^json$"


def likeliest(tools: Sequence[Tool]) -> Tool | None:
    """Frameworks name theirs for what it is, or else add it after the user's own."""
    return max(reversed(tools), key=lambda tool: bool(re.search(_OUTPUT_NAME, tool.name)), default=None)


def fitting(tools: Sequence[Tool], value: Json) -> Tool | None:
    """Its keys count most: a tool without parameters takes anything, and a value may be invalid on purpose."""
    from simulators.engine.invention import fits

    if not isinstance(value, dict):
        return None
    scores = [(_declared(tool, value), fits(tool.schema, value)) for tool in tools]
    best = max(scores, default=(0, False))
    chosen = [tool for tool, score in zip(tools, scores, strict=True) if score == best]
    return likeliest([tool for tool in chosen if best[0] or (best[1] and (not value or _takes_any_keys(tool)))])


def _takes_any_keys(tool: Tool) -> bool:
    """As opposed to a tool without parameters, whose schema forbids none either."""
    return not tool.schema.keys().isdisjoint(("$ref", "anyOf", "oneOf", "allOf", "additionalProperties"))


def _declared(tool: Tool, value: dict[str, Json]) -> int:
    properties = tool.schema.get("properties")
    return len(value.keys() & properties.keys()) if isinstance(properties, dict) else 0
