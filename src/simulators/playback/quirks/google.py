"""Quirks of Gemini's last candidate."""

from simulators.conversation import JsonObject, Reply
from simulators.playback.quirks.base import Quirk


class _LastCandidate(Quirk):
    codecs = ("google",)

    def reply(self, reply: Reply) -> Reply:
        return reply._replace(has_bare_ends=True)

    def change(self, candidate: JsonObject) -> None:
        raise NotImplementedError

    def event(self, data: JsonObject) -> None:
        for candidate in data["candidates"]:
            if "finishReason" in candidate:
                self.change(candidate)

    def whole(self, document: JsonObject) -> None:
        self.event(document)


class NoContent(_LastCandidate):
    """The last candidate has no `content`."""

    def change(self, candidate: JsonObject) -> None:
        candidate.pop("content", None)


class EmptyContent(_LastCandidate):
    """The last candidate's `content` is an empty object."""

    def change(self, candidate: JsonObject) -> None:
        candidate["content"] = {}


class NoParts(_LastCandidate):
    """The last candidate's `content` has only a role."""

    def change(self, candidate: JsonObject) -> None:
        candidate["content"] = {"role": "model"}


class MalformedFunctionCall(NoContent):
    """The reply is given up with `MALFORMED_FUNCTION_CALL`."""

    def change(self, candidate: JsonObject) -> None:
        super().change(candidate)
        candidate["finishReason"] = "MALFORMED_FUNCTION_CALL"
