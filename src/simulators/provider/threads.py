"""Anthropic's threads: conversations that the server holds, and that the SDK's tool runner uses by default."""

from simulators.conversation import JsonObject, Refused
from simulators.provider.shelf import Shelf
from simulators.wires.fields import Fields

_SET_AT_CREATION = ("system", "tools")


class ThreadStore:
    def __init__(self) -> None:
        self._shelf = Shelf[JsonObject]()

    def expand(self, body: JsonObject) -> JsonObject:
        """The request with all that its thread holds."""
        fields = Fields(body)
        if fields.child("thread").raw("type") != "continue":
            return body
        previous = fields.child("thread").need("previous_message_id", str)
        if (held := self._shelf.get(previous)) is None:
            raise Refused(f"No thread was found for the message {previous}.", status=404, code="thread_not_found")
        return {**body, **held, "messages": [*held["messages"], *fields.need("messages", list)]}

    def keep(self, expanded: JsonObject, message: JsonObject, size: int) -> None:
        reply = [{"role": "assistant", "content": message["content"]}] if message["content"] else []
        held = {key: expanded[key] for key in _SET_AT_CREATION if key in expanded}
        self._shelf.put(message["id"], {**held, "messages": [*expanded["messages"], *reply]}, size)
