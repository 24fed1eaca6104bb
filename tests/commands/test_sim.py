"""The `sim` command, as a shell runs it."""

import json
import os
import select
import signal
import socket
import subprocess
import sys

import pytest

from support.fakes import SIM, bare_environment
from support.web import chat, said


def test_demo(sim):
    done = sim("demo")
    assert done.returncode == 0
    for words in (
        "round 3: the model calls get_weather",
        "then an error event",
        "the call is denied",
        "still exists: True",
        "1:truncate:middle wrong: it gave 'Hello from'",
    ):
        assert words in done.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_provider_announces_itself_logs_and_stops(sim, tmp_path, stop):
    server = sim.start("provider", "--scenario", "echo", "--port", "0", "--json", "--journal", "j.jsonl")
    ready = json.loads(server.stdout.readline())
    assert ready["pid"] == server.pid
    chat(ready["url"], "red\x1b[31m\nsk-" + "a" * 30)
    said_back = '"red\\u001b[31m\\n[redacted]"'
    assert json.loads(server.stdout.readline())["user"] == json.loads(said_back)
    [entry] = map(json.loads, (tmp_path / "j.jsonl").read_text().splitlines())
    assert (entry["version"], entry["type"], entry["outcome"], entry["user"]) == (
        1,
        "request",
        "complete",
        json.loads(said_back),
    )
    server.send_signal(stop)
    assert (server.communicate(), server.returncode) == (("", ""), 0)


def test_the_seed_changes_the_bytes_and_the_process_does_not(sim, tmp_path):
    schema = {"properties": {"a": {"type": "string", "pattern": r"^[^a-z]{9}\W$"}, "b": {}}}
    wanted = {"type": "json_schema", "json_schema": {"schema": schema}}
    servers = [sim.start("provider", "-s", "structured", "--port", "0", "--quiet", "--seed", seed) for seed in "112"]
    one, same, other = (chat(s.stdout.readline().split()[-1], response_format=wanted) for s in servers)
    assert one == same
    assert said(one) != said(other)


def test_watch_reloads_and_keeps_the_last_good_scenario(sim, tmp_path):
    (tmp_path / "main.yaml").write_text("include: part.yaml")
    (part := tmp_path / "part.yaml").write_text("say: one")
    server = sim.start("provider", "--scenario", "main.yaml", "--port", "0", "--watch")
    url = server.stdout.readline().split()[-1]
    for text, news, answer in (
        ("say: second", "Reloaded", "second"),
        ("sey: x", "last good", "second"),
        ("say: 3rd", "Reloaded", "3rd"),
    ):
        part.write_text(text)
        assert any(news in line for line in server.stderr)
        assert said(chat(url)) == answer


def test_a_port_in_use(sim):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = sim("provider", "--port", str(taken.getsockname()[1]))
    assert (done.returncode, "is already in use" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["provider", "--scenario", "tool-lop"], "Did you mean 'tool-loop'?"),
        (["provider", "--port", "0", "--journal", "no/where"], "cannot write the journal"),
        (["run", "--scenario", "no.yaml", "--", "true"], "there is no scenario file"),
        (["run", "--", "no-such-program"], "cannot run no-such-program"),
        (["shims", "d", "--scenario", "/dev/stdin"], "is no regular file"),
        (["hok"], "Did you mean 'hook'?"),
        (["show", "qqq"], "`sim list` shows them."),
        (["show", "say: hi"], "own text must be in a file"),
        (["shims", "/dev/null/x"], "Error: '/dev/null/x': Not a directory"),
        (["record", "--upstream", "localhost", "-o", "r.yaml"], "--upstream: expected an http://"),
        (["record", "--upstream", "http://127.0.0.1:9", "-o", "no/r.yaml"], "the folder of no/r.yaml is missing"),
        (["show", "ecko"], "Did you mean 'echo'?"),
        (["shims", "d", "--scenario", "echo", "--name", "amp"], "harness.raw"),
        (["env", "--url", "localhost"], "not an http:// or https:// URL"),
    ],
)
def test_bad_input_gets_a_clear_message(sim, args, words):
    done = sim(*args)
    assert done.returncode != 0
    assert words in done.stderr


