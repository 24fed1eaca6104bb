"""Stdout of a two-way session: its events also say what state it is in, and which messages they answer."""

from _thread import RLock
from typing import Literal

from simulators.conversation import Json, JsonObject
from simulators.harness.claude.frontends.output import Printer
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime

State = Literal["idle", "running", "requires_action"]
Fate = Literal["completed", "cancelled"]
"""What became of a host's message."""

_AFTER_ECHO = ("assistant", "stream_event", "thinking_tokens", "api_retry", "user", "result")


class Reporter(Printer):
    def __init__(self, runtime: Runtime, config: Config) -> None:
        super().__init__(runtime, config)
        self.lock = RLock()
        self.state: State = "idle"
        self.replays = "--replay-user-messages" in config.arguments
        self.echo: JsonObject | None = None
        """The turn's prompt, which is replayed just before the first sign of an answer."""
        self._is_state_public = config.is_on("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS")
        self._is_state_read = config.is_on("CLAUDE_CODE_SDK_READS_SESSION_STATE")
        self._answered: list[str] = []
        self._joined: list[str] = []
        self._tagged: set[str] = set()
        runtime.console.on_reader_gone = self._outlive_the_host

    def send(self, frame: JsonObject) -> None:
        """A line of the protocol itself, which belongs to no session."""
        with self.lock:
            if not self.is_muted:
                self._console.event(frame["type"], frame)

    def emit(self, event: JsonObject) -> None:
        kind = event["subtype"] if event["type"] == "system" else event["type"]
        with self.lock:
            if self.echo and kind in _AFTER_ECHO:
                entry, self.echo = self.echo, None
                self.replay(entry)
            if self._answered and not event.get("parent_tool_use_id"):
                event |= self._tags(kind, event)
            super().emit(event)

    def replay(self, entry: JsonObject) -> None:
        if self.replays:
            self.message(entry, isReplay=True)

    def acknowledge(self, content: Json, uuid: str) -> None:
        """Replay a message that has no entry of its own in the transcript."""
        if self.replays:
            message = {"role": "user", "content": content}
            self.emit({"type": "user", "message": message, "parent_tool_use_id": None, "uuid": uuid, "isReplay": True})

    def enter(self, state: State) -> None:
        with self.lock:
            is_news, self.state = state != self.state, state
            if is_news and (self._is_state_public or self._is_state_read):
                audience = {} if self._is_state_public else {"sdk_host_only": True}
                self.system("session_state_changed", state=state, **audience)

    def mode_changed(self, mode: str) -> None:
        self.system("status", status=None, permissionMode=mode)

    def track(self, uuids: list[str], state: Literal["queued", "started"] | Fate, **fields: bool) -> None:
        for uuid in uuids:
            self.emit({"type": "command_lifecycle", "command_uuid": uuid, "state": state, **fields, **self._stamp()})

    def begin_turn(self, uuids: list[str]) -> None:
        self._answered, self._joined, self._tagged = uuids, [], set()
        self.track(uuids, "started")

    def join_turn(self, uuids: list[str]) -> None:
        self._joined += uuids
        self.track(uuids, "started")

    def _outlive_the_host(self) -> None:
        self.is_muted = True

    def _tags(self, kind: str, event: JsonObject) -> JsonObject:
        last = {"user_message_uuid": self._answered[-1]}
        every = {"user_message_uuids": self._answered + self._joined}
        is_first = kind not in self._tagged
        self._tagged.add(kind)
        match kind:
            case "init":
                return every
            case "status" if lenient.text(event, "status") == "requesting":
                return every
            case "thinking_tokens" | "conversation_reset":
                return last
            case "stream_event" if is_first:
                return {**last, **every, "owed_rows": []}
            case "assistant" if is_first:
                return last | every
            case "result":
                return last | every
        return {}
