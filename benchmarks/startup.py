"""A fake's whole one-shot run, against a bare start of the same Python. Run it on a quiet machine."""

import statistics
import subprocess
import sys
import tempfile
import time

from simulators import Harness
from simulators.harness import NAMES, shims

ROUNDS = 60
ARGV = {"claude": ["-p", "hi"], "codex": ["exec", "hi"], "gemini": ["-p", "hi"]}


def milliseconds(command, env, folder):
    start = time.perf_counter()
    subprocess.run(command, env=env, cwd=folder, input=b"", capture_output=True, check=True)
    return 1000 * (time.perf_counter() - start)


def main():
    with tempfile.TemporaryDirectory() as home, Harness("hello") as harness:
        commands = {"bare Python": [sys.executable, "-c", "pass"]}
        for cli, shim in zip(NAMES, shims.write(f"{home}/bin", NAMES, {}), strict=True):
            commands[f"{cli}, in its own process"] = [shim, *ARGV[cli]]
            commands[f"{cli}, through a provider"] = [harness.path(cli), *ARGV[cli]]
        # Interleaved, so that a slow moment of the machine falls on all alike.
        rounds = [
            [milliseconds(c, {"HOME": home}, harness.workspace) for c in commands.values()] for _ in range(ROUNDS)
        ]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:<30} {median:5.1f} ms  {median / medians[0]:.1f} times")


if __name__ == "__main__":
    main()
