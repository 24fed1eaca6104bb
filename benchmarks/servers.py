"""The servers under measurement, each in a process of its own with an empty environment."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import load, workloads

_HERE = Path(__file__).resolve().parent
_AIMOCK = _HERE / "node_modules/@copilotkit/aimock/dist/cli.js"


def _saved(path, document):
    """A file that has not changed is left alone, as a user's is."""
    if not path.exists():
        path.write_text(json.dumps(document))
    return path


def ours(home, port, rules_before=0):
    scenario = _saved(home / f"scenario-{rules_before}.json", workloads.scenario(rules_before))
    return [Path(sys.executable).with_name("sim"), "provider", "--quiet", "--port", port, "--scenario", scenario]


def aimock(home, port):
    fixtures = _saved(home / "aimock.json", workloads.aimock_fixtures())
    return [shutil.which("node"), _AIMOCK, "-h", "127.0.0.1", "-p", port, "-f", fixtures, "--log-level", "warn"]


def bare(home, port):
    return [sys.executable, "-m", "benchmarks.bare", port]


class Running:
    """A server that has given its first answer."""

    def __init__(self, command_for, home):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = command_for(home, str(self.port))
        env = {"HOME": str(home), "TMPDIR": str(home), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        began = time.perf_counter()
        self._process = subprocess.Popen(command, env=env, cwd=_HERE.parent, stdout=subprocess.DEVNULL)
        while not self._answers():
            if self._process.poll() is not None:
                raise RuntimeError(f"{command} ended before it answered")
            time.sleep(0.003)
        self.start_ms = 1000 * (time.perf_counter() - began)

    def _answers(self):
        try:
            return load.send(self.port, workloads.SMALL, 1)
        except ConnectionRefusedError:
            return False

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()

    def cpu_us(self, workload, count, connections=16):
        """For each of so many requests: the time that all its threads ran, in the kernel too."""
        before = self._cpu_ns()
        load.send(self.port, workload, count, connections)
        return (self._cpu_ns() - before) / count / 1000

    def _cpu_ns(self):
        threads = Path(f"/proc/{self._process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads)

    def memory_mb(self):
        pages = int(Path(f"/proc/{self._process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
