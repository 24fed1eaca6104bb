"""Reads the requests in a journal, whether a scenario or an upstream answered them."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from simulators import clients, journal
from simulators.clients.profile import Profile
from simulators.conversation import JsonObject, Message, Reply, Request, Situation, Text, Usage
from simulators.engine.limits import usage_of
from simulators.history import NO_RECALL
from simulators.provider import routes
from simulators.recording import background, responses
from simulators.recording.session import Attempt, Session
from simulators.recording.sorting import Sorter
from simulators.textfile import Unreadable
from simulators.wires import answers
from simulators.wires.base import Wire
from simulators.wires.responses.request import conversation_id

_find_route = routes.finder(routes.ROUTES)
_NEW_BATCH = r"POST [^?]*(/batches|:batchGenerateContent)(\?.*)?"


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
    reader, sorter = _Reader(background.Endings(requests, session)), Sorter(session.turns)
    for record in requests:
        try:
            exchange = reader.exchange_in(record)
        except _LeftOut as what:
            session.left_out[str(what)] += 1
        except answers.MALFORMED:
            session.left_out["a record that cannot be read"] += 1
        else:
            if exchange:
                sorter.take(*exchange)


class _LeftOut(Exception):
    """With what it is."""


class _Reader:
    def __init__(self, endings: background.Endings) -> None:
        self._endings = endings
        self._held: dict[str, Sequence[Message]] = {}
        """Conversations that the server keeps, by their own id and by that of their last reply."""

    def exchange_in(self, record: JsonObject) -> tuple[Profile, Situation, Attempt] | None:
        """None for a route that is no model's."""
        if (route := route_of(record)) is None:
            if record.get("route") == "upstream" and re.fullmatch(_NEW_BATCH, f"{record['method']} {record['path']}"):
                raise _LeftOut("a batch that the upstream ran")
            return None
        if record.get("miss") or record.get("error"):
            raise _LeftOut("a request that sim itself refused")
        if record.get("shortened") or (record.get("response") or {}).get("truncated"):
            raise _LeftOut("a request that was too large for the journal")
        if 300 <= (record["status"] or 0) < 400:
            raise _LeftOut("a redirect")
        if record["body"].get("background") is True:
            record = self._endings.complete(record)
        request = self._request(record, *route)
        client = clients.PROFILES.get(record.get("cli", "")) or clients.recognise(request)
        situation = client.read(request)
        reply, fail = responses.answer_of(record, route[0])
        self._held[reply.id] = [*request.messages, Message("assistant", reply.blocks, reply.stop == "pause")]
        if not fail and (conversation := _conversation(record["body"])):
            self._held[conversation] = self._held[reply.id]
        return client, situation, _attempt(situation, reply, fail)

    def _request(self, record: JsonObject, wire: Wire, model: str, method: str) -> Request:
        # When a scenario has answered, the provider knew the whole conversation.
        whole = None if record.get("rule") == "upstream" else record.get("expanded_body")
        body = whole or record["body"]
        request = wire.read_request({**body, "model": model} if model else body, NO_RECALL)
        previous = body.get("previous_response_id") or body.get("previous_interaction_id")
        previous = previous or (body.get("thread") or {}).get("previous_message_id") or _conversation(body)
        return request._replace(
            model=model or request.model,
            messages=[*self._held.get(previous, ()), *request.messages] if previous and not whole else request.messages,
            stream="stream" in method if method else request.stream,
            headers=record.get("headers", {}),
        )


def _conversation(body: JsonObject) -> str:
    return conversation_id(body) if "input" in body else ""


def route_of(record: JsonObject) -> tuple[Wire, str, str] | None:
    """The wire, and the model and method that the path names. A gateway may put any prefix before the path."""
    segments = urlsplit(record["path"]).path.split("/")
    # A message on a WebSocket has the handshake's method.
    method = "POST" if record["type"] == "request" and record.get("body") else record.get("method", "POST")
    for start in range(1, len(segments)):
        route, params = _find_route(method, "/".join(["", *segments[start:]]))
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
