"""The wheel, installed outside the checkout with only its own dependencies."""

import subprocess
import sys
from pathlib import Path

from support.fakes import bare_environment
from support.web import chat, tools

CHECKOUT = Path(__file__).parent.parent.parent


def test_an_installed_wheel_runs_the_demo_and_the_provider(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    # The space makes the shims take their other way of naming the interpreter.
    programs = tmp_path / "an env" / "bin"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", *tmp_path.glob("*.whl")], check=True)
    assert not {"claude", "codex", "gemini", "pytest"} & {path.name for path in programs.iterdir()}
    outside = {"cwd": tmp_path, "env": bare_environment(tmp_path), "text": True}
    assert "the call is denied" in subprocess.check_output([programs / "sim", "demo"], **outside)
    plugins = subprocess.check_output([programs / "sim", "show", "--plugins", "stop-hook-loop"], **outside).strip()
    assert Path(plugins, "loop", ".claude-plugin", "plugin.json").resolve(strict=True).is_relative_to(tmp_path)
    command = [programs / "sim", "provider", "--scenario", "tool-loop", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **outside) as server:
        try:
            answer = chat(server.stdout.readline().split()[-1], tools=tools("look"))
        finally:
            server.terminate()
    assert answer.json["choices"][0]["message"]["tool_calls"][0]["function"]["name"] == "look"
