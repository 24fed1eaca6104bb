"""Reads the requests in a journal, whether a scenario or an upstream answered them."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from simulators import clients, journal
from simulators.clients.profile import Profile
from simulators.conversation import JsonObject, Message, Reply, Request, Situation, Text, Usage
from simulators.engine.limits import usage_of
from simulators.history import NO_RECALL
from simulators.provider import routes
from simulators.recording import responses
from simulators.recording.session import Attempt, Session
from simulators.recording.sorting import Sorter
from simulators.textfile import Unreadable
from simulators.wires.base import Wire

_find_route = routes.finder(routes.ROUTES)


def records_among(entries: list[JsonObject]) -> list[JsonObject]:
    """From a journal's file, or from what its control route answers."""
    if len(entries) == 1 and isinstance(entries[0].get("entries"), list):
        entries = [entry for entry in entries[0]["entries"] if isinstance(entry, dict)]
    records = [entry for entry in entries if type(entry.get("version")) is int and "type" in entry]
    if newer := {record["version"] for record in records if record["version"] > journal.VERSION}:
        raise Unreadable(f"it is a journal of version {max(newer)}, which needs a newer release.")
    return records


def read(records: list[JsonObject], session: Session) -> None:
    requests = [record for record in records if record["type"] in ("request", "service")]
    # A file has them in the order in which they ended.
    if all(isinstance(record.get("timeline"), dict) for record in requests):
        requests.sort(key=lambda record: (record["timeline"].get("began", 0), record.get("serial", 0)))
    reader, sorter = _Reader(), Sorter(session.turns)
    for record in requests:
        try:
            exchange = reader.exchange_in(record)
        except _LeftOut as what:
            session.left_out[str(what)] += 1
        except responses.MALFORMED:
            session.left_out["a record that cannot be read"] += 1
        else:
            if exchange:
                sorter.take(*exchange)


class _LeftOut(Exception):
    """With what it is."""


class _Reader:
    def __init__(self) -> None:
        self._held: dict[str, Sequence[Message]] = {}
        """Conversations that the server keeps, by the id of their last reply."""

    def exchange_in(self, record: JsonObject) -> tuple[Profile, Situation, Attempt] | None:
        """None for a route that is no model's."""
        if (route := route_of(record)) is None:
            return None
        if record.get("miss") or record.get("error"):
            raise _LeftOut("a request that sim itself refused")
        if record.get("shortened") or (record.get("response") or {}).get("truncated"):
            raise _LeftOut("a request that was too large for the journal")
        if 300 <= (record["status"] or 0) < 400:
            raise _LeftOut("a redirect")
        request = self._request(record, *route)
        client = clients.PROFILES.get(record.get("cli", "")) or clients.recognise(request)
        situation = client.read(request)
        reply, fail = responses.answer_of(record, route[0])
        self._held[reply.id] = [*request.messages, Message("assistant", reply.blocks, reply.stop == "pause")]
        return client, situation, _attempt(situation, reply, fail)

    def _request(self, record: JsonObject, wire: Wire, model: str, method: str) -> Request:
        body = record["body"]
        request = wire.read_request({**body, "model": model} if model else body, NO_RECALL)
        previous = body.get("previous_response_id") or body.get("previous_interaction_id")
        previous = previous or (body.get("thread") or {}).get("previous_message_id")
        return request._replace(
            model=model or request.model,
            messages=[*self._held.get(previous, ()), *request.messages] if previous else request.messages,
            stream="stream" in method if method else request.stream,
            headers=record.get("headers", {}),
        )


def route_of(record: JsonObject) -> tuple[Wire, str, str] | None:
    """The wire, and the model and method that the path names. A gateway may put any prefix before the path."""
    segments = urlsplit(record["path"]).path.split("/")
    for start in range(1, len(segments)):
        route, params = _find_route(record.get("method", "POST"), "/".join(["", *segments[start:]]))
        if route.kind == "request" and route.wire:
            return route.wire, params.get("model", ""), params.get("method", "")
    return None


def _attempt(situation: Situation, reply: Reply, fail: JsonObject | None) -> Attempt:
    request, usage = situation.request, reply.usage
    estimate = usage_of(reply.blocks, request, {})
    if (limit := request.max_tokens) and estimate.output > limit:
        # A replay cuts a reply that seems too long, unless its usage says that it fits.
        usage = usage._replace(output=min(usage.output or limit, limit))
    elif (usage.prompt, usage.output) == (estimate.input, estimate.output):
        usage = Usage()
    if reply.stop == "sequence":
        # A replay stops in the same way when it meets one.
        reply = reply._replace(blocks=[*reply.blocks, Text("".join(request.stop_sequences[:1]))])
    return Attempt(situation.step, reply._replace(usage=usage), fail, situation)
