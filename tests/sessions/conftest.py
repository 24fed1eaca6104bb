import os
import subprocess
from contextlib import ExitStack, suppress
from functools import partial

import pytest

from support.hosts import HOSTS


@pytest.fixture
def host_of(fake):
    """Starts a fake in its two-way mode, and gives a host with its `process`."""

    def stop(process):
        with suppress(BrokenPipeError), process:
            process.terminate()

    def start(cli, scenario, *flags, **env):
        command, env = [fake.shims / cli, *HOSTS[cli].ARGV, *flags], fake.environment(scenario, env)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "text": True}
        stack.callback(stop, process := subprocess.Popen(command, env=env, cwd=fake.work, **pipes))
        host = HOSTS[cli](partial(print, file=process.stdin, flush=True), process.stdout, fake.work)
        host.process = process
        return host

    with open(fake.root / "stderr", "w") as log, ExitStack() as stack:
        yield start
    print(said := (fake.root / "stderr").read_text())
    assert "Traceback" not in said


@pytest.fixture
def lingering_pid(fake):
    """Waits for a `LINGERING` command to start."""
    os.mkfifo(fake.work / "pid")
    return lambda: int((fake.work / "pid").read_text())
