"""Finds the secrets in JSON data, where a value's place can give it away."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from simulators.conversation import Json
from simulators.redaction.names import is_secret_name
from simulators.redaction.text import MASK, find, masked, spellings

# How the providers' hosted tools and the CLIs' settings say that an object is an MCP server.
_SERVER_FIELDS = ("server_url", "server_label", "serverUrl", "httpUrl")
_SERVER_TYPES = ("mcp", "mcp_server", "http", "sse", "streamable-http")
_SERVER_KEYS = ("streamableHttpTransport", "streamable_http_transport")


class Place(NamedTuple):
    """Where a value stands."""

    key: str = ""
    is_secret: bool = False
    """Whether a string here is a secret, whatever it looks like."""
    holds_secrets: bool = False
    """Whether the members of an object here are."""

    def of_member(self, key: str, holder: Mapping[str, Json]) -> "Place":
        # HAR files and manifests list entries as a name and a value.
        name = holder["name"] if key == "value" and isinstance(holder.get("name"), str) else key
        return Place(key, self.holds_secrets or is_secret_name(name), key == "headers" and self._is_server(holder))

    def of_item(self, before: Json) -> "Place":
        """`before` is the item before it in the list, such as the `--api-key` of a command line."""
        is_flag = isinstance(before, str) and before.startswith("--") and "=" not in before
        return self._replace(is_secret=True) if is_flag and is_secret_name(before) else self

    def _is_server(self, holder: Mapping[str, Json]) -> bool:
        has_url = "url" in holder and (holder.get("type") in _SERVER_TYPES or self.key in _SERVER_KEYS)
        return has_url or holder.get("type") == "mcp" or any(field in holder for field in _SERVER_FIELDS)


def redact(value: Json, known: Iterable[str] = ()) -> Json:
    """A copy of JSON data without its secrets: by their names, by their looks, and the `known` ones anywhere."""
    literals = spellings(known)

    def clean_text(text: str) -> str:
        return masked(text, secrets) if (secrets := find(text, literals)) else text

    def clean(item: Json, place: Place) -> Json:
        if isinstance(item, str):
            return MASK if place.is_secret and item else clean_text(item)
        if isinstance(item, Mapping):
            if "logprob" in item and item.get("bytes"):  # They spell out its token, which is masked.
                item = {**item, "bytes": []}
            return {clean_text(key): clean(member, place.of_member(key, item)) for key, member in item.items()}
        if isinstance(item, list | tuple):
            return [clean(member, place.of_item(before)) for before, member in zip((None, *item), item, strict=False)]
        return item

    return clean(value, Place())
