"""Bodies: read from a request within limits, parsed, and written."""

import json
import re
from contextlib import suppress

import orjson
from aiohttp import web

from simulators.conversation import Json, Refused
from simulators.playback.plan import dump_json

LARGEST_BODY = 64 * 2**20
_MOST_VALUES = 1_000_000
_DEEPEST = 1024
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
# orjson rounds an integer past 64 bits. Looking for one this way is several times quicker than with a regex.
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = b"0" * 19


def dump(value: Json) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        return dump_json(value)


def parse(raw: bytes) -> Json:
    check_size(raw)
    try:
        value = orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg:
            raise Refused(f"The request body is nested too deeply: more than {_DEEPEST} levels.") from None
        # Python's own parser takes a byte order mark and a lone surrogate, as most providers do.
        try:
            return json.loads(raw, parse_constant=int)
        except (ValueError, RecursionError):
            raise Refused(f"The request body is not valid JSON: {error}") from None
    if _has_long_number(raw):
        with suppress(RecursionError):
            return json.loads(raw)
    return value


def parse_plain(raw: bytes) -> Json:
    """None for what is not JSON, and for what `parse` takes special care of."""
    try:
        return None if _has_long_number(raw) else orjson.loads(raw)
    except orjson.JSONDecodeError:
        return None


def check_size(raw: bytes) -> None:
    if len(raw) > _MOST_VALUES and _has_too_many_values(raw):
        raise Refused(f"The request body holds more than {_MOST_VALUES} JSON values.", status=413)


def _has_long_number(raw: bytes) -> bool:
    return _LONG_NUMBER in raw.translate(_DIGITS_AS_ZEROS)


def _has_too_many_values(raw: bytes) -> bool:
    """Parsed, a small value takes thirty times the room of its text."""

    def separators(text: bytes) -> int:
        return text.count(b",") + text.count(b"[") + text.count(b"{")

    if separators(raw) <= _MOST_VALUES:
        return False
    # A key is a string too. Past that many, the count is too high whatever the rest holds.
    return separators(_STRING.sub(b"", raw, count=2 * _MOST_VALUES)) > _MOST_VALUES


async def read_body(request: web.Request) -> bytes:
    too_large = f"The request body is larger than {LARGEST_BODY >> 20} MB."
    if (request.content_length or 0) > LARGEST_BODY:
        raise Refused(too_large, status=413)
    try:
        return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise Refused(too_large, status=413) from None
    except web.RequestPayloadError as error:
        raise Refused(f"The request body cannot be read: {' '.join(str(error).split())}") from None
