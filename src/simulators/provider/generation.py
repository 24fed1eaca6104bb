"""A request to a model: from its bytes, through the scenario, to the delivery of the answer."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from aiohttp import web

from simulators import clients, journal, permits
from simulators.clients.profile import Profile
from simulators.conversation import FAKE_HEADER, PROVIDER_HEADER, JsonObject, Refused, Request
from simulators.engine.answer import Answer
from simulators.engine.player import Player
from simulators.playback import Playback, fit
from simulators.provider import admission, passthrough
from simulators.provider.http.bodies import dump
from simulators.provider.scopes.repeats import Reading
from simulators.provider.state import history
from simulators.provider.state.google import interactions
from simulators.provider.state.openai import background
from simulators.provider.visit import Visit
from simulators.wires import json_array

# On these routes the path, and not the body, says whether to stream.
_STREAMS = {
    **dict.fromkeys(("generateContent", "converse", "invoke"), False),
    **dict.fromkeys(("streamGenerateContent", "converse-stream", "invoke-with-response-stream"), True),
}


def read_request(visit: Visit, body: JsonObject) -> Request:
    """With what the path and the stored state add to the body."""
    return _as_addressed(visit, history.expand(visit, body))


def _as_addressed(visit: Visit, body: JsonObject) -> Request:
    model = visit.params.get("model")
    recall = visit.scope.conversations.recall(visit.wire.codec, body, visit.raw if body is visit.parsed else b"")
    request = visit.wire.read_request({**body, "model": model} if model else body, recall)
    stream = _STREAMS.get(visit.params.get("method", ""), request.stream)
    return request._replace(
        model=model or request.model, stream=stream, wire=visit.wire.name, body=body, headers=visit.headers
    )


async def generate(visit: Visit, adjust: Callable[[Answer], Answer] | None = None) -> web.StreamResponse:
    if (answer := await decide(visit, adjust)) is None:
        return await passthrough.relay(visit, visit.target)
    if background.is_wanted(visit, answer):
        begin = interactions.begin if visit.wire.codec == "interactions" else background.begin
        return await begin(visit, answer)
    if not answer.fault:
        history.keep(visit, answer)
    as_array = visit.wire.codec == "google" and visit.query.get("alt") != "sse"
    return await visit.deliver(Playback(json_array.as_array(visit.wire) if as_array else visit.wire, answer, dump))


async def decide(
    visit: Visit, adjust: Callable[[Answer], Answer] | None = None, client: Profile | None = None
) -> Answer | None:
    """The scenario's answer, noted in the journal. None: it is for the upstream to give."""
    scope = visit.scope
    may_relay = bool(scope.settings.get("upstream")) and not visit.is_batched
    if (reading := _admitted(visit, may_relay)) is None:
        return None
    admission.spend(visit, reading.request)
    ask, asked, client = partial(_ask, scope.player), reading.asked, client or reading.client
    answer = await (scope.go_between(ask, asked, client) if scope.go_between else ask(asked, client))
    answer = fit(visit.wire, history.bill(visit, answer))
    if adjust:
        answer = adjust(answer)
    visit.notes |= journal.summarise(answer)
    if scope.watcher:
        scope.watcher(visit.wire, answer)
    if answer.miss and may_relay:
        visit.notes |= {"miss": "", "nearest": None, "fault": None, "rule": "upstream"}
        return None
    if answer.miss:
        visit.miss(answer.miss)
    for warning in (*answer.warnings, *(scope.succession.follow(scope.name, answer) if scope.succession else ())):
        visit.warn(warning)
    if not answer.fault:
        scope.totals["input_tokens"] += answer.reply.usage.prompt
        scope.totals["output_tokens"] += answer.reply.usage.output
    if (answer.situation.cli or FAKE_HEADER in visit.headers) and (calls := answer.reply.calls):
        scope.ledger.note(calls)
        visit.extra_headers[PROVIDER_HEADER] = permits.write_header(calls)
    return answer


def _admitted(visit: Visit, may_relay: bool) -> Reading | None:
    """Raises `Refused`. None: only the upstream can read it."""
    circumstances = visit.wire, visit.path, visit.params, [*visit.headers.items()]
    earlier = visit.scope.repeats.find(visit.raw, circumstances)
    body = earlier.request.body if earlier else visit.body()
    try:
        expanded = history.expand(visit, body)
        request = earlier.request if earlier and expanded is body else _as_addressed(visit, expanded)
    except Refused:
        if not (visit.scope.only_relays and may_relay):
            raise
        _note_relayed(visit, body)
        return None
    visit.notes |= {"model": request.model, "stream": request.stream}
    if expanded is not body:
        visit.notes["expanded_body"] = expanded
    history.check(visit, request)
    if earlier and request is earlier.request:
        return earlier
    admission.check(visit, request)
    asked = request if expanded is body else request._replace(body=body)
    reading = Reading(circumstances, request, asked, clients.recognise(request))
    if expanded is visit.parsed and not request.unknown:
        visit.scope.repeats.keep(visit.raw, reading)
    return reading


def _note_relayed(visit: Visit, body: JsonObject) -> None:
    """What can be told of a request without the history that only the upstream holds."""
    visit.notes["rule"] = "upstream"
    with suppress(Refused):
        request = _as_addressed(visit, body)
        situation = clients.recognise(request).read(request)
        visit.notes |= {
            "model": request.model,
            "stream": request.stream,
            "user": situation.user,
            "result": situation.results[-1].text if situation.results else None,
            "tools": [tool.name for tool in situation.tools],
        }


async def _ask(player: Player, request: Request, client: Profile) -> Answer:
    answer = player.answer(request, client)
    if not answer.pending:
        return answer
    from simulators.provider.functions import settle

    return await settle(answer, answer.pending, client)
