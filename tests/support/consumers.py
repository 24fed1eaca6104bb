"""Servers and shell scripts, started as the systems that use the doubles would start them."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from support import real
from support.fakes import SIM, bare_environment


@contextmanager
def serving(*argv):
    """The URL of `sim provider` or `sim mcp`, which must end cleanly when it is told to."""
    with subprocess.Popen([SIM, *map(str, argv), "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()
    assert server.returncode == 0


def run_script(fake, cli, way, scenario, script, *argv, peer=None):
    """Runs a script under `sim run`, with the fake or the real `cli`. With a real CLI or `peer` it is sealed."""
    others = [real.BIN / cli] * (way == "real") + [peer] * bool(peer)
    for reason in filter(None, map(real.obstacle, others)):
        pytest.skip(reason)
    options = ["--scenario", scenario, "--journal", fake.root / "journal.jsonl", *["--real"] * (way == "real")]
    command = [SIM, "run", *options, "--", "bash", "-c", script, *map(str, argv)]
    done = subprocess.run(
        real.sealed(command) if others else command,
        env=bare_environment(fake.home, *[real.BIN] * (way == "real")),
        cwd=fake.work,
        input="",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done
