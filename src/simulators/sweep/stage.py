"""The provider's side of a sweep: it sets up each run, and sees the requests that come."""

import time
from typing import NamedTuple

from simulators import journal, scenario
from simulators.conversation import JsonObject
from simulators.engine.answer import Answer
from simulators.engine.facts import Facts
from simulators.engine.script import Script
from simulators.provider.scopes.scope import Scope
from simulators.provider.server import Server
from simulators.redaction import redact
from simulators.sweep.errors import SweepError
from simulators.wires.base import Wire

_LONGEST_BRIEF = 200
_QUIET_SECONDS = 0.1
_MOST_SETTLING_SECONDS = 2
# No client retries this, so whatever a hung run has left behind comes to an end.
_TURNED_AWAY = {"fail": {"status": 400, "message": "sim: the sweep has stopped this run"}}


class Seen(NamedTuple):
    """A request to a model, and its answer."""

    wire: Wire
    answer: Answer
    facts: Facts
    at: float


class Stage:
    """As a context, it leaves the scenario at its start, and the scope knowing only what it was told to `keep`."""

    def __init__(self, server: Server, scope: Scope) -> None:
        self._server = server
        self._scope = scope
        self._script = scope.script
        self._played: set[tuple[int, int]] = set()
        self._routed: set[int] = set()
        self._restore_state = server.call(scope.state.checkpoint)
        self.seen: list[Seen] = []
        """In this run, without side requests."""
        self.misses: list[str] = []
        self._records_before = 0

    def __enter__(self) -> "Stage":
        if self._scope.watcher:
            raise SweepError("this provider is in a sweep already")
        self._scope.watcher = self._watch
        self.keep()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.call(self._restore)

    def keep(self) -> None:
        """What the scope has to say now is the test's business. What the faults lead to later is the report's."""
        self._kept = dict(self._scope.misses), dict(self._scope.warnings)
        self._played |= self._scope.player.played
        self._routed |= self._scope.router.played

    def _restore(self) -> None:
        self._scope.watcher = None
        self._load(self._script)
        self._scope.misses, self._scope.warnings = self._kept
        self._scope.player.played |= self._played
        self._scope.router.played |= self._routed

    def play(self, strike: JsonObject | None = None) -> None:
        """From the scenario's start."""
        strikes = scenario.load({"say": "", "strikes": [strike]})["strikes"] if strike else []
        self.seen, self.misses = [], []
        self._records_before = self._scope.journal.added
        self._server.call(lambda: self._load({**self._script, "strikes": strikes}))

    def turn_away(self) -> None:
        self.seen, self.misses = [], []
        rules = scenario.load(_TURNED_AWAY)["rules"]
        self._server.call(lambda: self._load({**self._script, "rules": rules, "strikes": []}))

    def _load(self, script: Script) -> None:
        self._scope.hang_up()
        self._restore_state()
        self._scope.load(script)

    def _watch(self, wire: Wire, answer: Answer) -> None:
        if answer.miss:
            self.misses.append(answer.miss)
        if not answer.situation.side:
            self.seen.append(Seen(wire, answer, Facts(answer.situation), time.monotonic()))

    @property
    def is_busy(self) -> bool:
        """A client is waiting for an answer."""
        return bool(self._scope.in_flight)

    def settle(self) -> None:
        """When one of several tasks fails, the others often go on. They get a moment to end within their own run."""
        deadline, seen = time.monotonic() + _MOST_SETTLING_SECONDS, None
        while (seen != len(self.seen) or self.is_busy) and time.monotonic() < deadline:
            seen = None if self.is_busy else len(self.seen)
            time.sleep(_QUIET_SECONDS)

    def brief(self, text: str) -> str:
        """On one line, with no secret and nothing that a terminal would obey. Results may differ at either end."""
        text = redact(text, self._scope.secrets)
        if len(text) > _LONGEST_BRIEF:
            text = f"{text[: _LONGEST_BRIEF // 2]} ... {text[-_LONGEST_BRIEF // 2 :]}"
        return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)

    def record(self, kind: str, fields: JsonObject) -> None:
        """It says how many of the records before it are this run's."""

        def add() -> None:
            count = {"records": self._scope.journal.added - self._records_before}
            entry = journal.Written(journal.record(kind, fields | count, self._scope.secrets))
            self._scope.journal.add(entry)
            self._scope.journal.close(entry, len(str(fields)))
            self._scope.announce(entry)

        self._server.call(add)
