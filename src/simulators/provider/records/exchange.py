"""The journal's entry for one HTTP request and its response."""

import marshal
from collections.abc import Mapping
from functools import lru_cache

from simulators import journal, redaction
from simulators.conversation import PROCESS_HEADER, Json, JsonObject, Refused
from simulators.provider.http.bodies import parse
from simulators.provider.http.credentials import keys_in, secrets_in_form
from simulators.provider.records.trace import LARGEST_RESPONSE, Trace
from simulators.provider.records.transcription import redact_text, transcribe

_LARGEST_LIGHT = 4096

_Facts = tuple[JsonObject, Mapping[str, str], list[str], Trace]


class Exchange(journal.Entry):
    """Once it has ended it is packed into bytes, which take a fifth of the room and cost the collector nothing."""

    __slots__ = ("_facts", "_kind", "_names", "_request", "_response_at", "_scopes_secrets", "_shortened")

    def __init__(
        self,
        kind: str,
        notes: JsonObject,
        headers: Mapping[str, str],
        body: bytes,
        trace: Trace,
        secrets: list[str],
        scopes_secrets: set[str],
    ) -> None:
        """What is added to `notes` and `trace` shows in it until it is packed. `secrets` are those not in headers."""
        self._kind = kind
        self._scopes_secrets = scopes_secrets
        self._facts: _Facts | bytes = (notes, headers, secrets, trace)
        self._request = body
        self._shortened = False

    def is_open(self) -> bool:
        return not isinstance(self._facts, bytes)

    def pack(self) -> int:
        """Gives the size."""
        self._pack(*self._unpacked())
        return len(self._facts) + len(self._request)

    def _pack(self, notes: JsonObject, headers: Mapping[str, str], secrets: list[str], trace: Trace) -> None:
        sent = {**vars(trace), "body": b""}
        self._names = _shared(tuple(notes), tuple(headers), tuple(sent))
        # Marshal shrinks its buffer in place. Kept, or freed after the next is made, that leaves a hole in the heap.
        facts = bytearray(marshal.dumps((secrets, [*notes.values()], [*headers.values()], [*sent.values()])))
        self._facts, self._response_at = b"".join((facts, trace.body)), len(facts)

    def lighten(self) -> None:
        assert isinstance(self._facts, bytes)
        self._request, self._facts, self._shortened = b"", self._facts[: self._response_at], True
        if len(self._facts) > _LARGEST_LIGHT:
            notes, headers, secrets, trace = self._unpacked()
            journal.shorten(notes)
            trace.forget_routine()
            self._pack(notes, headers, secrets, trace)

    def _response_bytes(self) -> bytes:
        facts = self._facts
        return facts[self._response_at :] if isinstance(facts, bytes) else bytes(facts[-1].body)

    def _unpacked(self) -> _Facts:
        if not isinstance(facts := self._facts, bytes):
            return facts
        trace = Trace()
        secrets, *values = marshal.loads(facts)
        notes, headers, trace.__dict__ = map(dict, map(zip, self._names, values))
        return notes, headers, secrets, trace

    def request_body(self) -> Json:
        return self._unpacked()[0].get("expanded_body") or _parsed(self._request)

    def read(self, brief: bool = False) -> JsonObject:
        notes, headers, secrets, trace = self._unpacked()
        secrets = [*secrets, *self._scopes_secrets, *keys_in(headers), *redaction.secrets_in(headers)]
        fields = {"serial": self.serial, **notes, "status": trace.status, "outcome": trace.outcome}
        fields |= {"chunks": trace.chunks} | ({"shortened": True} if self._shortened else {})
        if process := headers.get(PROCESS_HEADER):
            fields["process"] = process
        if brief:
            fields.pop("expanded_body", None)
        entry = journal.record(self._kind, fields, secrets)
        entry["timeline"] = trace.timeline(fields["fault"]["kind"] if fields.get("fault") else "")
        if not brief:
            secrets += secrets_in_form(headers, self._request)
            entry["headers"] = redaction.redact(headers, secrets)
            entry["body"] = _request_body(self._request, secrets)
            entry["response"] = trace.status and _response(self._response_bytes(), trace, secrets)
        return entry


@lru_cache(maxsize=64)
def _shared(*names: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """Like records have the same keys, and need only one copy of them."""
    return names


def _parsed(raw: bytes) -> Json:
    try:
        return parse(raw) if raw else None
    except (Refused, RecursionError):
        return raw


def _request_body(raw: bytes, secrets: list[str]) -> Json:
    try:
        return redaction.redact(parse(raw), secrets) if raw else None
    except (Refused, RecursionError):
        return redact_text(raw.decode(errors="replace"), secrets)


def _response(raw: bytes, trace: Trace, secrets: list[str]) -> JsonObject:
    try:
        body = transcribe(raw, trace.headers, secrets)
    except RecursionError:
        body = ""
    headers = redaction.redact(trace.headers, secrets)
    return {"headers": headers, "body": body, "truncated": trace.length > LARGEST_RESPONSE}
