"""One isolated provider inside the server: a scenario with its counters, gates, stores and journal."""

import asyncio
import os
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable

from simulators.clients.profile import Profile
from simulators.conversation import Request
from simulators.engine.answer import Answer
from simulators.engine.player import Player
from simulators.engine.routes import Router
from simulators.engine.script import Script
from simulators.journal import Entry, Journal
from simulators.provider.environment import DUMMY_KEY
from simulators.provider.scopes.conversations import Conversations
from simulators.provider.scopes.ledger import Ledger
from simulators.provider.scopes.limiter import Limiter
from simulators.provider.scopes.repeats import Repeats
from simulators.provider.scopes.store import State
from simulators.provider.scopes.succession import Succession
from simulators.redaction import could_be_real, is_secret_name, redact, secrets_in
from simulators.scenario.errors import suggestion
from simulators.wires.base import Wire

_MOST_LISTED = 100

Ask = Callable[[Request, Profile], Awaitable[Answer]]
Listener = Callable[[str, Entry], None]
"""Takes a scope's name and one of its records."""


class Gate:
    def __init__(self) -> None:
        self.reached = asyncio.Event()
        self.released = asyncio.Event()


class Scope:
    def __init__(self, name: str, script: Script, listener: Listener | None = None) -> None:
        self.name = name
        self.gates: defaultdict[str, Gate] = defaultdict(Gate)
        self.in_flight: set[asyncio.Transport | None] = set()
        self.watcher: Callable[[Wire, Answer], None] | None = None
        """Is shown each answer before it is delivered."""
        self.succession: Succession | None = None
        """Set for a test's scope on a server that outlives it."""
        self.go_between: Callable[[Ask, Request, Profile], Awaitable[Answer]] | None = None
        """Asks the scenario in the provider's place, and may change the request and the answer."""
        self.state = State()
        self._listener = listener
        self._script = script
        self._first_environment = {name: value for name, value in os.environ.copy().items() if is_secret_name(name)}
        self.secrets: set[str] = set()
        """What to mask in every record. They outlast a reset, and no route gives them out."""
        self.upstream_keys: dict[str, str] = {}
        """By wire, for an upstream that names no key of its own."""
        self.keep_secret(secrets_in(self._first_environment))
        self.reset()

    @property
    def script(self) -> Script:
        return self._script

    @property
    def only_relays(self) -> bool:
        """With no rules the upstream gives every reply, so it must also hold what they go on from."""
        return bool(self.settings.get("upstream")) and not self._script["rules"]

    def join(self, succession: Succession, oldest: "Scope") -> None:
        """A whole run may have dummies in its environment, and then only the oldest scope has seen the real keys."""
        self.succession = succession
        own = {name: value for name, value in self._first_environment.items() if value != DUMMY_KEY}
        self._first_environment = oldest._first_environment | own
        self.secrets |= oldest.secrets

    def load(self, script: Script) -> None:
        """Play another scenario from its start. The journal and the stored state go on."""
        self._script = script
        self.settings = script["provider"]
        self.player = Player(script, run=self._loads)
        self._has_functions = any("function" in reply for rule in script["rules"] for reply in rule["replies"])
        # A function may change the body that it is shown.
        self.repeats = Repeats(is_wanted=not self._has_functions)
        self.router = Router(script["routes"], script["seed"])
        self.limiter = Limiter(self.settings.get("rate_limit"), real_clock=script["clock"] == "real")
        self.service_failures = Counter[str]()
        self._loads += 1
        # What was held is let go. A gate that is only being awaited stays, for the new scenario to reach.
        for name, gate in list(self.gates.items()):
            if gate.reached.is_set() or gate.released.is_set():
                self.gates.pop(name).released.set()

    def reset(self) -> None:
        self.journal = Journal()
        self.state.clear()
        self.conversations = Conversations()
        self.misses: dict[str, None] = {}
        self.warnings: dict[str, None] = {}
        self.totals = Counter[str]()
        self.requests_by_wire = Counter[str]()
        self.started = time.monotonic()
        self.serial = 0
        self.ledger = Ledger()
        self._loads = 0
        self.load(self._script)

    def close(self) -> None:
        self.state.clear()
        self.hang_up()

    def hang_up(self) -> None:
        for transport in filter(None, list(self.in_flight)):
            transport.abort()

    def unused(self) -> list[str]:
        return [*self.player.unused(), *self.router.unused()]

    @property
    def gate_names(self) -> list[str]:
        holds = (reply["hold"] for rule in self._script["rules"] for reply in rule["replies"])
        return sorted({hold["gate"] for hold in holds if hold})

    def gate(self, name: str) -> Gate:
        """For a test to wait at or release. A name that the scenario does not have is a typo, and would hang."""
        if name not in (names := self.gate_names) and not self._has_functions:
            advice = suggestion(name, names) if names else "It has no `hold` at all."
            raise LookupError(f"scenario '{self._script['name']}' has no gate '{name}'. {advice}")
        return self.gates[name]

    def keep_secret(self, values: Iterable[str]) -> None:
        self.secrets.update(could_be_real(values))

    def real_key(self, variable: str) -> str:
        """From the environment, where a fixture may have put a dummy in its place since the scope was made."""
        key = os.environ.get(variable, "")
        is_dummy = key == (self.settings.get("api_key") or DUMMY_KEY)
        return self._first_environment.get(variable, key) if is_dummy else key

    def note_miss(self, message: str, secrets: list[str]) -> None:
        if len(self.misses) < _MOST_LISTED:
            self.misses[redact(message, [*secrets, *self.secrets])] = None

    def note_warning(self, message: str, secrets: list[str]) -> None:
        if len(self.warnings) < _MOST_LISTED:
            self.warnings[redact(message, [*secrets, *self.secrets])] = None

    def announce(self, entry: Entry) -> None:
        """A record is complete."""
        if self._listener:
            self._listener(self.name, entry)
