"""The fake provider, as an object."""

import asyncio
import contextlib
import os
import warnings
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Self

from simulators import scenario as scenarios
from simulators import sweep as sweeps
from simulators.conversation import JsonObject, Refused
from simulators.engine.script import Script
from simulators.journal import Entry, Journal
from simulators.provider import environment
from simulators.provider.http import departures
from simulators.provider.scopes.registry import DEFAULT
from simulators.provider.scopes.scope import Listener
from simulators.provider.server import Server
from simulators.testing.records import ModelRequest, ServiceRequest

_scope_numbers = count(1)


class Provider:
    """Plays a scenario on every wire, on a free port of loopback.

    with Provider("tool-loop") as provider:
        client = Anthropic(base_url=provider.url, api_key="any")
    """

    def __init__(self, scenario: scenarios.Source = "hello", *, seed: int | None = None) -> None:
        self._seed = seed
        self._misses_before_reset: list[str] = []
        self._warnings_before_reset: list[str] = []
        self._on_new_key: list[Callable[[], None]] = []
        self._open(self._compile(scenario))

    def _open(self, script: Script) -> None:
        self._server = self._serve(script)
        self._scope = self._server.scopes.get(DEFAULT)
        self.url = self._server.url
        """The base URL. OpenAI's clients take it with or without /v1."""

    def _serve(self, script: Script) -> Server:
        return Server(script)

    def close(self) -> None:
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def control_url(self) -> str:
        return f"{self._server.url}/_sim/scopes/{self._scope.name}"

    @property
    def api_key(self) -> str:
        """The scenario's key, or else a dummy."""
        return str(self._scope.settings.get("api_key") or environment.DUMMY_KEY)

    @property
    def env(self) -> dict[str, str]:
        """This process's environment, with every SDK pointed here and dummy keys in place of real ones."""
        return environment.applied(os.environ, self._env_changes())

    def _env_changes(self) -> dict[str, str | None]:
        return environment.changes(self.url, self.api_key, os.environ)

    @property
    def journal(self) -> list[JsonObject]:
        # A record does not change once its request has ended, and reading a snapshot is safe on any thread.
        return self._settled_journal().read()

    def _settled_journal(self) -> Journal:
        if self._scope.in_flight:
            self._server.run(departures.notice(self._scope.in_flight))
        return self._scope.journal

    @property
    def requests(self) -> list[ModelRequest]:
        """Every request to a model, in the order of arrival."""
        if dropped := self._scope.journal.dropped:
            warnings.warn(f"the journal was full, so its {dropped} oldest records are missing", stacklevel=2)
        return ModelRequest.among(self.journal)

    @property
    def services(self) -> list[ServiceRequest]:
        """Every other request, such as those for embeddings, in the order of arrival."""
        return ServiceRequest.among(self.journal)

    @property
    def unused(self) -> list[str]:
        """The replies and routes that have not been played since the scenario was loaded or reset."""
        return self._server.call(self._scope.unused)

    @property
    def misses(self) -> list[str]:
        """Why the scenario could not answer, with each reason once."""
        return list(self._scope.misses)

    @property
    def warnings(self) -> list[str]:
        """Signs that the test does not test what its author thinks, each once."""
        return list(self._scope.warnings)

    def load(self, scenario: scenarios.Source) -> None:
        """Play another scenario from its start. The journal goes on."""
        script, key = self._compile(scenario), self.api_key
        self._server.call(lambda: self._scope.load(script))
        for update in self._on_new_key if self.api_key != key else ():
            update()

    def reset(self) -> None:
        """Start the scenario again, with an empty journal."""
        self._misses_before_reset += self.misses
        self._warnings_before_reset += self.warnings
        self._server.call(self._scope.reset)

    def wait(self, gate: str, timeout: float = 30) -> None:
        """Block until a reply has reached the gate."""
        reached = self._server.call(lambda: self._scope.gate(gate)).reached
        try:
            self._server.run(asyncio.wait_for(reached.wait(), timeout))
        except TimeoutError:
            raise TimeoutError(f"no reply reached the gate '{gate}' within {timeout:g} s") from None

    async def wait_async(self, gate: str, timeout: float = 30) -> None:
        """As `wait`, for a test whose client runs on its own event loop."""
        await asyncio.to_thread(self.wait, gate, timeout)

    def release(self, gate: str) -> None:
        """Let replies through the gate, from now until a reset."""
        self._server.call(lambda: self._scope.gate(gate).released.set())

    def sweep(self, function: Callable[[], object], **options: object) -> sweeps.Report:
        """Call the function once for each request, fault and place, and report how it coped.

        The options are `faults`, `only`, `accept`, `timeout`, `max_cases` and `progress`.
        """
        return sweeps.sweep_function(function, self._stage(), sweeps.Options.checked(**options))

    async def sweep_async(self, function: Callable[[], Awaitable[object]], **options: object) -> sweeps.Report:
        """As `sweep`, for a function that gives a coroutine. It runs on this event loop."""
        return await sweeps.sweep_coroutine(function, self._stage(), sweeps.Options.checked(**options))

    def _stage(self) -> sweeps.Stage:
        return sweeps.Stage(self._server, self._scope)

    def _compile(self, scenario: scenarios.Source) -> Script:
        script = scenarios.load(scenario)
        return script if self._seed is None else {**script, "seed": self._seed}


class WatchedProvider(Provider):
    """For a command that may use the control routes: it has the misses and warnings of every scope there was."""

    def __init__(self, scenario: scenarios.Source, listener: Listener, *, seed: int | None = None) -> None:
        self._listener = listener
        self._every_miss: dict[str, None] = {}
        self._every_warning: dict[str, None] = {}
        super().__init__(scenario, seed=seed)

    def _serve(self, script: Script) -> Server:
        return Server(script, listener=self._hear)

    def _hear(self, scope: str, entry: Entry) -> None:
        # A request may outlive its scope.
        with contextlib.suppress(Refused):
            self._every_miss |= self._server.scopes.get(scope).misses
            self._every_warning |= self._server.scopes.get(scope).warnings
        self._listener(scope, entry)

    @property
    def misses(self) -> list[str]:
        return list(self._every_miss)

    @property
    def warnings(self) -> list[str]:
        return list(self._every_warning)


class ScopedProvider(Provider):
    """A scope of its own on a server that outlives it, which is much cheaper than a server."""

    def __init__(self, server: Server, scenario: scenarios.Source, *, seed: int | None = None) -> None:
        self._server = server
        super().__init__(scenario, seed=seed)

    def _open(self, script: Script) -> None:
        name = f"test-{next(_scope_numbers)}"
        self._scope = self._server.call(lambda: self._server.scopes.begin_test(name, script))
        self.url = f"{self._server.url}/scopes/{name}"

    def close(self) -> None:
        self._server.call(lambda: self._server.scopes.end_test(self._scope.name))
