"""What a dialect is given: the process's surroundings, and where its model comes from."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject
from simulators.harness.model.source import Model
from simulators.harness.system import files, http
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.clock import Clock, Ids
from simulators.harness.system.console import Console
from simulators.harness.system.errors import Fatal
from simulators.harness.system.home import Home
from simulators.harness.system.recorder import Recorder
from simulators.wires.base import Wire

if TYPE_CHECKING:
    from simulators.engine.script import Script
    from simulators.harness.surface import Names

_DEFAULT_SCENARIO = "hello"
_DEFAULT_MAX_STEPS = 1000


class Runtime:
    def __init__(self, cli: str, argv: list[str], env: Mapping[str, str], real_version: str) -> None:
        self.cli = cli
        self.argv = argv
        self.env = dict(env)
        self.cwd = os.getcwd()
        self.home = Home(env)
        self.recorder = Recorder(cli, env)
        self.cancel = Cancel()
        """Set by SIGINT and SIGTERM, and by a host that interrupts."""
        self._script = _load(env["SIM_SCENARIO"]) if env.get("SIM_SCENARIO") else None
        self._settings: Mapping[str, object] = self._script or self.recorder.settings()
        harness = self._settings.get("harness")
        self.harness: JsonObject = harness if isinstance(harness, dict) else {}
        self.seed = self._settings.get("seed", 0)
        self.console = self._console()
        self.version: str = self.harness.get("version") or real_version
        self.strict: bool = self.harness.get("strict", True)
        self.max_steps = self._max_steps()
        self._reported: set[str] = set()
        self._begin(0)

    def begin_run(self, config_dir: str) -> None:
        """Call it before the first id or time that is kept: it sets this run apart from the others in its home."""
        try:
            self._begin(files.take_ticket(os.path.join(config_dir, ".sim-runs")))
        except OSError as error:
            raise Fatal(f"cannot write to {config_dir}: {error.strerror}") from None

    def _begin(self, run: int) -> None:
        self._run = run
        self.clock = Clock(run, real=self._settings.get("clock") == "real")
        self.ids = Ids(self.cli, self.seed, run)

    def branch(self) -> Runtime:
        """For one of several conversations in a process: its own `cancel`, which no signal sets, and its own `cwd`."""
        branch = Runtime.__new__(Runtime)
        vars(branch).update(vars(self), cancel=Cancel())
        return branch

    def needs_credentials(self, base_url: str) -> bool:
        """False when a scenario is played in this process. `base_url` is the one that was configured, if any."""
        return bool(base_url) and self._script is None

    @property
    def has_real_screen(self) -> bool:
        """Whether a terminal is to show the CLI's own layout."""
        chosen: str = self.env.get("SIM_SCREEN") or self.harness.get("screen", "plain")
        if chosen not in ("plain", "real"):
            raise Fatal(f"SIM_SCREEN must be plain or real, and not '{chosen}'")
        return chosen == "real"

    def needs_trust(self, base_url: str) -> bool:
        """Under `sim run` and `Harness` every folder counts as trusted, unless the scenario says otherwise."""
        return self.harness.get("trust") == "ask" or (self.needs_credentials(base_url) and "SIM_SCOPE" not in self.env)

    def model(self, wire: Wire, base_url: str) -> Model:
        """SIM_SCENARIO if there is one, or else the base URL if there is one, or else `hello`."""
        if self.needs_credentials(base_url):
            try:
                self.check_url(base_url)
            except ValueError as error:
                raise Fatal(f"cannot use the base URL: {error}") from None
            from simulators.harness.model.remote import RemoteModel

            return RemoteModel(wire, base_url, self.recorder if self.env.get("SIM_SCOPE") else None)
        from simulators.engine.player import Player
        from simulators.harness.model.scripted import ScriptedModel

        player = Player(self._script or _load(_DEFAULT_SCENARIO), self._run)
        return ScriptedModel(wire, player, self.recorder, self._warn)

    def _warn(self, warning: str) -> None:
        if warning not in self._reported:
            self._reported.add(warning)
            self.console.err(f"sim: warning: {warning}\n")

    def check_url(self, url: str) -> None:
        """Raises `ValueError` for a URL that a fake may not call."""
        address = http.address(url)
        if not address.is_loopback and not self.env.get("SIM_ALLOW_REMOTE"):
            raise ValueError(f"{address.host} is not on loopback. Set SIM_ALLOW_REMOTE=1 to call it anyway.")

    def not_modelled(self, what: str) -> None:
        """Say, once, that the real CLI has something that this one lacks."""
        if what not in self._reported:
            self._reported.add(what)
            self.console.err(f"sim: the fake {self.cli} does not model {what}\n")
            self.recorder.write("unsupported", {"what": what})

    def notice(self, names: Names, given: Mapping[str, Json]) -> None:
        """Say which of the given settings, variables or other names are not modelled."""
        for name in names.lacking(given):
            self.not_modelled(f"the {names.noun} {name}")

    def read_stdin(self, patience: float | None = None) -> str | None:
        text = self.console.read_stdin(self.cancel, patience)
        if text:
            self.recorder.write("stdin", {"text": text})
        return text

    def _console(self) -> Console:
        if not self.harness.get("faults"):
            return Console()
        from simulators.harness.system.faults import FaultyConsole

        return FaultyConsole(self.harness["faults"], self.cancel)

    def _max_steps(self) -> int:
        given = self.env.get("SIM_MAX_STEPS") or str(self.harness.get("max_steps", _DEFAULT_MAX_STEPS))
        if not given.isdecimal() or int(given) < 1:
            raise Fatal(f"SIM_MAX_STEPS must be a whole number above 0, and not '{given}'")
        return int(given)


def _load(reference: str) -> Script:
    from simulators import scenario

    try:
        script = scenario.load(reference)
    except scenario.ScenarioError as error:
        raise Fatal(str(error)) from None
    if any(reply["hold"] for rule in script["rules"] for reply in rule["replies"]):
        raise Fatal(
            f"scenario '{script['name']}' uses `hold`, and nothing can release a gate inside this process. "
            "Play it through a provider: `sim run`, or the sim_harness fixture."
        )
    return script
