"""What a recording keeps of the requests to the model: every field, but for those that are named here."""

import json

# docs/fidelity.md gives the reason for each. A free field has to be there, and one that is left out need not be.
_FREE = {"system", "messages", "tools", "input", "systemInstruction", "contents", "metadata.user_id.device_id"}
_LEFT_OUT = {"safeguards", "client_metadata.x-codex-installation-id", "client_metadata.x-codex-turn-metadata"}
_JSON_IN_A_STRING = "metadata.user_id"


def changes(requests):
    """The first request's fields by dotted path, and for each later one those that differ from the one before."""
    before = {}
    for request in requests:
        fields = dict(_fields(request))
        changed = {path: value for path, value in fields.items() if path not in before or before[path] != value}
        yield dict(sorted((dict.fromkeys(before.keys() - fields.keys(), "<absent>") | changed).items()))
        before = fields


def _fields(value, path=""):
    if path in _LEFT_OUT:
        return
    if path == _JSON_IN_A_STRING:
        value = json.loads(value)
    if path in _FREE:
        yield path, "<free>"
    elif value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _fields(item, f"{path}.{key}" if path else key)
    else:
        yield path, value
