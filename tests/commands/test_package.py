"""The package, installed outside the checkout with only its own dependencies."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.fakes import bare_environment
from support.web import chat, get, tools

CHECKOUT = Path(__file__).parent.parent.parent
A_USERS_TEST = """
def test_it(sim_harness):
    assert sim_harness.run("claude", "-p", "hi").stdout == "Hello from the simulator.\\n"
"""


def wheel(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    return f"{next(folder.glob('*.whl'))}"


def git_url(folder):
    return f"git+{CHECKOUT.as_uri()}"


def pip(python, requirement):
    return [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile", requirement]


def uv(python, requirement):
    return [sys.executable, "-m", "uv", "pip", "install", "--python", python, "--quiet", "--no-cache", requirement]


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("source", "installer"),
    [
        (wheel, uv),
        *(pytest.param(*way, marks=pytest.mark.slow) for way in [(wheel, pip), (git_url, pip), (git_url, uv)]),
    ],
)
def test_it_runs_the_demo_the_provider_and_the_plugin(tmp_path, source, installer):
    # The space makes the shims take their other way of naming the interpreter.
    programs = tmp_path / "an env" / "bin"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
    subprocess.run(installer(programs / "python", source(tmp_path)), check=True)
    assert not {"claude", "codex", "gemini", "pytest"} & {path.name for path in programs.iterdir()}
    assert list(programs.parent.glob("lib/*/site-packages/simulators/py.typed"))
    assert [path.name for path in programs.parent.glob("lib/*/site-packages/simulators/bundled/fixtures/*")] == [
        "hooks"
    ]
    assert not [*programs.parent.glob("lib/*/site-packages/mcp"), *programs.parent.glob("lib/*/site-packages/uvicorn")]

    def run(program, *args):
        return subprocess.check_output([programs / program, *args], **outside)

    outside = {"cwd": tmp_path, "env": bare_environment(tmp_path), "text": True}
    assert "the call is denied" in run("sim", "demo")
    assert "Wrote mine.yaml" in run("sim", "new", "mine")
    assert '"hook_event_name": "Stop"' in run("sim", "hook", "claude", "Stop")
    plugins = Path(run("sim", "show", "--plugins", "stop-hook-loop").strip())
    assert (plugins / "loop" / ".claude-plugin" / "plugin.json").resolve(strict=True).is_relative_to(tmp_path)
    command = [programs / "sim", "provider", "--scenario", "tool-loop", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **outside) as server:
        try:
            url = server.stdout.readline().split()[-1]
            answer, page = chat(url, tools=tools("look")), get(f"{url}/_sim/")
        finally:
            server.terminate()
    assert answer.json["choices"][0]["message"]["tool_calls"][0]["function"]["name"] == "look"
    assert (page.status, b"<title>" in page.content) == (200, True)

    subprocess.run(installer(programs / "python", "pytest"), check=True)
    (tmp_path / "test_mine.py").write_text(A_USERS_TEST)
    assert "1 passed" in run("pytest", "test_mine.py")
