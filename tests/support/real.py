"""Runs other people's programs: only the copies that `make test` installed, and with loopback as the only network."""

import subprocess
import sys
from pathlib import Path

import pytest

from simulators.verify.running.sealing import can_seal, sealed

from support.fakes import bare_environment

__all__ = ["BIN", "FOLDER", "obstacle", "require", "rerun", "sealed", "sealed_pytest", "succeed"]

FOLDER = Path(__file__).resolve().parent.parent / "real"
BIN = FOLDER / "node_modules" / ".bin"


def obstacle(program):
    """Why this program cannot be run here; empty when it can."""
    if not program.exists():
        return f"{program.name} is not installed: `make test` installs it, and needs Node for the npm packages"
    if not can_seal():
        return "real programs run only in a network namespace, and `unshare` cannot make one here"
    return ""


def require(program):
    if reason := obstacle(program):
        pytest.skip(reason)


def succeed(command, **options):
    """Its stdout."""
    done = subprocess.run(command, input="", capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def sealed_pytest(home, *arguments, **variables):
    """A command and its environment. The provider has to share the CLIs' namespace, so pytest moves. A skip fails."""
    command = [sys.executable, "-m", "pytest", *arguments, "-p", "no:cacheprovider", "--basetemp", home / "temp"]
    return sealed(command), bare_environment(home, BIN) | {"CI": "1", **variables}


def rerun(cli, file, chosen, home):
    """Runs a file's tests again with REAL_<CLI> set."""
    require(BIN / cli)
    command, env = sealed_pytest(home, file, "-k", chosen, **{f"REAL_{cli.upper()}": "1"})
    return succeed(command, env=env)
