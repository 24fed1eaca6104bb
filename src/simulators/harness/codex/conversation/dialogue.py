"""What happens within a turn: asking the model, and going on from its reply. Tools and hooks see this much."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from simulators.conversation import Call, Failure, Json, JsonObject, Reply, Request, Usage
from simulators.harness.agent.dialect import Dialect
from simulators.harness.agent.endings import TurnOver
from simulators.harness.codex.conversation import failures, prompts
from simulators.harness.codex.conversation.listener import Item, Listener
from simulators.harness.codex.conversation.replies import Incoming
from simulators.harness.codex.conversation.requests import Requests
from simulators.harness.codex.hooks.answers import Answers
from simulators.harness.codex.hooks.runner import Hooks
from simulators.harness.codex.policy.permissions import Policy
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import Thread, usage_fields
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange
from simulators.harness.runtime import Runtime
from simulators.wires.responses import WIRE

if TYPE_CHECKING:
    from simulators.harness.codex.settings.plugins import Plugin
    from simulators.harness.codex.tools.calls import ToolCall
    from simulators.harness.codex.tools.mcp import McpServer
    from simulators.harness.codex.tools.shell import ShellCall


class Dialogue(Dialect["ToolCall"]):
    overtake_after = 0.25

    def __init__(
        self, runtime: Runtime, config: Config, thread: Thread, listener: Listener, parent: Dialogue | None = None
    ) -> None:
        """With a `parent` it is a subagent's."""
        self.runtime = runtime
        self.config = config
        self.thread = thread
        self.listener = listener
        self.parent = parent
        self.path = "/root"
        """Its place among the agents."""
        self.model = parent.model if parent else runtime.model(WIRE, config.base_url)
        self.policy: Policy = parent.policy if parent else Policy(runtime, config)
        self.plugins: list[Plugin] = parent.plugins if parent else load_plugins(config)
        self.servers: dict[str, McpServer] = parent.servers if parent else self._start_servers()
        self.hooks = Hooks(self)
        self.commands: dict[int, ShellCall] = {}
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
        self._incoming = Incoming(self)
        self._sampling: Sampling | None = None
        self._uncounted: Usage | None = None
        self._broken_off: tuple[ModelError, Exchange] | None = None

    @property
    def window(self) -> int:
        return self._whole_window * 95 // 100

    def start_item(self, item: Item, identifier: str = "") -> None:
        item.started_ms = self.runtime.clock.now()
        item.id = identifier or self.runtime.ids.uuid(item.started_ms)
        self.listener.item_started(item)

    def complete_item(self, item: Item) -> None:
        item.completed_ms = self.runtime.clock.now()
        self.thread.keep(self.turn_id, item)
        self.listener.item_completed(item)

    def show(self, item: Item, identifier: str = "") -> None:
        self.start_item(item, identifier)
        self.complete_item(item)

    def add_context(self, answers: Answers) -> None:
        self.thread.add(*(prompts.message("developer", answer.context) for answer in answers if answer.context))

    @abstractmethod
    def make_room(self) -> None:
        """The history has grown too long in the middle of a turn."""

    def request(self, attempt: int) -> Request:
        if self._sampling is None:
            if self._is_full:
                self.make_room()
            self._sampling = Sampling(self, "sampling")
        request = self.requests.build("turn", self.thread.history, self.config.model)
        self._incoming = Incoming(self)
        self._sampling.attempting()
        return request

    def on_event(self, event: Event, exchange: Exchange) -> None:
        kind = event.data.get("type")
        if kind == "response.incomplete":
            reason = (event.data["response"].get("incomplete_details") or {}).get("reason", "unknown")
            raise ModelError("incomplete", Failure(0, f"Incomplete response returned, reason: {reason}"))
        # The real CLI cannot parse a refusal, and drops it.
        if kind != "response.output_item.done" or exchange.reply.stop != "refusal":
            self._incoming.take(event)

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
        self.listener.counted()
        return _whole_blocks(exchange)

    def on_reply(self, reply: Reply) -> None:
        if self._sampling and not self._broken_off:
            self._uncounted = reply.usage
            self._sampling.succeeded(reply)
            self._sampling = None

    def use(self, call: Call) -> ToolCall:
        from simulators.harness.codex.tools import toolbox

        return toolbox.use(self, call)

    def batches(self, uses: Sequence[ToolCall]) -> Sequence[Sequence[ToolCall]]:
        return [list(batch) for _, batch in groupby(uses, key=lambda use: use.runs_alongside or id(use))]

    def on_results(self, uses: Sequence[ToolCall]) -> float | None:
        self.thread.add(*(use.result() for use in uses), *self.mail)
        self.mail.clear()
        self.settle()
        if self._sampling and self._broken_off:
            failure, self._broken_off = self._broken_off, None
            return self._sampling.failed(*failure)
        return None

    def settle(self) -> None:
        """Once a reply has been acted on: commands that have since exited are reported, and its usage counts."""
        for command in list(self.commands.values()):
            command.poll()
            command.complete_item()
        self._count()

    @property
    def _whole_window(self) -> int:
        return int(self.config.get("model_context_window") or self.config.model.window)

    @property
    def _is_full(self) -> bool:
        most = self._whole_window * 9 // 10
        return self.thread.context_tokens >= min(self.config.get("model_auto_compact_token_limit") or most, most)

    def _count(self) -> None:
        if self._uncounted is not None:
            self.thread.count(self._uncounted, self.window, with_reasoning=self.config.model.scripts_tools)
            self._uncounted = None
            self.listener.counted()

    def _start_servers(self) -> dict[str, McpServer]:
        configured = {name: server for plugin in self.plugins for name, server in plugin.servers().items()}
        if not (configured := configured | self.config.table("mcp_servers")):
            return {}
        from simulators.harness.codex.tools import mcp

        return mcp.start(self.runtime, configured, self.config.cwd, self.listener)


