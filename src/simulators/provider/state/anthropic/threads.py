"""Threads: conversations that the server holds, and that the SDK's tool runner uses by default."""

from simulators.conversation import JsonObject, Refused, Reply, Request
from simulators.provider.http.bodies import dump
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields

_SET_AT_CREATION = ("system", "tools")


def _previous(body: JsonObject) -> str:
    thread = Fields(body).child("thread")
    return thread.need("previous_message_id", str) if thread.raw("type") == "continue" else ""


def expand(visit: Visit, body: JsonObject) -> JsonObject:
    """The request with all that its thread holds."""
    if not (previous := _previous(body)):
        return body
    threads = visit.scope.state.replies["threads"]
    if previous not in threads:
        raise Refused(f"No thread was found for the message {previous}.", status=404, code="thread_not_found")
    if (held := threads[previous]) is None:
        advice = "Continue from the thread's most recent response."
        raise Refused(f"The message {previous} has already been continued. {advice}", code="thread_already_continued")
    return {**body, **held, "messages": [*held["messages"], *Fields(body).need("messages", list)]}


def keep(visit: Visit, request: Request, reply: Reply) -> None:
    """The thread moves on to this reply."""
    store, message = visit.scope.state.replies, visit.wire.write_whole(request, reply)
    expanded = visit.notes.get("expanded_body", request.body)
    said = [{"role": "assistant", "content": message["content"]}] if message["content"] else []
    held = {key: expanded[key] for key in _SET_AT_CREATION if key in expanded}
    if previous := _previous(request.body):
        store.put("threads", previous, None)
    held["messages"] = [*expanded["messages"], *said]
    store.put("threads", message["id"], held, len(dump(held)))
