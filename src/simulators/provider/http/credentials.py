"""The keys that a request carries, in any of the forms that clients use."""

import re
from collections.abc import Mapping

from simulators.redaction import is_secret_name

# Where a key may come bare; in `authorization` it comes with a scheme.
KEY_HEADERS = ("x-api-key", "api-key", "x-goog-api-key")
_FORM_FIELD = rb'; name="([^"\r\n]{1,200})"\r\n(?:[^\r\n]+\r\n){0,5}\r\n([^\r\n]+)'


def keys_in(headers: Mapping[str, str], in_query: str = "") -> list[str]:
    keys = [in_query]
    for value in filter(None, map(headers.get, ("authorization", *KEY_HEADERS))):
        signed = re.search(r"Credential=([^/]+)/", value)
        keys.append(signed[1] if signed else re.sub(r"(?i)^Bearer +", "", value))
    # A browser's WebSocket can set no other header.
    keys += re.findall(r"openai-insecure-api-key\.([^\s,]+)", headers.get("sec-websocket-protocol", ""))
    return [key for key in keys if key]


def secrets_in_form(headers: Mapping[str, str], body: bytes) -> list[str]:
    """The values of a multipart form's secret fields, also if the form is broken."""
    fields = re.findall(_FORM_FIELD, body) if headers.get("content-type", "").startswith("multipart/") else ()
    return [value.decode(errors="replace") for name, value in fields if is_secret_name(name.decode(errors="replace"))]
