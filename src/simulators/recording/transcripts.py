"""Reads the files in which the real CLIs keep their sessions.

A fake that resumes wants the history as it stands. This wants all that was said, also before a compaction.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from simulators.clients import PROFILES
from simulators.clients.profile import Profile
from simulators.conversation import (
    Call,
    Failure,
    JsonObject,
    Message,
    Reply,
    Result,
    Text,
    Thought,
    Usage,
    compact_json,
)
from simulators.harness.claude.store.messages import message_of
from simulators.harness.formats import lenient
from simulators.recording.responses import described_error
from simulators.recording.session import NOTHING, Attempt, Session, Turn
from simulators.textfile import Unreadable
from simulators.wires import anthropic
from simulators.wires.answers import MALFORMED
from simulators.wires.errors import read_error
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields, read_parts
from simulators.wires.responses.items import read_item

_CODEX_COUNTS = ("input", "cached_input", "cache_write_input", "output", "reasoning_output")
_GEMINI_COUNTS = ("input", "cached", "output", "thoughts")

Happening = Message | Reply | Usage | Failure
"""Pieces of one reply share its id, or have none and follow each other. A usage is that of the latest reply. A
failure's status is 0 when unknown."""


def read(entries: list[JsonObject], session: Session) -> bool:
    """Whether the entries are any CLI's."""
    if any("parentUuid" in entry for entry in entries):
        agents = defaultdict(list)
        for entry in entries:
            agents[entry.get("isSidechain") is True and str(entry.get("agentId"))].append(entry)
        cli, conversations = "claude", [_claude(own) for own in agents.values()]
    elif any(entry.get("type") in ("session_meta", "response_item") for entry in entries):
        cli, conversations = "codex", [_codex(entries)]
    elif any("projectHash" in entry for entry in entries):
        cli, conversations = "gemini", [_gemini(entries)]
    else:
        return False
    try:
        for happenings in conversations:
            _take(happenings, PROFILES[cli], session)
    except MALFORMED as error:
        raise Unreadable(f"it looks like a transcript of {cli}, but an entry is malformed: {error}") from None
    return True


def _take(happenings: Iterable[Happening], client: Profile, session: Session) -> None:
    turns = [Turn(client, "", 0)]
    latest: Attempt | None = None
    is_speaking = False
    for happening in happenings:
        turn = turns[-1]
        if isinstance(happening, Reply):
            if latest and (happening.id == latest.reply.id if happening.id else is_speaking):
                latest.reply = happening._replace(blocks=[*latest.reply.blocks, *happening.blocks])
            else:
                turn.attempts.append(latest := Attempt(turn.next_step, happening))
            is_speaking = True
        elif isinstance(happening, Usage):
            if latest and not latest.reply.usage.total:
                latest.reply = latest.reply._replace(usage=happening)
        elif isinstance(happening, Failure):
            if 400 <= happening.status <= 599:
                turn.attempts.append(Attempt(turn.next_step, NOTHING, described_error(happening)))
            else:
                session.left_out["a failure whose status the transcript does not give"] += 1
        elif happening.role == "user" and happening.blocks:
            is_speaking = False
            if latest:
                latest.take_results([block for block in happening.blocks if isinstance(block, Result)], client)
            for prompt in client.prompts(happening):
                turns.append(Turn(client, prompt, len(turns)))
    session.turns += [turn for turn in turns if turn.attempts]
    if unanswered := sum(not turn.attempts for turn in turns[1:]):
        session.left_out["a prompt that has no answer of its own"] += unanswered


def _claude(entries: list[JsonObject]) -> Iterator[Happening]:
    for entry in entries:
        message = lenient.mapping(entry, "message")
        if entry.get("isApiErrorMessage"):
            status = entry.get("apiErrorStatus") or 0
            said = lenient.text(entry, "apiErrorParams", "server_message")
            yield Failure(status, said, lenient.text(entry, "apiErrorType"))
        elif entry.get("type") != "assistant":
            yield from filter(None, [message_of(entry)])
        elif message.get("model") != "<synthetic>":
            reader = anthropic.WIRE.reader()
            list(reader.feed({**message, "type": "message"}))
            yield reader.reply()


def _codex(entries: list[JsonObject]) -> Iterator[Happening]:
    for entry in entries:
        payload = lenient.mapping(entry, "payload")
        if entry.get("type") == "response_item" and (message := read_item(Fields(payload))):
            blocks = [block for block in message.blocks if isinstance(block, Text | Thought | Call)]
            yield Reply("", "", blocks) if message.role == "assistant" else message
        elif payload.get("type") == "token_count":
            counts = lenient.mapping(lenient.mapping(payload, "info"), "last_token_usage")
            prompt, read, written, output, reasoning = (counts.get(f"{name}_tokens") or 0 for name in _CODEX_COUNTS)
            yield Usage(prompt - read - written, output, read, written, reasoning)
        elif payload.get("type") == "task_complete" and (error := lenient.mapping(payload, "error")):
            yield _codex_failure(error)


def _codex_failure(error: JsonObject) -> Failure:
    """It keeps the body of a 400 as it came, has words of its own for a 500, and names any other status."""
    with suppress(ValueError):
        return read_error(400, json.loads(error["message"]))
    if found := re.search(r"(?s)status:? (\d{3})(?:[^:,]*: (.*), url: )?", error["message"]):
        return Failure(int(found[1]), found[2] or "")
    return Failure(500 if error.get("codex_error_info") == "internal_server_error" else 0)


def _gemini(entries: list[JsonObject]) -> Iterator[Happening]:
    # A message is written again whenever it changes. Older releases kept them all in one document.
    messages: dict[str, JsonObject] = {}
    for entry in entries:
        while entry.get("$rewindTo") in messages:
            messages.popitem()
        for message in [entry] if "id" in entry else lenient.objects(entry, "messages"):
            messages[message["id"]] = message
    for message, following in pairwise([*messages.values(), {}]):
        if _is_made_up(following if message.get("type") == "user" else message):
            continue
        content = message.get("content")
        blocks = read_parts(ProtoFields({"parts": [{"text": content}] if isinstance(content, str) else content}))
        if message.get("type") == "user":
            yield Message("user", [block for block in blocks if not isinstance(block, Result)])
        elif message.get("type") == "gemini":
            yield from _gemini_reply(message, [block for block in blocks if isinstance(block, Text)])


def _is_made_up(message: JsonObject) -> bool:
    """A reply that the CLI has written or copied, as it does after a compaction. Its prompt is no new one either."""
    return message.get("type") == "gemini" and "model" not in message


def _gemini_reply(message: JsonObject, said: list[Text]) -> Iterator[Happening]:
    thoughts = [
        "\n".join(filter(None, [thought["subject"] and f"**{thought['subject']}**", thought["description"]]))
        for thought in lenient.objects(message, "thoughts")
    ]
    made = lenient.objects(message, "toolCalls")
    calls = [Call(call["id"], call["name"], compact_json(call["args"])) for call in made]
    reasoning_shown = [Thought("\n".join(thoughts))] if thoughts else []
    yield Reply(message["id"], "", [*reasoning_shown, *said, *calls])
    prompt, cached, output, reasoning = (lenient.mapping(message, "tokens").get(name) or 0 for name in _GEMINI_COUNTS)
    yield Usage(prompt - cached, output + reasoning, cached, 0, reasoning)
    parts = [part for call in made for part in lenient.objects(call, "result")]
    yield Message("user", [block for block in read_parts(ProtoFields({"parts": parts})) if isinstance(block, Result)])
