"""Writes the small programs that put the fakes on PATH, or stand there in front of the real CLIs."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping

from simulators.folders import IMPORT_ROOT

# What every kernel takes in a #! line.
_LONGEST_SHEBANG = 127
_SIGNATURE = "# A test double, written by agent-simulators."


def write(folder: str, names: Iterable[str], variables: Mapping[str, str]) -> list[str]:
    """The interpreter, its import path and the variables are baked in, so a shim needs no environment."""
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
                f"sys.path += {list(dict.fromkeys([IMPORT_ROOT, *libraries]))!a}\n"
                "from simulators.harness.launch import launch\n"
                f"launch({name!a}, {dict(variables)!a})\n"
            )
    return paths


def write_wrapper(path: str, program: str, always: Mapping[str, str], when_emptied: Mapping[str, str]) -> None:
    """It puts back variables that a launcher has unset, and becomes `program`. An emptied environment has no scope."""
    lines = [*_put_back(always), 'if [ -z "$SIM_SCOPE" ]; then', *_put_back(when_emptied), "fi"]
    write_script(path, [*lines, f'exec {shlex.quote(program)} "$@"'])


def _put_back(variables: Mapping[str, str]) -> list[str]:
    return [f'[ -n "${name}" ] || export {name}={shlex.quote(value)}' for name, value in variables.items()]


def write_script(path: str, lines: Iterable[str]) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.lexists(path):
        os.unlink(path)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755), "wb") as file:
        file.write(os.fsencode("\n".join(["#!/bin/sh", _SIGNATURE, *lines, ""])))


def on_path(name: str) -> list[str]:
    """Every program of this name, ours too, in the order of PATH."""
    found = (shutil.which(name, path=folder) for folder in os.get_exec_path() if folder)
    return list(dict.fromkeys(os.path.abspath(path) for path in found if path))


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