@pytest.mark.parametrize(
    ("line", "status", "output"),
    [
        ("$SIM redact - <&-", 0, ""),
        ("$SIM hook claude Stop >&-", 0, ""),
        ("PYTHONIOENCODING=latin-1 $SIM hook claude Stop -- echo 日 | tail -1", 0, "  stdout: \\u65e5\n"),
        ("$SIM --help >/dev/full", 1, "Error: No space left on device\n"),
        ("$SIM list >/dev/full", 1, "Error: No space left on device\n"),
        ("$SIM check nothing >/dev/null 2>/dev/full", 1, ""),
        ("mkdir d; cd d; rmdir ../d; $SIM run claude", 1, "Error: the current folder has been deleted\n"),
        ("mkdir d; cd d; rmdir ../d; $SIM hook claude Stop", 1, "Error: the current folder has been deleted\n"),
    ],
)
def test_odd_surroundings(tmp_path, line, status, output):
    env = {**bare_environment(tmp_path), "SIM": str(SIM)}
    done = subprocess.run(line, shell=True, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (status, output)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_hook_does_not_outlive_sim(sim, tmp_path, stop):
    os.mkfifo(tmp_path / "alive")
    firing = sim.start("hook", "claude", "Stop", "--", "read -r payload; exec sleep 60 >alive")
    with open(tmp_path / "alive") as alive:
        firing.send_signal(stop)
        assert firing.wait(30) == 128 + stop
        assert select.select([alive], [], [], 30)[0]


def test_run_points_the_sdks_here_and_replaces_real_keys(sim):
    code = (
        "import os, sys, anthropic; assert 'sk-real' not in str(os.environ); "
        "messages = [dict(role='user', content='ping')]; "
        "reply = anthropic.Anthropic().messages.create(model='m', max_tokens=9, messages=messages); "
        "print(reply.content[0].text, os.environ['MY_OWN'], os.environ['ANTHROPIC_MODEL']); sys.exit(5)"
    )
    keys = [
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "GOOGLE_API_KEY",
        "AWS_BEARER_TOKEN_BEDROCK",
    ]
    done = sim(
        "run",
        "-s",
        "echo",
        "--",
        sys.executable,
        "-c",
        code,
        MY_OWN="kept",
        ANTHROPIC_MODEL="too",
        **dict.fromkeys(keys, "sk-real"),
    )
    assert (done.returncode, done.stdout) == (5, "ping kept too\n")


def test_a_miss_fails_the_run_and_is_reported_once(sim, tmp_path):
    (tmp_path / "s.yaml").write_text("rules: [{when: {user: bye}, say: x}]")
    command = ["--", "sh", "-c", "claude -p hi >/dev/null; true"]
    done = sim("run", "-s", "s.yaml", *command)
    assert (done.returncode, done.stderr.count('user: got "hi"')) == (1, 1)
    assert sim("run", "-s", "s.yaml", "--allow-misses", *command).returncode == 0


SCOPES_COME_AND_GO = """
import json, os, urllib.error, urllib.request

def call(method, path, body=None):
    request = urllib.request.Request(os.environ["ANTHROPIC_BASE_URL"] + path, json.dumps(body).encode(), method=method)
    try:
        return urllib.request.urlopen(request)
    except urllib.error.HTTPError:
        pass

def ask(base, text):
    body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": text}]}
    return call("POST", f"{base}/v1/chat/completions", body)

ask("", "before a reset")
call("POST", "/_sim/scopes/default/reset")
call("PUT", "/_sim/scopes/own", {"unexpected": "{{ user }}"})
ask("/scopes/own", "in a deleted scope")
call("DELETE", "/_sim/scopes/own")
held = ask("", "held to the end")
"""


def test_run_keeps_the_records_and_misses_of_scopes_that_are_reset_or_deleted(sim, tmp_path):
    (tmp_path / "s.yaml").write_text("rules: [{when: {user: held}, say: on and on, hold: never}]")
    done = sim("run", "-s", "s.yaml", "--journal", "j.jsonl", "--", sys.executable, "-c", SCOPES_COME_AND_GO)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 2)
    records = map(json.loads, (tmp_path / "j.jsonl").read_text().splitlines())
    assert [(record["scope"], record["user"]) for record in records] == [
        ("default", "before a reset"),
        ("own", "in a deleted scope"),
        ("default", "held to the end"),
    ]


def test_two_runs_print_the_same_bytes(sim):
    first, second = (sim("run", "-s", "tool-once", "--", "codex", "exec", "--json", "hi") for _ in range(2))
    assert (first.returncode, first.stdout) == (0, second.stdout)


