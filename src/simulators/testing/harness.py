"""The three CLIs, fake or real, set up to talk to a provider."""

import contextlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from simulators import folders
from simulators import scenario as scenarios
from simulators.conversation import Json, JsonObject
from simulators.harness import NAMES, setup, shims
from simulators.provider import environment
from simulators.redaction import secrets_in
from simulators.testing import children, hook_firing, hook_payloads
from simulators.testing.hook_firing import HookVerdict
from simulators.testing.provider import Provider
from simulators.testing.records import Run

if TYPE_CHECKING:
    from simulators.testing.terminal import Terminal

Variables = Mapping[str, str | None]
"""None takes a variable out."""

_run_numbers = count(1)
# What the tests' own terminal or CI has set would change how a CLI draws.
_OF_A_TERMINAL = {"TERM": "xterm-256color"} | dict.fromkeys(("CI", "GITHUB_ACTIONS", "TMUX", "COLUMNS", "LINES"))


class Harness:
    """Private CLI folders, a workspace, and the fakes first on PATH. It stops all that it started when it closes.

    with Harness({"say": "done"}) as harness:
        assert harness.run("claude", "-p", "hi").stdout == "done\\n"
    """

    def __init__(
        self,
        scenario: scenarios.Source | Provider = "hello",
        *,
        real: bool = False,
        workspace: str | os.PathLike[str] | None = None,
    ) -> None:
        """With `real`, the CLIs on PATH are used. The default workspace is a new, empty git repository."""
        if workspace and not os.path.isdir(workspace):
            raise NotADirectoryError(f"the workspace {os.path.abspath(workspace)} is no folder")
        with contextlib.ExitStack() as undo:
            self.provider = scenario if isinstance(scenario, Provider) else undo.enter_context(Provider(scenario))
            root = _claim_folder()
            undo.callback(shutil.rmtree, root, ignore_errors=True)
            self.workspace = Path(workspace).resolve() if workspace else _new_repository(root / "workspace")
            self.home = root / "home"
            """Holds `.claude`, `.codex` and `.gemini`."""
            self._bin = root / "bin"
            self._programs = {cli: self._find(cli) for cli in NAMES} if real else None
            """The real CLIs; None for one that is not installed."""
            self._may_have_strays = real
            self._started: list[subprocess.Popen[Any]] = []
            self._terminals: list[Terminal] = []
            self._screen: dict[str, str] = {}
            self._mark = children.new_mark()
            self._first_revision = self.provider._scope.journal.revision
            self._configure()
            self.provider._on_new_key.append(self._take_new_key)
            undo.callback(self.provider._on_new_key.remove, self._take_new_key)
            undo.callback(self._stop_all)
            self._undo = undo.pop_all()

    def _find(self, cli: str) -> str | None:
        return next(iter(shims.on_path(cli)), None)

    def _configure(self) -> None:
        self._key = self.provider.api_key
        self._variables_of = {
            cli: setup.of(cli).configure(str(self.home), self.provider.url, self._key, str(self.workspace))
            for cli in NAMES
        }
        self._write_shims()

    @property
    def _variables(self) -> dict[str, str]:
        every = {name: value for variables in self._variables_of.values() for name, value in variables.items()}
        return {"SIM_SCOPE": self.provider.control_url, **every, **self._screen}

    def _take_new_key(self) -> None:
        old, self._key = self._key, self.provider.api_key
        for variables in self._variables_of.values():
            variables |= {name: self._key for name, value in variables.items() if value == old}
        self._write_shims()

    def _choose_screen(self, screen: str) -> None:
        """In the shims too: a driver's tmux may pass on none of our variables."""
        if screen:
            self._screen = {"SIM_SCREEN": screen}
            self._write_shims()

    def _write_shims(self) -> None:
        baked = environment.applied({}, environment.changes(self.provider.url, self._key, {})) | self._variables
        if self._programs is None:
            shims.write(str(self._bin), NAMES, baked)
            return
        for cli, program in self._programs.items():
            if program:
                optional = setup.of(cli).KEY_AND_TRUST_VARIABLES
                private = {name: value for name, value in self._variables_of[cli].items() if name not in optional}
                shims.write_wrapper(str(self._bin / cli), program, private | {self._mark: "1"}, baked)

    def close(self) -> None:
        self._undo.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def env(self) -> dict[str, str]:
        """The whole environment for a process that is to find these CLIs and this provider."""
        return environment.applied(self.provider.env, self._env_changes())

    def _env_changes(self) -> dict[str, str | None]:
        """Beyond the provider's."""
        path = dict.fromkeys([str(self._bin), *os.environ.get("PATH", os.defpath).split(os.pathsep)])
        # These would make a CLI think that it runs inside the agent that runs the tests, or play something else.
        inherited = dict.fromkeys(
            ("SIM_SCENARIO", "SIM_RUN", "CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CODEX_THREAD_ID")
        )
        return {**inherited, **self._variables, "PATH": os.pathsep.join(path)}

    def path(self, cli: str) -> str:
        """The CLI's program. A fake's works even with an emptied environment."""
        hook_payloads.demand_cli(cli)
        if self._programs is None:
            return str(self._bin / cli)
        # PATH may have grown since this harness began.
        if (found := self._programs[cli] or self._find(cli)) is None:
            raise FileNotFoundError(f"there is no real {cli} on PATH")
        return found

    def load(self, scenario: scenarios.Source) -> None:
        self.provider.load(scenario)

    def wait(self, gate: str, timeout: float = 30) -> None:
        self.provider.wait(gate, timeout)

    async def wait_async(self, gate: str, timeout: float = 30) -> None:
        await self.provider.wait_async(gate, timeout)

    def release(self, gate: str) -> None:
        self.provider.release(gate)

    def add_hook(
        self,
        cli: str,
        event: str,
        command: str | os.PathLike[str],
        *,
        matcher: str | None = None,
        timeout: float | None = None,
    ) -> None:
        """A hook runs in the workspace. A `./program` that is not there, but is here, means the one here."""
        hook_payloads.demand_event(cli, event)
        line = self._installed_hook(cli, self._hook_line(command))
        setup.of(cli).add_hook(str(self.home), event, line, matcher, timeout)

    def _installed_hook(self, cli: str, line: str) -> str:
        return line

    def fire_hook(
        self,
        cli: str,
        event: str,
        command: str | os.PathLike[str],
        changes: Mapping[str, Json] | None = None,
        *,
        payload: JsonObject | None = None,
        timeout: float | None = None,
    ) -> HookVerdict:
        """Send one payload to a command, and learn what the CLI would do. `changes` go by dotted paths."""
        cwd = str(self.workspace)
        payload = hook_payloads.recorded(cli, event, cwd) if payload is None else payload
        payload = hook_payloads.changed(payload, changes or {})
        self._may_have_strays = True
        env = {**self.env, self._mark: "1"}
        return hook_firing.fire(cli, event, self._hook_line(command), payload, cwd, env, timeout)

    def _hook_line(self, command: str | os.PathLike[str]) -> str:
        if not isinstance(command, str):
            return shlex.quote(os.path.abspath(command))
        program, space, rest = command.partition(" ")
        if program.startswith("./") and os.path.exists(program) and not (self.workspace / program).exists():
            return shlex.quote(os.path.abspath(program)) + space + rest
        return command

    def run(self, cli: str, *args: str, stdin: str = "", env: Variables | None = None, timeout: float = 120) -> Run:
        """Run a CLI in the workspace, to its end."""
        return self.start(cli, *args, env=env, keep_stdin_open=True).wait(timeout, stdin=stdin)

    def start(self, cli: str, *args: str, env: Variables | None = None, keep_stdin_open: bool = False) -> "Running":
        """Start a CLI and go on, to wait at a gate or send a signal."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
        stdin = subprocess.PIPE if keep_stdin_open else subprocess.DEVNULL
        run_id, program = str(next(_run_numbers)), self._program(cli)
        child = self._spawn(
            [program, *args], {**(env or {}), "SIM_RUN": run_id}, stdin=stdin, start_new_session=True, **pipes
        )
        return Running(child, partial(self._reported_run, run_id))

    def terminal(
        self,
        cli: str,
        *args: str,
        size: tuple[int, int] = (120, 40),
        env: Variables | None = None,
        cwd: str | os.PathLike[str] = ".",
    ) -> "Terminal":
        """Start a CLI on a terminal of this many columns and rows. A fake shows its real screen by default."""
        __tracebackhide__ = True
        from simulators.testing.terminal import Terminal

        screen = self.provider._scope.script["harness"].get("screen", "real")
        variables = {**_OF_A_TERMINAL, "SIM_SCREEN": screen, **(env or {})}
        spawn = partial(self._spawn, [self._program(cli), *args], variables, cwd=self.workspace / cwd)
        self._terminals.append(terminal := Terminal(spawn, size))
        return terminal

    def _program(self, cli: str) -> str:
        __tracebackhide__ = True
        program = self.path(cli)
        return str(shim) if (shim := self._bin / cli).exists() else program

    def _reported_run(self, run_id: str, status: int, stdout: str, stderr: str) -> Run:
        return Run(status, stdout, stderr, self.provider._settled_journal().read(run_id))

    def _spawn(self, argv: list[str], env: Variables, **options: Any) -> "subprocess.Popen[Any]":
        variables = environment.applied(self.env, {"SIM_RUN": "", self._mark: "1", **env})
        self.provider._scope.keep_secret(secrets_in(variables))
        # Before the start, which Ctrl-C may cut short with the child already running.
        self._may_have_strays = True
        child = subprocess.Popen(argv, env=variables, **{"cwd": self.workspace, **options})
        self._started.append(child)
        return child

    def _stop_all(self) -> None:
        for terminal in self._terminals:
            terminal.close()
        for child in self._started:
            with child:
                children.stop(child)
        # Looking costs time, and a fake that has run has left a record.
        if self._programs is None and self.provider._scope.journal.revision != self._first_revision:
            children.stop_fakes(str(self._bin))
        if self._may_have_strays:
            children.stop_strays(self._mark, "1")


class Running:
    def __init__(self, process: "subprocess.Popen[str]", as_run: Callable[[int, str, str], Run]) -> None:
        self.process = process
        self._as_run = as_run

    def wait(self, timeout: float = 120, *, stdin: str | None = None) -> Run:
        """When the time runs out, the CLI is stopped and `subprocess.TimeoutExpired` is raised."""
        try:
            stdout, stderr = self.process.communicate(stdin, timeout)
        except BaseException:
            children.stop(self.process)
            raise
        return self._as_run(self.process.returncode, stdout, stderr)


def _claim_folder() -> Path:
    """The first free one, and not a random one: the CLIs print their paths, and two runs are to print the same."""
    parent = Path(folders.scratch("runs"))
    for number in count():
        with contextlib.suppress(FileExistsError):
            (parent / str(number)).mkdir()
            break
    return parent / str(number)


def _new_repository(folder: Path) -> Path:
    """What `git init` makes, without the cost of running it."""
    for part in ("objects", "refs"):
        (folder / ".git" / part).mkdir(parents=True)
    (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    return folder
