"""Ollama's replies, written and read."""

from collections.abc import Callable, Iterator, Sequence

from simulators.conversation import Call, Failure, JsonObject, Native, Reply, Request, Stop, Text, Thought, Usage
from simulators.seeded import iso_time
from simulators.wires.base import Frame, Progress, Reader, Series, StreamFailed, pieces
from simulators.wires.errors import message_of, read_error
from simulators.wires.fields import Fields
from simulators.wires.ollama.request import read_call

# Clients divide by the durations, so none is zero.
_NANOSECONDS_PER_TOKEN = 1_000_000

Form = Callable[[JsonObject], JsonObject]
"""Puts what a message says where one of the two routes has it."""


def as_message(said: JsonObject) -> JsonObject:
    return {"message": {"role": "assistant", "content": "", **said}}


def as_completion(said: JsonObject) -> JsonObject:
    rest = {key: value for key, value in said.items() if key not in ("content", "tool_calls")}
    return {"response": said.get("content", ""), **rest}


def write_whole(form: Form, request: Request, reply: Reply) -> JsonObject:
    said = {
        "content": reply.text,
        "thinking": "".join(block.text for block in reply.blocks if isinstance(block, Thought)),
        "tool_calls": [_call(index, call) for index, call in enumerate(reply.calls)],
    }
    return (
        _head(reply)
        | form({key: value for key, value in said.items() if value} | _native(reply))
        | _ending(request, reply)
    )


def write_stream(form: Form, request: Request, reply: Reply) -> Iterator[Frame | Series]:
    def line(said: JsonObject) -> Frame:
        return Frame(_head(reply) | form(said) | {"done": False}, content=True)

    calls = 0
    for block in reply.blocks:
        if isinstance(block, Call):
            yield line({"tool_calls": [_call(calls, block)]})
            calls += 1
        elif isinstance(block, Text):
            yield Series(lambda piece: line({"content": piece}), pieces(block))
        else:
            yield Series(lambda piece: line({"thinking": piece}), pieces(block))
    yield Frame(_head(reply) | form(_native(reply)) | _ending(request, reply))


def _native(reply: Reply) -> JsonObject:
    """On this wire the native parts are fields of the message."""
    return {key: value for _, part in reply.asides if isinstance(part, Native) for key, value in part.data.items()}


def _head(reply: Reply) -> JsonObject:
    return {"model": reply.model, "created_at": iso_time(reply.created * 1000)}


def _call(index: int, call: Call) -> JsonObject:
    function = {"index": index, "name": call.name, "arguments": call.args}
    return ({"id": f"call_{call.id}"} if call.id else {}) | {"function": function}


def _ending(request: Request, reply: Reply) -> JsonObject:
    if not request.messages:
        return {"done": True, "done_reason": "unload" if request.body.get("keep_alive") in (0, "0", "0s") else "load"}
    reading, writing = (_NANOSECONDS_PER_TOKEN * (count or 1) for count in (reply.usage.prompt, reply.usage.output))
    return {
        "done": True,
        "done_reason": "length" if reply.stop == "length" else "stop",
        "total_duration": _NANOSECONDS_PER_TOKEN + reading + writing,
        "load_duration": _NANOSECONDS_PER_TOKEN,
        "prompt_eval_count": reply.usage.prompt,
        "prompt_eval_duration": reading,
        "eval_count": reply.usage.output,
        "eval_duration": writing,
    }


def write_error(failure: Failure, request_id: str = "") -> JsonObject:
    return {"error": message_of(failure)}


def write_stream_error(failure: Failure, sent: Sequence[Frame]) -> Frame:
    return Frame(write_error(failure))


class LineReader(Reader):
    def feed(self, event: JsonObject) -> Iterator[Progress]:
        if "error" in event:
            raise StreamFailed(read_error(200, event))
        said = Fields(event.get("message", event))
        self.model = event.get("model", self.model)
        yield from self._continue(Thought, said.text("thinking"))
        yield from self._continue(Text, said.first("content", "response"))
        for call in said.children("tool_calls"):
            yield from self._begin(read_call(call))
        if event.get("done"):
            yield from self._end()
            self.usage = Usage(event.get("prompt_eval_count", 0), event.get("eval_count", 0))
            usual: Stop = "tools" if self.reply().calls else "end"
            self.stop, self.finished = "length" if event.get("done_reason") == "length" else usual, True
