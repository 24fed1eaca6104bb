"""The turns of a thread that is loaded: one at a time, each on a thread of its own."""

import threading
from collections.abc import Callable
from typing import Literal

from simulators.conversation import JsonObject
from simulators.harness.agent.endings import Ending
from simulators.harness.codex.conversation import warnings
from simulators.harness.codex.conversation.code_review import Review
from simulators.harness.codex.conversation.endings import CodexEnded
from simulators.harness.codex.conversation.prompts import Prompt
from simulators.harness.codex.frontends.app_server.audience import Audience
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.hub import Hub
from simulators.harness.codex.frontends.app_server.session import LiveSession
from simulators.harness.codex.frontends.app_server.views import history
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.system.errors import Fatal

TurnKind = Literal["turn", "compact", "review"]


class LoadedThread:
    """Its methods are called with the hub's lock held."""

    def __init__(self, hub: Hub, config: Config, thread: Thread) -> None:
        self._hub = hub
        self.config = config
        self.thread = thread
        self.audience = Audience(hub, thread.id)
        self.session = LiveSession(config, thread, self.audience)
        self.turn_id = ""
        """Empty while no turn runs."""
        self.kind: TurnKind = "turn"
        self._interrupts: list[Request] = []

    def start_turn(self, turn_id: str, prompt: Prompt, schema: JsonObject | None) -> None:
        for warning in warnings.about_turn(self.config):
            self.session.listener.warning(warning)
        self.session.requests.output_schema = schema
        self._begin("turn", turn_id, lambda: self.session.run_turn(prompt))

    def compact(self, turn_id: str) -> None:
        self._begin("compact", turn_id, self.session.compact)

    def review(self, turn_id: str, review: Review) -> None:
        def work() -> Ending:
            ending = review.conduct(self.session)
            review.conclude(self.session)
            return ending

        self._begin("review", turn_id, work)

    def steer(self, prompt: Prompt) -> bool:
        """When it is too late for that, it waits for the turn to end."""
        if self.session.steer(prompt):
            return True
        self._await_end()
        return False

    def interrupt(self, request: Request) -> None:
        """It is answered when the turn has stopped."""
        self._interrupts.append(request)
        self.session.runtime.cancel.set()

    def stop(self) -> None:
        """While it waits, another client can start the next turn."""
        while self.turn_id:
            self.session.runtime.cancel.set()
            self._await_end()

    def close(self) -> None:
        self.stop()
        self.session.close()
        self.session.toolbox.close()

    def _await_end(self) -> None:
        ending = self.turn_id
        self._hub.lock.wait_for(lambda: not ending or self.turn_id != ending)

    def _begin(self, kind: TurnKind, turn_id: str, work: Callable[[], Ending]) -> None:
        self.session.runtime.cancel.clear()
        (self.session.open_turn if kind == "review" else self.session.begin_turn)(turn_id)
        self.kind, self.turn_id = kind, turn_id
        threading.Thread(target=self._run, args=[work], daemon=True).start()
        if kind == "turn":
            self.session.has_begun.wait()
            self.session.has_begun.clear()

    def _run(self, work: Callable[[], Ending]) -> None:
        ending = Ending(CodexEnded.INTERNAL_ERROR, "sim: the turn ended with an internal error; see stderr")
        try:
            ending = work()
        except (Fatal, OSError) as error:
            ending = Ending(CodexEnded.INTERNAL_ERROR, f"sim: {error}")
        finally:
            with self._hub.lock:
                self.turn_id = ""
                self._hub.lock.notify_all()
                self._end(ending)

    def _end(self, ending: Ending) -> None:
        try:
            self.session.finish_turn(ending)
        except Fatal as error:
            self._hub.log_error("codex_core::session", str(error))
        while self._interrupts:
            self._interrupts.pop(0).reply({})
        turn = history.last_turn(self.thread)
        self.audience.set_status("systemError" if turn["error"] else "idle")
        if turn["error"]:
            self.audience.tell("error", error=turn["error"], willRetry=False, turnId=turn["id"])
        answer = history.last_answer(turn) if turn["status"] == "completed" else []
        self.audience.tell(
            "turn/completed", turn=turn | {"items": answer, "itemsView": "summary" if answer else "notLoaded"}
        )
        self.audience.resolve()
