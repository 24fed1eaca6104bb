"""The keys that a request carries, in any of the forms that clients use."""

import re
from collections.abc import Mapping

# Where a key may come bare; in `authorization` it comes with a scheme.
KEY_HEADERS = ("x-api-key", "api-key", "x-goog-api-key")


def keys_in(headers: Mapping[str, str], in_query: str = "") -> list[str]:
    keys = [in_query]
    for value in filter(None, map(headers.get, ("authorization", *KEY_HEADERS))):
        signed = re.search(r"Credential=([^/]+)/", value)
        keys.append(signed[1] if signed else re.sub(r"(?i)^Bearer +", "", value))
    return [key for key in keys if key]
