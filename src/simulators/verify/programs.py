"""Finds a real CLI on PATH, passing over our fakes."""

import os
import re
import shutil
import subprocess
from typing import NamedTuple

from simulators.harness import shims
from simulators.verify.sealing import sealed_if_possible
from simulators.verify.stage import Stage, node_folders

_VERSION = r"\d+\.\d+\.\d+\S*"


class Program(NamedTuple):
    path: str
    version: str


class NotInstalled(Exception):
    pass


class Broken(Exception):
    pass


def find_real(cli: str, timeout: float) -> Program:
    found = (shutil.which(cli, path=folder) for folder in os.get_exec_path() if folder)
    paths = list(dict.fromkeys(os.path.abspath(path) for path in found if path))
    for path in paths:
        if not shims.is_shim(path) and (program := _unless_fake(path, timeout)):
            return program
    raise NotInstalled(f"there is no real {cli} on PATH" + (f"; {paths[0]} is one of our fakes" if paths else ""))


def _unless_fake(path: str, timeout: float) -> Program | None:
    """Whatever launcher it is behind, a fake gives itself away by keeping a journal."""
    with Stage.fresh() as stage:
        journal = stage.root / "journal"
        try:
            done = subprocess.run(
                sealed_if_possible([path, "--version"]),
                cwd=stage.work,
                env=stage.environment(node_folders()) | {"SIM_JOURNAL": str(journal)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            raise Broken(f"`{path} --version` was still running after {timeout:g} s") from None
        except OSError as error:
            raise Broken(f"cannot run {path}: {error.strerror}") from None
        if journal.exists():
            return None
    if done.returncode or not (version := re.search(_VERSION, done.stdout.decode(errors="replace"))):
        said = (done.stderr or done.stdout).decode(errors="replace").strip().rpartition("\n")[2] or "nothing"
        raise Broken(f"`{path} --version` gave no version. It exited with {done.returncode}, and said: {said}")
    return Program(path, version[0])
