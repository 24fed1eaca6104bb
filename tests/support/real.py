"""Runs other people's programs: only the copies that `make test` installed, and with loopback as the only network."""

from pathlib import Path

from simulators.verify.sealing import can_seal, sealed

__all__ = ["BIN", "FOLDER", "obstacle", "sealed"]

FOLDER = Path(__file__).resolve().parent.parent / "real"
BIN = FOLDER / "node_modules" / ".bin"


def obstacle(program):
    """Why this program cannot be run here; empty when it can."""
    if not program.exists():
        return f"{program.name} is not installed: `make test` installs it, and needs Node for the npm packages"
    if not can_seal():
        return "real programs run only in a network namespace, and `unshare` cannot make one here"
    return ""
