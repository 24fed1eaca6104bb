"""Reads a journal that was saved: a record on each line, or the document that the control route gives."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from simulators import journal, textfile
from simulators.conversation import Json, JsonObject
from simulators.provider.scopes.registry import DEFAULT

# How every record begins. Inside a string its quotes would be escaped.
_OPENING = re.compile(r'\{"version": ?\d+, ?"type": ?"')
_GAP = re.compile(textfile.GAP)


class Unreadable(ValueError):
    pass


class Saved(NamedTuple):
    scopes: dict[str, list[JsonObject]]
    """The records of each, in the order they began."""
    skipped: list[int]
    """The numbers of the lines on which something is no whole record."""
    dropped: int
    """How many records the journal had lost when it was saved."""


def read(content: bytes) -> Saved:
    text = textfile.decode(content, "replace")
    whole = _parsed(text)
    document = whole if isinstance(whole, dict) else {"entries": whole}
    entries, dropped = document.get("entries"), document.get("dropped")
    if isinstance(entries, list) and all(map(_is_record, entries)):
        return Saved(_by_scope(entries), [], dropped if isinstance(dropped, int) else 0)
    records, torn = by_line(text)
    if torn and not records:
        raise Unreadable("no line of it is a record. `sim provider --journal FILE` and SIM_JOURNAL write journals.")
    return Saved(_by_scope(records), torn, 0)


def by_line(text: str) -> tuple[list[JsonObject], list[int]]:
    """The whole records, and the numbers of the lines that hold anything else."""
    records, torn = [], []
    # Not splitlines: JSON may hold a bare U+2028.
    for number, line in enumerate(text.split("\n"), 1):
        values = _values_on(line)
        records += [value for value in values if _is_record(value)]
        if not all(map(_is_record, values)):
            torn.append(number)
    return records, torn


def _values_on(line: str) -> list[Json]:
    """A writer that was cut short left no line break, so the next record may be glued to what it wrote."""
    if _is_record(whole := _parsed(line)):
        return [whole]
    cuts = [0, *(opening.start() for opening in _OPENING.finditer(line)), len(line)]
    return [_parsed(piece) for start, end in pairwise(cuts) if not _GAP.fullmatch(piece := line[start:end])]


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
