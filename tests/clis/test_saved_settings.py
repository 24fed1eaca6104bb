"""Settings files as people save them. Each fake reads, passes over or refuses just what its real CLI does."""

import subprocess
import sys

import pytest

from simulators.harness import NAMES

from support import real
from support.fakes import ALLOWING, HOOKS, SIM, bare_environment

FILES = {
    "claude": [".claude/settings.json"],
    "codex": [".codex/hooks.json", ".codex/config.toml"],
    "gemini": [".gemini/settings.json"],
}
FORMS = {
    "crlf-and-tabs": r"text.replace('  ', '\t').replace('\n', '\r\n').encode()",
    "bom": "text.encode('utf-8-sig')",
    "utf-16": "text.encode('utf-16')",
    "comment": r"(('#' if name.endswith('toml') else '//') + ' mine\n' + text).encode()",
    "cp1252": "text.encode('cp1252')",
}
# Inside `sim run`: add a hook, save one file in another form, and become the CLI.
RESAVE = """
import os, sys
from simulators.harness import setup
cli, event, name, form, *argv = sys.argv[1:]
home = os.path.dirname(os.environ["CODEX_HOME"])
setup.of(cli).add_hook(home, event, "touch hooked # é", None, None)
text = open(os.path.join(home, name), encoding="utf-8").read() + "# é\\n" * name.endswith("toml")
with open(os.path.join(home, name), "wb") as file:
    file.write(eval(form))
os.execvp(cli, [cli, *argv])
"""
NOT_READ = {
    ".claude/settings.json": {"comment": "passed over"},
    ".codex/hooks.json": dict.fromkeys(("bom", "utf-16", "comment", "cp1252"), "passed over"),
    ".codex/config.toml": {"utf-16": "exit 1", "cp1252": "exit 1"},
    ".gemini/settings.json": {"bom": "exit 52", "utf-16": "exit 52"},
}


@pytest.mark.parametrize("way", ["fake", pytest.param("real", marks=pytest.mark.slow)])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("cli", "name"), [(cli, name) for cli in NAMES for name in FILES[cli]])
def test_a_saved_file_is_read_passed_over_or_refused(fake, cli, name, form, way):
    if way == "real" and (reason := real.obstacle(real.BIN / cli)):
        pytest.skip(reason)
    subprocess.run(["git", "init", "-q", fake.work], check=True)
    inner = [sys.executable, "-c", RESAVE, cli, HOOKS[cli][2], name, FORMS[form], *ALLOWING[cli]]
    command = real.sealed([SIM, "run", "--real", "--", *inner]) if way == "real" else [SIM, "run", "--", *inner]
    env = bare_environment(fake.home, *[real.BIN] * (way == "real"))
    done = subprocess.run(command, env=env, cwd=fake.work, input=b"", capture_output=True)
    assert b"Traceback" not in done.stderr
    outcome = (
        f"exit {done.returncode}" if done.returncode else "read" if (fake.work / "hooked").exists() else "passed over"
    )
    assert outcome == NOT_READ[name].get(form, "read")
    assert outcome == "read" or name.encode() in done.stderr
