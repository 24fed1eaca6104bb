"""Reading saved sessions back: to resume, import, list or delete them."""

import json
import os
from collections.abc import Iterator
from itertools import zip_longest

from simulators.clients.gemini import SESSION_CONTEXT
from simulators.conversation import Block, Call, JsonObject, Message, Refused, Result, Text, Thought, compact_json
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings.config import BAD_INPUT, Config
from simulators.harness.system import files
from simulators.harness.system.errors import Exit
from simulators.wires.google.request import ProtoFields, read_parts

NONE_FOUND = "No previous sessions found for this project."


class SavedSession:
    def __init__(self, path: str) -> None:
        self.path = path
        self.header: JsonObject = {}
        self._messages: dict[str, JsonObject] = {}
        for record in _records(path):
            self._take(record)
        self.id = lenient.text(self.header, "sessionId")

    def records(self) -> list[JsonObject]:
        return [record for record in self._messages.values() if record.get("type") in ("user", "gemini")]

    def history(self) -> list[Message]:
        """Without the session context, which each run makes anew."""
        records = self.records()
        messages = []
        for record, following in zip_longest(records, records[1:]):
            messages.append(Message("user" if record["type"] == "user" else "assistant", _blocks(record)))
            if not any("functionResponse" in part for part in lenient.objects(following, "content")):
                # Results that were never sent are kept only beside their calls.
                results = [
                    part for call in lenient.objects(record, "toolCalls") for part in lenient.objects(call, "result")
                ]
                messages.append(Message("user", _blocks({"content": results})))
        return [message for message in messages if message.blocks and not message.text.startswith(SESSION_CONTEXT)]

    @property
    def last_updated(self) -> str:
        return lenient.text(self.header, "lastUpdated")

    @property
    def first_prompt(self) -> str:
        return " ".join(next((message.text for message in self.history() if message.role == "user"), "").split())

    def _take(self, record: JsonObject) -> None:
        if "$rewindTo" in record:
            while record["$rewindTo"] in list(self._messages):
                self._messages.popitem()
        elif "$patch" in record:
            self._patch(lenient.mapping(record, "$patch"))
        elif isinstance(record.get("id"), str):
            self._messages[record["id"]] = record
        else:
            self.header |= lenient.mapping(record, "$set") or record
            if "messages" in self.header:
                self._messages = {
                    str(message.get("id")): message for message in lenient.objects(self.header, "messages")
                }
                del self.header["messages"]

    def _patch(self, patch: JsonObject) -> None:
        for update in lenient.objects(patch, "updates"):
            if (message := self._messages.get(str(update.get("id")))) and "content" in update:
                message["content"] = update["content"]
        for removed in lenient.entries(patch, "removeIds"):
            self._messages.pop(removed, None)
        if order := lenient.entries(patch, "orderIds"):
            self._messages = {key: self._messages[key] for key in order if key in self._messages}


def all_in(project: str, even_empty: bool = False) -> list[SavedSession]:
    """Oldest first. An empty session is one in which nothing was said."""
    chats = os.path.join(project, "chats")
    names = sorted(os.listdir(chats)) if os.path.isdir(chats) else []
    found = [SavedSession(os.path.join(chats, name)) for name in names if name.startswith("session-")]
    sessions = [session for session in found if session.id and (even_empty or session.history())]
    return sorted(sessions, key=lambda session: lenient.text(session.header, "startTime"))


def latest(sessions: list[SavedSession]) -> SavedSession:
    """The one last used. On the scripted clock, too, a later run in the same home has later times."""
    return max(reversed(sessions), key=lambda session: session.last_updated)


def find(sessions: list[SavedSession], reference: str) -> SavedSession | None:
    """By its id, or its number in the list."""
    return next((session for number, session in enumerate(sessions, 1) if reference in (session.id, str(number))), None)


def to_resume(config: Config, project: str) -> SavedSession | None:
    reference = config.arguments.last("--resume").strip() or "latest"
    sessions = all_in(project)
    if reference == "latest":
        config.runtime.console.err("" if sessions else f"[WARNING] {NONE_FOUND}\n")
        return latest(sessions) if sessions else None
    if session := find(sessions, reference):
        return session
    raise Exit(BAD_INPUT, f"Error resuming session: {not_found(project, reference) if sessions else NONE_FOUND}")


def not_found(project: str, reference: str) -> str:
    return (
        f'Invalid session identifier "{reference}".\n'
        f"  Searched for sessions in {os.path.join(project, 'chats')}.\n"
        "  Use --list-sessions to see available sessions, "
        "then use --resume {number}, --resume {uuid}, or --resume latest."
    )


def to_import(config: Config, path: str) -> SavedSession:
    if config.runtime.home.is_off_limits(path) or not (session := SavedSession(path)).id:
        raise Exit(BAD_INPUT, f"Error importing session from file: File not found or invalid format: {path}")
    return session


def check_unused(project: str, session_id: str) -> None:
    if any(session.id == session_id for session in all_in(project)):
        advice = "Use --resume to resume it, or provide a different ID."
        raise Exit(BAD_INPUT, f'Error starting session: Session ID "{session_id}" already exists. {advice}')


def _records(path: str) -> list[JsonObject]:
    """Older versions kept a session as one JSON document."""
    try:
        return [files.read_object(path)]
    except json.JSONDecodeError:
        return files.read_lines(path)
    except (ValueError, OSError):
        return []


def _blocks(record: JsonObject) -> list[Block]:
    if not isinstance(content := record.get("content"), list):
        return [*([Text(content)] if content and isinstance(content, str) else []), *_calls(record)]
    try:
        return [_as_sent(block) for block in read_parts(ProtoFields({"parts": content})) if type(block) is not Thought]
    except Refused:
        return []


def _calls(record: JsonObject) -> Iterator[Block]:
    for call in lenient.objects(record, "toolCalls"):
        yield _as_sent(
            Call(lenient.text(call, "id"), lenient.text(call, "name"), compact_json(lenient.mapping(call, "args")))
        )


def _as_sent(block: Block) -> Block:
    if isinstance(block, Result):
        return block._replace(call_id=block.call_id.removeprefix(f"{block.name}__"))
    return block._replace(id=block.id.removeprefix(f"{block.name}__")) if isinstance(block, Call) else block
