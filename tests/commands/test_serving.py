"""`sim provider` as a process: its log, its limits under a cap on memory and time, its token, and Ctrl-C."""

import gzip
import json
import os
import pty
import re
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import real
from support.fakes import SIM, bare_environment
from support.web import call, chat, get, opened, post, said, smallest, user

MB = 2**20
ESCAPES = "\x1b[2J\x9b\x07\r\n\u202e"


def serve(sim, *options, **env):
    server = sim.start("provider", "--port", "0", *options, **env)
    return server, re.search(r"http://[\d.:]+", server.stdout.readline())[0]


def test_the_log_is_one_plain_line_for_each_request_whatever_it_holds(sim):
    server, url = serve(sim, "--scenario", "echo")
    assert post(f"{url}/_sim/scopes/default/journal", {"type": "hook"}).status == 200
    chat(url, "hi")
    chat(url, ESCAPES, model=ESCAPES)
    post(f"{url}/v1/messages", {"model": "m", "messages": [{"role": ESCAPES, "content": "x"}]})
    get(f"{url}/v1/responses/%1b%5b2J%0a")
    lines = [server.stdout.readline().removesuffix("\n") for _ in range(4)]
    story = 'openai-chat m: turn 1 step 1, user "hi" -> [default] say "hi"'
    assert re.fullmatch(rf"\d\d:\d\d:\d\d 200 +\d+ ms {re.escape(story)}", lines[0])
    assert [line.split()[1] for line in lines] == ["200", "200", "400", "404"]
    assert all(line.isprintable() for line in lines)
    server.terminate()
    assert server.communicate() == ("", "")


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_at_a_terminal_it_has_colour_and_points_to_the_inspector(tmp_path, env, coloured):
    screen, terminal = pty.openpty()
    env = {**bare_environment(tmp_path), "TERM": "xterm", **env}
    with (
        open(screen) as lines,
        subprocess.Popen([SIM, "provider", "--port=0"], env=env, stdout=terminal, stderr=terminal) as server,
    ):
        try:
            url = re.search(r"http://[\d.:]+", lines.readline())[0]
            assert f"{url}/_sim/" in lines.readline()
            chat(url)
            assert ("\x1b[32m200" in (line := lines.readline()), "\x1b" in line) == (coloured, coloured)
        finally:
            server.kill()
            os.close(terminal)


def test_ctrl_c_ends_it_whatever_is_open_and_the_journal_has_everything(sim, tmp_path):
    rules = [
        {"when": {"model": "held"}, "say": "a b", "hold": "g"},
        {"when": {"model": "stalled"}, "say": "a b", "fail": {"kind": "stall", "after": 1}},
        {"when": {"model": "paced"}, "say": "a b", "pace": {"chunk": "3600s"}},
        {"say": "done"},
    ]
    (tmp_path / "s.json").write_text(json.dumps({"rules": rules}))
    server, url = serve(sim, "--scenario", "s.json", "--journal", "j.jsonl", "--json")
    with ExitStack() as stack:
        for model in ("held", "stalled", "paced"):
            path, body = smallest("chat", stream=True, model=model)
            stack.enter_context(opened("POST", url + path, body)).readline()
        # Nobody reads the log, so these fill its pipe.
        for _ in range(10):
            chat(url, "word " * 4000)
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    entries = [json.loads(line) for line in (tmp_path / "j.jsonl").read_text().splitlines()]
    outcomes = [entry["outcome"] for entry in sorted(entries, key=lambda entry: entry["serial"])]
    assert (outcomes, server.stderr.read()) == (["cancelled"] * 3 + ["complete"] * 10, "")


@pytest.fixture
def capped(sim):
    """A server that dies if it takes more than 1 GB of data or a minute of the processor."""
    server, url = serve(sim, "--scenario", "echo", "--quiet")
    resource.prlimit(server.pid, resource.RLIMIT_DATA, (1024 * MB, 1024 * MB))
    resource.prlimit(server.pid, resource.RLIMIT_CPU, (60, 60))
    yield url
    assert said(chat(url, "still there")) == "still there"
    server.terminate()
    assert server.communicate() == ("", "")


def padded(padding):
    return b'{"model": "m", "messages": [{"role": "user", "content": "hi"}], "padding": %b}' % padding


def test_a_body_is_taken_up_to_its_limits_and_refused_past_them(capped):
    url, too_large = f"{capped}/v1/chat/completions", padded(b'"%b"' % (b"x" * 64 * MB))
    for padding in (b'"%b"' % (b"[,{" * 21 * MB), b"[%b0]" % (b"0," * 999_000), b"[" * 1000 + b"]" * 1000):
        assert said(post(url, padded(padding))) == "hi"
    for body, headers, status, words in (
        (too_large, {}, 413, "larger than 64 MB"),
        (gzip.compress(too_large, 1), {"content-encoding": "gzip"}, 413, "larger than 64 MB"),
        (b"not gzip", {"content-encoding": "gzip"}, 400, "cannot be read"),
        (padded(b"[%b0]" % (b"[]," * 20 * MB)), {}, 413, "more than 1000000 JSON values"),
        (padded(b"[%b0]" % (b'"",' * 20 * MB)), {}, 413, "more than 1000000 JSON values"),
        (b'"' + b'\\",' * 2 * MB, {}, 400, "not valid JSON"),
        (padded(b"[" * 1025 + b"]" * 1025), {}, 400, "more than 1024 levels"),
    ):
        answer = post(url, body, headers)
        assert (answer.status, words in answer.message) == (status, True), answer.message


