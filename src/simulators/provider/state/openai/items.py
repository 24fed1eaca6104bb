"""The items of a conversation, as the server keeps them."""

from collections.abc import Iterator
from functools import cached_property

from simulators.conversation import Json, JsonObject, Refused, Reply, Request
from simulators.provider.state.jobs import Job
from simulators.provider.visit import Visit
from simulators.seeded import digest
from simulators.wires.responses.reply import response_id, write_whole

_ID_PREFIXES = {"message": "msg", "function_call": "fc", "function_call_output": "fco", "reasoning": "rs"}
_PART_DEFAULTS: dict[str, JsonObject] = {"output_text": {"annotations": []}, "input_image": {"detail": "auto"}}
_WITHOUT_STATUS = ("reasoning", "compaction", "mcp_approval_request", "mcp_approval_response", "mcp_list_tools")


class Stored:
    """A response, with what it was asked."""

    def __init__(self, request: Request, reply: Reply, own_input: list[JsonObject], previous: "Stored | None") -> None:
        self.id = response_id(reply)
        self.request = request._replace(messages=())
        self._reply = reply
        self._own_input = own_input
        self._previous = previous
        self.job: Job | None = None
        """Only one in the background has this and the next two."""
        self.events = b""
        self.error: JsonObject | None = None

    @cached_property
    def response(self) -> JsonObject:
        """As it is when all goes well. Most are never asked for again."""
        return write_whole(self.request, self._reply)

    @property
    def output(self) -> list[JsonObject]:
        return [] if self.error or (self.job and self.job.status != "done") else self.response["output"]

    @cached_property
    def listed_input(self) -> list[JsonObject]:
        return [in_full(item, digest(self.id, number)) for number, item in enumerate(self._own_input)]

    def history(self, listed: bool = False) -> list[JsonObject]:
        """Every item that came before this response's output."""
        chain = [self]
        while (earlier := chain[-1]._previous) is not None:
            chain.append(earlier)
        return [
            item
            for link in reversed(chain)
            for item in (
                *(link.listed_input if listed else link._own_input),
                *(link.output if link is not self else ()),
            )
        ]


def stored_items(visit: Visit) -> Iterator[JsonObject]:
    """Those of all stored responses, the likeliest to be wanted first."""
    responses: list[Stored] = list(filter(None, visit.scope.state.replies["responses"].values()))[::-1]
    yield from (item for stored in responses for item in stored.output)
    yield from (item for stored in responses for item in stored.listed_input)


def no_such_item(name: str) -> Refused:
    return Refused(f"Item with id '{name}' not found.", status=404, param="input", code="not_found")


def in_full(item: JsonObject, token: str) -> JsonObject:
    """With what a request may leave out. `token` is for its id, if it has none."""
    kind = item.get("type") or "message"
    full = {**item, "id": str(item.get("id") or f"{_ID_PREFIXES.get(kind, 'item')}_{token}"), "type": kind}
    if kind not in _WITHOUT_STATUS:
        full["status"] = item.get("status") or "completed"
    if kind == "message":
        content: Json = item.get("content") or []
        if isinstance(content, str):
            content = [{"type": "output_text" if item["role"] == "assistant" else "input_text", "text": content}]
        full["content"] = [_PART_DEFAULTS.get(part["type"], {}) | part for part in content]
    return full
