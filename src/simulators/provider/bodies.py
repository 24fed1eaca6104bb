"""Bodies: read from a request within limits, parsed, and written."""

import json

import orjson
from aiohttp import web

from simulators.conversation import Json, Refused
from simulators.playback.plan import dump_json

LARGEST_BODY = 64 * 2**20


def dump(value: Json) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        return dump_json(value)


def parse(raw: bytes) -> Json:
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        # Python's own parser takes a byte order mark and a lone surrogate, as most providers do.
        try:
            return json.loads(raw, parse_constant=int)
        except (ValueError, RecursionError):
            raise Refused(f"The request body is not valid JSON: {error}") from None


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
