"""Takes a scenario through each CLI: the CLIs side by side, and each prompt in a sealed process."""

import asyncio
import contextlib
import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from simulators import scenario as scenarios
from simulators.scenario import library
from simulators.verify import programs, referee
from simulators.verify.outcome import Finding, Outcome, Task
from simulators.verify.sealing import sealed_if_possible

Progress = Callable[[str, int], None]
"""Takes a CLI's name, and how many of the prompts it is done with."""


def verify(
    scenario: str, clis: Sequence[str], prompts: Sequence[str], timeout: float, progress: Progress
) -> list[Finding]:
    """Raises `KeyboardInterrupt` on SIGINT, SIGTERM or SIGHUP, once all that it started has ended."""
    path, obstacle = os.path.abspath(library.locate(scenario)), referee.obstacle(scenarios.load(scenario))

    async def all_clis() -> list[Finding]:
        main = asyncio.current_task()
        assert main is not None
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, main.cancel)
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(one_cli(cli)) for cli in clis]
        return [task.result() for task in tasks]

    async def one_cli(cli: str) -> Finding:
        finding = await asyncio.to_thread(_identify, cli, timeout)
        outcomes: list[Outcome] = []
        for prompt in prompts if finding.program else ():
            progress(cli, len(outcomes))
            task = Task(cli, path, prompt, timeout)
            outcomes.append(Outcome(prompt, "skipped", obstacle) if obstacle else await _trial(finding, task))
        progress(cli, len(prompts))
        return finding._replace(outcomes=outcomes)

    try:
        return asyncio.run(all_clis())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def _identify(cli: str, timeout: float) -> Finding:
    finding = Finding(cli, import_module(f"simulators.harness.{cli}.main").VERSION)
    try:
        program = programs.find_real(cli, timeout)
    except programs.NotInstalled as error:
        return finding._replace(state="missing", reason=str(error))
    except programs.Broken as error:
        return finding._replace(state="broken", reason=str(error))
    return finding._replace(program=program.path, real_version=program.version)


async def _trial(finding: Finding, task: Task) -> Outcome:
    command = sealed_if_possible([sys.executable, "-Pm", "simulators.verify.trial", str(finding.program)])
    pipe = asyncio.subprocess.PIPE
    # In a session of its own it gets one signal, from here, and so can finish clearing up.
    child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    try:
        out, err = await child.communicate(json.dumps(task).encode())
    except asyncio.CancelledError:
        with contextlib.suppress(ProcessLookupError):
            child.terminate()
        await child.wait()
        raise
    if child.returncode or not out:
        said = err.decode(errors="replace").strip().rpartition("\n")[2]
        return Outcome(task.prompt, "failed", f"the comparison ended with status {child.returncode}: {said}")
    return Outcome(*json.loads(out))
