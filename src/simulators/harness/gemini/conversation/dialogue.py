"""What a session and a subagent both do: ask the model, read its stream, and run the calls in it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from simulators.clients.gemini import TOOLS_DONE
from simulators.conversation import Call, JsonObject, Message, Reply, Request, Text, Thought, Usage
from simulators.harness.agent.dialect import Dialect
from simulators.harness.agent.endings import Ended, Overruled, TurnOver
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation import failures, prompts
from simulators.harness.gemini.conversation.client import ModelClient
from simulators.harness.gemini.conversation.endings import EndedBy
from simulators.harness.gemini.conversation.events import Listener
from simulators.harness.gemini.conversation.failures import InvalidReply
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.hooks.answers import Answer, HookEvent
from simulators.harness.gemini.hooks.runner import Hooks
from simulators.harness.gemini.settings import auth, models
from simulators.harness.gemini.store.stats import Role
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.declarations import Declaration
from simulators.harness.gemini.tools.toolbox import Toolbox
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Event, Exchange

if TYPE_CHECKING:
    from simulators.harness.gemini.conversation.retries import Retries, Retry
    from simulators.harness.gemini.settings.definitions import AgentDefinition
    from simulators.harness.gemini.tools.calls import ToolCall
    from simulators.harness.gemini.tools.context import SubagentReport, ToolContext

    _Dialect = Dialect[ToolCall]
else:
    # A quoted type argument would start Python's compiler, which takes a twentieth of a run.
    _Dialect = Dialect


NO_REPLY = Reply("", "", ())


class Dialogue(_Dialect):
    role: Role = "main"
    """As the statistics name its requests."""
    agent = ""
    """A subagent's name."""

    def __init__(
        self,
        project: Project,
        toolbox: Toolbox,
        client: ModelClient,
        hooks: Hooks,
        transcript: Transcript,
        listener: Listener,
        system: Message,
    ) -> None:
        self.project = project
        self.config = project.config
        self.runtime = project.config.runtime
        self.toolbox = toolbox
        self.client = client
        self.model = client.model
        self.hooks = hooks
        self.listener = listener
        self.transcript = transcript
        self.history: list[Message] = []
        self.model_name = ""
        self.tools: dict[str, Declaration] = {}
        self.answers_tools = False
        """The last message holds tool results, and not a prompt."""
        self.said: list[str] = []
        """The text of each chunk of the reply, as the caller got it."""
        self._system = system
        self._retries: Retries | None = None
        self._nudge = ""
        self._thought: list[str] = []
        self._calls: list[Call] = []
        self._unused: Iterator[Call] = iter(())
        self._sent_at = 0
        self._sent_to = ""
        self._counts: JsonObject = {}
        """The provider's own token counts for the reply."""

    @cached_property
    def tool_context(self) -> ToolContext:
        from simulators.harness.gemini.tools.context import ToolContext

        return ToolContext(
            self.config,
            agents=self.project.agents,
            skills=self.project.skills,
            workspace=self.project.workspace,
            permissions=self.project.permissions,
            stats=self.client.stats,
            events=self.listener,
            fire_hooks=self.fire_for_tool,
            spawn=self.spawn,
            subagent=self.agent,
        )

    def remember(self, message: Message, typed: str = "") -> None:
        prompts.extend(self.history, message)
        self.transcript.add(message, typed)

    def fire_for_tool(self, event: HookEvent, fields: JsonObject) -> Answer:
        return self.hooks.fire(event, fields)

    @abstractmethod
    def spawn(self, definition: AgentDefinition, prompt: str) -> SubagentReport:
        """Run a subagent to its end."""

    @abstractmethod
    def prepare_step(self) -> Reply | None:
        """Set `model_name` and `tools` for a new request; or give a reply that takes its place."""

    def request(self, attempt: int) -> Request | Reply:
        self.said, self._thought, self._calls, self._counts = [], [], [], {}
        if attempt == 1:
            self._retries, self._nudge = None, ""
            if instead := self.prepare_step():
                return instead
        request = self._past_hooks(self._draft())
        if isinstance(request, Reply):
            return request
        self._sent_at, self._sent_to = self.runtime.clock.now(), request.model
        return request._replace(headers=auth.headers(self.config, request.model))

    def on_event(self, event: Event, exchange: Exchange) -> None:
        failures.choke_on_separators(event.data)
        text = "".join(block.text for block, done in event.progress if isinstance(block, Text) and not done)
        calls = [block for block, done in event.progress if isinstance(block, Call) and done]
        self._counts = lenient.mapping(event.data, "usageMetadata") or self._counts
        if "AfterModel" in self.hooks:
            text, calls = self._past_after_model(event, exchange, text, calls)
        for block, done in event.progress:
            if isinstance(block, Thought) and not done:
                self._thought.append(block.text)
                self.listener.thought(block.text)
        self._pass_on(text, calls)
        if reason := next(
            (lenient.text(each, "finishReason") for each in lenient.objects(event.data, "candidates")), ""
        ):
            if counts := lenient.mapping(event.data, "usageMetadata"):
                self.listener.counted(counts)
            if flaw := failures.flaw_in(exchange.reply, reason, self.answers_tools):
                raise flaw
            self._count(exchange)
            if len(self._calls) < len(exchange.reply.calls):
                raise Overruled(self._announced_so_far)

    def announce(self, call: Call) -> None:
        """Google's own calls have no id, so the CLI makes one."""
        made_up = f"{call.name}_{self.runtime.clock.now()}_{len(self._calls)}"
        self._calls.append(call._replace(id=call.id.removeprefix(f"{call.name}__") or made_up))
        self.listener.call(self._calls[-1])

    def on_failure(self, error: ModelError, exchange: Exchange, attempt: int) -> float | Reply | None:
        connected = error.kind != "status" and bool(exchange.headers)
        error = failures.error_in_200(error) or error
        if error.kind == "stream" and "AfterModel" in self.hooks:
            self._past_after_model(Event({}, []), exchange, "", [])
        self._count(exchange, "" if failures.came_through(error) else failures.type_of(error))
        if error.kind in ("stream", "truncated"):
            if (flaw := failures.flaw_in(exchange.reply, "", self.answers_tools)) is None:
                return self._as_announced(exchange.reply)
            error = flaw
        if isinstance(error, InvalidReply):
            self._nudge = error.nudge
        if (retry := self._retry_after(error, connected)) is None:
            raise self.give_up(error, connected)
        self.listener.retry(retry)
        return retry.seconds

    def give_up(self, error: ModelError, connected: bool) -> TurnOver:
        if isinstance(error, InvalidReply):
            self.client.stats.add_invalid_reply(self._sent_to, error.failure.code)
            return TurnOver(EndedBy.INVALID_REPLY, str(error), error)
        self.runtime.console.err(f"Error when talking to Gemini API {failures.as_logged(error, connected)}\n")
        return TurnOver(Ended.FAILED, failures.message_of(error, connected), error)

    def on_reply(self, reply: Reply) -> None:
        self._unused = iter(self._calls)
        if reply is NO_REPLY:
            return
        reply = self._as_announced(reply)
        self.transcript.add_reply(reply, self._sent_to, self._counts, self._thought)
        prompts.extend(self.history, Message("assistant", [b for b in reply.blocks if not isinstance(b, Thought)]))
        if reply.calls:
            self.listener.tools_begin()

    def use(self, call: Call) -> ToolCall:
        """With the id under which it was announced."""
        return self.toolbox.use(self.tool_context, self.tools, next(self._unused))

    def tail_use(self, call: Call) -> ToolCall:
        return self.toolbox.use(self.tool_context, self.tools, call)

    def batches(self, uses: Sequence[ToolCall]) -> Sequence[Sequence[ToolCall]]:
        batches: list[list[ToolCall]] = []
        for use in self.in_running_order(uses):
            if batches and use.runs_alongside and batches[-1][0].runs_alongside:
                batches[-1].append(use)
            else:
                batches.append([use])
        return batches

    def on_results(self, uses: Sequence[ToolCall]) -> None:
        uses = self.in_running_order(uses)
        self.listener.results(uses)
        self.transcript.add_outcomes([use.finished() for use in uses])
        self.stop_if_told(uses)
        images = [image for use in uses for image in use.outcome.images]
        self.remember(Message("user", [*(use.result for use in uses), *images]))
        self.answers_tools = True

    def in_running_order(self, uses: Sequence[ToolCall]) -> Sequence[ToolCall]:
        """Of calls that share an id, only the last runs."""
        return sorted({use.call.id: use for use in uses}.values(), key=lambda use: use.call.name != "update_topic")

    def stop_if_told(self, uses: Sequence[ToolCall]) -> None:
        """Raises `TurnOver` when these results are not to go to the model."""
        if stopper := next((use for use in uses if use.outcome.stops_the_run), None):
            raise TurnOver(EndedBy.TOOL_HOOK_STOP, stopper.outcome.message)

    def on_interrupt(self, exchange: Exchange | None, uses: Sequence[ToolCall], unreported: Sequence[ToolCall]) -> None:
        """What was left unanswered is closed when the next prompt comes."""

    def _retry_after(self, error: ModelError, connected: bool) -> Retry | None:
        from simulators.harness.gemini.conversation.retries import Retries

        if failures.is_hopeless(error, connected):
            return None
        self._retries = self._retries or Retries(self.config)
        return self._retries.after_broken_stream(error) if connected else self._retries.after_refusal(error)

    def _draft(self) -> Request:
        messages = [self._system, *self.history]
        if self._nudge:
            messages += [Message("assistant", [Text(TOOLS_DONE)])] if self.answers_tools else []
            prompts.extend(messages, Message("user", [Text(self._nudge if self.answers_tools else f"\n{self._nudge}")]))
        body = {"generationConfig": models.generation_config(self.model_name)}
        return Request(self.model_name, messages, [each.tool for each in self.tools.values()], body=body)

    def _past_hooks(self, request: Request) -> Request | Reply:
        hooks = self.hooks
        if "BeforeModel" not in hooks and "BeforeToolSelection" not in hooks:
            return request
        from simulators.harness.gemini.hooks import model_calls

        answer = hooks.fire("BeforeModel", model_calls.request_fields(request))
        if self._is_blocked_by(answer):
            self._pass_on(model_calls.given_text(answer) or "", ())
            return NO_REPLY
        request = model_calls.changed_request(request, answer)
        answer = hooks.fire("BeforeToolSelection", model_calls.request_fields(request))
        return model_calls.with_tool_choice(request, answer)

    def _past_after_model(
        self, event: Event, exchange: Exchange, text: str, calls: list[Call]
    ) -> tuple[str, list[Call]]:
        """A chunk that a hook rewrites loses its calls, since hooks see only text."""
        from simulators.harness.gemini.hooks import model_calls

        fields = model_calls.request_fields(exchange.request) | model_calls.response_fields(event.data)
        answer = self.hooks.fire("AfterModel", fields)
        given = model_calls.given_text(answer)
        if self._is_blocked_by(answer):
            # A deny only drops the rest of the stream. This chunk still gets through, with its calls.
            self._pass_on(text, calls)
            raise Overruled(self._announced_so_far if self._calls else lambda _: NO_REPLY)
        return (text, calls) if given is None else (given, [])

    def _is_blocked_by(self, answer: Answer) -> bool:
        if answer.stops:
            raise TurnOver(EndedBy.HOOK_STOP, answer.reason)
        if answer.blocks:
            self.listener.warning(f"Agent execution blocked: {answer.reason}")
        return answer.blocks

    def _pass_on(self, text: str, calls: Sequence[Call]) -> None:
        self.said.append(text)
        if text:
            self.listener.text(text)
        for call in calls:
            self.announce(call)

    def _as_announced(self, reply: Reply) -> Reply:
        return reply._replace(blocks=[*(block for block in reply.blocks if not isinstance(block, Call)), *self._calls])

    def _announced_so_far(self, exchange: Exchange) -> Reply:
        return self._as_announced(exchange.reply)

    def _count(self, exchange: Exchange, error: str = "") -> None:
        usage = Usage() if error else exchange.reply.usage
        latency = self.runtime.clock.now() - self._sent_at
        self.client.stats.add_request(self._sent_to, self.role, latency, usage, error, self._counts)
