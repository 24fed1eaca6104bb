"""The fake claude's control protocol and terminal, where recordings of the real one cannot reach."""

import json
import os
import pty
import signal
import subprocess

import pytest

from support.hosts import LINGERING, ClaudeHost, control_request, is_alive, user


def lines(*frames):
    return "".join(json.dumps(frame) + "\n" for frame in frames)


def results(stdout):
    events = map(json.loads, stdout.splitlines())
    return [event.get("result", event.get("terminal_reason")) for event in events if event["type"] == "result"]


@pytest.fixture
def start(host_of):
    return lambda scenario, *flags: host_of("claude", scenario, *flags, CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1)


def test_lines_that_come_together_steer_and_queue_alike_on_every_run(fake):
    fake.write({"scenario.json": {"rules": [{"when": {"user": "one"}, "shell": "true"}, {"say": "{{ user }}"}]}})
    stdin = lines(control_request("initialize"), user("one"), user("two"), user("three", priority="later"))
    outputs = []
    for _ in range(2):
        run = fake.run("claude", *ClaudeHost.ARGV, scenario=fake.root / "scenario.json", stdin=stdin)
        outputs.append(run.stdout.splitlines()[1:])
        (fake.home / ".claude" / ".sim-runs").unlink()
    assert results(run.stdout) == ["two", "three"]
    assert outputs[0] == outputs[1]


def test_an_interrupt_that_comes_with_its_message_ends_that_turn_only(fake):
    stdin = lines(user("one"), control_request("interrupt"), user("two"))
    assert results(fake.run("claude", *ClaudeHost.ARGV, scenario="echo", stdin=stdin).stdout)[0] == "aborted_streaming"
    assert [entry["user"] for entry in fake.journal("request")] == ["two"]


def test_an_interrupt_ends_the_running_command(start, lingering_pid):
    host = start({"execute": True, "steps": [{"shell": LINGERING}]}, *ClaudeHost.ALLOWING)
    host.send(user("go"))
    pid = lingering_pid()
    host.send(control_request("interrupt"))
    assert host.until(type="result")["terminal_reason"] == "aborted_tools"
    assert not is_alive(pid)


@pytest.mark.parametrize("line", [None, control_request("end_session")], ids=["bad-line", "end-session"])
def test_a_line_that_ends_the_session_leaves_no_process(start, lingering_pid, line):
    host = start({"execute": True, "steps": [{"shell": LINGERING}]}, *ClaudeHost.ALLOWING)
    host.send(user("go"))
    pid = lingering_pid()
    host.send(line)
    assert (host.process.wait(), is_alive(pid)) == (1, False)


def test_the_turn_of_a_vanished_host_is_finished(start, fake):
    os.mkfifo(fake.work / "pid")
    host = start(
        {"execute": True, "steps": [{"shell": "cat pid"}, {"shell": "touch later"}, {"say": "x"}]}, *ClaudeHost.ALLOWING
    )
    host.send(user("go"))
    with open(fake.work / "pid", "w"):
        host.process.stdin.close()
        host.process.stdout.close()
    assert (host.process.wait(), (fake.work / "later").exists()) == (0, True)


def test_a_background_command_outlives_its_turn_until_it_ends_or_is_stopped(start, lingering_pid, fake):
    calls = [{"name": "Bash", "args": {"command": text, "run_in_background": True}} for text in (LINGERING, "cat go")]
    heard = {"when": {"text": "<task-notification>"}, "say": "Heard."}
    os.mkfifo(fake.work / "go")
    host = start(
        {"execute": True, "rules": [heard], "steps": [{"call": calls}, {"say": "Started."}]}, *ClaudeHost.ALLOWING
    )
    host.send(user("go"))
    task_id, pid = host.until(subtype="task_started")["task_id"], lingering_pid()
    host.until(state="idle")
    host.send(control_request("stop_task", task_id=task_id))
    assert (host.until(subtype="task_notification")["status"], is_alive(pid)) == ("stopped", False)
    (fake.work / "go").write_text("now")
    assert host.until(type="result")["result"] == "Heard."


def test_callbacks_and_approvals_are_in_the_journal(start, fake):
    host = start({"steps": [{"shell": "touch a"}, {"say": "x"}]}, *ClaudeHost.ASKING)
    host.send(control_request("initialize", hooks={"PreToolUse": [{"hookCallbackIds": ["h"]}]}), user("go"))
    for answer in ({"continue": True}, {"behavior": "deny", "message": "no"}):
        host.answer(host.question(), answer)
    host.until(type="result")
    assert [(hook["command"], hook["stdout"]) for hook in fake.journal("hook")] == [("callback", '{"continue":true}')]
    assert [tool["denied_by"] for tool in fake.journal("tool")] == ["host"]


@pytest.mark.parametrize("after", ["control_response", "result"])
def test_a_scripted_crash_strikes_on_either_thread(fake, after):
    scenario = {"say": "x", "harness": {"faults": [{"crash": "SIGTERM", "after": after}]}}
    run = fake.run(
        "claude", *ClaudeHost.ARGV, scenario=scenario, stdin=lines(control_request("initialize"), user("go"))
    )
    assert (run.returncode, json.loads(run.stdout.splitlines()[-1])["type"]) == (-signal.SIGTERM, after)


def test_no_field_of_the_wrong_type_breaks_the_session(fake):
    subtypes = """initialize interrupt cancel_async_message set_model set_permission_mode apply_flag_settings
        rename_session seed_read_state stop_task rewind_files mcp_toggle mcp_reconnect mcp_set_servers mcp_status
        get_context_usage reload_skills""".split()  # noqa: SIM905
    keys = """hooks agents systemPrompt jsonSchema title message_uuid model mode settings path task_id serverName
        enabled servers sdkMcpServerConfigs""".split()  # noqa: SIM905
    values = [None, 7, "x", [7], {"x": 7}, {"x": [7]}, {"model": 7, "permissions": {"allow": 7}}]
    requests = [control_request(subtype, **dict.fromkeys(keys, value)) for subtype in subtypes for value in values]
    requests += [control_request("initialize", **{key: value}) for key in keys for value in values]
    run = fake.run(
        "claude", *ClaudeHost.ARGV, scenario={"say": "Fine."}, stdin=lines(*requests, user("go", uuid=7, priority=[]))
    )
    assert (run.stdout.count('"type":"control_response"'), "Traceback" in run.stderr) == (len(requests), False)
    assert results(run.stdout) == ["Fine."]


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
