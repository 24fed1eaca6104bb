"""Azure's AI Foundry, which serves OpenAI's and Anthropic's formats."""

from collections.abc import Iterator

from simulators.conversation import JsonObject, Reply, Request
from simulators.wires import anthropic, chat, responses
from simulators.wires.base import Frame, Series

_NAME = "azure-foundry"
_UNFILTERED = {kind: {"filtered": False, "severity": "safe"} for kind in ("hate", "self_harm", "sexual", "violence")}


def filter_chunk(choices: list[JsonObject]) -> Frame:
    """What the content filter sends of its own: a chunk that belongs to no completion."""
    results = {} if choices else {"prompt_filter_results": [{"prompt_index": 0, "content_filter_results": _UNFILTERED}]}
    choices = [{**choice, "content_filter_results": _UNFILTERED} for choice in choices]
    return Frame({"id": "", "object": "", "created": 0, "model": "", "choices": choices, **results})


def _write_chat_stream(request: Request, reply: Reply) -> Iterator[Frame | Series]:
    yield filter_chunk([])
    yield from chat.WIRE.write_stream(request, reply)


CHAT = chat.WIRE._replace(name=_NAME, host="azure", write_stream=_write_chat_stream, opening_frames=2)
RESPONSES = responses.WIRE._replace(name=_NAME, host="azure")
MESSAGES = anthropic.WIRE._replace(name=_NAME)
