"""`/responses/compact`, which a scenario sees as the side request `compaction`."""

from collections.abc import Sequence
from functools import partial

from aiohttp import web

from simulators.clients.profile import Profile
from simulators.conversation import JsonObject, Message, Reply, Request
from simulators.playback import Playback
from simulators.provider import generation, passthrough
from simulators.provider.http.bodies import dump
from simulators.provider.state.openai.items import in_full
from simulators.provider.visit import Visit
from simulators.seeded import digest
from simulators.wires.responses.reply import write_whole
from simulators.wires.responses.request import input_items


class _Compacting(Profile):
    """Here the route asks for the summary, and no prompt does."""

    def side(self, request: Request) -> str:
        return "compaction"

    def without_side_prompt(self, messages: Sequence[Message]) -> Sequence[Message]:
        return messages


async def compact(visit: Visit) -> web.StreamResponse:
    if (answer := await generation.decide(visit, client=_Compacting())) is None:
        return await passthrough.relay(visit, visit.target)
    whole = answer.situation._replace(request=answer.situation.request._replace(stream=False))
    wire = visit.wire._replace(write_whole=partial(_write, input_items(visit.notes.get("expanded_body", {}))))
    return await visit.deliver(Playback(wire, answer._replace(situation=whole), dump))


def _write(history: list[JsonObject], request: Request, reply: Reply) -> JsonObject:
    """What the user said stays, and one item stands for all the rest."""
    response = write_whole(request._replace(body={"input": [{"type": "compaction_trigger"}]}), reply)
    kept = [in_full(item, digest(reply.id, n)) for n, item in enumerate(history) if item.get("role") == "user"]
    same = {key: response[key] for key in ("id", "created_at", "usage")}
    return {**same, "object": "response.compaction", "output": [*kept, *response["output"]]}
