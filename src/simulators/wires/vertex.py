"""Google's Vertex AI, which serves Gemini's and Anthropic's formats."""

from collections.abc import Iterator

from simulators.conversation import JsonObject, Reply, Request
from simulators.seeded import iso_time
from simulators.wires import anthropic, google
from simulators.wires.base import Frame
from simulators.wires.google import reply as gemini

_NAME = "vertex-native"
_AVERAGE_LOGPROB = -0.06


def _with_own_fields(response: JsonObject, reply: Reply) -> JsonObject:
    if usage := response.get("usageMetadata"):
        usage["trafficType"] = "ON_DEMAND"
        usage["candidatesTokensDetails"] = [{"modality": "TEXT", "tokenCount": usage["candidatesTokenCount"]}]
    return {**response, "createTime": iso_time(reply.created * 1000)}


def _write_whole(request: Request, reply: Reply) -> JsonObject:
    response = gemini.write_whole(request, reply)
    for candidate in response["candidates"]:
        candidate.setdefault("avgLogprobs", _AVERAGE_LOGPROB)
    return _with_own_fields(response, reply)


def _write_stream(request: Request, reply: Reply) -> Iterator[Frame]:
    for frame in gemini.write_stream(request, reply):
        yield frame._replace(data=_with_own_fields(frame.data, reply))


GEMINI = google.WIRE._replace(name=_NAME, host="vertex", write_whole=_write_whole, write_stream=_write_stream)
CLAUDE = anthropic.WIRE._replace(name=_NAME, host="vertex")
