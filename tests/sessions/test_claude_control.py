"""The fake claude's control protocol and terminal, where recordings of the real one cannot reach."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

TWO_WAY = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
BYPASS = "--dangerously-skip-permissions"
ASK = ["--permission-prompt-tool", "stdio"]
# It says who it is through a named pipe, and then stays.
LINGERING = "echo $$ > pid; exec sleep 600"


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def request(subtype, **fields):
    return {"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **fields}}


def lines(*frames):
    return "".join(json.dumps(frame) + "\n" for frame in frames)


def results(stdout):
    events = map(json.loads, stdout.splitlines())
    return [event.get("result", event.get("terminal_reason")) for event in events if event["type"] == "result"]


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


class Host:
    def __init__(self, fake, scenario, *argv):
        os.mkfifo(fake.work / "pid")
        self._fake = fake
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        env = fake.environment(scenario, {"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": 1})
        self.cli = subprocess.Popen([fake.shims / "claude", *TWO_WAY, *argv], env=env, cwd=fake.work, **pipes)

    def send(self, *frames):
        self.cli.stdin.write(lines(*frames))
        self.cli.stdin.flush()

    def until(self, **wanted):
        return next(event for event in map(json.loads, self.cli.stdout) if wanted.items() <= event.items())

    def lingering_pid(self):
        return int((self._fake.work / "pid").read_text())


@pytest.fixture
def start(fake):
    hosts = []
    yield lambda *args: hosts.append(Host(fake, *args)) or hosts[-1]
    for host in hosts:
        with host.cli:
            host.cli.terminate()


def test_lines_that_come_together_steer_and_queue_alike_on_every_run(fake):
    fake.write({"scenario.json": {"rules": [{"when": {"user": "one"}, "shell": "true"}, {"say": "{{ user }}"}]}})
    stdin = lines(request("initialize"), user("one"), user("two"), user("three", priority="later"))
    outputs = []
    for _ in range(2):
        run = fake.run("claude", *TWO_WAY, scenario=fake.root / "scenario.json", stdin=stdin)
        outputs.append(run.stdout.splitlines()[1:])
        (fake.home / ".claude" / ".sim-runs").unlink()
    assert results(run.stdout) == ["two", "three"]
    assert outputs[0] == outputs[1]


def test_an_interrupt_that_comes_with_its_message_ends_that_turn_only(fake):
    stdin = lines(user("one"), request("interrupt"), user("two"))
    assert results(fake.run("claude", *TWO_WAY, scenario="echo", stdin=stdin).stdout)[0] == "aborted_streaming"
    assert [entry["user"] for entry in fake.journal("request")] == ["two"]


def test_an_interrupt_ends_the_running_command(start):
    host = start({"execute": True, "steps": [{"shell": LINGERING}]}, BYPASS)
    host.send(user("go"))
    pid = host.lingering_pid()
    host.send(request("interrupt"))
    assert host.until(type="result")["terminal_reason"] == "aborted_tools"
    assert not is_alive(pid)


@pytest.mark.parametrize(
    ("end", "status"),
    [
        (lambda host: host.send(None), 1),
        (lambda host: host.send(request("end_session")), 1),
        (lambda host: host.cli.send_signal(signal.SIGTERM), 143),
        (lambda host: host.cli.send_signal(signal.SIGINT), 0),
        pytest.param(lambda host: (host.cli.stdin.close(), host.cli.stdout.close()), 1, marks=pytest.mark.slow),
    ],
    ids=["bad-line", "end-session", "sigterm", "sigint", "host-vanishes"],
)
def test_no_process_is_left_behind(start, end, status):
    host = start({"execute": True, "steps": [{"shell": LINGERING}]}, BYPASS)
    host.send(user("go"))
    pid = host.lingering_pid()
    end(host)
    assert "Traceback" not in host.cli.stderr.read()
    assert (host.cli.wait(), is_alive(pid)) == (status, False)


def test_the_turn_of_a_vanished_host_is_finished(start, fake):
    host = start({"execute": True, "steps": [{"shell": "cat pid"}, {"shell": "touch later"}, {"say": "x"}]}, BYPASS)
    host.send(user("go"))
    with open(fake.work / "pid", "w"):
        host.cli.stdin.close()
        host.cli.stdout.close()
    assert (host.cli.wait(), (fake.work / "later").exists()) == (0, True)


def test_a_background_command_outlives_its_turn_until_it_ends_or_is_stopped(start, fake):
    calls = [{"name": "Bash", "args": {"command": text, "run_in_background": True}} for text in (LINGERING, "cat go")]
    heard = {"when": {"text": "<task-notification>"}, "say": "Heard."}
    os.mkfifo(fake.work / "go")
    host = start({"execute": True, "rules": [heard], "steps": [{"call": calls}, {"say": "Started."}]}, BYPASS)
    host.send(user("go"))
    task_id, pid = host.until(subtype="task_started")["task_id"], host.lingering_pid()
    host.until(state="idle")
    host.send(request("stop_task", task_id=task_id))
    assert (host.until(subtype="task_notification")["status"], is_alive(pid)) == ("stopped", False)
    (fake.work / "go").write_text("now")
    assert host.until(type="result")["result"] == "Heard."


def test_callbacks_and_approvals_are_in_the_journal(start, fake):
    host = start({"steps": [{"shell": "touch a"}, {"say": "x"}]}, *ASK)
    host.send(request("initialize", hooks={"PreToolUse": [{"hookCallbackIds": ["h"]}]}), user("go"))
    for answer in ({"continue": True}, {"behavior": "deny", "message": "no"}):
        response = {"subtype": "success", "request_id": host.until(type="control_request")["request_id"]}
        host.send({"type": "control_response", "response": {**response, "response": answer}})
    host.until(type="result")
    assert [(hook["command"], hook["stdout"]) for hook in fake.journal("hook")] == [("callback", '{"continue":true}')]
    assert [tool["denied_by"] for tool in fake.journal("tool")] == ["host"]


@pytest.mark.parametrize("after", ["control_response", "result"])
def test_a_scripted_crash_strikes_on_either_thread(fake, after):
    scenario = {"say": "x", "harness": {"faults": [{"crash": "SIGTERM", "after": after}]}}
    run = fake.run("claude", *TWO_WAY, scenario=scenario, stdin=lines(request("initialize"), user("go")))
    assert (run.returncode, json.loads(run.stdout.splitlines()[-1])["type"]) == (-signal.SIGTERM, after)


def test_no_field_of_the_wrong_type_breaks_the_session(fake):
    subtypes = """initialize interrupt cancel_async_message set_model set_permission_mode apply_flag_settings
        rename_session seed_read_state stop_task rewind_files mcp_toggle mcp_reconnect mcp_set_servers mcp_status
        get_context_usage reload_skills""".split()  # noqa: SIM905
    keys = """hooks agents systemPrompt jsonSchema title message_uuid model mode settings path task_id serverName
        enabled servers sdkMcpServerConfigs""".split()  # noqa: SIM905
    values = [None, 7, "x", [7], {"x": 7}, {"x": [7]}, {"model": 7, "permissions": {"allow": 7}}]
    requests = [request(subtype, **dict.fromkeys(keys, value)) for subtype in subtypes for value in values]
    requests += [request("initialize", **{key: value}) for key in keys for value in values]
    run = fake.run(
        "claude", *TWO_WAY, scenario={"say": "Fine."}, stdin=lines(*requests, user("go", uuid=7, priority=[]))
    )
    assert (run.stdout.count('"type":"control_response"'), "Traceback" in run.stderr) == (len(requests), False)
    assert results(run.stdout) == ["Fine."]


def test_a_single_prompt_loads_nothing_of_the_two_way_modes(fake):
    command = [sys.executable, "-X", "importtime", fake.shims / "claude", "-p", "go"]
    run = subprocess.run(command, env=fake.environment(), cwd=fake.work, input="", capture_output=True, text=True)
    assert "harness.claude.session" in run.stderr
    assert ("claude.control" in run.stderr, "terminal" in run.stderr) == (False, False)


def test_the_terminal_fires_the_hooks_that_the_real_one_does(fake):
    events = "SessionStart UserPromptSubmit PermissionRequest PostToolUse Stop PreCompact PostCompact SessionEnd"
    hook = [{"hooks": [{"type": "command", "command": "true"}]}]
    fake.write({"work/.claude/settings.json": {"hooks": dict.fromkeys(events.split(), hook)}})
    env = fake.environment({"steps": [{"shell": "touch a"}, {"say": "Done."}]})
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([fake.shims / "claude", "go"], env=env, cwd=fake.work, **streams) as cli:
        os.close(theirs)
        for keys in ("y", "again\r", "n", "/compact\r", "/clear\r", "/exit\r"):
            screen = b""
            while not screen.endswith(b"[y/n] " if keys in "yn" else b"\n> "):
                screen += os.read(ours, 4096)
            os.write(ours, keys.encode())
        assert cli.wait() == 0
    os.close(ours)
    fired = [
        (hook["event"], hook["payload"].get("source", hook["payload"].get("reason"))) for hook in fake.journal("hook")
    ]
    assert [" ".join(filter(None, pair)) for pair in fired] == [
        *("SessionStart startup", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop"),
        *("UserPromptSubmit", "PermissionRequest"),
        *("PreCompact", "SessionStart compact", "PostCompact"),
        *("SessionEnd clear", "SessionStart clear", "SessionEnd prompt_input_exit"),
    ]
