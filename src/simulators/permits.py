"""Keeps a fake from really running a call that the scenario only pretends to make. No I/O.

Such a call is *dry*, and says so in its id. A gateway may rename ids, so the provider also vouches for the other calls
of the reply by what they hold: in a header, and to a fake that asks its scope. Where a reply has a dry call, a fake
runs only what is vouched for.
"""

import json
from collections.abc import Collection, Sequence

from simulators.conversation import Call
from simulators.seeded import digest

_LISTED = "1; may-run="


def fingerprints(calls: Sequence[Call]) -> list[str]:
    """Of the calls of one reply. They hold nothing that a gateway changes: no id, spacing or order of keys."""
    return [
        digest(place, call.name, call.arguments if call.freeform else json.dumps(call.args, sort_keys=True), size=8)
        for place, call in enumerate(calls)
    ]


def write_header(calls: Sequence[Call]) -> str:
    """The value of PROVIDER_HEADER for a reply with these calls."""
    if not any(call.dry for call in calls):
        return "1"
    return _LISTED + " ".join(mark for mark, call in zip(fingerprints(calls), calls, strict=True) if not call.dry)


def read_header(value: str, asked: Collection[str]) -> Collection[str]:
    """The fingerprints that it vouches for."""
    return asked if value == "1" else value.removeprefix(_LISTED).split()
