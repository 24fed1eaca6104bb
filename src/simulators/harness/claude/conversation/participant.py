"""The main agent or a subagent: what it is equipped with, what it keeps and shows, and what its hooks are told."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING, NoReturn

from simulators.conversation import Json, JsonObject, ReplyBlock, Result, Text, count_tokens
from simulators.harness.agent.endings import Ended, TurnOver
from simulators.harness.claude.conversation import prompts, requests
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.conversation.turn import Turn
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.settings import models
from simulators.harness.claude.store import messages
from simulators.harness.claude.store.transcript import Transcript
from simulators.harness.claude.tools import declarations

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.failures import ApiFailure


class Participant:
    is_main = True
    agent_id = ""

    def __init__(self, shared: Shared, transcript: Transcript, model_name: str, system: str, names: list[str]) -> None:
        self.shared = shared
        self.runtime = shared.runtime
        self.transcript = transcript
        self.model_name = model_name
        self.effort = ""
        """What a skill or an agent's definition asks for."""
        self.equip(system, names)
        self.identity: JsonObject = {}
        """How hooks can tell which agent this is."""
        self.context_tokens = 0
        self.notes: list[str] = []
        """Context from hooks, waiting for the next request."""
        self.turn = Turn(self.runtime.clock.now())

    def equip(self, system: str, names: list[str]) -> None:
        self.tool_names = names
        self.deferred = declarations.deferred(names)
        system += self.shared.definitions.offer() if "Skill" in names else ""
        config, servers = self.shared.config, self.shared.servers.instructions()
        self.system = prompts.system(config, self.runtime.version, system, self.deferred, servers, not self.is_main)

    @property
    def tokens_to_send(self) -> int:
        """The last reply's usage, and an estimate of what has been added since."""
        added = takewhile(lambda message: message.role != "assistant", reversed(self.transcript.history))
        length = sum(len(b.text) for message in added for b in message.blocks if isinstance(b, Text | Result))
        return (self.context_tokens or count_tokens(len(self.system.text))) + count_tokens(length)

    def show(self, entry: JsonObject, **fields: Json) -> None:
        self.shared.events.message(entry, **fields)

    def show_block(self, entry: JsonObject, block: ReplyBlock, fields: JsonObject) -> None:
        self.show(entry, **fields)

    def display(self, text: str) -> None:
        """An assistant's message has come to its end."""

    def add_user(self, content: Json, **fields: Json) -> JsonObject:
        self.turn.user_messages += 1
        self.turn.text = ""
        return self.transcript.add_user(content, **fields)

    def nudge(self, content: Json, **fields: Json) -> None:
        """Say something to the model in the user's place. Bare text reaches it as a reminder."""
        entry = self.add_user(content, isMeta=True)
        if self.is_main:
            self.show(messages.in_blocks(entry), isSynthetic=True, **fields)

    def fail(self, failure: ApiFailure) -> NoReturn:
        self.turn.failure = failure
        message = failure.message(self.runtime.ids.uuid())
        entry = self.transcript.add("assistant", message=message, error=failure.category, isApiErrorMessage=True)
        self.show(entry, error=failure.category, is_api_error_message=True, **failure.fields)
        self.display(failure.text)
        raise TurnOver(Ended.FAILED, failure.text)

    def model_fields(self) -> JsonObject:
        return {
            "effort": {"level": requests.effort(self.shared.config, self.model_name, self.effort)},
            "model": self.model_name,
            "context_window": {"context_window_size": models.window(self.model_name)},
        }

    def fire(self, event: str, fields: JsonObject, subject: str | None = None) -> Verdict:
        """Run the hooks of something that happens inside a turn."""
        context = {"permission_mode": self.shared.permissions.mode, **self.identity, **self.model_fields()}
        verdict = self.shared.hooks.fire(event, context | fields, subject)
        self.notes += verdict.notes
        return verdict

    def fire_start(self, source: str, fields: JsonObject | None = None) -> None:
        fields = {**self.identity, "source": source, **(fields or {})}
        self.notes += self.shared.hooks.fire("SessionStart", fields, source).notes

    def fire_stop(self, fields: JsonObject) -> Verdict:
        return self.fire("Stop", fields)

    def stop_fields(self, last_text: str) -> JsonObject:
        return {
            "stop_hook_active": self.turn.was_sent_back,
            **({"last_assistant_message": last_text.strip()} if last_text.strip() else {}),
            "background_tasks": [task.describe() for task in self.shared.tasks.running],
            "session_crons": [],
        }
