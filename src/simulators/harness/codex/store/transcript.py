"""Threads, and their rollout files in `sessions/YYYY/MM/DD/`. The history is kept as the wire's own items."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal

from simulators import seeded
from simulators.clients.codex import is_injected
from simulators.conversation import Json, JsonObject, Usage
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.config import Config
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Fatal

_USAGE_KEYS = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
_COUNTS = {"*": int}
_ITEM = {"type!": str, "role": str, "call_id": str, "content": [{"text": str}]}
# An entry that does not fit is passed over, like a torn line.
_PAYLOADS = {
    "response_item": _ITEM,
    "compacted": {"replacement_history!": [_ITEM]},
    "turn_context": {"model!": str, "cwd!": str, "sandbox_policy!": {"type!": str}},
    "session_meta": {"cwd!": str, "timestamp!": str, "dynamic_tools": [{"name!": str}]},
    "event_msg": {
        "type!": str,
        "turn_id": str,
        **dict.fromkeys(("started_at", "completed_at", "duration_ms", "kept"), int),
        "goal": {"status!": str},
        "info": {"total_token_usage!": _COUNTS, "last_token_usage!": _COUNTS},
        "error": {"message!": str},
        "sim_item": {"version!": int, "kind!": str, "id!": str, "fields!": {}, "details!": {}, "started_ms!": int},
    },
}


Entry = tuple[str, JsonObject]
Origin = Literal["startup", "clear", "resume", "fork"]


def text_message(role: str, *texts: str) -> JsonObject:
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text} for text in texts]}


def usage_fields(usage: Usage, with_total: bool = False) -> JsonObject:
    fields = dict(zip(_USAGE_KEYS, (usage.prompt, usage.cache_read, usage.cache_write, usage.output), strict=True))
    return fields | {"reasoning_output_tokens": usage.reasoning} | ({"total_tokens": usage.total} if with_total else {})


class Thread:
    def __init__(self, runtime: Runtime, identifier: str, path: str | None, origin: Origin) -> None:
        """Without a `path` nothing is written."""
        self._runtime = runtime
        self.id = identifier
        self.path = path
        self.origin = origin
        self.parent: Thread | None = None
        """Set for a subagent's."""
        self.role = "collab_spawn"
        """What it is to its parent."""
        self.agent_type = "default"
        """The name of the role that a subagent was given."""
        self.agent_path = "/root"
        """Its place among the agents."""
        self.turn_id = ""
        """Of the turn that is running, or that ran last in this process."""
        self.meta: JsonObject = {}
        self.entries: list[Entry] = []
        """All but `meta`."""
        self.history: list[JsonObject] = []
        self.total = Usage()
        self.usage: JsonObject = {}
        """The latest count, as the rollout has it."""
        self.context_tokens = 0
        """How full the model's context was at the last reply."""
        self.settings: JsonObject = {}
        """The last turn's."""
        self.compactions = 0
        self._unwritten: list[Entry] = []
        self._lines = 0
        self._filler = 0
        """What `total_tokens` holds beyond the sum of its parts."""

    @classmethod
    def start(cls, runtime: Runtime, config: Config, keep: bool, label: str | None, prompt: str = "") -> "Thread":
        """Nothing is written until there is more than its `meta`."""
        now = runtime.clock.now()
        # Each home counts its runs from 0, so it takes more than that to keep two homes' threads apart.
        identifier = seeded.uuid(runtime.ids.hex(16), config.provider_name, config.model.name, prompt, at_ms=now)
        time = seeded.iso_time(now)
        path = place(config.home, f"rollout-{time[:19].replace(':', '-')}-{identifier}.jsonl")
        thread = cls(runtime, identifier, path if keep else None, "startup")
        thread.meta = {
            "session_id": identifier,
            "id": identifier,
            "timestamp": time,
            "cwd": config.cwd,
            "originator": config.originator,
            "cli_version": runtime.version,
            "source": config.client.source,
            "thread_source": label,
            "model_provider": config.provider_name,
        }
        thread._unwritten.append(("session_meta", thread.meta))
        return thread

    @classmethod
    def resume(cls, runtime: Runtime, path: str, keep: bool) -> "Thread":
        thread = cls(runtime, id_of(path), path if keep else None, "resume")
        lines = files.read_lines(path)
        thread._lines = len(lines)
        for kind, payload in _entries(lines):
            thread._replay(kind, payload)
        return thread

    def start_child(self, config: Config, name: str, task: str) -> "Thread":
        """For a subagent."""
        child = Thread.start(self._runtime, config, self.path is not None, "subagent", task)
        child.parent, child.agent_path = self, f"{self.agent_path}/{name}"
        return child

    @property
    def root(self) -> "Thread":
        return self.parent.root if self.parent else self

    @property
    def dynamic_tools(self) -> list[JsonObject]:
        """The tools that a client of the app server carries out."""
        return self.meta.get("dynamic_tools") or []

    def inherit(self, source: str, entries: Iterable[Entry]) -> None:
        """Make a new thread a fork of the one with this id."""
        self.origin, self.meta["forked_from_id"] = "fork", source
        for kind, payload in entries:
            self._replay(kind, payload)
            self._unwritten.append((kind, payload))
        if self.settings:
            # A fork belongs to the directory in which it was made, even before it takes a turn.
            self._unwritten.append(("turn_context", self.settings | {"cwd": self.meta["cwd"]}))

    def add(self, *items: JsonObject) -> None:
        for item in items:
            self.record("response_item", item)

    def note(self, event: str, **fields: Json) -> None:
        self.record("event_msg", {"type": event, **fields})

    def revert(self, kept: int) -> None:
        """Forget all but so many entries. The file only grows, so that nothing is lost."""
        self.note("sim_revert", kept=kept)

    def count(self, usage: Usage, window: int, context_tokens: int | None = None, with_reasoning: bool = False) -> None:
        """Add a reply's usage. `context_tokens` is for when the reply does not show how full the context is."""
        last = usage_fields(usage, True) | ({} if context_tokens is None else {"total_tokens": context_tokens})
        total = self.total.plus(usage)
        info = {
            "total_token_usage": usage_fields(total) | {"total_tokens": total.total + self._filler},
            "last_token_usage": last,
            "last_usage_includes_reasoning": with_reasoning,
            "model_context_window": window,
        }
        self.note("token_count", info=info, rate_limits=None)

    def mark_full(self, window: int) -> None:
        """The real CLI overwrites the thread's totals to say that the context has overflowed."""
        self.total, self._filler = Usage(), window
        self.count(Usage(), window, context_tokens=window)

    def record(self, kind: str, payload: JsonObject) -> None:
        """It is on disk at once, since a hook may read the file at any moment."""
        self._replay(kind, payload)
        self._unwritten.append((kind, payload))
        self.flush()

    def flush(self) -> None:
        entries, self._unwritten = self._unwritten, []
        lines = [
            {"timestamp": self._runtime.clock.iso(), "ordinal": ordinal, "type": kind, "payload": payload}
            for ordinal, (kind, payload) in enumerate(entries, self._lines)
        ]
        self._lines += len(lines)
        try:
            if self.path:
                files.append_lines(self.path, *lines)
        except OSError as error:
            raise Fatal(f"cannot write {self.path}: {error.strerror}") from None

    def _replay(self, kind: str, payload: JsonObject) -> None:
        if kind == "session_meta":
            self.meta = self.meta or payload
            return
        if payload.get("type") == "sim_revert":
            kept, self.entries, self.history = self.entries[: payload.get("kept")], [], []
            self.settings, self.compactions = {}, 0
            for entry in kept:
                self._replay(*entry)
            return
        self.entries.append((kind, payload))
        if kind == "response_item":
            self.history.append(payload)
        elif kind == "compacted":
            self.history = list(payload["replacement_history"])
            self.compactions += 1
        elif kind == "turn_context":
            self.settings = payload
        elif info := payload.get("info"):
            self.usage = info
            total = info["total_token_usage"]
            prompt, read, written, output = (total.get(key) or 0 for key in _USAGE_KEYS)
            self.total = Usage(
                prompt - read - written, output, read, written, total.get("reasoning_output_tokens") or 0
            )
            self._filler = max((total.get("total_tokens") or 0) - self.total.total, 0)
            self.context_tokens = info["last_token_usage"].get("total_tokens") or 0


