import subprocess
from contextlib import ExitStack

import pytest

from support.fakes import SIM, bare_environment

PIPES = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


class Shell:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack

    def start(self, *args, **env):
        process = subprocess.Popen([SIM, *args], env={**bare_environment(self.folder), **env}, cwd=self.folder, **PIPES)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def __call__(self, *args, **env):
        process = self.start(*args, **env)
        stdout, stderr = process.communicate(timeout=120)
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)


@pytest.fixture
def sim(tmp_path):
    with ExitStack() as stack:
        yield Shell(tmp_path, stack)