class Sampling:
    """One model request from its first attempt to its last: its hooks, its retries, and how it fails."""

    def __init__(self, dialogue: Dialogue, kind: str) -> None:
        self._dialogue = dialogue
        self._kind = kind
        self._retries = failures.Retries(dialogue.runtime, dialogue.config.provider)

    def attempting(self) -> None:
        if not self._retries.repeats:
            self._fire("PreModelRequest")

    def succeeded(self, reply: Reply) -> None:
        usage = usage_fields(reply.usage, with_total=True)
        self._fire("PostModelRequest", status="completed", error=None, token_usage=usage, response_id=reply.id)

    def cancelled(self) -> None:
        self._fire("PostModelRequest", status="cancelled", error=None, token_usage=None, response_id=None)

    def failed(self, error: ModelError, exchange: Exchange) -> float:
        """The seconds to wait before the next attempt. Raises `TurnOver` when there is to be none."""
        dialogue, was_answered = self._dialogue, bool(exchange.headers)
        if (wait := self._retries.repeat(error, was_answered)) is not None:
            return wait
        problem = failures.diagnose(error, f"{dialogue.model.url}/responses", was_answered)
        self._fire("PostModelRequest", status="failed", error=problem.message, token_usage=None, response_id=None)
        if was_answered and error.kind != "status":
            dialogue.thread.note("token_count", info=dialogue.thread.usage or None, rate_limits=None)
            dialogue.listener.counted()
        # Our own provider's waits are not slept, so waiting for it without end would spin.
        awaits_network = dialogue.config.has_feature("unbounded_connection_retries") and not dialogue.model.is_ours
        if retry := self._retries.retry(problem, awaits_network):
            notice, wait = retry
            dialogue.listener.retrying(notice, problem.message, problem.status)
            return wait
        if problem.message == failures.CONTEXT_FULL:
            dialogue.thread.mark_full(dialogue.window)
            dialogue.listener.counted()
        dialogue.error_info = problem.info
        raise TurnOver("failed", problem.message, error)

    def _fire(self, event: str, **fields: Json) -> None:
        which = {"kind": self._kind, "request_id": self._retries.id, "attempt_number": self._retries.attempt}
        self._dialogue.hooks.fire(
            event, {**which, "thread_id": self._dialogue.thread.id, **fields}, subject=self._retries.id
        )


def _whole_blocks(exchange: Exchange) -> Reply:
    return exchange.reply._replace(blocks=exchange.reply.blocks[: exchange.finished_blocks])


def load_plugins(config: Config) -> list[Plugin]:
    if not config.get("plugins"):
        return []
    from simulators.harness.codex.settings import plugins

    return plugins.enabled(config)