@pytest.mark.parametrize(
    ("ending", "stop", "status"),
    [
        ("true", None, 0),
        *(("exec sleep 600", stop, 128 + stop) for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT)),
    ],
)
def test_run_stops_all_that_was_started(sim, ending, stop, status):
    detach = "import os, time; os.setsid(); print(flush=True); time.sleep(600)"
    script = (
        f'mkfifo ready; sleep 600 & {sys.executable} -c "{detach}" >ready & read line <ready; echo started; {ending}'
    )
    run = sim.start("run", "--", "sh", "-c", script)
    assert run.stdout.readline() == "started\n"
    if stop:
        run.send_signal(stop)
    assert run.wait(30) == status
    # Each of them has our stderr, so it ends only when all are gone.
    assert select.select([run.stderr], [], [], 30)[0]
    assert os.read(run.stderr.fileno(), 100) == b""


def test_shims_work_with_an_emptied_environment_and_spare_real_programs(sim, tmp_path):
    (tmp_path / "my scenario.yaml").write_text("say: Baked in.")
    assert sim("shims", "the shims", "--scenario", "my scenario.yaml").returncode == 0
    for command in (["claude", "-p"], ["codex", "exec"], ["gemini", "-p"]):
        done = subprocess.run(
            [tmp_path / "the shims" / command[0], command[1], "hi"],
            env={},
            cwd="/",
            capture_output=True,
            text=True,
            input="",
        )
        assert done.stdout == "Baked in.\n"
    assert sim("shims", "the shims").returncode == 0
    (tmp_path / "the shims" / "codex").write_text("the real thing")
    assert "is not one of ours" in sim("shims", "the shims").stderr
    assert (tmp_path / "the shims" / "codex").read_text() == "the real thing"


def test_env(sim):
    url = "http://127.0.0.1:9/a'b"
    script = sim("env", "--url", url).stdout + 'printf %s "$OPENAI_BASE_URL"'
    assert subprocess.check_output(["sh", "-c", script], text=True) == f"{url}/v1"
    assert json.loads(sim("env", "--url", url, "--wire", "google", "--json").stdout).keys() == {
        "GEMINI_API_BASE",
        "GOOGLE_GEMINI_BASE_URL",
        "GEMINI_API_KEY",
    }
    before = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "real",
        "ANTHROPIC_AUTH_TOKEN": "real",
        "OPENAI_API_KEY": "real",
    }
    assert sim("env", "--url", url, "--wire", "anthropic", "--diff", **before).stdout.splitlines() == [
        "- ANTHROPIC_API_KEY=[redacted]",
        "+ ANTHROPIC_API_KEY=sim-dummy-key",
        "- ANTHROPIC_AUTH_TOKEN=[redacted]",
        f"+ ANTHROPIC_API_BASE={url}",
        f"+ ANTHROPIC_API_URL={url}",
    ]


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--strict"], 1)])
def test_run_ends_with_the_warnings(sim, options, status):
    done = sim("run", *options, "--", "sh", "-c", "for _ in 1 2; do claude -p hi --chrome; done 2>/dev/null")
    assert (done.returncode, done.stderr) == (status, "sim: warning: The fake claude does not model --chrome\n")


SIGNAL_IN_THE_START = """
import os, signal, subprocess
start = subprocess.Popen.__init__
def signalled(self, *args, **options):
    start(self, *args, **options)
    if os.path.exists("go"):
        open("go").read()
    signal.raise_signal(signal.SIGTERM)
subprocess.Popen.__init__ = signalled
"""


def test_run_passes_on_a_signal_that_comes_while_it_starts_the_command(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SIGNAL_IN_THE_START)
    env = bare_environment(tmp_path) | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([SIM, "run", "--", "sleep", "30"], env=env, cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (128 + signal.SIGTERM, b"")


def test_a_hook_does_not_outlive_a_signal_that_comes_while_it_starts(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SIGNAL_IN_THE_START)
    env = bare_environment(tmp_path) | {"PYTHONPATH": str(tmp_path)}
    os.mkfifo(tmp_path / "alive")
    os.mkfifo(tmp_path / "go")
    command = [SIM, "hook", "claude", "Stop", "--", "exec sleep 60 >alive"]
    with subprocess.Popen(command, env=env, cwd=tmp_path) as firing, open(tmp_path / "alive") as alive:
        (tmp_path / "go").write_text("")
        assert firing.wait(30) == 128 + signal.SIGTERM
        assert select.select([alive], [], [], 30)[0]
