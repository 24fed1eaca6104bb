"""Quirks of the Responses stream."""

from collections.abc import Sequence

from simulators.conversation import JsonObject
from simulators.playback.quirks.base import Quirk
from simulators.wires.base import Frame


class _ResponsesQuirk(Quirk):
    codecs = ("responses",)


def _only(frame: Frame, *keys: str) -> Frame:
    return frame._replace(
        data={key: value for key, value in frame.data.items() if key in ("type", "sequence_number", *keys)}
    )


class ResponseFailed(_ResponsesQuirk):
    """An error after commit is a `response.failed` event."""

    def error(self, frame: Frame, sent: Sequence[Frame]) -> Frame:
        error = {"code": frame.data["code"], "message": frame.data["message"]}
        response = {**sent[0].data["response"], "status": "failed", "error": error}
        return Frame({"type": "response.failed", "response": response, "sequence_number": len(sent)}, "response.failed")


class FlatError(_ResponsesQuirk):
    """An error event has only the fields of the SDK's type, and the SDK does not raise."""

    def error(self, frame: Frame, sent: Sequence[Frame]) -> Frame:
        return _only(frame, "code", "message", "param") if frame.event == "error" else frame


class NestedError(_ResponsesQuirk):
    """An error event has its fields only under `error`."""

    def error(self, frame: Frame, sent: Sequence[Frame]) -> Frame:
        return _only(frame, "error") if frame.event == "error" else frame


class EmptyFinalOutput(_ResponsesQuirk):
    """Items stream as usual, and then `response.completed` has none."""

    def event(self, data: JsonObject) -> None:
        if data["type"] == "response.completed":
            data["response"] = {**data["response"], "output": []}
