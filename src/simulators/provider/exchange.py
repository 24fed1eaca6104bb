"""The journal's entry for one HTTP request and its response."""

from collections.abc import Mapping, Sequence

from simulators import journal, redaction
from simulators.conversation import Json, JsonObject, Refused
from simulators.provider.bodies import parse
from simulators.provider.credentials import keys_in
from simulators.provider.trace import LARGEST_RESPONSE, Trace
from simulators.provider.transcription import transcribe


class Exchange(journal.Entry):
    __slots__ = ("_headers", "_kind", "_notes", "_raw", "_secrets", "_trace")

    def __init__(
        self, kind: str, headers: Mapping[str, str], raw: bytes, notes: JsonObject, trace: Trace, secrets: Sequence[str]
    ) -> None:
        """Whatever is added to `notes` and `trace` later shows in it too. `secrets` are those not in the headers."""
        self._kind = kind
        self._headers = headers
        self._raw = raw
        self._notes = notes
        self._trace = trace
        self._secrets = secrets

    def is_open(self) -> bool:
        return self._trace.outcome == "open"

    def read(self, brief: bool = False) -> JsonObject:
        trace, notes = self._trace, dict(self._notes)
        secrets = [*self._secrets, *keys_in(self._headers), *redaction.secrets_in(self._headers)]
        fields = {"serial": self.serial, **notes, "status": trace.status, "outcome": trace.outcome}
        entry = journal.record(self._kind, {**fields, "chunks": trace.chunks}, secrets)
        entry["timeline"] = trace.timeline(notes["fault"]["kind"] if notes.get("fault") else "")
        if brief:
            return entry
        headers = redaction.redact(self._headers, secrets)
        return {**entry, "headers": headers, "body": self._body(secrets), "response": self._response(secrets)}

    def _body(self, secrets: list[str]) -> Json:
        raw = self._raw
        try:
            return redaction.redact(parse(raw), secrets) if raw else None
        except (Refused, RecursionError):
            return redaction.redact(raw.decode(errors="replace"), secrets)

    def _response(self, secrets: list[str]) -> JsonObject | None:
        trace = self._trace
        if trace.status is None:
            return None
        try:
            body = transcribe(b"".join(trace.body), trace.headers, secrets)
        except RecursionError:
            body = ""
        headers = redaction.redact(trace.headers, secrets)
        return {"headers": headers, "body": body, "truncated": trace.length > LARGEST_RESPONSE}

    def lighten(self) -> None:
        self._raw, self._notes["shortened"] = b"", True
        self._trace.lighten()
        journal.shorten(self._notes)
