"""Runs other people's programs: only the copies that `make test` installed, and with loopback as the only network."""

import subprocess
import sys
from pathlib import Path

import pytest

from simulators.verify.running.sealing import can_seal, sealed

from support.fakes import bare_environment

__all__ = ["BIN", "FOLDER", "obstacle", "require", "rerun", "sealed", "succeed"]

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


def rerun(cli, file, chosen, home):
    """Runs a file's tests again with REAL_<CLI> set. The provider has to share the CLI's namespace, so pytest moves."""
    require(BIN / cli)
    options = ["-k", chosen, "-p", "no:cacheprovider", "--basetemp", home / "temp"]
    env = bare_environment(home, BIN) | {f"REAL_{cli.upper()}": "1", "CI": "1"}
    return succeed(sealed([sys.executable, "-m", "pytest", file, *options]), env=env)
