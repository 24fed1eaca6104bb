"""gemini's events, told to the screen."""

from collections.abc import Sequence

from simulators.clients.gemini import SESSION_CONTEXT
from simulators.conversation import Call, Json, JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.events import Listener, Severity
from simulators.harness.gemini.conversation.retries import Retry
from simulators.harness.gemini.frontends.terminal.person import Person
from simulators.harness.gemini.store.saved_sessions import SavedSession
from simulators.harness.gemini.tools.events import Approval, ShownCall
from simulators.harness.services.terminal import Entry, Screen


class Display(Listener):
    def __init__(self, screen: Screen, person: Person) -> None:
        self._screen = screen
        self._person = person
        self._replies = 0
        self._calls: list[str] = []
        """The ids of those in the reply."""
        self._shown: set[ShownCall] = set()
        self._questions: dict[ShownCall, JsonObject] = {}

    def text(self, piece: str) -> None:
        self._screen.text(piece)

    def thought(self, piece: str) -> None:
        self._screen.thought(piece)

    def retry(self, retry: Retry) -> None:
        facts = {"cause": retry.cause, "attempt": retry.attempt, "limit": retry.limit, "restarts": retry.restarts_reply}
        self._screen.notice(retry.notice, "retry", facts | {"due": self._screen.scene.turn.seconds + retry.seconds})

    def call(self, call: Call) -> None:
        self._calls.append(call.id)

    def approve(self, use: ShownCall, details: JsonObject) -> Approval:
        self._questions[use] = details
        has_company = len(self._calls) > 1 and use.call.id in self._calls
        place = f"{self._calls.index(use.call.id) + 1} of {len(self._calls)}" if has_company else ""
        return self._person.decide(use, details, place)

    def running(self, use: ShownCall) -> None:
        self._shown.add(use)
        data = {"tool": use.tool.name, "args": use.args, "reply": self._replies}
        if use.was_asked_about:
            data["answered_at"] = self._screen.scene.turn.seconds
        self._screen.tool(use.tool.title, use.description, use, data | {"is_planning": self._person.is_planning})

    def result(self, use: ShownCall) -> None:
        outcome, question = use.outcome, self._questions.pop(use, None)
        if self._screen.is_real and use not in self._shown:
            self.running(use)
        self._shown.discard(use)
        # An edit that was declined is shown as it was proposed.
        display = question if outcome.error == "cancelled" else outcome.display
        data = {"display": display, "is_hidden": outcome.error not in (None, "cancelled")}
        self._screen.result(_gist(outcome.display) or outcome.message, bool(outcome.error), use, data)

    def results(self, uses: Sequence[ShownCall]) -> None:
        self._replies, self._calls = self._replies + 1, []

    def prompt(self, text: str) -> None:
        self._calls = []

    def warning(self, message: str, severity: Severity = "warning") -> None:
        self._screen.notice(message, severity)

    def replay(self, path: str) -> None:
        """The conversation that is resumed."""
        for record in SavedSession(path).records():
            text = _text(record.get("displayContent")) or _text(record.get("content"))
            if text and not text.startswith(SESSION_CONTEXT):
                self._screen.add(Entry("prompt" if record["type"] == "user" else "text", text))
            for call in lenient.objects(record, "toolCalls"):
                display, name = call.get("resultDisplay"), lenient.text(call, "name")
                data = {"tool": name, "args": lenient.mapping(call, "args"), "reply": record["id"], "display": display}
                self._screen.tool(lenient.text(call, "displayName") or name, lenient.text(call, "description"))
                status = call.get("status")
                self._screen.result(_gist(display), status != "success", data=data | {"is_hidden": status == "error"})


def _gist(display: Json) -> str:
    return lenient.text(display) or lenient.text(display, "summary")


def _text(content: Json) -> str:
    parts = (part for part in lenient.objects(content) if not part.get("thought"))
    return lenient.text(content) or "".join(lenient.text(part, "text") for part in parts)
