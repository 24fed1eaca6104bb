"""Parses only what a request's body adds to the one before it.

Most agents send the same bytes again, with a few more items at the end of one list. Any other body is parsed whole.
"""

from bisect import bisect_left

from simulators.conversation import JsonObject
from simulators.provider.http.bodies import check_size, parse_plain


class Growth:
    """The last body of one conversation."""

    def __init__(self) -> None:
        self._raw = b""
        self._body: JsonObject = {}
        self._key = ""
        self._tail = 0
        """How many bytes there are from the list's closing bracket on; 0 while that is not known."""

    def parse(self, raw: bytes) -> JsonObject | None:
        """None, unless `raw` is the last body with items, or nothing, added to its list."""
        if not self._tail or (added := self._added(raw, self._tail)) is None:
            return None
        check_size(raw)
        # As deep as they are in the body, and after an item, as they are there.
        match parse_plain(b"[[[]%b]]" % added):
            case [[_, *items]]:
                self._raw, self._body = raw, {**self._body, self._key: self._body[self._key] + items}
                return self._body
        return None

    def follow(self, raw: bytes, body: JsonObject, key: str) -> None:
        """`body` is `raw` parsed, and its list under `key` is not empty."""
        if body is not self._body:
            self._tail = self._find_tail(raw, body, key)
            self._raw, self._body, self._key = raw, body, key

    def _added(self, raw: bytes, tail: int) -> bytes | None:
        last = memoryview(self._raw)
        is_around = len(raw) >= len(last) and raw.endswith(last[-tail:]) and raw.startswith(last[:-tail])
        return raw[len(last) - tail : -tail] if is_around else None

    def _find_tail(self, raw: bytes, body: JsonObject, key: str) -> int:
        """The list may close where two bodies part. It does, if an item that is put there comes out in it."""
        last = memoryview(self._raw)
        alike = bisect_left(range(len(last)), True, key=lambda place: not raw.startswith(last[: place + 1]))
        tail = len(last) - alike
        if not self._raw.startswith(b"]", alike) or self._added(raw, tail) is None:
            return 0
        tried = parse_plain(b"%b,0%b" % (raw[:-tail], raw[-tail:]))
        return tail if isinstance(tried, dict) and len(tried[key]) == len(body[key]) + 1 else 0
