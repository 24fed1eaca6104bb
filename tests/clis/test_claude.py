"""The fake claude, where recordings of the real one cannot reach: scenarios in its own process, and bad input."""

import functools
import json
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

STREAM = ("--output-format", "stream-json", "--verbose")
BYPASS = "--dangerously-skip-permissions"
SETTINGS = "work/.claude/settings.json"


def events(run, kind=None):
    parsed = [json.loads(line) for line in run.stdout.splitlines()]
    return [event for event in parsed if kind in (None, event["type"], event.get("subtype"))]


def then_echo(call, **top):
    """A scenario that makes one call, and answers with its result."""
    return {**top, "steps": [call, {"say": "<{{ result }}>"}]}


def hooks(event, **hook):
    return {"hooks": {event: [{"hooks": [{"type": "command", **hook}]}]}}


@pytest.fixture(scope="module")
def scenario_file(tmp_path_factory):
    """One file for equal scenarios, so that each is compiled only once."""

    @functools.cache
    def write(text):
        path = tmp_path_factory.mktemp("scenario") / "scenario.json"
        path.write_text(text)
        return path

    return write


@pytest.fixture
def claude(fake, scenario_file):
    def run(*argv, prompt="go", scenario=None):
        path = scenario and scenario_file(json.dumps(scenario))
        finished = fake.run("claude", *(["-p", prompt] if prompt else []), *argv, scenario=path)
        assert "Traceback" not in finished.stderr
        return finished

    return run


