"""Quirks of servers that are compatible with Chat Completions."""

from collections.abc import Iterable, Iterator, Sequence

from simulators.conversation import JsonObject, Reply
from simulators.playback.quirks.base import Quirk
from simulators.wires.azure import filter_chunk
from simulators.wires.base import Frame


class _ChatQuirk(Quirk):
    codecs = ("chat",)


def _tool_calls(data: object) -> list[JsonObject]:
    choices = data["choices"] if isinstance(data, dict) else ()
    return [call for c in choices for call in (c.get("delta") or c.get("message") or {}).get("tool_calls", ())]


class NoFinishReason(_ChatQuirk):
    """A whole answer reaches [DONE] with `finish_reason` always null."""

    def event(self, data: JsonObject) -> None:
        for choice in data["choices"]:
            choice["finish_reason"] = None


class ToolsFinishStop(_ChatQuirk):
    """Streamed calls end with `stop`; unstreamed ones still say `tool_calls`."""

    def event(self, data: JsonObject) -> None:
        for choice in data["choices"]:
            if choice["finish_reason"] == "tool_calls":
                choice["finish_reason"] = "stop"


class NoToolIndex(_ChatQuirk):
    """Tool deltas have no `index`."""

    def event(self, data: JsonObject) -> None:
        for call in _tool_calls(data):
            del call["index"]


class ToolIndexZero(_ChatQuirk):
    """Every parallel call is at `index` 0."""

    def event(self, data: JsonObject) -> None:
        for call in _tool_calls(data):
            call["index"] = 0


class ObjectArguments(_ChatQuirk):
    """`arguments` is an object and not a string, so it comes in one piece."""

    def reply(self, reply: Reply) -> Reply:
        self._arguments = iter([call.args for call in reply.calls if not call.freeform])
        return reply

    def whole(self, document: JsonObject) -> None:
        for call in _tool_calls(document):
            if "function" in call:
                call["function"]["arguments"] = next(self._arguments, {})

    def frames(self, frames: Sequence[Frame]) -> Iterator[Frame]:
        for frame in frames:
            functions = [call for call in _tool_calls(frame.data) if "function" in call]
            if not functions:
                yield frame
            elif "id" in functions[0]:
                self.whole(frame.data)
                yield frame._replace(content=True)


class ChangingChunkId(_ChatQuirk):
    """Every chunk has an id of its own."""

    def frames(self, frames: Sequence[Frame]) -> Iterable[Frame]:
        for number, frame in enumerate(frames):
            if isinstance(frame.data, dict):
                frame.data["id"] += f"{number:04x}"
        return frames


class FilterChunks(_ChatQuirk):
    """Azure's filter adds a chunk without choices at the start, and a choice without `delta` at the very end."""

    def frames(self, frames: Sequence[Frame]) -> Iterable[Frame]:
        opening = [] if self.wire.host == "azure" else [filter_chunk([])]
        return [*opening, *frames[:-1], filter_chunk([{"index": 0, "finish_reason": None}]), frames[-1]]
