"""Sessions on disk: one file of JSON lines each, under `projects/`."""

import os
from collections.abc import Sequence

from simulators import seeded
from simulators.conversation import Json, JsonObject, Message, compact_json
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.store import messages
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

_LONGEST_SLUG = 200


def slug(folder: str) -> str:
    name = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in folder)
    return name if len(name) <= _LONGEST_SLUG else f"{name[:_LONGEST_SLUG]}-{seeded.digest(folder, size=3)}"


def project_folder(config: Config) -> str:
    return os.path.join(config.dir, "projects", slug(config.cwd))


def memory_folder(config: Config) -> str:
    """All the folders and worktrees of a repository share it."""
    return os.path.join(config.dir, "projects", slug(main_checkout(config.cwd)), "memory", "")


def path_of(config: Config, session_id: str) -> str:
    return os.path.join(project_folder(config), f"{session_id}.jsonl")


def saved_ids(config: Config) -> list[str]:
    """This folder's sessions, the one that was written to last first."""
    try:
        found = [entry for entry in os.scandir(project_folder(config)) if entry.name.endswith(".jsonl")]
        found.sort(key=lambda entry: (entry.stat().st_mtime_ns, entry.name), reverse=True)
    except OSError:
        return []
    return [entry.name.removesuffix(".jsonl") for entry in found]


def last_of(entries: list[JsonObject], kind: str) -> JsonObject:
    return next((entry for entry in reversed(entries) if entry.get("type") == kind), {})


def _without_dead_ends(entries: list[JsonObject]) -> list[JsonObject]:
    """The main conversation. A prompt that goes on from an earlier message leaves out what had followed that."""
    line: list[JsonObject] = []
    for entry in (entry for entry in entries if "parentUuid" in entry and not entry.get("isSidechain")):
        parent = entry["parentUuid"]
        if line and parent != line[-1].get("uuid") and entry.get("type") == "user" and "toolUseResult" not in entry:
            line = up_to(line, parent) or line
        line.append(entry)
    return line


def up_to(entries: list[JsonObject], uuid: Json) -> list[JsonObject]:
    """With that entry. Empty when there is none."""
    return next((entries[: n + 1] for n, entry in enumerate(entries) if uuid and entry.get("uuid") == uuid), [])


def main_checkout(folder: str) -> str:
    """The repository's root, also for a folder in a linked worktree. Outside a repository, the folder itself."""
    root = files.git_root(folder) or folder
    checkout, is_linked, _ = _git_folder(root).rpartition("/.git/worktrees/")
    return checkout if is_linked else root


def _git_folder(root: str) -> str:
    """In a linked worktree `.git` is a file that names it."""
    path = os.path.join(root, ".git")
    named = (files.read_optional(path) or "").removeprefix("gitdir:").strip() if os.path.isfile(path) else ""
    return os.path.normpath(os.path.join(root, named)) if named else path


def _branch(folder: str) -> str:
    root = files.git_root(folder)
    head = (files.read_optional(os.path.join(_git_folder(root), "HEAD")) or "") if root else ""
    return head.partition("refs/heads/")[2].strip() or "HEAD"


class Transcript:
    """The history is made from the entries, so that a resumed conversation is sent just as a live one is."""

    def __init__(self, runtime: Runtime, config: Config, session_id: str, agent_id: str = "") -> None:
        self._runtime = runtime
        self._is_saved = "--no-session-persistence" not in config.arguments
        self._is_mirrored = "--session-mirror" in config.arguments
        self.session_id = session_id
        self.folder = os.path.join(project_folder(config), session_id)
        self.path = (
            os.path.join(self.folder, "subagents", f"agent-{agent_id}.jsonl") if agent_id else f"{self.folder}.jsonl"
        )
        self._common = {
            "isSidechain": bool(agent_id),
            **({"agentId": agent_id} if agent_id else {}),
            "userType": "external",
            "entrypoint": config.entrypoint,
            "sessionId": session_id,
            "version": runtime.version,
            "gitBranch": _branch(config.cwd),
        }
        self.cwd = config.cwd
        self.last_uuid: str | None = None
        self.history: list[Message] = []
        self._entries: list[JsonObject] = []
        self._preserved: list[JsonObject] = []
        """Those from before a compaction that follow its summary."""

    def draft(self, kind: str, **fields: Json) -> JsonObject:
        """An entry that can be shown before it is kept."""
        uuid = fields.pop("uuid", None) or self._runtime.ids.uuid()
        return {"type": kind, **fields, "uuid": uuid, "timestamp": self._runtime.clock.iso()}

    def keep(self, entry: JsonObject) -> JsonObject:
        self._write({"parentUuid": self.last_uuid, **entry, "cwd": self.cwd, **self._common})
        self._take(entry)
        return entry

    def add(self, kind: str, **fields: Json) -> JsonObject:
        return self.keep(self.draft(kind, **fields))

    def add_user(self, content: Json, **fields: Json) -> JsonObject:
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def remark(self, kind: str, **fields: Json) -> None:
        """A line that is no part of the conversation."""
        self._write({"type": kind, **fields, "sessionId": self.session_id})

    def describe(self, about: JsonObject) -> None:
        """The file beside a subagent's transcript."""
        if self._is_saved:
            files.write_text(f"{self.path.removesuffix('.jsonl')}.meta.json", compact_json(about))

    def restore(self, entries: list[JsonObject], copy: bool) -> None:
        if copy:
            self._write(*({**entry, "sessionId": self.session_id} for entry in entries))
        for entry in _without_dead_ends(entries):
            self._take(entry)
        self.history = messages.with_every_result(self.history)

    @property
    def entries(self) -> Sequence[JsonObject]:
        """Those that the history was made from."""
        return self._entries

    def last_exchange(self) -> list[JsonObject]:
        """The entries from the model's last reply on."""
        reply_ids = [
            lenient.mapping(e, "message").get("id") if e["type"] == "assistant" else None for e in self._entries
        ]
        last = next(filter(None, reversed(reply_ids)), None)
        return self._entries[reply_ids.index(last) :] if last else []

    def _take(self, entry: JsonObject) -> None:
        self.last_uuid = lenient.text(entry, "uuid") or self.last_uuid
        if entry.get("subtype") == "compact_boundary":
            kept = lenient.strings(entry, "compactMetadata", "preservedMessages", "uuids")
            self._preserved = [earlier for earlier in self._entries if earlier.get("uuid") in kept]
            self.history, self._entries = [], []
            return
        for taken in [entry, *self._preserved] if entry.get("isCompactSummary") else [entry]:
            if message := messages.message_of(taken):
                self.history.append(message)
                self._entries.append(taken)

    def _write(self, *entries: JsonObject) -> None:
        if self._is_saved:
            files.append_lines(self.path, *entries)
        if self._is_saved and self._is_mirrored:
            mirror = {"type": "transcript_mirror", "filePath": self.path, "entries": list(entries)}
            self._runtime.console.event("transcript_mirror", mirror)
