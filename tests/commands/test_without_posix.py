"""The provider's half, with what only POSIX has taken away."""

import subprocess
import sys

import pytest

from support.fakes import bare_environment
from support.web import chat, said

# The libraries come first, because they choose their ways by `os.name`, which cannot be taken away.
WITHOUT_POSIX = """
import asyncio, getpass, os, select, signal, subprocess, sys
import aiohttp.web, click, pytest
sys.modules.update(dict.fromkeys(["fcntl", "termios", "pwd", "grp", "pty", "tty", "resource"]))
del os.getuid, os.geteuid, os.killpg, os.fork, select.poll
del signal.SIGHUP, signal.SIGKILL, signal.SIGALRM, signal.SIGQUIT
"""
SIM = [sys.executable, "-c", f"{WITHOUT_POSIX}\nfrom simulators.cli import main\nmain()"]
A_USERS_TEST = """
import http.client, json, urllib.request, pytest

@pytest.mark.scenario({"say": "a b c", "fail": {"kind": "disconnect", "after": 1}})
def test_it(sim_provider):
    body = json.dumps({"model": "m", "stream": True, "messages": [{"role": "user", "content": "hi"}]}).encode()
    with pytest.raises(http.client.IncompleteRead):
        urllib.request.urlopen(sim_provider.url + "/v1/chat/completions", body).read()
    assert sim_provider.requests[0].outcome == "cut"
"""


@pytest.fixture
def outside(tmp_path):
    return {"cwd": tmp_path, "env": bare_environment(tmp_path) | {"TMPDIR": str(tmp_path)}, "text": True}


def test_help_and_check(outside):
    assert "provider" in subprocess.check_output([*SIM, "--help"], **outside)
    assert subprocess.check_output([*SIM, "check", "tool-once"], **outside).startswith("ok")


def test_the_provider(outside, tmp_path):
    command = [*SIM, "provider", "--port", "0", "--journal", "j.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **outside) as server:
        try:
            assert said(chat(server.stdout.readline().split()[-1])) == "Hello from the simulator."
        finally:
            server.terminate()
    assert (server.returncode, len((tmp_path / "j.jsonl").read_text().splitlines())) == (0, 1)


def test_the_fixture(outside, tmp_path):
    (tmp_path / "test_mine.py").write_text(A_USERS_TEST)
    run = f"{WITHOUT_POSIX}\npytest.main(['-p', 'simulators.testing.plugin', '--disable-plugin-autoload'])"
    assert "1 passed" in subprocess.check_output([sys.executable, "-c", run], **outside)
