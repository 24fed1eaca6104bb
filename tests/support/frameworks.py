"""Runs a framework's suite and its recipe in the manual, in the framework's own environment."""

import re
import shutil
from pathlib import Path

from support import real
from support.fakes import SIM, bare_environment

CHECKOUT = Path(__file__).resolve().parents[2]
FOLDER = CHECKOUT / "tests" / "frameworks"
NAMES = sorted(suite.parent.name for suite in FOLDER.glob("*/suite.*"))


def recipe(name):
    """The first block of code under the framework's heading."""
    sections = (CHECKOUT / "docs" / "frameworks.md").read_text().split("\n## ")
    [section] = [section for section in sections if section.partition("\n")[0].lower().replace(" ", "-") == name]
    return re.search(r"(?s)```\w+\n(.*?)```", section)[1]


def check(name, folder):
    """A warning fails too: no framework's ordinary use may cause one."""
    [suite] = (FOLDER / name).glob("suite.*")
    installed = suite.with_name(".venv" if suite.suffix == ".py" else "node_modules")
    real.require(installed)
    shutil.copytree(FOLDER / "scenarios", folder, dirs_exist_ok=True)
    files = [shutil.copy(suite, folder), folder / f"recipe{suite.suffix}"]
    files[1].write_text(recipe(name))
    if suite.suffix == ".py":
        command = [installed / "bin" / "python", "-m", "pytest", "-q", "--tb=short", "-o", "sim_strict=true"]
        command += ["-o", "asyncio_mode=auto"]
    else:
        (folder / "node_modules").symlink_to(installed)
        command = [SIM, "run", "--strict", "--", "node", "--test", "--test-concurrency=1"]
    print(real.succeed(real.sealed([*command, *files]), cwd=folder, env=bare_environment(folder)))
