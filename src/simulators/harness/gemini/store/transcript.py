"""Sessions on disk. Each is a log: a header, messages (written again when they change), and changes to both."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import Literal

from simulators.conversation import Block, Call, Json, JsonObject, Message, Reply, Result
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store.stats import own_counts
from simulators.harness.system import files
from simulators.wires.google.request import write_part

try:
    # hashlib loads OpenSSL, which takes a tenth of a run.
    sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256


def hashed(text: str) -> str:
    return str(sha256(os.fsencode(text)).hexdigest())


def project_folder(config: Config) -> str:
    """Where this project's chats are kept, under a short name that is registered on first use."""
    registry = os.path.join(config.folder, "projects.json")
    try:
        name = lenient.mapping(files.read_object(registry), "projects").get(config.cwd)
    except ValueError:
        name = None
        files.replace_text(registry, "{}")
    if not isinstance(name, str):
        files.update_object(registry, lambda document: _register(document, config))
        name = files.read_object(registry)["projects"][config.cwd]
    return os.path.join(config.folder, "tmp", name)


def _register(registry: JsonObject, config: Config) -> None:
    projects = registry["projects"] = lenient.mapping(registry, "projects")
    if isinstance(projects.get(config.cwd), str):
        return
    letters = [c if c.isascii() and c.isalnum() else " " for c in os.path.basename(config.cwd).lower()]
    name = stem = "-".join("".join(letters).split()) or "project"
    clashes = 0
    while name in projects.values():
        clashes += 1
        name = f"{stem}-{clashes}"
    projects[config.cwd] = name
    for area in ("tmp", "history"):
        files.write_text(os.path.join(config.folder, area, name, ".project_root"), config.cwd)


def shown_id(call: Call) -> str:
    """The caller and the transcript see the tool's name in front of the id; the model never does."""
    return f"{call.name}__{call.id}"


class FinishedCall:
    def __init__(
        self, call: Call, args: JsonObject, title: str, description: str, result: Result, display: Json
    ) -> None:
        """`args` are those that it ran with, and `display` is what the user was shown."""
        self.call = call
        self.args = args
        self.title = title
        self.description = description
        self.result = result
        self.display = display


class Transcript:
    def __init__(self, config: Config, session_id: str, path: str) -> None:
        self.session_id = session_id
        self.path = path
        self._config = config
        self._clock = config.runtime.clock
        self._last: JsonObject = {}

    @classmethod
    def new(cls, config: Config, project: str, session_id: str) -> Transcript:
        minute = config.runtime.clock.iso()[:16].replace(":", "-")
        return cls(config, session_id, os.path.join(project, "chats", f"session-{minute}-{session_id[:8]}.jsonl"))

    def begin(self, kind: Literal["main", "subagent"] = "main") -> None:
        now = self._clock.iso()
        header = {"sessionId": self.session_id, "projectHash": hashed(self._config.cwd)}
        files.append_lines(self.path, {**header, "startTime": now, "lastUpdated": now, "kind": kind})

    def add(self, message: Message, typed: str = "") -> None:
        """`typed` is the prompt before files and commands were expanded in it."""
        fields = {"type": "user" if message.role == "user" else "gemini", "content": _parts(message.blocks)}
        self._add(fields | ({"displayContent": [{"text": typed}]} if typed not in ("", message.text) else {}))

    def add_reply(self, reply: Reply, model: str, counted: JsonObject, thought: Sequence[str]) -> None:
        """Each chunk of `thought` is saved as one of its own."""
        usage = reply.usage
        total, tool = own_counts(usage, counted)
        thoughts = [self._thought(piece) for piece in thought]
        tokens = {"input": usage.prompt, "output": usage.output - usage.reasoning, "cached": usage.cache_read}
        tokens |= {"thoughts": usage.reasoning, "tool": tool, "total": total}
        fields = {"type": "gemini", "content": reply.text.strip(), "thoughts": thoughts, "tokens": tokens}
        calls = [self._call(call, "scheduled") for call in reply.calls]
        self._add({**fields, "model": model, **({"toolCalls": calls} if calls else {})})

    def add_outcomes(self, finished: Sequence[FinishedCall]) -> None:
        calls = [
            {
                **self._call(each.call, "error" if each.result.is_error else "success"),
                "args": each.args,
                "displayName": each.title,
                "description": each.description,
                "renderOutputAsMarkdown": False,
                "result": _parts([each.result]),
                **({} if each.display is None else {"resultDisplay": each.display}),
            }
            for each in finished
        ]
        files.append_lines(self.path, {**self._last, "toolCalls": calls})

    @property
    def last_id(self) -> str:
        return lenient.text(self._last, "id")

    def drop_from(self, message_id: str) -> None:
        files.append_lines(self.path, {"$rewindTo": message_id})

    def replace_all(self, history: Sequence[Message]) -> None:
        self.set({"messages": []})
        for message in history:
            self.add(message)

    def set(self, fields: JsonObject) -> None:
        files.append_lines(self.path, {"$set": fields})

    def _add(self, fields: JsonObject) -> None:
        now = self._clock.iso()
        self._last = {"id": self._config.runtime.ids.uuid(), "timestamp": now, **fields}
        files.append_lines(self.path, self._last, {"$set": {"lastUpdated": now}})

    def _call(self, call: Call, status: Literal["scheduled", "success", "error"]) -> JsonObject:
        fields = {"id": shown_id(call), "name": call.name, "args": call.args}
        return {**fields, "status": status, "timestamp": self._clock.iso()}

    def _thought(self, text: str) -> JsonObject:
        return {**split_thought(text), "timestamp": self._clock.iso()}


def split_thought(text: str) -> JsonObject:
    pieces = text.split("**", 2)
    before, subject, after = pieces if len(pieces) == 3 else (text, "", "")
    return {"subject": subject.strip(), "description": (before + after).strip()}


def _parts(blocks: Sequence[Block]) -> list[JsonObject]:
    return [write_part(_with_shown_id(block)) for block in blocks]


def _with_shown_id(block: Block) -> Block:
    if isinstance(block, Result):
        return block._replace(call_id=shown_id(Call(block.call_id, block.name, "")))
    return block._replace(id=shown_id(block)) if isinstance(block, Call) else block
