"""A CLI's settings, in which a variable or a header can be a credential under any name."""

import json
import re

from simulators.conversation import Json, compact_json
from simulators.redaction.names import is_secret_name
from simulators.redaction.text import MASK

_PRIVATE_TABLES = frozenset(("env", "variables", "headers", "http_headers", "query_params"))


def mask_settings(text: str) -> str:
    """A JSON object or a `dotted.name=value`, without the values of its variables and headers. Other text stays."""
    if assignment := re.match(r"([\w-]+(?:\.[^\s.=]+)+)=", text):
        return assignment[0] + MASK if _is_private(assignment[1]) else text
    try:
        document = json.loads(text.encode(errors="surrogatepass"))
        cleaned = _without_private(document, False) if isinstance(document, dict) else document
    except (ValueError, RecursionError):
        return text
    return text if cleaned == document else compact_json(cleaned)


def _is_private(dotted_name: Json) -> bool:
    return isinstance(dotted_name, str) and not _PRIVATE_TABLES.isdisjoint(dotted_name.split("."))


def _without_private(item: Json, is_private: bool) -> Json:
    if isinstance(item, list):
        return [_without_private(member, is_private) for member in item]
    if not isinstance(item, dict):
        return MASK if is_private and isinstance(item, str) and item else item
    # ACP gives an entry as a `name` and a `value`, and codex an edit as a `keyPath` and a `value`.
    if "value" in item and (is_private or _is_private(item.get("keyPath"))) and item.keys() & {"name", "keyPath"}:
        return item | {"value": _without_private(item["value"], True)}
    return {
        name: _without_private(
            member, is_private or _is_private(name) or (isinstance(member, str) and is_secret_name(name))
        )
        for name, member in item.items()
    }
