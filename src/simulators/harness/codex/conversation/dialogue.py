"""What happens within a turn: asking the model, and going on from its reply."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from simulators.conversation import Call, JsonObject, Reply, Request, Usage
from simulators.harness.agent.dialect import Dialect
from simulators.harness.codex.conversation import prompts
from simulators.harness.codex.conversation.endings import Incomplete
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.conversation.replies import Incoming
from simulators.harness.codex.conversation.requests import Requests
from simulators.harness.codex.conversation.retries import Attempts, Purpose
from simulators.harness.codex.hooks.runner import Hooks
from simulators.harness.codex.policy.permissions import Permissions
from simulators.harness.codex.settings.config import BUILT_IN_PROVIDER, Config
from simulators.harness.codex.store.items import Items
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.codex.tools.context import Subagent, ToolContext
from simulators.harness.codex.tools.toolbox import Toolbox
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange
from simulators.harness.runtime import Runtime
from simulators.wires.responses import WIRE

if TYPE_CHECKING:
    from simulators.harness.codex.settings.plugins import Plugin
    from simulators.harness.codex.settings.skills import Skills
    from simulators.harness.codex.tools.calls import ToolCall

    _Dialect = Dialect[ToolCall]
else:  # A run without calls never loads `ToolCall`.
    _Dialect = Dialect


class Dialogue(_Dialect):
    overtake_after = 0.25

    def __init__(
        self,
        runtime: Runtime,
        config: Config,
        thread: Thread,
        toolbox: Toolbox,
        listener: Listener,
        parent: Dialogue | None = None,
    ) -> None:
        """A subagent has its `parent`'s model and plugins, and with the same `config` also its permissions."""
        self.runtime = runtime
        self.config = config
        self.thread = thread
        self.toolbox = toolbox
        self.listener = listener
        self.model = parent.model if parent else runtime.model(WIRE, config.base_url)
        self.permissions: Permissions = (
            parent.permissions if parent and parent.config is config else Permissions(runtime, config)
        )
        self._plugins: list[Plugin] = parent._plugins if parent else _load_plugins(config)
        if not parent:
            _say_what_is_lacking(runtime, config)
            toolbox.start_servers(runtime, config, self._plugins, listener)
        self.hooks = Hooks(runtime, config, thread, self._plugins, listener)
        self.items = Items(runtime, thread, listener)
        self.requests = Requests(runtime, config, thread, has_servers=bool(toolbox.servers))
        self.last_message: str | None = None
        self._tool_context = ToolContext(runtime, config, thread, self.permissions, self.hooks, listener, self.spawn)
        self._incoming = Incoming(thread, self.items, listener)
        self._mail: list[JsonObject] = []
        """From subagents. It joins the history after the results of the calls."""
        self._attempts: Attempts | None = None
        self._uncounted: Usage | None = None
        self._broken_off: tuple[ModelError, Exchange] | None = None

    def skills(self) -> Skills | None:
        """As they are on disk now. None when there is nowhere to look."""
        if not self._plugins and not self.config.skill_folders:
            return None
        from simulators.harness.codex.settings.skills import Skills

        return Skills(self.runtime, self.config)

    def opening(self) -> list[JsonObject]:
        """What a history begins with."""
        skills = self.skills()
        for path, problem in skills.errors.items() if skills else ():
            self.listener.log_error("codex_core::session::session", f"failed to load skill {path}: {problem}")
        listing = skills.listing() if skills and self.config.get("skills", "include_instructions") is not False else ""
        return prompts.opening(self.runtime, self.config, self.toolbox.summaries(), listing)

    @abstractmethod
    def spawn(self, name: str, task: str, by_path: bool, role: str) -> Subagent: ...

    @abstractmethod
    def make_room(self) -> None:
        """The history has grown too long in the middle of a turn."""

    def attempts(self, purpose: Purpose) -> Attempts:
        """For a new request."""
        return Attempts(purpose, self.runtime, self.config, self.thread, self.model, self.hooks, self.listener)

    def request(self, attempt: int) -> Request:
        if self._attempts is None:
            if self._is_full:
                self.make_room()
            self._attempts = self.attempts("sampling")
        request = self.requests.build("turn", self.thread.history, self.config.model)
        self._incoming.reset(self.config.is_planning)
        self._attempts.begin()
        return request

    def on_event(self, event: Event, exchange: Exchange) -> None:
        kind = event.data.get("type")
        if kind == "response.incomplete":
            reason = (event.data["response"].get("incomplete_details") or {}).get("reason", "unknown")
            raise Incomplete(reason)
        # The real CLI cannot parse a refusal, and drops it.
        if kind == "response.output_item.done" and exchange.reply.stop == "refusal":
            return
        if (item := self._incoming.take(event)) and item.kind == "agent_message":
            self.last_message = item.fields["text"]

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float | Reply:
        """Calls that arrived whole are carried out before the failure is dealt with."""
        assert self._attempts
        arrived = _whole_blocks(exchange)
        if not arrived.calls:
            return self._attempts.failed(error, exchange)
        self._broken_off = error, exchange
        return arrived

    def give_up(self, exchange: Exchange) -> Reply:
        """Stop listening to a reply, and go on with as much of it as is whole."""
        assert self._attempts
        self._attempts.cancelled()
        self._attempts = None
        self.listener.counted()
        return _whole_blocks(exchange)

    def on_reply(self, reply: Reply) -> None:
        if self._attempts and not self._broken_off:
            self._uncounted = reply.usage
            self._attempts.succeeded(reply)
            self._attempts = None

    def use(self, call: Call) -> ToolCall:
        return self.toolbox.use(self._tool_context, call)

    def batches(self, uses: Sequence[ToolCall]) -> Sequence[Sequence[ToolCall]]:
        return [list(batch) for _, batch in groupby(uses, key=lambda use: use.runs_alongside or id(use))]

    def on_results(self, uses: Sequence[ToolCall]) -> float | None:
        self.thread.add(*(use.result() for use in uses), *self._mail)
        self._mail.clear()
        self.settle()
        if self._attempts and self._broken_off:
            failure, self._broken_off = self._broken_off, None
            return self._attempts.failed(*failure)
        return None

    def settle(self) -> None:
        """Once a reply has been acted on: commands that have since exited are reported, and its usage counts."""
        self.toolbox.report_exited_commands()
        self._count()

    @property
    def _is_full(self) -> bool:
        return self.thread.context_tokens >= self.config.compaction_threshold

    def _count(self) -> None:
        if self._uncounted is not None:
            self.thread.count(self._uncounted, self.config.window, with_reasoning=self.config.model.scripts_tools)
            self._uncounted = None
            self.listener.counted()


def _whole_blocks(exchange: Exchange) -> Reply:
    return exchange.reply._replace(blocks=exchange.reply.blocks[: exchange.finished_blocks])


def _say_what_is_lacking(runtime: Runtime, config: Config) -> None:
    if config.provider_name != BUILT_IN_PROVIDER and not config.base_url and not runtime.env.get("SIM_SCENARIO"):
        runtime.not_modelled(f"the provider {config.provider_name} without a base_url, so `hello` answers")
    if config.settings or any(name.startswith("CODEX_") for name in runtime.env):
        from simulators.harness.codex.settings import complaints

        complaints.notice(runtime, config.table())


def _load_plugins(config: Config) -> list[Plugin]:
    if not config.get("plugins"):
        return []
    from simulators.harness.codex.settings import plugins

    return plugins.enabled(config)
