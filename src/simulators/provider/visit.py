"""One HTTP request to a scope: what it holds, what is noted about it, and how it is answered."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from email.utils import formatdate

from aiohttp import web

from simulators.conversation import PROVIDER_HEADER, Failure, Json, JsonObject, Refused, ScriptedRefusal
from simulators.playback import Data, Head, Step, refusal
from simulators.provider.delivery import Delivery
from simulators.provider.http.bodies import dump
from simulators.provider.http.credentials import keys_in
from simulators.provider.records.exchange import Exchange
from simulators.provider.records.trace import Trace
from simulators.provider.scopes.scope import Scope
from simulators.redaction import secrets_in
from simulators.seeded import EPOCH, digest
from simulators.wires.base import Wire
from simulators.wires.fields import Fields

_SCRIPTED_DATE = formatdate(EPOCH, usegmt=True)
# After `Connection: close`, Node's fetch would take these for the proper end of the body.
_CUTS = ("disconnect", "reset", "stall")


class Visit:
    is_batched = False
    """One of a batch's requests: no rate limit holds for it, and it has no connection to relay."""

    def __init__(self, request: web.Request, scope: Scope, path: str, wire: Wire, params: Mapping[str, str]) -> None:
        self.request = request
        self.scope = scope
        self.path = path
        """Raw, without the scope's prefix or the query."""
        self.target = f"{path}?{query}" if (query := request.rel_url.raw_query_string) else path
        self.query: Mapping[str, str] = request.query if query else {}
        self.wire = wire
        self.params = params
        self.headers = {name.lower(): value for name, value in request.headers.items()}
        self.raw = b""
        self.parsed: JsonObject | None = None
        """What `body` last made of `raw`."""
        self.notes: JsonObject = {"method": request.method, "path": self.target, "wire": wire.name}
        self.trace = Trace()
        self.extra_headers: dict[str, str] = {}
        self._kind = ""
        self._entry: Exchange | None = None
        self._journal = scope.journal
        self._arrived: float | None = None

    @property
    def keys(self) -> list[str]:
        return keys_in(self.headers, self.query.get("key", ""))

    def body(self) -> JsonObject:
        """Nobody may change it: it can share values with the body of an earlier request."""
        self.parsed = Fields(self.scope.conversations.parse(self.wire.codec, self.raw)).data
        return self.parsed

    def record(self, kind: str) -> None:
        """Take a place in the journal. Whatever is noted later shows there too."""
        upstream = self.scope.settings.get("upstream") or {}
        known = [self.query.get("key", ""), self.scope.settings.get("api_key", ""), upstream.get("api_key", "")]
        self._entry = Exchange(kind, self.notes, self.headers, self.raw, self.trace, known, self.scope.secrets)
        self._kind = kind
        self._journal = self.scope.journal
        self._journal.add(self._entry)

    def warn(self, message: str) -> None:
        self.notes["warnings"] = [*self.notes.get("warnings", ()), message]
        self.scope.note_warning(message, self._secrets)

    def miss(self, message: str) -> None:
        self.notes["miss"] = message
        self.scope.note_miss(message, self._secrets)

    @property
    def _secrets(self) -> list[str]:
        return [*self.keys, *secrets_in(self.headers)]

    async def queue(self) -> None:
        """Let the rest of a burst arrive first, so that no paced reply is late by the work done for those before it."""
        self._arrived = time.monotonic()
        await asyncio.sleep(0)

    def finish(self) -> None:
        self.trace.end("cancelled")
        if self._entry:
            entry, self._entry = self._entry, None
            if self._kind == "request":
                self.scope.requests_by_wire[self.wire.name] += 1
                self.scope.totals["errors"] += bool(self.notes.get("fault")) or self.trace.status not in (200, None)
            self._journal.close(entry, entry.pack())
            self.scope.announce(entry)

    async def deliver(self, steps: Iterable[Step]) -> web.StreamResponse:
        return await self.delivery().run(steps)

    def delivery(self, ours: bool = True) -> Delivery:
        """A relayed answer is not `ours`, and gets none of our headers."""
        date = {} if self.scope.script["clock"] == "real" else {"date": _SCRIPTED_DATE}
        headers = {"server": "agent-simulators", PROVIDER_HEADER: "1", **date, **self.extra_headers} if ours else {}
        if self.scope.succession and (self.notes.get("fault") or {}).get("kind") not in _CUTS:
            # An async client's pooled connection would outlive the test's event loop.
            headers["connection"] = "close"
        return Delivery(self.request, self.scope.gates, self.trace, headers, self.finish, self._arrived)

    async def answer(self, document: Json, content_type: str = "application/json") -> web.StreamResponse:
        data = document.encode() if isinstance(document, str) else dump(document)
        return await self.deliver([Head(200, {"content-type": content_type}, len(data)), Data(data)])

    async def turn_down(self, error: Refused | RecursionError, quietly: bool = False) -> web.StreamResponse:
        """Applications swallow errors, so one that the scenario did not ask for is also a warning."""
        failure = (
            error.failure if isinstance(error, Refused) else Failure(400, "The request body is nested too deeply.")
        )
        if not (quietly or isinstance(error, ScriptedRefusal)):
            why = failure.message.removeprefix("sim: ")
            self.warn(f"{self.request.method} {self.path} was refused with {failure.status}: {why}")
        return await self.refuse(failure)

    async def refuse(self, failure: Failure) -> web.StreamResponse:
        self.scope.serial += 1
        self.notes["error"] = failure.message
        return await self.deliver(refusal(self.wire, failure, f"req_{digest('refused', self.scope.serial)}"))
