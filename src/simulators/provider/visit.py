"""One HTTP request to a scope: what it holds, what is noted about it, and how it is answered."""

import json
import re
from collections.abc import Iterable, Mapping
from email.utils import formatdate

import orjson
from aiohttp import web

from simulators import journal, redaction
from simulators.conversation import PROVIDER_HEADER, Failure, Json, JsonObject, Refused
from simulators.playback import Data, Head, Step, refusal
from simulators.playback.plan import dump_json
from simulators.provider.delivery import Delivery
from simulators.provider.scope import Scope
from simulators.seeded import EPOCH, digest
from simulators.wires.base import Wire
from simulators.wires.fields import Fields

LARGEST_BODY = 64 * 2**20
_SCRIPTED_DATE = formatdate(EPOCH, usegmt=True)
# Where a key may come bare; in `authorization` it comes with a scheme.
KEY_HEADERS = ("x-api-key", "api-key", "x-goog-api-key")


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


class Visit:
    def __init__(self, request: web.Request, scope: Scope, path: str, wire: Wire, params: Mapping[str, str]) -> None:
        self.request = request
        self.scope = scope
        self.path = path
        """Raw, without the scope's prefix or the query."""
        self.wire = wire
        self.params = params
        self.headers = {name.lower(): value for name, value in request.headers.items()}
        self.raw = b""
        self.notes: JsonObject = {"wire": wire.name, "status": 200, "outcome": "open"}
        self.extra_headers: dict[str, str] = {}
        self._kind = ""
        self._entry: journal.Deferred | None = None

    @property
    def target(self) -> str:
        query = self.request.rel_url.raw_query_string
        return f"{self.path}?{query}" if query else self.path

    @property
    def keys(self) -> list[str]:
        """The credentials that it carries, in any of the forms that clients use."""
        return _keys(self.headers, self.request.query.get("key", ""))

    def body(self) -> JsonObject:
        return Fields(parse(self.raw)).data

    def record(self, kind: str) -> None:
        """Take a place in the journal. Whatever is noted later shows there too."""
        notes, raw, headers, method, target = self.notes, self.raw, self.headers, self.request.method, self.target
        upstream = self.scope.settings.get("upstream") or {}
        known = [self.request.query.get("key", ""), self.scope.settings.get("api_key", ""), upstream.get("api_key", "")]

        def entry() -> JsonObject:
            secrets = [*known, *_keys(headers, ""), *redaction.secrets_in(headers)]
            fields = {"method": method, "path": target, **notes, "headers": headers}
            try:
                return journal.record(kind, {**fields, "body": parse(raw) if raw else None}, secrets)
            except (Refused, RecursionError):
                return journal.record(kind, {**fields, "body": raw.decode(errors="replace")}, secrets)

        def lighten() -> None:
            nonlocal raw
            raw, notes["shortened"] = b"", True
            journal.shorten(notes)

        self._entry, self._kind = entry, kind
        self.scope.journal.add(entry, len(raw), lighten)

    def finish(self) -> None:
        if self.notes["outcome"] == "open":
            self.notes["outcome"] = "cancelled"
        if self._entry:
            entry, self._entry = self._entry, None
            if self._kind == "request":
                self.scope.requests_by_wire[self.wire.name] += 1
                self.scope.totals["errors"] += bool(self.notes.get("fault")) or self.notes["status"] != 200
            self.scope.announce(entry)

    async def deliver(self, steps: Iterable[Step]) -> web.StreamResponse:
        return await self.delivery().run(steps)

    def delivery(self, ours: bool = True) -> Delivery:
        """A relayed answer is not `ours`, and gets none of our headers."""
        date = {} if self.scope.script["clock"] == "real" else {"date": _SCRIPTED_DATE}
        headers = {"server": "agent-simulators", PROVIDER_HEADER: "1", **date, **self.extra_headers} if ours else {}
        return Delivery(self.request, self.scope.gates, self.notes, headers, self.finish)

    async def answer(self, document: Json, content_type: str = "application/json") -> web.StreamResponse:
        data = document.encode() if isinstance(document, str) else dump(document)
        return await self.deliver([Head(200, {"content-type": content_type}, len(data)), Data(data)])

    async def refuse(self, failure: Failure) -> web.StreamResponse:
        self.scope.serial += 1
        self.notes["error"] = failure.message
        return await self.deliver(refusal(self.wire, failure, f"req_{digest('refused', self.scope.serial)}"))


def _keys(headers: Mapping[str, str], in_query: str) -> list[str]:
    keys = [in_query]
    for value in filter(None, map(headers.get, ("authorization", *KEY_HEADERS))):
        signed = re.search(r"Credential=([^/]+)/", value)
        keys.append(signed[1] if signed else re.sub(r"(?i)^Bearer +", "", value))
    return [key for key in keys if key]
