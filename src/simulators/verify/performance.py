"""One run of one program, on a fresh stage, with a provider of its own and a hook on every event."""

import contextlib
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from simulators import scenario as scenarios
from simulators.conversation import Json, JsonObject
from simulators.engine.script import Script
from simulators.harness import setup
from simulators.provider.environment import DUMMY_KEY
from simulators.provider.registry import DEFAULT
from simulators.provider.server import Server
from simulators.testing import children
from simulators.verify import masking
from simulators.verify.invocation import INVOCATIONS, Terms
from simulators.verify.outcome import Task
from simulators.verify.referee import Referee, mcp_server_names, retries
from simulators.verify.stage import Stage, node_folders
from simulators.verify.values import parsed

STILL_RUNNING = "still running"


class Performance(NamedTuple):
    stored: JsonObject
    referee: Referee

    @property
    def run(self) -> JsonObject:
        run: JsonObject = self.stored["runs"][0]
        return run


def perform(program: str, task: Task) -> Performance:
    script = scenarios.load(task.scenario)
    referee = Referee(script)
    with Stage.fresh() as stage, contextlib.closing(Server(script)) as server:
        server.scopes.get(DEFAULT).player = referee
        stage.init_repository()
        key = script["provider"].get("api_key") or DUMMY_KEY
        variables = setup.of(task.cli).configure(str(stage.home), server.url, key, str(stage.work))
        hook_log = _log_every_hook(task.cli, stage)
        invocation = INVOCATIONS[task.cli](stage, _terms(task, script))
        env = stage.environment(node_folders()) | variables | invocation.variables
        result = {
            "runs": [_run([program, *invocation.arguments], env, stage, task.timeout)],
            "hooks": _hook_calls(hook_log),
            "files": {invocation.transcripts: stage.collect(f"home/{invocation.transcripts}")},
            "workspace": _workspace(stage.work),
        }
    return Performance(masking.stored_form(task.cli, result, stage.placeholders | {server.url: "${URL}"}), referee)


def _terms(task: Task, script: Script) -> Terms:
    server = {"command": sys.executable, "args": ["-Pm", "simulators", "mcp", "--scenario", task.scenario]}
    return Terms(task.prompt, retries(script), dict.fromkeys(mcp_server_names(script), server))


def _run(argv: list[str], env: dict[str, str], stage: Stage, timeout: float) -> JsonObject:
    # Files and not pipes, which a process that outlives the CLI would keep open.
    paths = {name: stage.root / name for name in ("stdout", "stderr")}
    with paths["stdout"].open("wb") as out, paths["stderr"].open("wb") as err:
        child = subprocess.Popen(
            argv, cwd=stage.work, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True
        )
    status: int | str
    try:
        status = child.wait(timeout)
    except subprocess.TimeoutExpired:
        status = STILL_RUNNING
    finally:
        children.stop(child)
        children.stop_strays("HOME", str(stage.home))
    return {"exit": status} | {name: parsed(path.read_text("utf-8", "replace")) for name, path in paths.items()}


def _log_every_hook(cli: str, stage: Stage) -> Path:
    """Each call has a file of its own, because hooks may run together. `order` lists them."""
    log = stage.root / "hooks"
    log.mkdir()
    (log / "order").touch()
    command = f"cd {shlex.quote(str(log))} && cat > $$ && echo $$ >> order"
    for event in setup.of(cli).HOOK_EVENTS:
        setup.of(cli).add_hook(str(stage.home), event, command, None, None)
    return log


def _hook_calls(log: Path) -> list[JsonObject]:
    names = (log / "order").read_text().split()
    return [{"payload": payload} for name in names for payload in parsed((log / name).read_text("utf-8", "replace"))]


def _workspace(folder: Path) -> list[JsonObject]:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")))
    return [{"path": str(path), **_entry(folder / path)} for path in paths if path.parts[0] != ".git"]


def _entry(path: Path) -> dict[str, Json]:
    if path.is_symlink():
        return {"link": os.readlink(path)}
    if not path.is_file():
        return {"is_folder": path.is_dir()}
    lines = path.read_bytes().decode(errors="backslashreplace").splitlines(keepends=True)
    return {"executable": os.access(path, os.X_OK), "lines": lines}
