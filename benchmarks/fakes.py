"""Whole runs of the fake CLIs, beside a bare start of the same Python."""

import json
import subprocess
import sys
import time

from benchmarks.peers import medians
from simulators import Harness
from simulators.harness import NAMES, shims

_ARGV = {"claude": ["-p", "hi"], "codex": ["exec", "hi"], "gemini": ["-p", "hi"]}


def _milliseconds(command, home, folder):
    began = time.perf_counter()
    env = {"HOME": str(home), "TMPDIR": str(home)}
    subprocess.run(command, env=env, cwd=folder, input=b"", capture_output=True, check=True)
    return 1000 * (time.perf_counter() - began)


def one_shot_ms(home):
    """Bare Python's; each fake's in its own process; and each fake's through a provider."""
    with Harness("hello") as harness:
        programs = [*shims.write(str(home / "bin"), NAMES, {}), *map(harness.path, NAMES)]
        commands = [[program, *_ARGV[cli]] for program, cli in zip(programs, [*NAMES] * 2, strict=True)]
        bare, *runs = medians(
            lambda command: _milliseconds(command, home, harness.workspace),
            [[sys.executable, "-c", "pass"], *commands],
            rounds=60,
        )
    return bare, runs[: len(NAMES)], runs[len(NAMES) :]


def long_turn_ms(home, steps):
    """One turn of the fake claude, with so many calls."""
    scenario = home / f"steps-{steps}.json"
    last = {"when": {"step": steps}, "say": "Done."}
    scenario.write_text(json.dumps({"rules": [last], "shell": "echo {{ step }}"}))
    [claude] = shims.write(str(home / f"bin-{steps}"), ["claude"], {"SIM_SCENARIO": str(scenario)})
    return medians(lambda command: _milliseconds(command, home, home), [[claude, *_ARGV["claude"]]], rounds=1)[0]