def place(home: str, name: str) -> str:
    """Where a rollout belongs, by the date in its name."""
    return os.path.join(home, "sessions", *name.removeprefix("rollout-")[:10].split("-"), name)


def find(home: str, identifier: str, folder: str = "sessions") -> str | None:
    return next((path for path in rollouts(home, folder) if id_of(path) == identifier.lower()), None)


def newest(home: str, cwd: str | None) -> str | None:
    return next(recent(home, cwd), None)


def recent(home: str, cwd: str | None) -> Iterator[str]:
    """The rollouts that hold a prompt and whose last turn ran in `cwd`. The one written to last comes first."""
    for path in sorted(rollouts(home), key=lambda path: (os.stat(path).st_mtime_ns, path), reverse=True):
        entries = _entries(files.read_lines(path))
        places = [payload["cwd"] for kind, payload in entries if kind == "turn_context"]
        has_prompt = any(is_prompt(payload) for kind, payload in entries if kind == "response_item")
        if has_prompt and places and (cwd is None or os.path.realpath(places[-1]) == os.path.realpath(cwd)):
            yield path


def is_prompt(item: JsonObject) -> bool:
    """Whether the user wrote this item of the history."""
    texts = [part.get("text") or "" for part in item.get("content") or ()] if item.get("role") == "user" else []
    return any(not is_injected(text) and not text.startswith("<hook_prompt") for text in texts)


def is_id(text: str) -> bool:
    return [len(part) for part in text.split("-")] == [8, 4, 4, 4, 12] and not text.lower().strip("0123456789abcdef-")


def rollouts(home: str, folder: str = "sessions") -> list[str]:
    return [
        path
        for path in files.below(os.path.join(home, folder))
        if (name := os.path.basename(path)).startswith("rollout-") and name.endswith(".jsonl") and is_id(id_of(name))
    ]


def id_of(path: str) -> str:
    return path.removesuffix(".jsonl")[-36:]


def _entries(lines: list[JsonObject]) -> list[Entry]:
    entries = []
    for line in lines:
        try:
            validation.check(line.get("payload"), _PAYLOADS[str(line.get("type"))])
        except (KeyError, validation.Invalid):
            continue
        entries.append((line["type"], line["payload"]))
    return entries
