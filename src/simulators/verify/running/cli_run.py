"""One run of one program, on a fresh stage, with a provider of its own and a hook on every event."""

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from simulators import scenario as scenarios
from simulators.conversation import Json, JsonObject
from simulators.engine.script import Script
from simulators.harness import setup
from simulators.provider.environment import DUMMY_KEY
from simulators.provider.scopes.registry import DEFAULT
from simulators.provider.server import Server
from simulators.testing import children
from simulators.verify.comparing import masking
from simulators.verify.comparing.values import STILL_RUNNING, parsed
from simulators.verify.outcome import Task
from simulators.verify.running.invocation import INVOCATIONS, Terms
from simulators.verify.running.referee import Referee, has_usage_limit, mcp_server_names, retries
from simulators.verify.running.stage import Stage, node_folders

# claude reports a usage limit only to a subscriber, so the key is given as a subscription's token.
_AS_SUBSCRIBER = {"ANTHROPIC_API_KEY": "CLAUDE_CODE_OAUTH_TOKEN"}


class CliRun(NamedTuple):
    stored: JsonObject
    referee: Referee

    @property
    def output(self) -> JsonObject:
        """Its `exit`, `stdout` and `stderr`."""
        output: JsonObject = self.stored["runs"][0]
        return output


def run_cli(program: str, task: Task, signals: Sequence[int]) -> CliRun:
    script = scenarios.load(task.scenario)
    referee = Referee(script, task.moment)
    with Stage.fresh() as stage, contextlib.closing(Server(script)) as server:
        server.scopes.get(DEFAULT).player = referee
        stage.init_repository()
        key = script["provider"].get("api_key") or DUMMY_KEY
        cli = setup.of(task.cli)
        variables = cli.configure(str(stage.home), server.url, key, str(stage.work))
        variables |= cli.scratch_variables(str(stage.root))
        if has_usage_limit(script):
            variables = {_AS_SUBSCRIBER.get(name, name): value for name, value in variables.items()}
        # A WorktreeCreate hook cannot only listen: it takes over the work.
        for event in (event for event in cli.HOOK_EVENTS if event != "WorktreeCreate"):
            cli.add_hook(str(stage.home), event, stage.hook_log.listener, None, None)
        invocation = INVOCATIONS[task.cli](stage, _terms(task, script))
        env = stage.environment(node_folders()) | variables | invocation.variables
        result = {
            "runs": [_run([program, *invocation.arguments], env, stage, task.timeout, signals)],
            "hooks": [{"payload": payload} for call in stage.hook_log.calls() for payload in parsed(call["payload"])],
            "files": {invocation.transcripts: stage.collect(f"home/{invocation.transcripts}")},
            "workspace": _workspace(stage.work),
        }
    return CliRun(masking.stored_form(task.cli, result, stage.placeholders | {server.url: "${URL}"}), referee)


def _terms(task: Task, script: Script) -> Terms:
    server = {"command": sys.executable, "args": ["-Pm", "simulators", "mcp", "--scenario", task.scenario]}
    return Terms(task.prompt, retries(script), dict.fromkeys(mcp_server_names(script), server))


def _run(argv: list[str], env: dict[str, str], stage: Stage, timeout: float, signals: Sequence[int]) -> JsonObject:
    try:
        status, stdout, stderr = children.run(argv, signals, cwd=stage.work, env=env, timeout=timeout)
    finally:
        children.stop_strays("HOME", str(stage.home))
    return {"exit": STILL_RUNNING if status is None else status, "stdout": parsed(stdout), "stderr": parsed(stderr)}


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
