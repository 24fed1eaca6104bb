"""Reads a journal that was saved: a record on each line, or the document that the control route gives."""

import json
from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from simulators import journal
from simulators.conversation import Json, JsonObject
from simulators.provider.registry import DEFAULT


class Unreadable(ValueError):
    pass


class Saved(NamedTuple):
    scopes: dict[str, list[JsonObject]]
    """The records of each, in the order they began."""
    skipped: list[int]
    """The numbers of the lines that hold no record."""
    dropped: int
    """How many records the journal had lost when it was saved."""


def read(content: bytes) -> Saved:
    text = content.decode(json.detect_encoding(content), errors="replace")
    whole = _parsed(text)
    document = whole if isinstance(whole, dict) else {"entries": whole}
    entries, dropped = document.get("entries"), document.get("dropped")
    if isinstance(entries, list) and all(map(_is_record, entries)):
        return Saved(_by_scope(entries), [], dropped if isinstance(dropped, int) else 0)
    # Not splitlines: JSON may hold a bare U+2028.
    lines = {number: _parsed(line) for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    records = [value for value in lines.values() if _is_record(value)]
    if lines and not records:
        raise Unreadable("no line of it is a record. `sim provider --journal FILE` and SIM_JOURNAL write journals.")
    return Saved(_by_scope(records), [number for number, value in lines.items() if not _is_record(value)], 0)


def _parsed(text: str) -> Json:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return None


def _is_record(value: Json) -> bool:
    return isinstance(value, dict) and isinstance(value.get("type"), str) and isinstance(value.get("version"), int)


def _by_scope(records: Iterable[JsonObject]) -> dict[str, list[JsonObject]]:
    scopes = defaultdict[str, list[JsonObject]](list)
    for record in records:
        if record["version"] > journal.VERSION:
            raise Unreadable(f"it has version {record['version']}, and this release reads version {journal.VERSION}.")
        scopes[str(record.get("scope", DEFAULT))].append(record)
    return {name: _as_begun(found) for name, found in scopes.items()} or {DEFAULT: []}


def _as_begun(records: list[JsonObject]) -> list[JsonObject]:
    """A file has them in the order they ended. Serials begin again at each reset or restart, so they get new ones."""
    placed, latest = [], (0, 0)
    for record in records:
        match record:
            case {"timeline": {"began": int(began)}, "serial": int(serial)}:
                place = (began, serial)
            case _:
                # A fake's record has no time, and stays behind all that were written before it.
                place = latest
        placed.append((place, record))
        latest = max(latest, place)
    placed.sort(key=itemgetter(0))
    return [{**record, "serial": serial} for serial, (_, record) in enumerate(placed, 1)]