def test_a_reply_of_very_many_words_has_the_rest_in_one_chunk(capped):
    text = "a " * 10 * MB
    chunks = [
        choice["delta"].get("content") or ""
        for event in chat(capped, text, stream=True).events
        for choice in event["choices"]
    ]
    assert ("".join(chunks) == text, sum(map(bool, chunks))) == (True, 100_001)


def test_a_template_cannot_make_more_than_the_limit(capped):
    for reply in (
        "{{ 'x' * 10 ** 12 }}",
        "{{ [user] * 10 ** 10 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ user.ljust(10 ** 12) }}",
        "{{ user | center(10 ** 12) }}",
        "{% for a in range(99999) %}{% for b in range(99999) %}{{ user }}{% endfor %}{% endfor %}",
        ["{{ user }}"] * 2000,
    ):
        answer = chat(call("PUT", f"{capped}/_sim/scopes/big", {"say": reply}).json["url"], "x" * MB)
        assert (answer.status, "limit" in answer.message) == (400, True), (reply, answer.message)


@pytest.mark.slow
def test_the_number_of_scopes_is_limited_until_one_is_deleted(capped):
    def put(name):
        return call("PUT", f"{capped}/_sim/scopes/{name}", {"say": "OK"}).status

    assert {put(number) for number in range(9999)} == {200}
    assert put("one-more") == 429
    call("DELETE", f"{capped}/_sim/scopes/0")
    assert put("one-more") == 200


@pytest.mark.parametrize("count", [1, pytest.param(40, marks=pytest.mark.slow)])
def test_a_full_journal_keeps_each_record_but_not_its_body(capped, count):
    for _ in range(count):
        post(f"{capped}/v1/chat/completions", padded(b'"%b"' % (b"x" * 33 * MB)))
    chat(capped)
    *old, new = get(f"{capped}/_sim/scopes/default/journal").json["entries"]
    assert [(entry["user"], entry["shortened"], entry["body"]) for entry in old] == [("hi", True, None)] * count
    assert new["body"]["messages"] == [user("hi")]


def test_a_token_that_is_set_guards_the_control_routes_and_the_upstreams_key(sim, sim_provider, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps({"say": "open", "provider": {"upstream": sim_provider.url}}))
    _, url = serve(sim, "--scenario", "s.json", "--compat", "langbot", "--quiet", SIM_TOKEN="open-sesame")
    for token, status in (("", 401), ("open-sesam\xe9", 401), ("open-sesame", 200)):
        headers = {"authorization": f"Bearer {token}"}
        assert get(f"{url}/_sim/scopes", headers).status == status
        assert post(f"{url}/__qa/reset", {}, headers).status == status
        assert chat(f"{url}/passthrough", headers=headers).status == status
    assert (said(chat(url)), len(sim_provider.requests)) == ("open", 1)


def test_a_fake_reports_to_a_server_that_has_a_token(sim, fake):
    _, url = serve(sim, "--quiet", SIM_TOKEN="open-sesame")
    scope = f"{url}/_sim/scopes/default"
    env = {"SIM_SCOPE": scope, "ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
    assert "set SIM_TOKEN" in fake.run("claude", "-p", "hi", env=env).stderr
    assert fake.run("claude", "-p", "hi", env=env | {"SIM_TOKEN": "open-sesame"}).returncode == 0
    entries = get(f"{scope}/journal", {"authorization": "Bearer open-sesame"}).json["entries"]
    assert {"start", "request", "exit"} <= {entry["type"] for entry in entries}
    assert "open-sesame" not in json.dumps(entries)


BEYOND_LOOPBACK = """
import json, subprocess, sys
from support.web import get

with subprocess.Popen([sys.argv[1], "provider", "--host", "0.0.0.0", "--json", "-q"], stdout=subprocess.PIPE) as server:
    try:
        ready = json.loads(server.stdout.readline())
        for headers in ({}, {"authorization": "Bearer " + ready["token"]}):
            print(get(ready["url"] + "/_sim/scopes", headers).status)
    finally:
        server.kill()
"""


def test_beyond_loopback_there_is_always_a_token(tmp_path):
    if reason := real.obstacle(Path(SIM)):
        pytest.skip(reason)
    command = real.sealed([sys.executable, "-c", BEYOND_LOOPBACK, SIM])
    done = subprocess.run(command, env=bare_environment(tmp_path), cwd=real.FOLDER.parent, capture_output=True)
    assert done.stdout.split() == [b"401", b"200"], done.stderr
