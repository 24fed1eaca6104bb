"""Makes the stored form of a result: folders, ports, clock times and random ids become placeholders."""

import json

from .masks.common import numbered, replaced

_TIME = r"\d{4}-\d\d-\d\dT\d\d[:-]\d\d(?:[:-]\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def stored_form(mask, result, places):
    """`places` maps this run's folder and URL to their placeholders."""
    text = json.dumps(mask.trimmed(result), ensure_ascii=False)
    for place, placeholder in places.items():
        text = text.replace(place, placeholder)
    text = replaced(text, [(_TIME, "<time>"), *mask.PLACEHOLDERS])
    return json.loads(numbered(text, _UUID, "<uuid:{number}>"))
