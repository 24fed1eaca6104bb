"""Masks results. A result has `runs` (each with `exit`, `stdout` and `stderr`), `hooks` and `files`."""

import copy
import json
from collections.abc import Mapping

from simulators.conversation import Json, JsonObject
from simulators.verify.comparing.masks import MASKS
from simulators.verify.comparing.masks.common import numbered, replaced
from simulators.verify.comparing.values import kind

_TIME = r"\d{4}-\d\d-\d\dT\d\d[:-]\d\d(?:[:-]\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def stored_form(cli: str, result: JsonObject, places: Mapping[str, str]) -> JsonObject:
    """Clock times, random ids and this run's `places` become placeholders. It keeps more than is compared."""
    mask = MASKS[cli]
    text = json.dumps(mask.trimmed(result), ensure_ascii=False)
    for place, placeholder in places.items():
        text = text.replace(place, placeholder)
    text = replaced(text, [(_TIME, "<time>"), *mask.PLACEHOLDERS])
    return _with_ids_numbered(text, _UUID)


def comparable_form(cli: str, stored: JsonObject, spec: JsonObject) -> JsonObject:
    """`spec` is a case, or `racing_calls` alone, which says that nothing fixes the order of parallel calls."""
    mask = MASKS[cli]
    form = mask.in_fixed_order(copy.deepcopy(stored), spec)
    for run in form["runs"]:
        stderr = json.dumps(run.pop("stderr"), ensure_ascii=False)
        run["stderr_has"] = [wanted for wanted in spec.get("stderr_has", []) if wanted in stderr]
    form = _with_types_for_values(form, mask.TYPE_ONLY_KEYS.union(spec.get("loose", [])))
    # Ids were numbered in the order of the output, which has since been sorted and thinned.
    return _with_ids_numbered(json.dumps(form, sort_keys=True), r"<uuid:\d+>")


def _with_ids_numbered(text: str, pattern: str) -> JsonObject:
    form: JsonObject = json.loads(numbered(text, pattern, "<uuid:{number}>"))
    return form


def _with_types_for_values(value: Json, keys: set[str]) -> Json:
    if isinstance(value, dict):
        return {key: kind(item) if key in keys else _with_types_for_values(item, keys) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_types_for_values(item, keys) for item in value]
    return value
