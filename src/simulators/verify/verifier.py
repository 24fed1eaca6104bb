"""Takes a scenario through each CLI: the CLIs side by side, and each prompt in a sealed process."""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent import futures
from importlib import import_module

from simulators import scenario as scenarios
from simulators.scenario import library
from simulators.testing import children, signals
from simulators.verify.outcome import Finding, Outcome, Task
from simulators.verify.running import programs, referee
from simulators.verify.running.sealing import sealed_if_possible

_POLL_SECONDS = 0.1

Progress = Callable[[str, int], None]
"""Takes a CLI's name, and how many of the prompts it is done with."""

# So that not even a short usage limit is over before both sides have met it.
_HEAD_START = 3600


def verify(
    scenario: str, clis: Sequence[str], prompts: Sequence[str], timeout: float, progress: Progress
) -> list[Finding]:
    """Raises `KeyboardInterrupt` after an ending signal, once all that it started has ended."""
    path, obstacle = os.path.abspath(library.locate(scenario)), referee.obstacle(scenarios.load(scenario))

    def one_cli(cli: str) -> Finding:
        finding = _identify(cli, timeout, noted)
        outcomes: list[Outcome] = []
        for prompt in prompts if finding.program else ():
            progress(cli, len(outcomes))
            task = Task(cli, path, prompt, timeout, time.time() + _HEAD_START)
            outcomes.append(Outcome(prompt, "skipped", obstacle) if obstacle else _trial(finding, task, noted))
        progress(cli, len(prompts))
        return finding._replace(outcomes=outcomes)

    with signals.noted() as noted, futures.ThreadPoolExecutor(len(clis)) as pool:
        findings = [pool.submit(one_cli, cli) for cli in clis]
        # Only this thread runs handlers, and a signal that reaches another one does not wake it.
        while futures.wait(findings, _POLL_SECONDS).not_done:
            pass
    if noted:
        raise KeyboardInterrupt
    return [finding.result() for finding in findings]


def _identify(cli: str, timeout: float, noted: Sequence[int]) -> Finding:
    finding = Finding(cli, import_module(f"simulators.harness.{cli}.main").VERSION)
    try:
        program = programs.find_real(cli, timeout, noted)
    except programs.NotInstalled as error:
        return finding._replace(state="missing", reason=str(error))
    except programs.Broken as error:
        return finding._replace(state="broken", reason=str(error))
    return finding._replace(program=program.path, real_version=program.version)


def _trial(finding: Finding, task: Task, noted: Sequence[int]) -> Outcome:
    command = sealed_if_possible([sys.executable, "-Pm", "simulators.verify.trial", str(finding.program)])
    # It is never killed, because it has a CLI to stop and a home to remove.
    done = children.run(command, noted, stdin=json.dumps(task), grace=None)
    if done.status or not done.stdout:
        said = done.stderr.strip().rpartition("\n")[2]
        return Outcome(task.prompt, "failed", f"the comparison ended with status {done.status}: {said}")
    return Outcome(*json.loads(done.stdout))
