"""The main conversation: its turns, the hooks around them, and the limits on them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Block, Call, Message, Reply, Text, text_of
from simulators.harness.agent.endings import Ending, TurnOver
from simulators.harness.agent.loop import Agent
from simulators.harness.gemini.conversation import failures, prompts
from simulators.harness.gemini.conversation.dialogue import NO_REPLY, Dialogue, Overruled
from simulators.harness.gemini.conversation.loops import FEEDBACK, LoopDetector
from simulators.harness.gemini.conversation.project import App
from simulators.harness.gemini.frontends.output import Listener
from simulators.harness.gemini.settings import models
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.system.cancel import Cancel, Interrupted

if TYPE_CHECKING:
    from simulators.harness.gemini.tools.calls import Use

_DEFAULT_COMPRESSION_THRESHOLD = 0.5


class Session(Dialogue):
    def __init__(self, app: App, listener: Listener, earlier: Sequence[Message]) -> None:
        super().__init__(app, listener, app.transcript, prompts.system(app.config))
        self.opening = prompts.session_context(app.config, app.extensions)
        self.met_a_limit = False
        """The last turn was cut short, by the session's count of requests or as a loop."""
        self._hooks = app.hooks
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
        is_new = not os.path.exists(self.transcript.path)
        if is_new:
            self.transcript.begin()
        for message in (self.opening, *earlier):
            prompts.extend(self.history, message)
            if is_new:
                self.transcript.add(message)

    def start(self, source: str) -> str:
        """Gives the context that hooks want in front of the first prompt."""
        answer = self._hooks.fire("SessionStart", {"source": source})
        self.runtime.console.err(answer.message and f"{answer.message}\n")
        return answer.context

    def end(self, reason: str = "exit") -> None:
        # With a switch of its own, since this also follows an interrupt.
        if "SessionEnd" in self._hooks:
            self._hooks.fire("SessionEnd", {"reason": reason}, Cancel())

    def compress(self, trigger: str) -> bool:
        """Whether the history is now shorter. With the trigger `auto`, only a full one is summarised."""
        self._hooks.fire("PreCompress", {"trigger": trigger})
        threshold = self.app.config.get("model.compressionThreshold", _DEFAULT_COMPRESSION_THRESHOLD)
        if trigger == "auto" and self._prompt_tokens < threshold * models.CONTEXT_WINDOW:
            return False
        from simulators.harness.gemini.conversation import compaction as asides

        model = self.model_name or models.resolve(self.app.requested_model)
        if shorter := asides.compress(self.app, self.history, model):
            self._replace_history(shorter)
        return bool(shorter)

    def answer(self, prompt: str) -> Ending:
        """A turn for a typed prompt, in which `/command` and `@file` are expanded."""
        blocks: list[Block] = [Text(prompt)]
        if prompt.startswith("/") or "@" in prompt:
            from simulators.harness.gemini.conversation import expansion

            try:
                blocks = expansion.expand(self.app, prompt)
            except TurnOver as over:
                return over.ending
            except Interrupted:
                return Ending("interrupted")
        self.listener.prompt(prompt)
        self._typed = prompt
        return Agent(self).run_turn(Message("user", blocks))

    def accept(self, prompt: Message) -> None:
        self._prompt, self._responses, self._stop_hook_active = text_of(prompt.blocks), [], False
        self.model_name, self._rounds, self._loops = "", 0, LoopDetector()
        self.met_a_limit, self._prompt_id = False, ""
        self._submit(prompt)

    def prepare_step(self) -> Reply | None:
        limit = self.app.config.get("model.maxSessionTurns", -1)
        if self.answers_tools:
            self._stop_hook_active = False
        self._requests += 1
        self._rounds += not self._stop_hook_active
        if 0 <= limit < self._rounds:
            raise TurnOver("turn_limit", failures.TURN_LIMIT)
        if 0 < limit < self._requests:
            self.listener.warning("Maximum session turns exceeded", "error")
            self.met_a_limit = True
            return NO_REPLY
        self.compress("auto")
        if self._unsent:
            self._add_prompt(self._unsent)
        self.model_name = self.model_name or self._choose_model()
        self.tools = self.app.offered_tools()
        return None

    def announce(self, call: Call) -> None:
        # A scenario that repeats a call means to, so there the check is made only when the settings ask for it.
        is_off = self.app.config.get("model.disableLoopDetection", self.model.is_ours)
        if not is_off and self._loops.closes_a_loop(call):
            self._is_looping = True
            raise Overruled(NO_REPLY)
        super().announce(call)

    def give_up(self, error: ModelError, connected: bool) -> TurnOver:
        """A prompt that got no answer is taken back."""
        if not self.answers_tools:
            self._take_back_prompt()
        return super().give_up(error, connected)

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[Use], unreported: Sequence[Use]) -> None:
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
        answer = self._hooks.fire("AfterAgent", fields)
        if answer.stops:
            raise TurnOver("stopped", answer.notice)
        if not answer.blocks:
            return False
        self.listener.warning(f"Agent execution blocked: {answer.notice}")
        if answer.specific.get("clearContext") is True:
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
        answer = self._hooks.fire("BeforeAgent", {"prompt": text_of(prompt.blocks)})
        if answer.stops:
            self._add_prompt(prompt)
            raise TurnOver("stopped", answer.notice)
        if answer.blocks:
            self.listener.warning(f"Agent execution blocked: {answer.notice}")
            raise TurnOver("blocked")
        self._unsent = Message("user", [*prompt.blocks, Text(answer.context)]) if answer.context else prompt
        self.answers_tools = False

    def _add_prompt(self, prompt: Message) -> None:
        for message in prompts.loose_ends(self.history):
            self.remember(message)
        self._before_prompt, self._unsent = list(self.history), None
        self.remember(prompt, self._typed)
        self._prompt_id = self.transcript.last_id

    def _take_back_prompt(self) -> None:
        if self._prompt_id:
            self.transcript.drop_from(self._prompt_id)
            self.history, self._prompt_id = self._before_prompt, ""

    def _choose_model(self) -> str:
        plans_with_pro = self.app.policy.mode == "plan" and self.app.config.get("general.plan.modelRouting", True)
        if plans_with_pro or self.app.requested_model not in models.ROUTES:
            return models.resolve(self.app.requested_model)
        from simulators.harness.gemini.conversation import compaction as asides

        return asides.route(self.app, self.history)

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
