"""Under `--real` a CLI keeps to the run's own folders, whatever a launcher does to its environment."""

import os
import shutil
import subprocess
import sys

import pytest

from simulators import Harness
from simulators.harness import NAMES

from support import real
from support.fakes import ALLOWING, SIM, bare_environment

PRIVATE = {
    "claude": ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_TMPDIR", "ANTHROPIC_BASE_URL", "DISABLE_TELEMETRY"],
    "codex": ["CODEX_HOME"],
    "gemini": ["GEMINI_CLI_HOME", "GOOGLE_GEMINI_BASE_URL", "NO_GCE_CHECK"],
}
KEYS = {"claude": "ANTHROPIC_API_KEY", "codex": "OPENAI_API_KEY", "gemini": "GEMINI_API_KEY"}


@pytest.fixture
def harness(sim_provider, tmp_path, monkeypatch):
    """Its real CLIs print their environment."""
    (folder := tmp_path / "it's here").mkdir()
    for cli in NAMES:
        (folder / cli).write_text("#!/bin/sh\nexec /usr/bin/env\n")
        (folder / cli).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    with Harness(sim_provider, real=True) as harness:
        yield harness


def seen_by(program, env):
    printed = subprocess.run([program], env=env, capture_output=True, text=True, check=True).stdout
    return dict(line.partition("=")[::2] for line in printed.splitlines())


@pytest.mark.parametrize("cli", NAMES)
def test_what_keeps_a_cli_private_comes_back(harness, cli):
    usual, names = harness.env, [*PRIVATE[cli], KEYS[cli]]
    wanted = [usual[name] for name in names]
    unset = seen_by(cli, {name: value for name, value in usual.items() if name not in names})
    assert list(map(unset.get, names)) == [*wanted[:-1], None]
    assert list(map(seen_by(cli, {"PATH": usual["PATH"]}).get, names)) == wanted
    assert seen_by(cli, usual | {names[0]: "/chosen"})[names[0]] == "/chosen"


def test_the_path_of_a_real_cli_is_its_own_and_a_run_is_private_all_the_same(harness):
    assert harness.path("codex") == shutil.which("codex")
    assert f"CODEX_HOME={harness.home}/.codex\n" in harness.run("codex", env={"CODEX_HOME": None}).stdout


def test_gemini_may_ask_for_trust_and_restart(harness):
    seen = seen_by("gemini", {name: value for name, value in harness.env.items() if "TRUST" not in name})
    assert not {"GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_NO_RELAUNCH"} & set(seen)


def test_each_run_has_a_temporary_folder_of_its_own_for_claude(harness):
    with Harness(harness.provider, real=True) as other:
        for each in (harness, other):
            assert each.env["CLAUDE_CODE_TMPDIR"].startswith(f"{each.home}/")


def test_a_scratch_folder_that_only_seems_to_be_ours_is_passed_over(tmp_path):
    """Another account's, seen from a namespace, has our number and is shut to us."""
    real.require(real.BIN / "claude")
    (tmp_path / "agent-simulators-65534").mkdir(mode=0)
    code = "import sys; from simulators import folders; print(folders._own_folder(sys.argv[1]))"
    assert real.succeed(real.sealed([sys.executable, "-c", code, tmp_path])) == f"{tmp_path}/agent-simulators-65534-1\n"


@pytest.mark.parametrize("cli", ["codex", *(pytest.param(cli, marks=pytest.mark.slow) for cli in ("claude", "gemini"))])
def test_a_real_cli_leaves_the_home_alone_when_its_variables_are_gone(fake, cli):
    real.require(real.BIN / cli)
    launcher = ["sh", "-c", 'exec env -i HOME="$HOME" PATH="$PATH" "$@"', "sh"]
    line = [cli, *ALLOWING[cli], *["--skip-git-repo-check"] * (cli == "codex")]
    command = real.sealed([SIM, "run", "--real", "-s", "echo", "--", *launcher, *line])
    assert real.succeed(command, env=bare_environment(fake.home, real.BIN), cwd=fake.work) == "go\n"
    assert os.listdir(fake.home) == []
