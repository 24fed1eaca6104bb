import json
import shutil
import subprocess

import pytest

from support import real
from support.fakes import SIM


class Machine:
    """A PATH on which a test installs what it wants `sim verify` to find. Nothing of this machine's own is on it."""

    def __init__(self, root):
        self.root, self.bin = root, root / "bin"
        self.bin.mkdir()
        self.path = [self.bin]
        for tool in ("node", "unshare"):
            if found := shutil.which(tool):
                (self.bin / tool).symlink_to(found)

    def install(self, *clis):
        for cli in clis:
            (self.bin / cli).symlink_to(self.real(cli))

    def real(self, cli):
        if obstacle := real.obstacle(real.BIN / cli):
            pytest.skip(obstacle)
        return real.BIN / cli

    def install_script(self, cli, script):
        (self.bin / cli).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / cli).chmod(0o755)

    def command(self, scenario, *argv):
        if isinstance(scenario, dict):
            (self.root / "own.json").write_text(json.dumps(scenario))
            scenario = self.root / "own.json"
        return [SIM, "verify", "--scenario", scenario, *argv]

    @property
    def env(self):
        return {"HOME": str(self.root), "PATH": ":".join(map(str, self.path)), "LANG": "C.UTF-8"}

    def verify(self, scenario, *argv, env=None, around=list):
        command = around(self.command(scenario, *argv))
        return subprocess.run(command, env=self.env | (env or {}), cwd=self.root, capture_output=True, text=True)

    def report(self, scenario, *argv, **options):
        """The exit status, and the JSON."""
        done = self.verify(scenario, "--json", *argv, **options)
        assert done.stderr == ""
        return done.returncode, json.loads(done.stdout)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
