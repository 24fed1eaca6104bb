"""A saved session, told to the client that loads it."""

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.frontends.acp import items
from simulators.harness.gemini.frontends.acp.reporter import Reporter
from simulators.harness.gemini.store.saved_sessions import SavedSession


def tell(reporter: Reporter, session: SavedSession) -> None:
    for record in session.records():
        for thought in lenient.objects(record, "thoughts"):
            reporter.send("agent_thought_chunk", content=items.thought(thought))
        words = lenient.text(record, "content") or "".join(map(_words, lenient.objects(record, "content")))
        if words.strip():
            speaker = "user" if record["type"] == "user" else "agent"
            reporter.send(f"{speaker}_message_chunk", content=items.text(words))
        for call in lenient.objects(record, "toolCalls"):
            reporter.send(
                "tool_call",
                toolCallId=call.get("id"),
                status="completed" if call.get("status") == "success" else "failed",
                title=call.get("displayName") or call.get("name"),
                content=_content(call.get("resultDisplay")),
                kind=items.kind(lenient.text(call, "name")),
            )


def _words(part: JsonObject) -> str:
    for key, label in (("functionCall", "Function Call"), ("functionResponse", "Function Response")):
        if key in part:
            return f"[{label}: {lenient.text(part, key, 'name')}]"
    if media_type := lenient.text(part, "inlineData", "mimeType"):
        family = media_type.partition("/")[0]
        label = family.capitalize() if family in ("audio", "video", "image") else "Media"
        return f"[{label}: {media_type}, {len(lenient.text(part, 'inlineData', 'data')) * 0.75 / 1024:.1f} KB]"
    return lenient.text(part, "text")


def _content(display: Json) -> list[JsonObject]:
    """A change has only the file's name here, and not its path."""
    if name := lenient.text(display, "fileName"):
        texts = {"oldText": display.get("originalContent"), "newText": display.get("newContent")}
        return [{"type": "diff", "path": name, **texts}]
    return items.content(display)
