"""The journal's entry for one HTTP request and its response."""

import marshal
from collections.abc import Mapping

from simulators import journal, redaction
from simulators.conversation import PROCESS_HEADER, Json, JsonObject, Refused
from simulators.provider.bodies import parse
from simulators.provider.credentials import keys_in, secrets_in_form
from simulators.provider.trace import LARGEST_RESPONSE, Trace
from simulators.provider.transcription import redact_text, transcribe

_LARGEST_LIGHT = 4096

_Facts = tuple[JsonObject, Mapping[str, str], list[str], Trace]


class Exchange(journal.Entry):
    """Once it has ended it is packed into bytes, which take a fifth of the room and cost the collector nothing."""

    __slots__ = ("_facts", "_kind", "_request", "_response_at", "_scopes_secrets", "_shortened")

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
        """Gives the size. Kept apart, the facts would leave holes in the heap too small for marshal's next buffer."""
        notes, headers, secrets, trace = self._unpacked()
        facts = _packed(notes, headers, secrets, trace)
        self._facts, self._response_at = facts + trace.body, len(facts)
        return len(self._facts) + len(self._request)

    def lighten(self) -> None:
        assert isinstance(self._facts, bytes)
        self._request, self._facts, self._shortened = b"", self._facts[: self._response_at], True
        if len(self._facts) > _LARGEST_LIGHT:
            notes, headers, secrets, trace = self._unpacked()
            journal.shorten(notes)
            trace.forget_routine()
            self._facts = _packed(notes, headers, secrets, trace)
            self._response_at = len(self._facts)

    def _response_bytes(self) -> bytes:
        facts = self._facts
        return facts[self._response_at :] if isinstance(facts, bytes) else bytes(facts[-1].body)

    def _unpacked(self) -> _Facts:
        if not isinstance(facts := self._facts, bytes):
            return facts
        trace = Trace()
        notes, headers, secrets, trace.__dict__ = marshal.loads(facts)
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


def _packed(notes: JsonObject, headers: Mapping[str, str], secrets: list[str], trace: Trace) -> bytes:
    facts: Json = (notes, headers, secrets, {**vars(trace), "body": None})
    return marshal.dumps(facts)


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
