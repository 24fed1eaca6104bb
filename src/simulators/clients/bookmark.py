"""A script's place, written into a compaction summary so that the script goes on afterwards.

It is in hex because the CLIs escape, indent and trim what they quote.
"""

import json
import re
from typing import NamedTuple

_OPENING = "[sim-bookmark "
_PATTERN = re.escape(_OPENING) + r"turn=(\d{1,9}) step=(\d{1,9}) ([0-9a-f]+)\]"
# A longer result is likely what filled the context, and would fill it again.
_LONGEST_RESULT = 2000


class Bookmark(NamedTuple):
    turn: int
    step: int
    user: str
    result: str | None

    def write(self) -> str:
        result = self.result if self.result is not None and len(self.result) <= _LONGEST_RESULT else None
        return f"{_OPENING}turn={self.turn} step={self.step} {json.dumps([self.user, result]).encode().hex()}]"


def find(text: str) -> Bookmark | None:
    if _OPENING not in text or not (found := re.search(_PATTERN, text)):
        return None
    try:
        user, result = json.loads(bytes.fromhex(found[3]))
    except (ValueError, TypeError, RecursionError):
        return None
    return Bookmark(int(found[1]), int(found[2]), str(user), None if result is None else str(result))
