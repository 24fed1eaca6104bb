"""The main conversation: its turns, the hooks around them, and the limits on them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from simulators.conversation import Block, Call, Message, Reply, Text, text_of
from simulators.harness.agent.endings import Ended, Ending, Overruled, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.gemini.conversation import prompts
from simulators.harness.gemini.conversation.client import ModelClient
from simulators.harness.gemini.conversation.dialogue import NO_REPLY, Dialogue
from simulators.harness.gemini.conversation.endings import EndedBy
from simulators.harness.gemini.conversation.events import Listener
from simulators.harness.gemini.conversation.loops import FEEDBACK, LoopDetector
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.hooks.runner import Hooks
from simulators.harness.gemini.settings import models
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.toolbox import Toolbox
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.system.cancel import Cancel, Interrupted

if TYPE_CHECKING:
    from simulators.harness.gemini.settings.definitions import AgentDefinition
    from simulators.harness.gemini.tools.calls import ToolCall
    from simulators.harness.gemini.tools.context import SubagentReport


_TURN_LIMIT = "Reached max session turns for this session. Raise maxSessionTurns in settings.json to allow more."


class Session(Dialogue):
    def __init__(
        self, project: Project, toolbox: Toolbox, client: ModelClient, transcript: Transcript, listener: Listener
    ) -> None:
        """Nothing is written until `open`."""
        config = project.config
        tables = [config.settings.hooks, *(extension.hooks for extension in project.extensions)]
        common = {"session_id": transcript.session_id, "transcript_path": transcript.path, "cwd": config.cwd}
        hooks = Hooks(config, tables, project.folder, common)
        super().__init__(project, toolbox, client, hooks, transcript, listener, prompts.system(project))
        project.workspace.begin_session(transcript.session_id)
        self.met_a_limit = False
        """The last turn was cut short, by the session's count of requests or as a loop."""
        self._typed = ""
        self._prompt = ""
        self._unsent: Message | None = None
        self._before_prompt: list[Message] = []
        self._prompt_id = ""
        """Its id in the transcript, while the prompt can still be taken back."""
        self._responses: list[str] = []
        self._stop_hook_active = False
        self._requests = 0
        self._rounds = 0
        self._prompt_tokens = 0
        self._loops = LoopDetector()
        self._is_looping = False

    def open(self, earlier: Sequence[Message] = ()) -> None:
        """Take up the conversation so far, and begin the transcript if there is none."""
        self.opening = prompts.session_context(self.config, self.project.extensions, self.toolbox.instructions())
        is_new = not os.path.exists(self.transcript.path)
        if is_new:
            self.transcript.begin()
        for message in (self.opening, *earlier):
            prompts.extend(self.history, message)
            if is_new:
                self.transcript.add(message)

    def start(self, source: Literal["startup", "resume", "clear"]) -> str:
        """Gives the context that hooks want in front of the first prompt."""
        answer = self.hooks.fire("SessionStart", {"source": source})
        self.runtime.console.err(answer.message and f"{answer.message}\n")
        return answer.context

    def end(self, reason: Literal["exit", "clear"] = "exit") -> None:
        # With a switch of its own, since this also follows an interrupt.
        if "SessionEnd" in self.hooks:
            self.hooks.fire("SessionEnd", {"reason": reason}, Cancel())

    def compress(self, trigger: Literal["auto", "manual"]) -> bool:
        """Whether the history is now shorter. With the trigger `auto`, only a full one is summarised."""
        self.hooks.fire("PreCompress", {"trigger": trigger})
        threshold = self.config.settings.compression_threshold
        if trigger == "auto" and self._prompt_tokens < threshold * models.CONTEXT_WINDOW:
            return False
        from simulators.harness.gemini.conversation import compaction

        model = self.model_name or models.resolve(self.client.requested)
        if shorter := compaction.compress(self.client, self.history, model):
            self._replace_history(shorter)
        return bool(shorter)

    def answer(self, prompt: str) -> Ending:
        """A turn for a typed prompt, in which `/command` and `@file` are expanded."""
        blocks: list[Block] = [Text(prompt)]
        if prompt.startswith("/") or "@" in prompt:
            from simulators.harness.gemini.conversation import expansion

            try:
                blocks = expansion.expand(self.project, prompt)
            except TurnOver as over:
                return over.ending
            except Interrupted:
                return Ending(Ended.INTERRUPTED)
        self.listener.prompt(prompt)
        self._typed = prompt
        return Agent(self).run_turn(Message("user", blocks))

    def spawn(self, definition: AgentDefinition, prompt: str) -> SubagentReport:
        from simulators.harness.gemini.conversation.subagents import Subagent

        return Subagent(self, definition).run(prompt)

    def accept(self, prompt: Message) -> None:
        self._prompt, self._responses, self._stop_hook_active = text_of(prompt.blocks), [], False
        self.model_name, self._rounds, self._loops = "", 0, LoopDetector()
        self.met_a_limit, self._prompt_id = False, ""
        self._submit(prompt)

    def prepare_step(self) -> Reply | None:
        limit = self.config.settings.max_session_turns
        if self.answers_tools:
            self._stop_hook_active = False
        self._requests += 1
        self._rounds += not self._stop_hook_active
        if 0 <= limit < self._rounds:
            raise TurnOver(EndedBy.TURN_LIMIT, _TURN_LIMIT)
        if 0 < limit < self._requests:
            self.listener.warning("Maximum session turns exceeded", "error")
            self.met_a_limit = True
            return NO_REPLY
        self.compress("auto")
        if self._unsent:
            self._add_prompt(self._unsent)
        self.model_name = self.model_name or self._choose_model()
        self.toolbox.follow_servers()
        self.tools = self.toolbox.offered(self.project.permissions, self.client.requested)
        return None

    def announce(self, call: Call) -> None:
        # A scenario that repeats a call means to, so there the check is made only when the settings ask for it.
        disabled = self.config.settings.disables_loop_detection
        is_off = self.model.is_ours if disabled is None else disabled
        if not is_off and self._loops.closes_a_loop(call):
            self._is_looping = True
            raise Overruled(lambda _: NO_REPLY)
        super().announce(call)

    def give_up(self, error: ModelError, connected: bool) -> TurnOver:
        """A prompt that got no answer is taken back."""
        if not self.answers_tools:
            self._take_back_prompt()
        return super().give_up(error, connected)

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[ToolCall], unreported: Sequence[ToolCall]) -> None:
        """While the model is awaited, all of the turn is taken back. Among the tools, it stays."""
        if not uses:
            self._take_back_prompt()

    def on_reply(self, reply: Reply) -> None:
        super().on_reply(reply)
        self._prompt_tokens = reply.usage.prompt or self._prompt_tokens
        self._responses += filter(None, [_as_hooks_get_it(self.said, reply.text)])

    def on_stop(self, reply: Reply) -> bool:
        self._prompt_id = ""
        if self._is_looping:
            return self._recovers_from_loop()
        response = "\n".join(self._responses) or "[no response text]"
        fields = {"prompt": self._prompt, "prompt_response": response, "stop_hook_active": self._stop_hook_active}
        answer = self.hooks.fire("AfterAgent", fields)
        if answer.stops:
            raise TurnOver(EndedBy.HOOK_STOP, answer.notice)
        if not answer.blocks:
            return False
        self.listener.warning(f"Agent execution blocked: {answer.notice}")
        if answer.clears_context:
            self._replace_history([])
        self._stop_hook_active = True
        self._submit(Message("user", [Text(answer.reason)]))
        return True

    def take_back_reply(self) -> None:
        self.history.pop()
        self.transcript.drop_from(self.transcript.last_id)

    def _recovers_from_loop(self) -> bool:
        """The model gets one warning."""
        self._is_looping = False
        if self._loops.detections > 1:
            self.listener.warning("Loop detected, stopping execution")
            self.met_a_limit = True
            return False
        self._unsent, self.answers_tools = Message("user", [Text(FEEDBACK)]), False
        return True

    def _submit(self, prompt: Message) -> None:
        answer = self.hooks.fire("BeforeAgent", {"prompt": text_of(prompt.blocks)})
        if answer.stops:
            self._add_prompt(prompt)
            raise TurnOver(EndedBy.HOOK_STOP, answer.notice)
        if answer.blocks:
            self.listener.warning(f"Agent execution blocked: {answer.notice}")
            raise TurnOver(EndedBy.BLOCKED_PROMPT)
        self._unsent = Message("user", [*prompt.blocks, Text(answer.context)]) if answer.context else prompt
        self.answers_tools = False

    def _add_prompt(self, prompt: Message) -> None:
        for message in prompts.closing_messages(self.history):
            self.remember(message)
        self._before_prompt, self._unsent = list(self.history), None
        self.remember(prompt, self._typed)
        self._prompt_id = self.transcript.last_id

    def _take_back_prompt(self) -> None:
        if self._prompt_id:
            self.transcript.drop_from(self._prompt_id)
            self.history, self._prompt_id = self._before_prompt, ""

    def _choose_model(self) -> str:
        plans_with_pro = self.project.permissions.mode == "plan" and self.config.settings.plans_with_pro
        if plans_with_pro or self.client.requested not in models.ROUTES:
            return models.resolve(self.client.requested)
        return self.client.route(self.history)

    def _replace_history(self, messages: Sequence[Message]) -> None:
        self.history, self._prompt_tokens = [], 0
        self.transcript.replace_all([self.opening, *messages])
        for message in (self.opening, *messages):
            prompts.extend(self.history, message)


def _as_hooks_get_it(chunks: Sequence[str], whole: str) -> str:
    """Garbled as the real CLI garbles it: the first chunk with text has grown into the whole reply."""
    first = next((index for index, chunk in enumerate(chunks) if chunk), None)
    return " ".join(
        whole if index == first and whole.startswith(chunk) else chunk for index, chunk in enumerate(chunks)
    )
