"""One conversation: the decisions that the loop leaves to Codex."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from simulators.conversation import Call, Failure, Json, JsonObject, Message, Reply, Request, Usage
from simulators.harness.cancel import Cancel, Interrupted
from simulators.harness.codex import prompts
from simulators.harness.codex.config import Config
from simulators.harness.codex.hook_answers import Answers
from simulators.harness.codex.hooks import Hooks
from simulators.harness.codex.host import Host, Item
from simulators.harness.codex.models import ModelInfo
from simulators.harness.codex.policy import Policy
from simulators.harness.codex.requests import Requests
from simulators.harness.codex.sampling import Sampling
from simulators.harness.codex.stream import Stream
from simulators.harness.codex.transcript import Thread
from simulators.harness.dialect import Dialect, Ending, TurnOver
from simulators.harness.loop import Agent
from simulators.harness.model import Event, Exchange, ModelError
from simulators.harness.runtime import Runtime
from simulators.wires.responses import WIRE
from simulators.wires.responses.request import write_items

if TYPE_CHECKING:
    from simulators.harness.codex.calls import Use
    from simulators.harness.codex.plugins import Plugin
    from simulators.harness.codex.servers import Server
    from simulators.harness.codex.shell import ShellUse


class Session(Dialect["Use"]):
    overtake_after = 0.25

    def __init__(
        self, runtime: Runtime, config: Config, thread: Thread, host: Host, parent: Session | None = None
    ) -> None:
        """With a `parent` it is a subagent's."""
        self.runtime = runtime
        self.config = config
        self.thread = thread
        self.host = host
        self.parent = parent
        self.path = "/root"
        """Its place among the agents."""
        self.model = parent.model if parent else runtime.model(WIRE, config.base_url)
        self.policy: Policy = parent.policy if parent else Policy(runtime, config)
        self.plugins: list[Plugin] = parent.plugins if parent else load_plugins(config)
        self.servers: dict[str, Server] = parent.servers if parent else self._start_servers()
        self.hooks = Hooks(self)
        self.commands: dict[int, ShellUse] = {}
        """Those that outlasted their call."""
        self.subagents: dict[str, JsonObject] = {}
        """How each has ended, by its thread's id."""
        self.mail: list[JsonObject] = []
        """From subagents. It joins the history after the results of the calls."""
        self.output_schema: JsonObject | None = None
        self.turn_id = ""
        self.last_message: str | None = None
        self.error_info: Json = "other"
        """The app server's name for what made the turn fail."""
        self.requests = Requests(self)
        self._began = 0
        self._stream = Stream(self)
        self._starts = [thread.origin]
        """The sources for which SessionStart is still to fire."""
        self._inputs: list[str] = []
        self._sampling: Sampling | None = None
        self._uncounted: Usage | None = None
        self._broken_off: tuple[ModelError, Exchange] | None = None
        self._stop_was_blocked = False

    @property
    def window(self) -> int:
        return self._whole_window * 95 // 100

    def begin_turn(self, turn_id: str = "") -> None:
        self._began = self.runtime.clock.now()
        self.turn_id = turn_id or self.runtime.ids.uuid(self._began)
        self.last_message, self.error_info, self._inputs, self._stop_was_blocked = None, "other", [], False
        self._sampling = self._broken_off = None
        began = {"turn_id": self.turn_id, "started_at": self._began // 1000}
        self.thread.note("task_started", **began, model_context_window=self.window)
        self.host.turn_started()

    def finish_turn(self, ending: Ending) -> None:
        now = self.runtime.clock.now()
        ended = {"turn_id": self.turn_id, "completed_at": now // 1000, "duration_ms": now - self._began}
        if ending.reason == "interrupted":
            self.thread.note("turn_aborted", **ended, reason="interrupted")
        elif ending.reason == "completed":
            last = self.last_message if (self.last_message or "").strip() else None
            self.thread.note("task_complete", **ended, last_agent_message=last)
        else:
            error = {"message": ending.message, "codex_error_info": self.error_info}
            self.thread.note("task_complete", **ended, last_agent_message=None, error=error)

    def take_turn(self, prompt: prompts.Prompt) -> Ending:
        self.begin_turn()
        ending = Agent(self).run_turn(prompt)
        self.finish_turn(ending)
        return ending

    def compact(self) -> Ending:
        """At the user's wish. It is all that its turn does."""
        try:
            self._compact(self.config.model, "manual")
        except TurnOver as over:
            return over.ending
        except Interrupted:
            self.on_interrupt(None, (), ())
            return Ending("interrupted")
        return Ending("completed")

    def close(self) -> None:
        """A thread in which nothing has happened leaves no rollout."""
        if self.thread.entries:
            self.thread.flush()
        self.hooks.fire("SessionEnd", {"reason": "other"}, ["other"], Cancel())

    def start_item(self, item: Item, identifier: str = "") -> None:
        item.started_ms = self.runtime.clock.now()
        item.id = identifier or self.runtime.ids.uuid(item.started_ms)
        self.host.item_started(item)

    def complete_item(self, item: Item) -> None:
        item.completed_ms = self.runtime.clock.now()
        self.thread.keep(self.turn_id, item)
        self.host.item_completed(item)

    def show(self, item: Item, identifier: str = "") -> None:
        self.start_item(item, identifier)
        self.complete_item(item)

    # The loop's steps.

    def accept(self, prompt: Message) -> None:
        before = ModelInfo(self.thread.settings.get("model") or self.config.model.name)
        if self._is_full or not self.config.model.can_read_history_of(before):
            self._compact(before)
        self._record_settings()
        self._fire_session_starts()
        self.hear(prompt)

    def accept_steering(self, message: Message) -> None:
        self.hear(message)

    def hear(self, message: Message) -> None:
        assert isinstance(message, prompts.Prompt)
        if not message.parts:
            return
        answers = self.hooks.fire("UserPromptSubmit", {"prompt": message.typed})
        if answers.stops or answers.blocks:
            self.add_context(answers)
            raise TurnOver("completed")
        self._inputs.append(message.typed)
        self.thread.add(*write_items([message]))
        self.show(Item("user_message", {}, {"parts": message.parts, "client_id": message.client_id}))
        self.add_context(answers)

    def add_context(self, answers: Answers) -> None:
        self.thread.add(*(prompts.message("developer", answer.context) for answer in answers if answer.context))

    def request(self, attempt: int) -> Request:
        if self._sampling is None:
            if self._is_full:
                self._compact(self.config.model)
                self._fire_session_starts()
            self._sampling = Sampling(self, "sampling")
        request = self.requests.build("turn", self.thread.history, self.config.model)
        self._stream = Stream(self)
        self._sampling.attempting()
        return request

    def on_event(self, event: Event, exchange: Exchange) -> None:
        kind = event.data.get("type")
        if kind == "response.incomplete":
            reason = (event.data["response"].get("incomplete_details") or {}).get("reason", "unknown")
            raise ModelError("incomplete", Failure(0, f"Incomplete response returned, reason: {reason}"))
        # The real CLI cannot parse a refusal, and drops it.
        if kind != "response.output_item.done" or exchange.reply.stop != "refusal":
            self._stream.take(event)

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float | Reply:
        """Calls that arrived whole are carried out before the failure is dealt with."""
        assert self._sampling
        arrived = _whole_blocks(exchange)
        if not arrived.calls:
            return self._sampling.failed(error, exchange)
        self._broken_off = error, exchange
        return arrived

    def give_up(self, exchange: Exchange) -> Reply:
        """Stop listening to a reply, and go on with as much of it as is whole."""
        assert self._sampling
        self._sampling.cancelled()
        self._sampling = None
        self.host.counted()
        return _whole_blocks(exchange)

    def on_reply(self, reply: Reply) -> None:
        if self._sampling and not self._broken_off:
            self._uncounted = reply.usage
            self._sampling.succeeded(reply)
            self._sampling = None

    def use(self, call: Call) -> Use:
        from simulators.harness.codex import toolbox

        return toolbox.use(self, call)

    def batches(self, uses: Sequence[Use]) -> Sequence[Sequence[Use]]:
        return [list(batch) for _, batch in groupby(uses, key=lambda use: use.runs_alongside or id(use))]

    def on_results(self, uses: Sequence[Use]) -> None:
        self.thread.add(*(use.result() for use in uses), *self.mail)
        self.mail.clear()
        self.settle()
        if self._sampling and self._broken_off:
            failure, self._broken_off = self._broken_off, None
            self.model.back_off(self._sampling.failed(*failure), self.runtime.cancel)

    def on_stop(self, reply: Reply) -> bool:
        self.settle()
        self.host.answered()
        fields = {
            "stop_hook_active": self._stop_was_blocked,
            "last_assistant_message": (reply.stop != "refusal" and reply.text) or None,
        }
        answers = self.hooks.fire("Stop", fields)
        if answers.blocks and not answers.stops:
            self._stop_was_blocked = True
            self.thread.add(prompts.stop_feedback((answer.run_id, answer.reason) for answer in answers.blocks))
            fragments = [{"text": answer.reason, "hookRunId": answer.run_id} for answer in answers.blocks]
            self.show(Item("hook_prompt", {}, {"fragments": fragments}), f"msg_{self.runtime.ids.uuid()}")
            return True
        if not answers.stops and not self.parent:
            self.hooks.notify(self._inputs)
        return False

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[Use], unreported: Sequence[Use]) -> None:
        self.thread.add(*(use.result() for use in uses if use not in unreported))
        self._answer_open_calls({use.call.id: use.abandon() for use in unreported})
        if exchange and exchange.headers:
            self.host.counted()
        self._count()
        self.thread.add(prompts.interruption())
        if not self.parent:
            self.hooks.fire("Interrupt", {}, cancel=Cancel())

    @property
    def _whole_window(self) -> int:
        return int(self.config.get("model_context_window") or self.config.model.window)

    @property
    def _is_full(self) -> bool:
        most = self._whole_window * 9 // 10
        return self.thread.context_tokens >= min(self.config.get("model_auto_compact_token_limit") or most, most)

    def _compact(self, model: ModelInfo, trigger: str = "auto") -> None:
        from simulators.harness.codex import compaction

        compaction.compact(self, model, trigger)
        self._starts.append("compact")

    def _fire_session_starts(self) -> None:
        while self._starts:
            source = self._starts.pop(0)
            answers = self.hooks.fire("SessionStart", {"source": source}, [source])
            self.add_context(answers)
            if answers.stops:
                raise TurnOver("completed")

    def _record_settings(self) -> None:
        config, thread = self.config, self.thread
        settings = {"cwd": config.cwd, "approval_policy": config.approval, "sandbox_policy": self.policy.as_recorded()}
        if not thread.history:
            thread.add(*prompts.opening(self))
        elif any(thread.settings.get(key) != value for key, value in settings.items()):
            thread.add(*prompts.changed_settings(self.runtime, config))
        self._answer_open_calls({})
        settings |= {"model": config.model.name, "effort": config.get("model_reasoning_effort")}
        thread.record("turn_context", {"turn_id": self.turn_id, **settings, "approvals_reviewer": config.reviewer})

    def _answer_open_calls(self, texts: dict[str, str]) -> None:
        """A provider refuses a history in which a call has no result, as an interrupt or a crash leaves it."""
        history = self.thread.history
        answered = {item.get("call_id") for item in history if item["type"].endswith("_output")}
        calls = [item for item in history if item["type"] in ("function_call", "custom_tool_call")]
        for call in (call for call in calls if call.get("call_id") not in answered):
            text = texts.get(call.get("call_id", ""), "aborted")
            self.thread.add({"type": f"{call['type']}_output", "call_id": call.get("call_id"), "output": text})

    def settle(self) -> None:
        """Once a reply has been acted on: commands that have since exited are reported, and its usage counts."""
        for command in list(self.commands.values()):
            command.poll()
            command.complete_item()
        self._count()

    def _count(self) -> None:
        if self._uncounted is not None:
            self.thread.count(self._uncounted, self.window, with_reasoning=self.config.model.scripts_tools)
            self._uncounted = None
            self.host.counted()

    def _start_servers(self) -> dict[str, Server]:
        configured = {name: server for plugin in self.plugins for name, server in plugin.servers().items()}
        if not (configured := configured | self.config.table("mcp_servers")):
            return {}
        from simulators.harness.codex import servers

        return servers.start(self.runtime, configured, self.config.cwd, self.host)


def _whole_blocks(exchange: Exchange) -> Reply:
    return exchange.reply._replace(blocks=exchange.reply.blocks[: exchange.finished_blocks])


def load_plugins(config: Config) -> list[Plugin]:
    if not config.get("plugins"):
        return []
    from simulators.harness.codex import plugins

    return plugins.enabled(config)