@pytest.fixture
def server():
    """A loopback server that answers each POST with what `server.answer(body)` returns."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            httpd.seen.append((self.headers, body))
            answer = json.dumps(httpd.answer(body)).encode()
            self.send_response(200)
            self.send_header("content-length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.seen, httpd.url = [], f"http://127.0.0.1:{httpd.server_port}/"
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield httpd
        httpd.shutdown()


def test_tools_really_run_with_execute(claude, fake):
    steps = [
        {"shell": "echo one"},
        {"write": {"path": "a.txt", "content": "{{ result }} two\n"}},
        {"edit": {"path": "a.txt", "old": "two", "new": "three"}},
        {"read": "a.txt"},
        {"say": "{{ result }}"},
    ]
    assert claude(BYPASS, scenario={"execute": True, "steps": steps}).stdout == "one three\n"
    assert [tool["changed"] for tool in fake.journal("tool")] == [[], *[[str(fake.work / "a.txt")]] * 2, []]


@pytest.mark.parametrize(
    "call",
    [
        {"shell": "touch made"},
        {"read": "absent.txt"},
        {"write": {"path": "made", "content": "x"}},
        {"edit": {"path": "absent.txt", "old": "a", "new": "b"}},
        {"call": {"name": "WebSearch", "args": {"query": "q"}}},
        {"call": {"name": "Agent", "args": {"description": "d", "prompt": "p"}}},
        {"call": {"name": "mcp__absent__tool", "args": {}, "offered": False}},
    ],
    ids=json.dumps,
)
def test_a_dry_call_reports_returns_and_does_nothing(claude, fake, call):
    assert claude(BYPASS, scenario=then_echo({**call, "returns": "one\n two"})).stdout == "<one\n two>\n"
    assert not list(fake.work.iterdir())


def test_a_scripted_failure_keeps_its_status(claude):
    steps = [{"shell": "make", "returns": {"output": "no rule", "exit": 2}}, {"say": "{{ exit }} {{ result }}"}]
    assert claude(BYPASS, scenario={"steps": steps}).stdout == "2 no rule\n"


@pytest.mark.parametrize(
    ("command", "is_allowed"),
    [
        ("git status | head -1", True),
        ("echo 'a; touch made'", True),
        ("cat <<'END'\n$(touch made)\nEND", True),
        ("cat <<END\n$(touch made)\nEND", False),
        ("echo a\ntouch made", False),
        ('echo "`touch made`"', False),
        ("echo a >made", False),
        ("find . -exec touch made ;", False),
        ("echo 'unclosed", False),
    ],
)
def test_only_reading_commands_run_unasked(claude, fake, command, is_allowed):
    claude(prompt=command, scenario=then_echo({"shell": "{{ user | raw }}"}, execute=True))
    assert [approval["allowed"] for approval in fake.journal("approval")] == [is_allowed]
    assert not list(fake.work.iterdir())


def test_structured_output_and_thoughts(claude):
    run = claude(*STREAM, "--json-schema", '{"type": "object"}', scenario={"think": "Hm.", "json": {"count": 3}})
    assert events(run, "assistant")[0]["message"]["content"][0]["thinking"] == "Hm."
    assert events(run)[-1]["structured_output"] == {"count": 3}


@pytest.mark.parametrize("kind", ["error", "truncate", "disconnect", "reset", "garbage"])
def test_each_failure_is_retried_and_then_reported(claude, kind):
    times = 1 if kind == "garbage" else 2  # A malformed answer to the retry without streaming is final.
    assert claude(scenario={"say": "a b", "fail": {"kind": kind, "after": 1, "times": times}}).stdout == "a b\n"
    run = claude(scenario={"fail": {"kind": kind}})
    assert (run.returncode, run.stdout[:10]) == (1, "API Error:")


def test_a_miss_names_itself(claude):
    run = claude(scenario={"rules": [{"when": {"user": "other"}, "say": "no"}]})
    assert run.returncode == 1
    assert run.stdout.startswith("API Error: 400 sim: No rule")


def test_stop_feedback_begins_a_turn(claude, fake):
    fake.write({SETTINGS: hooks("Stop", command="[ -e once ] || { touch once; echo again >&2; exit 2; }")})
    assert claude(scenario={"say": "{{ turn }} {{ user }}"}).stdout == "2 again\n"


def test_a_script_goes_on_after_compaction(claude):
    too_long = {"message": "prompt is too long", "status": 400, "times": 1}
    steps = [{"shell": "ls", "returns": "a"}, {"say": "{{ user }} {{ step }} {{ result }}", "fail": too_long}]
    run = claude(*STREAM, scenario={"steps": steps})
    assert events(run, "compact_boundary")
    assert events(run)[-1]["result"] == "go 2 a"


@pytest.mark.parametrize(
    "call",
    [
        {"call": {"name": "Agent", "args": {"description": "d", "prompt": "p"}}},
        {"call": {"name": "Bash", "args": {"command": "echo report", "run_in_background": True}}},
    ],
    ids=["agent", "shell"],
)
def test_background_work_reports_in_a_turn_of_its_own(claude, call):
    rules = [{"when": {"subagent": True}, "say": "report"}, {"when": {"text": "<task-notification>"}, "say": "b"}]
    run = claude(*STREAM, scenario={"execute": True, "rules": rules, "steps": [call, {"say": "a"}]})
    assert [result["result"] for result in events(run, "result")] == ["a", "b"]
    with open(events(run, "task_notification")[0]["output_file"]) as output:
        assert output.read().strip() == "report"


def test_an_http_hook_can_deny(claude, fake, server):
    server.answer = lambda payload: {"decision": "block", "reason": payload["tool_name"]}
    hook = hooks("PreToolUse", type="http", url=server.url, headers={"x-a": "$LANG$HOME"}, allowedEnvVars=["LANG"])
    fake.write({SETTINGS: hook})
    assert claude(scenario=then_echo({"shell": "ls"})).stdout == "<PreToolUse:Bash hook error: Bash>\n"
    assert server.seen[0][0]["x-a"] == "C.UTF-8"


def test_hooks_that_a_model_or_a_tool_answers_are_journalled(claude, fake):
    asking = [{"type": "prompt", "prompt": "Is it safe?"}, {"type": "mcp_tool", "server": "gone", "tool": "check"}]
    fake.write({SETTINGS: {"hooks": {"PreToolUse": [{"hooks": asking}]}}})
    refusal = {"when": {"side": "hook"}, "json": {"ok": False, "reason": "Risky."}}
    claude(scenario=then_echo({"shell": "ls"}, rules=[refusal]))
    assert [(hook["command"], hook["exit"], hook["decision"], hook["reason"]) for hook in fake.journal("hook")] == [
        ("Is it safe?", 0, "block", "[Is it safe?]: Risky."),
        ("gone/check", 1, "", ""),
    ]


def test_an_mcp_server_on_http_approves_and_serves(claude, fake, server):
    def answer(request):
        texts = {"ask": '{"behavior": "allow"}', "greet": "hello"}
        result = {
            "initialize": {"capabilities": {"tools": {}}},
            "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in texts]},
            "tools/call": {"content": [{"type": "text", "text": texts.get(request["params"].get("name"))}]},
        }
        return {"jsonrpc": "2.0", "id": request.get("id"), "result": result.get(request["method"])}

    server.answer = answer
    config = json.dumps({"mcpServers": {"qa": {"type": "http", "url": server.url}}})
    scenario = then_echo({"mcp": {"server": "qa", "tool": "greet", "args": {}}})
    run = claude("--mcp-config", config, "--permission-prompt-tool", "mcp__qa__ask", scenario=scenario)
    assert run.stdout == "<hello>\n"
    assert [approval["by"] for approval in fake.journal("approval")] == ["host"]


def test_a_hook_that_times_out_leaves_nothing_behind(claude, fake):
    os.mkfifo(fake.work / "held")
    held = os.open(fake.work / "held", os.O_RDONLY | os.O_NONBLOCK)
    fake.write({SETTINGS: hooks("Stop", command="sleep 600 >held & wait", timeout=0.2)})
    assert claude().returncode == 0
    os.set_blocking(held, True)
    # The pipe ends only when the last process that holds it has gone.
    assert os.read(held, 1) == b""
    os.close(held)


def test_a_session_that_was_killed_in_a_call_can_be_resumed(claude, fake):
    killed = claude(BYPASS, scenario=then_echo({"shell": {"literal": "kill -KILL $PPID"}}, execute=True))
    assert killed.returncode == -signal.SIGKILL
    assert claude("--continue", scenario={"say": "{{ turn }} {{ all_results | length }}"}).stdout == "2 1\n"


def test_many_processes_share_a_home(claude, fake):
    children = [fake.start("claude", "-p", "go", "--output-format", "json") for _ in range(8)]
    ids = [json.loads(child.communicate()[0])["session_id"] for child in children]
    assert len(set(ids)) == len(list(fake.home.glob(".claude/projects/*/*.jsonl"))) == 8
    claude("--resume", ids[0])
    assert events(claude("--continue", *STREAM))[-1]["session_id"] == ids[0]


@pytest.mark.parametrize(
    "argv", [["--full-auto"], ["--replay-user-messages"], ["--output-format", "stream-json"], ["--max-turns", "x"]]
)
def test_what_the_real_cli_refuses_passes_when_not_strict(claude, argv):
    assert claude(*argv).returncode == 1
    assert claude(*argv, scenario={"say": "OK", "harness": {"strict": False}}).returncode == 0


def test_what_is_not_modelled_says_so_once(claude, fake):
    run = claude("--chrome", "--chrome")
    assert (run.returncode, run.stderr) == (0, "sim: the fake claude does not model --chrome\n")
    assert claude("doctor", prompt="").returncode == 1
    assert [record["what"] for record in fake.journal("unsupported")] == ["--chrome", "claude doctor"]


@pytest.mark.parametrize(
    "settings",
    [
        "{",
        "[]",
        b"\xff\xfe",
        '\ufeff{"model": "sonnet"}\r\n',
        {"env": 3, "hooks": [], "model": {}, "enabledPlugins": "x", "permissions": {"allow": "Bash", "deny": [3]}},
        {"hooks": {"Stop": {}, "PreToolUse": [3, {"matcher": "(", "hooks": [{"type": "command", "command": 4}]}]}},
        hooks("PreToolUse", command="""echo '{"decision": [], "hookSpecificOutput": 3}'"""),
        hooks("PreToolUse", command="printf '\\xff{'", timeout="soon"),
    ],
)
def test_bad_settings_and_answers_are_passed_over(claude, fake, settings):
    fake.write({SETTINGS: settings})
    assert claude(scenario=then_echo({"shell": "ls", "returns": "a"})).stdout == "<a>\n"


@pytest.mark.parametrize(
    "call",
    [
        {"name": "Bash", "raw_args": '{"command": '},
        {"name": "Read", "args": {"file_path": "a\0b"}},
        {"name": "Edit", "args": {"file_path": [], "old_string": 1}},
        {"name": "Agent", "args": {"prompt": None}},
    ],
)
def test_wrong_arguments_go_back_to_the_model(claude, call):
    assert claude(BYPASS, scenario=then_echo({"call": call}, execute=True)).stdout.startswith("<InputValidationError")


def test_a_saved_mcp_server_can_be_listed_and_removed(claude):
    assert claude("mcp", "add", "qa", "--", "./absent", "--flag", prompt="").returncode == 0
    assert "qa: ./absent --flag - ✘ Failed to connect" in claude("mcp", "list", prompt="").stdout
    assert events(claude(*STREAM), "init")[0]["mcp_servers"] == [{"name": "qa", "status": "failed", "source": "local"}]
    assert [claude("mcp", "remove", "qa", prompt="").returncode for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(("event", "loads"), [("PreToolUse", False), ("PermissionRequest", False), ("Setup", True)])
def test_malformed_guard_hook_voids_its_settings_file(fake, event, loads):
    settings = hooks("Stop", command="touch ran")
    settings["hooks"][event] = [{"command": "true"}]
    fake.write({SETTINGS: settings})
    done = fake.run("claude", "-p", "go")
    assert (done.returncode, (fake.work / "ran").exists()) == (0, loads)
    assert ("did not load" in done.stderr) != loads
