"""Tells a thread's clients what happens in it."""

from collections.abc import Sequence

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.frontends.app_server import approvals, review
from simulators.harness.codex.frontends.app_server.audience import Audience
from simulators.harness.codex.frontends.app_server.views import history, items
from simulators.harness.codex.frontends.app_server.views import hooks as hook_views
from simulators.harness.codex.frontends.app_server.views.turn_diff import TurnDiff
from simulators.harness.codex.hooks.answers import Answer
from simulators.harness.codex.hooks.sources import Handler
from simulators.harness.codex.policy.approvals import Question, Ruling
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools.patch_format import Change

_NO_LIMITS = {
    "limitId": "codex",
    **dict.fromkeys(("limitName", "normalModelSlug", "primary", "secondary", "credits", "individualLimit")),
    **dict.fromkeys(("spendControlReached", "planType", "rateLimitReachedType")),
}
_DELTAS = {
    "agent_message": "item/agentMessage/delta",
    "command_execution": "item/commandExecution/outputDelta",
    "plan": "item/plan/delta",
}


class Reporter(Listener):
    def __init__(self, session: Session, audience: Audience) -> None:
        self._session = session
        self._audience = audience
        self._clock = audience.hub.runtime.clock
        self._servers: dict[str, str] = {}
        self._hook_starts: dict[tuple[Handler, str], int] = {}
        self._diff = TurnDiff("")
        self.reviewer_turn_id = ""

    def warning(self, message: str) -> None:
        self._audience.tell("warning", message=message)

    def deprecated(self, summary: str, advice: str) -> None:
        self._audience.send("deprecationNotice", {"summary": summary, "details": advice})

    def log_error(self, source: str, message: str) -> None:
        self._audience.hub.log_error(source, message)

    def server_started(self, name: str, problem: str) -> None:
        """Nobody follows the thread yet, so it waits for `report_servers`."""
        self._servers[name] = problem and f"MCP client for `{name}` failed to start: MCP startup failed: {problem}"

    def report_servers(self) -> None:
        updates = [(name, "starting", "") for name in self._servers]
        updates += [(name, "failed" if error else "ready", error) for name, error in self._servers.items()]
        for name, status, error in updates:
            state = {"name": name, "environmentId": None, "status": status, "error": error or None}
            took = None if status == "starting" else 0
            self._audience.tell("mcpServer/startupStatus/updated", **state, failureReason=None, durationMs=took)

    def turn_started(self) -> None:
        self.review_started("")

    def review_started(self, reviewer_turn_id: str) -> None:
        """The real CLI announces a review by its reviewer's turn, and ends it by its own."""
        self.reviewer_turn_id = reviewer_turn_id
        config = self._session.config
        self._diff = TurnDiff(config.git_root or config.cwd)
        self._audience.set_status("active")
        turn = history.last_turn(self._session.thread) | {"status": "inProgress", "itemsView": "notLoaded"}
        self._audience.tell("turn/started", turn=turn | {"id": reviewer_turn_id or turn["id"], "items": []})

    def item_started(self, item: Item) -> None:
        self._tell("item/started", item=items.view(item), startedAtMs=item.started_ms)

    def item_grew(self, item: Item, text: str, part: int = 0) -> None:
        if item.kind == "reasoning":
            self._tell("item/reasoning/summaryTextDelta", itemId=item.id, delta=text, summaryIndex=part)
        else:
            self._tell(_DELTAS[item.kind], itemId=item.id, delta=text)

    def part_added(self, item: Item, part: int) -> None:
        self._tell("item/reasoning/summaryPartAdded", itemId=item.id, summaryIndex=part)

    def item_completed(self, item: Item) -> None:
        self._tell("item/completed", item=items.view(item), contentTokenCount=None, completedAtMs=item.completed_ms)

    def patched(self, changes: Sequence[Change], cwd: str) -> None:
        for change in changes:
            self._diff.add(change, cwd)
        self._tell("turn/diff/updated", diff=str(self._diff))

    def answered(self) -> None:
        if diff := str(self._diff):
            self._tell("turn/diff/updated", diff=diff)

    def plan_updated(self, steps: list[JsonObject], explanation: str) -> None:
        plan = [{"step": step["step"], "status": items.camel_case(step["status"])} for step in steps]
        self._tell("turn/plan/updated", explanation=explanation or None, plan=plan)

    def hook_started(self, handler: Handler, subject: str) -> None:
        self._hook_starts[handler, subject] = now = self._clock.now()
        if handler.event != "SessionEnd":
            self._tell("hook/started", run=hook_views.started(handler, self._session.config, subject, now))

    def hook_finished(self, handler: Handler, subject: str, answer: Answer) -> None:
        began = self._hook_starts.pop((handler, subject))
        run = hook_views.started(handler, self._session.config, subject, began)
        if handler.event != "SessionEnd":
            self._tell("hook/completed", run=run | hook_views.outcome(answer, began, self._clock.now()))

    def counted(self) -> None:
        if usage := history.usage(self._session.thread):
            self._tell("thread/tokenUsage/updated", tokenUsage=usage)
        self.limited({})

    def limited(self, windows: JsonObject) -> None:
        self._audience.send("account/rateLimits/updated", {"rateLimits": _NO_LIMITS | windows})

    def retrying(self, notice: str, reason: str, status: int | None) -> None:
        error = history.error(notice, {"responseStreamDisconnected": {"httpStatusCode": status}}, reason)
        self._tell("error", error=error, willRetry=True)

    def asks(self, call_id: str, questions: list[JsonObject]) -> JsonObject:
        session = self._session
        return approvals.put_questions(
            call_id, questions, self._audience, session.thread.turn_id, session.runtime.cancel
        )

    def approves(self, question: Question) -> Ruling:
        session = self._session
        if session.config.is_reviewed:
            return review.decide(question.item, session, self._audience)
        return approvals.ask(question, self._audience, session.thread.turn_id, session.runtime.cancel)

    def _tell(self, method: str, **params: Json) -> None:
        self._audience.tell(method, turnId=self._session.thread.turn_id, **params)
