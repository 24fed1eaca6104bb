"""Holds a command to the sandbox's policy, with the system's own means. It mimics the real CLI, and is no defence."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache

from simulators.harness.codex.policy.sandbox import Sandbox
from simulators.harness.runtime import Runtime

Launcher = Callable[[Sequence[str], Sequence[str], bool], list[str]]
"""The words before a command, from the writable folders, the read-only paths in them, and whether it has a network."""


def confined(argv: Sequence[str], sandbox: Sandbox, runtime: Runtime) -> list[str]:
    """The command line that runs `argv` in the sandbox; where the system has none, `argv` itself and a notice."""
    if (launcher := _launcher()) is None:
        runtime.not_modelled("the sandbox on this system, so commands are not confined")
        return list(argv)
    return [*launcher(sandbox.writable_folders, sandbox.protected_paths, sandbox.has_network), *argv]


def variables(sandbox: Sandbox) -> dict[str, str]:
    """By which a command knows that it is confined."""
    named = {"CODEX_SANDBOX": "seatbelt"} if sys.platform == "darwin" else {}
    return named | ({} if sandbox.has_network else {"CODEX_SANDBOX_NETWORK_DISABLED": "1"})


def _namespaces(writable: Sequence[str], protected: Sequence[str], network: bool) -> list[str]:
    plan = json.dumps({"writable": writable, "protected": protected, "network": network})
    return [sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "jail.py"), plan]


def _bubblewrap(writable: Sequence[str], protected: Sequence[str], network: bool) -> list[str]:
    mounts = [word for path in writable for word in ("--bind", path, path)]
    mounts += [word for path in protected for word in ("--ro-bind", path, path)]
    return ["/usr/bin/bwrap", "--ro-bind", "/", "/", "--dev", "/dev", *mounts, *["--unshare-net"] * (not network), "--"]


def _seatbelt(writable: Sequence[str], protected: Sequence[str], network: bool) -> list[str]:
    """The last rule that matches wins."""
    rules = ["(version 1)", "(allow default)", "(deny file-write*)", *["(deny network*)"] * (not network)]
    for verdict, paths in (("allow", ("/dev", *writable)), ("deny", protected)):
        rules += [f"({verdict} file-write* (subpath {json.dumps(path, ensure_ascii=False)}))" for path in paths]
    return ["/usr/bin/sandbox-exec", "-p", "\n".join(rules), "--"]


@cache
def _launcher() -> Launcher | None:
    """The first that works. Some systems let only bubblewrap make namespaces, and a container often lets nobody."""
    for launcher in (_seatbelt,) if sys.platform == "darwin" else (_namespaces, _bubblewrap):
        trial = [*launcher((), (), False), "/bin/sh", "-c", ":"]
        if os.access(trial[0], os.X_OK) and not subprocess.run(trial, input=b"", capture_output=True).returncode:
            return launcher
    return None
