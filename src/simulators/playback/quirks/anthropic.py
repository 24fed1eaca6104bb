"""Quirks of servers that are compatible with Anthropic's Messages."""

from simulators.conversation import JsonObject
from simulators.playback.quirks.base import Quirk


class RevisedUsage(Quirk):
    """`message_start` counts the whole prompt as input, and only `message_delta` has the cached share."""

    codecs = ("anthropic",)

    def event(self, data: JsonObject) -> None:
        if data["type"] == "message_start":
            usage = data["message"]["usage"]
            for key in ("cache_read_input_tokens", "cache_creation_input_tokens"):
                usage["input_tokens"], usage[key] = usage["input_tokens"] + usage[key], 0
