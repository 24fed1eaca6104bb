"""How the main conversation takes a prompt in: past its hooks, as a command or as text."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject, Message
from simulators.harness.agent.endings import TurnOver
from simulators.harness.claude.conversation import turn
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.formats import lenient

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.blocked_prompts import BlockedPrompt
    from simulators.harness.claude.hooks.answers import Verdict

LOCAL_COMMANDS = {
    "compact": "Replace the conversation with a summary",
    "clear": "Begin a new conversation",
    "usage": "Show what the session has cost",
    "context": "Show what fills the context",
    "model": "Choose another model",
    "rename": "Give the session a title",
}
_OTHER_NAMES = {"cost": "usage", "stats": "usage"}


class Intake(Dialogue):
    def __init__(self, shared: Shared) -> None:
        super().__init__(shared, shared.record.transcript, "", "", [])
        self.is_verbatim = False
        """The prompt is only text, even if it looks like a command or mentions a file."""
        self._content: Json = ""
        """The prompt as it was given."""

    @abstractmethod
    def choose_model(self, name: str) -> None: ...

    def accept(self, prompt: Message) -> None:
        shared, text = self.shared, prompt.text
        self.transcript.remark("queue-operation", operation="enqueue", timestamp=self.runtime.clock.iso(), content=text)
        name, arguments = _slash_command("" if self.is_verbatim else text)
        name = name if name in shared.definitions.commands else _OTHER_NAMES.get(name, name)
        if name in LOCAL_COMMANDS and name in self.command_names() and not self._is_overridden(name):
            from simulators.harness.claude.conversation import local_commands

            said = local_commands.run(self, name, arguments, self.announce, self.choose_model)
            self.on_local_command(local_commands.invocation(name, arguments))
            raise TurnOver(ClaudeEnded.LOCAL, said)
        command = shared.definitions.command(name)
        forks = bool(command and command.is_forked and command.is_for_users)
        verdicts = self._ask_prompt_hooks(text, name, arguments, command)
        if not forks or any(verdict.stops_prompt for verdict in verdicts):
            self.announce()
        for verdict in verdicts:
            if blocked := self.heed(verdict, text):
                self.turn.extra |= blocked.result_fields
                raise TurnOver(ClaudeEnded.LOCAL, blocked.text)
        if command:
            self._start(name, command, arguments)
            return
        if name:
            from simulators.harness.claude.settings import surface

            self.runtime.notice(surface.SLASH_COMMANDS, {f"/{name}": True})
        self.keep_prompt(self._content)
        if "@" in text and not self.is_verbatim:
            from simulators.harness.claude.tools import expansion

            self.notes += expansion.mentioned_files(self.tool_context, text)

    def _ask_prompt_hooks(self, text: str, name: str, arguments: str, command: Definition | None) -> list[Verdict]:
        """Up to the first that blocks. A forked skill is expanded before it is submitted."""
        questions: list[tuple[str, JsonObject, str | None]] = [("UserPromptSubmit", {}, None)]
        if command:
            about = {"command_name": name, "command_args": arguments, "command_source": command.source}
            question = ("UserPromptExpansion", {"expansion_type": "slash_command", **about}, name)
            questions.insert(0 if command.is_forked else 1, question)
        verdicts = []
        for event, fields, subject in questions:
            verdicts.append(verdict := self.fire_on_prompt(event, {**fields, "prompt": text}, subject))
            if event == "UserPromptSubmit" and (title := lenient.text(verdict.specific, "sessionTitle")):
                self.shared.record.rename(title)
            if verdict.blocks:
                break
        return verdicts

    def heed(self, verdict: Verdict, prompt: str) -> BlockedPrompt | None:
        """Show what a prompt's hooks have said. Unless they block it, their context is kept for the model."""
        verdict.announce(self.shared.events)
        if not verdict.stops_prompt:
            self.notes += verdict.notes
            return None
        from simulators.harness.claude.conversation import blocked_prompts

        return blocked_prompts.announce(self, verdict, prompt)

    def keep_prompt(self, content: Json, **fields: Json) -> JsonObject:
        return self.transcript.add_user(
            content, promptId=self.shared.record.prompt_id, permissionMode=self.shared.permissions.mode, **fields
        )

    def on_local_command(self, invocation: str) -> None:
        """A command of the CLI's own has done its work."""

    def announce(self) -> None:
        """The `init` event, which opens every turn."""
        self.turn.is_announced = True
        fields = turn.init_fields(self.shared, self.model_name, self.tool_names, self.command_names())
        self.shared.events.system("init", **fields)

    def command_names(self) -> list[str]:
        is_off = "--disable-slash-commands" in self.shared.config.arguments
        offered = [name for name, command in self.shared.definitions.commands.items() if command.is_for_users]
        return [] if is_off else list(dict.fromkeys([*offered, *LOCAL_COMMANDS]))

    def fire_on_prompt(self, event: str, fields: JsonObject, subject: str | None = None) -> Verdict:
        return self.shared.hooks.fire(
            event, {"permission_mode": self.shared.permissions.mode, **self.identity, **fields}, subject
        )

    def _is_overridden(self, name: str) -> bool:
        """By a command of the user's."""
        return name in self.shared.definitions.commands and name not in ("compact", "clear")

    def _start(self, name: str, command: Definition, arguments: str) -> None:
        from simulators.harness.claude.conversation import custom_commands
        from simulators.harness.claude.tools import expansion

        custom_commands.check(self, name, command)
        self.keep_prompt(expansion.invocation(name, arguments))
        if command.is_forked:
            custom_commands.fork(self, name, command, arguments, self.announce)
        custom_commands.expand(self, name, command, arguments)


def _slash_command(text: str) -> tuple[str, str]:
    """Its name and its arguments; both empty for any other prompt."""
    words = text[1:].split(None, 1) if text.startswith("/") else []
    return "".join(words[:1]), "".join(words[1:]).strip()
