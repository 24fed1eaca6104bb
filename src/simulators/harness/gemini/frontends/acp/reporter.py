"""One session's line to the client: its updates and its questions."""

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.events import Listener
from simulators.harness.gemini.conversation.retries import Retry
from simulators.harness.gemini.frontends.acp import approvals, items
from simulators.harness.gemini.frontends.acp.connection import Connection
from simulators.harness.gemini.policy.rules import Mode
from simulators.harness.gemini.settings import models
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store.transcript import split_thought
from simulators.harness.gemini.tools.events import Approval, ShownCall
from simulators.harness.gemini.tools.outcomes import Refusal
from simulators.harness.system.cancel import Cancel


class Reporter(Listener):
    def __init__(self, config: Config, connection: Connection, session_id: str) -> None:
        self.counts: JsonObject = {}
        """The latest `usageMetadata`."""
        self.stop_waiting = Cancel()
        """Ends a question. `session/cancel` does not: the client must still answer, and the real CLI waits for it."""
        self._config = config
        self._connection = connection
        self._session_id = session_id
        self._replaces_text = False
        self._running: set[ShownCall] = set()

    def send(self, kind: str, /, **fields: Json) -> None:
        params = {"sessionId": self._session_id, "update": {"sessionUpdate": kind, **fields}}
        self._connection.send(kind, {"method": "session/update", "params": params})

    def ask(self, method: str, **params: Json) -> JsonObject:
        return self._connection.ask(method, {"sessionId": self._session_id, **params}, self.stop_waiting)

    def say(self, words: str) -> None:
        """In the CLI's own voice."""
        self.send("agent_message_chunk", content=items.text(words))

    def remark(self, words: str, **fields: Json) -> None:
        self.send("agent_thought_chunk", content=items.text(words), **fields)

    def begin_turn(self) -> None:
        self.counts, self._replaces_text = {}, False

    def text(self, piece: str) -> None:
        mark = {"_meta": {"retry": True, "reset": True}} if self._replaces_text else {}
        self._replaces_text = False
        self.send("agent_message_chunk", content=items.text(piece), **mark)

    def thought(self, piece: str) -> None:
        self.send("agent_thought_chunk", content=items.thought(split_thought(piece)))

    def counted(self, counts: JsonObject) -> None:
        self.counts = counts
        used = sum(lenient.typed(counts, key, default=0) for key in ("promptTokenCount", "candidatesTokenCount"))
        self.send("usage_update", used=used, size=models.CONTEXT_WINDOW)

    def retry(self, retry: Retry) -> None:
        self.remark(retry.notice)
        if retry.restarts_reply:
            self.remark("_[Stream interrupted. Retrying response...]_", _meta={"retry": True})
            self._replaces_text = True

    def approve(self, use: ShownCall, details: JsonObject) -> Approval:
        call = items.announced(use, "pending", details)
        self.send("tool_call", **call)
        if use.tool.server:
            call["_meta"] = {"gemini-cli": {"mcp": {"server_name": use.tool.server, "tool_name": use.tool.own_name}}}
        options = approvals.options(use, self._config)
        return approvals.approval_in(self.ask("session/request_permission", options=options, toolCall=call), use)

    def wording(self, use: ShownCall, refusal: Refusal) -> str:
        return {
            "tool_not_registered": f'Tool "{use.call.name}" not found in registry.',
            "policy_violation": f'Tool execution for "{use.tool.title}" denied by policy.',
        }.get(refusal.kind, str(refusal))

    def running(self, use: ShownCall) -> None:
        self._running.add(use)
        if not use.was_asked_about:
            self.send("tool_call", **items.announced(use, "in_progress"))

    def is_running(self, use: ShownCall) -> bool:
        return use in self._running

    def result(self, use: ShownCall) -> None:
        """A call to a tool that does not exist is never mentioned."""
        self._running.discard(use)
        outcome = use.outcome
        if not outcome.error:
            self.send("tool_call_update", **items.completed(use))
        elif outcome.error != "tool_not_registered":
            self.send("tool_call_update", **items.failed(use, outcome.message))

    def mode(self, mode: Mode) -> None:
        self.say(f"[MODE_UPDATE] {mode}")
