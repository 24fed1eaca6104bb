"""Finds a real CLI on PATH, passing over our fakes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from simulators.harness import shims
from simulators.testing import children
from simulators.verify.running.sealing import sealed_if_possible
from simulators.verify.running.stage import Stage, node_folders

_VERSION = r"\d+\.\d+\.\d+\S*"


class Program(NamedTuple):
    path: str
    version: str


class NotInstalled(Exception):
    pass


class Broken(Exception):
    pass


def find_real(cli: str, timeout: float, signals: Sequence[int]) -> Program:
    paths = shims.on_path(cli)
    for path in paths:
        if not shims.is_shim(path) and (program := _unless_fake(path, timeout, signals)):
            return program
    raise NotInstalled(f"there is no real {cli} on PATH" + (f"; {paths[0]} is one of our fakes" if paths else ""))


def _unless_fake(path: str, timeout: float, signals: Sequence[int]) -> Program | None:
    """Whatever launcher it is behind, a fake gives itself away by keeping a journal."""
    with Stage.fresh() as stage:
        journal = stage.root / "journal"
        env = stage.environment(node_folders()) | {"SIM_JOURNAL": str(journal)}
        try:
            done = children.run(
                sealed_if_possible([path, "--version"]), signals, cwd=stage.work, env=env, timeout=timeout
            )
        except OSError as error:
            raise Broken(f"cannot run {path}: {error.strerror}") from None
        if done.status is None:
            raise Broken(f"`{path} --version` was still running after {timeout:g} s")
        if journal.exists():
            return None
    if done.status or not (version := re.search(_VERSION, done.stdout)):
        said = (done.stderr or done.stdout).strip().rpartition("\n")[2] or "nothing"
        raise Broken(f"`{path} --version` gave no version. It exited with {done.status}, and said: {said}")
    return Program(path, version[0])
