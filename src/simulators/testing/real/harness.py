"""What `sim_harness` is under `--sim-real`."""

import shlex
import subprocess
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from simulators.harness import NAMES, shims
from simulators.testing import hook_payloads
from simulators.testing.harness import Harness, Running, Variables
from simulators.testing.hook_log import HookLog
from simulators.testing.provider import Provider
from simulators.testing.real import hooks, tools
from simulators.testing.real.chaperone import Chaperone
from simulators.testing.real.records import Observations, RealRun, skip
from simulators.testing.records import Run

if TYPE_CHECKING:
    from simulators.testing.terminal import Terminal

_FAKES_OWN_VARIABLES = ("SIM_SCENARIO", "SIM_JOURNAL", "SIM_MAX_STEPS")


def find_real(cli: str) -> str | None:
    return next((path for path in shims.on_path(cli) if not shims.is_shim(path)), None)


def _demand_no_fakes_variable(env: Variables | None) -> None:
    __tracebackhide__ = True
    for name in filter((env or {}).get, _FAKES_OWN_VARIABLES):
        skip(f"only a fake heeds {name}")


class RealHarness(Harness):
    def __init__(self, provider: Provider) -> None:
        self._chaperone = Chaperone(provider._scope)
        if obstacle := self._chaperone.obstacle:
            skip(obstacle)
        super().__init__(provider, real=True)
        provider._scope.go_between = self._chaperone.answer
        self._hook_logs = {cli: HookLog(self.home.parent / "hooks" / cli) for cli in NAMES}
        self._watches: dict[_Watch, subprocess.Popen[str]] = {}
        self._missing = [cli for cli in NAMES if not (self._bin / cli).exists()]
        for cli in self._missing:
            # The test's own code may look for it on PATH. That leaves a trace.
            shims.write_script(str(self._bin / cli), [f": > {shlex.quote(f'{self._bin}/{cli}.wanted')}", "exit 127"])

    def _find(self, cli: str) -> str | None:
        return find_real(cli)

    def skip_if_hindered(self) -> None:
        __tracebackhide__ = True
        if obstacle := self._chaperone.obstacle:
            skip(obstacle)
        for cli in self._missing:
            if (self._bin / f"{cli}.wanted").exists():
                skip(f"there is no real {cli} on PATH")

    def path(self, cli: str) -> str:
        """The script in front of the real CLI: tests count on a fake's path working in an emptied environment."""
        __tracebackhide__ = True
        hook_payloads.demand_cli(cli)
        if cli in self._missing:
            skip(f"there is no real {cli} on PATH")
        self.skip_if_hindered()
        return str(self._bin / cli)

    def _installed_hook(self, cli: str, line: str) -> str:
        return self._hook_logs[cli].around(line)

    def fire_hook(self, *args: Any, **options: Any) -> NoReturn:
        __tracebackhide__ = True
        skip("only a fake can fire one hook alone (`fire_hook`)")

    def terminal(self, cli: str, *args: str, **options: Any) -> "Terminal":
        __tracebackhide__ = True
        _demand_no_fakes_variable(options.get("env"))
        if self.provider._scope.script["harness"].get("screen") == "plain":
            skip("only a fake has the plain screen")
        return super().terminal(cli, *args, **options)

    def start(self, cli: str, *args: str, env: Variables | None = None, keep_stdin_open: bool = False) -> Running:
        __tracebackhide__ = True
        self.path(cli)
        _demand_no_fakes_variable(env)
        watch = _Watch(self, cli, args)
        running = super().start(cli, *args, env=env, keep_stdin_open=keep_stdin_open)
        running._as_run = watch.finish
        for other, process in self._watches.items():
            if other.cli == cli and other.is_open:
                other.is_alone = False
                watch.is_alone &= process.poll() is not None
        self._watches[watch] = running.process
        return running


class _Watch:
    """A real CLI does not say which run it is, so a run has what that CLI did between its start and its end."""

    def __init__(self, harness: RealHarness, cli: str, argv: Sequence[str]) -> None:
        self._harness, self.cli, self._argv = harness, cli, argv
        self._log = harness._hook_logs[cli]
        self._earlier_calls, self._earlier_hooks = len(harness._chaperone.calls), len(self._log.calls())
        self.is_open = self.is_alone = True

    def finish(self, status: int, stdout: str, stderr: str) -> Run:
        __tracebackhide__ = True
        harness, self.is_open = self._harness, False
        harness.skip_if_hindered()
        calls = [sent for sent in harness._chaperone.calls[self._earlier_calls :] if sent.cli == self.cli]
        logged = hooks.read(self._log)[self._earlier_hooks :]
        folders = [parent / f".{self.cli}" for parent in (harness.workspace, harness.home)]
        unlogged = next(hooks.unlogged(self._log, folders, self._argv), "")
        mixed = "" if self.is_alone else f"another {self.cli} ran before this one was waited for, or beside it"
        seen = Observations(
            argv=self._argv,
            hooks=logged,
            tools=partial(tools.known_fields, calls, logged, harness.workspace),
            why_no_tools=mixed,
            why_no_hooks=mixed or (unlogged and f"only those of `add_hook` are logged, and {unlogged} may add others"),
        )
        return RealRun({"returncode": status, "stdout": stdout, "stderr": stderr, "_seen": seen})
