"""Writes the small programs that put the fakes on PATH."""

import os
import shlex
import sys
from collections.abc import Iterable, Mapping

import simulators

# What every kernel takes in a #! line.
_LONGEST_SHEBANG = 127
_SIGNATURE = "# A test double, written by agent-simulators."


def write(folder: str, names: Iterable[str], variables: Mapping[str, str]) -> list[str]:
    """The interpreter, its import path and the variables are baked in, so a shim needs no environment."""
    package_root = os.path.dirname(os.path.dirname(os.path.abspath(simulators.__file__)))
    libraries = [path for path in sys.path if os.path.basename(path) in ("site-packages", "dist-packages")]
    os.makedirs(folder, exist_ok=True)
    paths = []
    for name in names:
        paths.append(path := os.path.join(folder, name))
        if os.path.lexists(path):
            os.unlink(path)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755), "w", encoding="ascii") as file:
            file.buffer.write(_shebang())
            file.write(
                f"{_SIGNATURE}\n"
                "import gc, sys\n"
                "gc.disable()  # Imports make no garbage; launch() turns it on again.\n"
                f"sys.path += {list(dict.fromkeys([package_root, *libraries]))!a}\n"
                "from simulators.harness.launch import launch\n"
                f"launch({name!a}, {dict(variables)!a})\n"
            )
    return paths


def is_shim(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return _SIGNATURE.encode() in file.read(4096)
    except OSError:
        return False


def _shebang() -> bytes:
    """-I keeps the caller's PYTHONPATH and working directory out, and -S saves a quarter of the start."""
    line = os.fsencode(f"#!{sys.executable} -IS\n")
    if len(line) <= _LONGEST_SHEBANG and " " not in sys.executable:
        return line
    # The shell runs the second line, and Python takes it for a string.
    return os.fsencode(f"#!/bin/sh\n'''exec' {shlex.quote(sys.executable)} -IS \"$0\" \"$@\" #'''\n")
