"""What recordings of the real `codex` cannot show: scenarios, bad input, and the simulator's own promises."""

import json
import os
import subprocess
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from simulators.harness.codex import setup
from simulators.verify.running.sealing import can_seal

BYPASS = "--dangerously-bypass-approvals-and-sandbox"
ANY_HOOK = "--dangerously-bypass-hook-trust"


def execute(fake, *argv, **options):
    run = fake.run("codex", "exec", "--json", *argv, **options)
    assert "Traceback" not in run.stderr
    run.events = [json.loads(line) for line in run.stdout.splitlines()]
    run.items = [event["item"] for event in run.events if event["type"] == "item.completed"]
    run.answer = next((item["text"] for item in reversed(run.items) if item["type"] == "agent_message"), None)
    return run


def result_of(call, **top):
    return {**top, "steps": [call, {"say": "{{ result }}"}]}


def hooks(event, command, **fields):
    return {
        "home/.codex/hooks.json": {"hooks": {event: [{"hooks": [{"type": "command", "command": command, **fields}]}]}}
    }


@pytest.mark.parametrize("model", ["gpt-6.3-astra", "not-in-the-catalogue"])
def test_portable_calls_really_run_with_execute(fake, model):
    steps = [
        {"think": "First a name.", "shell": "echo world"},
        {"write": {"path": "new/a.txt", "content": "hello\n{{ result }}"}},
        {"write": {"path": "b.txt", "content": "one\ntwo\n"}},
        {"read": "b.txt"},
        {"edit": {"path": "b.txt", "old": "tw", "new": "TW"}},
        {"say": "{{ user }}: {{ result }}"},
    ]
    run = execute(fake, "-m", model, "go", scenario={"execute": True, "steps": steps})
    assert run.answer == "go: Success. Updated the following files:\nM b.txt\n"
    assert (fake.work / "new/a.txt").read_bytes() == b"hello\nworld"
    assert (fake.work / "b.txt").read_text() == "one\nTWo\n"


@pytest.mark.parametrize("model", ["gpt-6.3-astra", "not-in-the-catalogue"])
def test_dry_calls_report_what_the_scenario_says_and_do_nothing(fake, model):
    calls = [
        {"shell": "touch a.txt"},
        {"write": {"path": "a.txt", "content": "new"}},
        {"edit": {"path": "a.txt", "old": "absent", "new": "new"}},
        {"call": {"name": "list_agent_models", "args": {}}},
    ]
    steps = [{**call, "returns": f"r{number}"} for number, call in enumerate(calls)]
    run = execute(fake, "-m", model, "go", scenario={"steps": [*steps, {"say": "{{ results | join(' ') }}"}]})
    assert run.answer == "r0 r1 r2 r3"
    assert not os.listdir(fake.work)
    assert [tool["executed"] for tool in fake.journal("tool")] == [False] * 4


def test_an_mcp_server_on_http_gets_its_token(fake):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            result = {
                "capabilities": {"tools": {}},
                "tools": [{"name": "who-am-i", "annotations": {"readOnlyHint": True}}],
                "content": [{"type": "text", "text": self.headers["authorization"]}],
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"id": request.get("id"), "result": result}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        setting = f"mcp_servers.my-qa={{url='http://127.0.0.1:{server.server_port}', bearer_token_env_var='QA'}}"
        scenario = result_of({"mcp": {"server": "my-qa", "tool": "who-am-i", "args": {}}})
        run = execute(fake, "-c", setting, "go", scenario=scenario, env={"QA": "dummy"})
        server.shutdown()
    assert (run.items[0]["server"], run.items[0]["tool"], run.answer) == ("my-qa", "who-am-i", "Bearer dummy")


def test_a_scripted_failure_fails_the_item(fake):
    scenario = {"steps": [{"shell": "make", "returns": {"output": "no", "exit": 2}}, {"say": "{{ exit }}"}]}
    run = execute(fake, "go", scenario=scenario)
    assert (run.items[0]["status"], run.items[0]["exit_code"], run.answer) == ("failed", 2, "2")


@pytest.mark.parametrize(
    ("flags", "call", "by"),
    [
        ([], {"shell": "touch made", "escalate": True}, "nobody"),
        ([BYPASS], {"shell": "touch made; rm -rf build"}, "rule"),
        (["-s", "read-only", "-c", "approval_policy=never"], {"write": {"path": "made", "content": "x\n"}}, "sandbox"),
    ],
)
def test_a_denied_call_has_no_effect_and_is_in_the_journal(fake, flags, call, by):
    execute(fake, *flags, "go", scenario=result_of(call, execute=True))
    assert not os.listdir(fake.work)
    assert [(record["allowed"], record["by"]) for record in fake.journal("approval")] == [(False, by)]
    assert fake.journal("tool")[0]["denied"]


def test_where_the_system_has_no_sandbox_a_command_runs_and_the_fake_says_so(fake):
    """A user whom a namespace does not map can make no further one, as in many containers."""
    if not can_seal():
        pytest.skip("`unshare` cannot make a namespace here")
    env = fake.environment(result_of({"shell": "touch made"}, execute=True))
    command = ["unshare", "--user", fake.shims / "codex", "exec", "-s", "read-only", "go"]
    run = subprocess.run(command, env=env, cwd=fake.work, input="", capture_output=True, text=True)
    notice = "the sandbox on this system, so commands are not confined"
    assert [record["what"] for record in fake.journal("unsupported")] == [notice]
    assert (notice in run.stderr, os.listdir(fake.work)) == (True, ["made"])


def test_a_role_can_be_declared_in_the_settings_and_an_unknown_one_is_refused(fake):
    def spawning(role):
        args = {"task_name": "look", "message": "child", "fork_turns": "none", "agent_type": role}
        call = {"call": {"namespace": "collaboration", "name": "spawn_agent", "args": args}}
        return result_of(call, execute=True, rules=[{"when": {"user": "child"}, "say": "Seen."}])

    config = 'agents.tester = {description = "Tests", config_file = "tester.toml"}'
    fake.write({"home/.codex/config.toml": config, "home/.codex/tester.toml": 'sandbox_mode = "read-only"'})
    assert execute(fake, "go", scenario=spawning("nobody")).answer == "unknown agent_type 'nobody'"
    assert "sandbox_mode in a subagent's role" in execute(fake, "go", scenario=spawning("tester")).stderr


def test_a_command_that_outlasts_its_call_can_be_written_to(fake):
    session = "{{ raw_result | find('session ID (\\\\d+)') | int }}"
    steps = [
        {"call": {"name": "exec_command", "args": {"cmd": "read x; echo got-$x", "tty": True, "yield_time_ms": 1}}},
        {"call": {"name": "write_stdin", "args": {"session_id": session, "chars": "a\n", "yield_time_ms": 30000}}},
        {"say": "{{ result | trim }}"},
    ]
    run = execute(fake, "go", scenario={"execute": True, "steps": steps})
    assert (run.answer, run.items[0]["status"]) == ("a\r\ngot-a", "completed")


def test_control_c_ends_a_command_that_has_no_terminal(fake):
    session = "{{ raw_result | find('session ID (\\\\d+)') | int }}"
    steps = [
        {"call": {"name": "exec_command", "args": {"cmd": "sleep 60", "login": False, "yield_time_ms": 1}}},
        {"call": {"name": "write_stdin", "args": {"session_id": session, "chars": "\x03", "yield_time_ms": 30000}}},
        {"say": "done"},
    ]
    assert execute(fake, "go", scenario={"execute": True, "steps": steps}).items[0]["exit_code"] == 130


def test_structured_output_follows_the_schema(fake):
    fake.write({"work/s.json": {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}})
    run = execute(fake, "--output-schema", "s.json", "go", scenario={"json": "auto"})
    assert isinstance(json.loads(run.answer)["ok"], bool)


@pytest.mark.parametrize("provider", [[], ["-c", "model_provider=mine", "-c", "model_providers.mine.name=mine"]])
def test_a_script_goes_on_after_compaction(fake, provider):
    steps = [{"shell": "ls", "returns": "big", "usage": {"input": 260_000}}, {"say": "{{ user }} {{ result }}"}]
    assert execute(fake, *provider, "go", scenario={"steps": steps}).answer == "go big"
    assert len(fake.journal("request")) == 3


def test_a_stop_hooks_reason_is_the_next_user_message(fake):
    fake.write(hooks("Stop", "grep -q '\"stop_hook_active\":true' || { echo 'a < b & c' >&2; exit 2; }"))
    assert execute(fake, ANY_HOOK, "go", scenario={"say": "{{ turn }}: {{ user }}"}).answer == "2: a < b & c"


def test_a_subagent_is_told_from_its_parent(fake):
    spawn = {"name": "spawn_agent", "args": {"task_name": "look", "message": "the task"}}
    rules = [
        {"when": {"subagent": True}, "say": "did {{ user }}"},
        {"steps": [{"call": spawn}, {"say": "{{ user }}: {{ text | find('did .*') }}"}]},
    ]
    assert execute(fake, "go", scenario={"rules": rules}).answer == "go: did the task"


@pytest.mark.parametrize(
    ("reply", "retries", "message"),
    [
        ({"fail": 500}, 5, "high demand"),
        ({"fail": 429}, 0, "429 Too Many Requests"),
        ({"fail": {"status": 429, "retry_after": 600}}, 5, "429 Too Many Requests"),
        ({"fail": "reset"}, 5, "error sending request"),
        ({"say": "a b", "fail": "disconnect"}, 5, "Transport error"),
        ({"say": "a b", "fail": "truncate"}, 5, "stream closed before"),
        ({"say": "a b", "fail": "garbage"}, 5, "stream closed before"),
        ({"say": "a b", "fail": {"kind": "stall", "for": "1ms"}}, 5, "Transport error"),
        ({"say": "a b", "stop": "length"}, 0, "max_output_tokens"),
        ({"unexpected": "not now"}, 0, "not now"),
    ],
)
def test_failures_are_retried_without_waiting(fake, reply, retries, message):
    run = execute(fake, "go", scenario={"rules": [reply]})
    assert (run.returncode, run.stdout.count("Reconnecting...")) == (1, retries)
    assert message in run.events[-1]["error"]["message"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("model = ", "Error loading config.toml"),
        (b"model = '\xff'\x00", "Error loading config.toml"),
        ("model = 3", "expected a string\nin `model`"),
        ("features = 1", "in `features`"),
        ("hooks = []", "in `hooks`"),
        ("projects.a = 1", "in `projects.a`"),
        ("mcp_servers.a.args = []", "invalid transport"),
        ("model_providers.a.stream_max_retries = -1", "expected u64"),
        ("model_instructions_file = 'absent.md'", "absent.md"),
    ],
)
def test_bad_settings_are_refused_clearly(fake, config, message):
    fake.write({"home/.codex/config.toml": config})
    run = execute(fake, "go")
    assert (run.returncode, run.stdout) == (1, "")
    assert message in run.stderr


def test_settings_may_have_a_byte_order_mark_and_crlf(fake):
    fake.write({"home/.codex/config.toml": '\ufeffmodel = "gpt-5.5"\r\n'})
    assert execute(fake, "go", scenario={"say": "{{ model }}"}).answer == "gpt-5.5"


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": {"Stop": [3]}}', '{"hooks": {"Stop": [{"hooks": [{}]}]}}'])
def test_a_broken_hooks_file_is_a_warning(fake, text):
    fake.write({"home/.codex/hooks.json": text})
    run = execute(fake, "go")
    assert run.returncode == 0
    assert run.items[0]["message"].startswith("failed to parse hooks config")


def test_a_hooks_strange_answer_blocks_nothing(fake):
    answers = ["[1]", '{"decision": 3}', '{"hookSpecificOutput": []}', '{"decision": "block"}', '{"a": 1}', "[" * 5000]
    handlers = [{"type": "command", "command": f"echo '{answer}'"} for answer in answers]
    fake.write({"home/.codex/hooks.json": {"hooks": {"PreToolUse": [{"hooks": handlers}]}}})
    run = fake.run("codex", "exec", ANY_HOOK, "go", scenario=result_of({"shell": "ls", "returns": "ran"}))
    assert (run.stdout, run.stderr.count("hook: PreToolUse Failed")) == ("ran\n", len(answers))


def test_wrong_calls_are_explained_to_the_model(fake):
    wrong = [
        ("exec_command", "{", "failed to parse function arguments"),
        ("exec_command", "[]", "failed to parse function arguments"),
        ("exec_command", '{"cmd": "a\\u0000"}', "Failed to create unified exec process"),
        ("write_stdin", '{"session_id": 1}', "Unknown process id 1"),
        ("apply_patch", "junk", "The first line of the patch"),
        ("apply_patch", "*** Begin Patch\n*** Add File: a\0\n+a\n*** End Patch", "verification failed"),
        ("exec", "text(1)", "unsupported custom tool call: exec"),
    ]
    calls = [{"name": name, "raw_args": arguments} for name, arguments, _ in wrong]
    run = execute(fake, "go", scenario={"execute": True, "steps": [{"call": calls}, {"say": "{{ results }}"}]})
    for result, (_, _, message) in zip(json.loads(run.answer), wrong, strict=True):
        assert message in result


def test_lenient_mode_passes_over_what_the_real_cli_refuses(fake):
    argv = ["hi", "--full-auto", "--json", "-c", "gone=1", "--enable", "gone"]
    assert execute(fake, *argv).returncode == 2
    assert execute(fake, *argv, scenario={"say": "{{ user }}", "harness": {"strict": False}}).answer == "hi"


def test_an_unmodelled_flag_is_reported_and_the_run_goes_on(fake):
    run = execute(fake, "--worktree", "go")
    assert (run.returncode, run.stderr.count("does not model --worktree")) == (0, 1)
    assert [record["what"] for record in fake.journal("unsupported")] == ["--worktree"]


@pytest.mark.parametrize("argv", [["doctor", "--anything"], ["sandbox", "true"], ["login"]])
def test_an_unmodelled_subcommand_fails(fake, argv):
    run = fake.run("codex", *argv)
    assert run.returncode == 1
    assert "does not model" in run.stderr


@pytest.mark.parametrize("argv", [["--help"], ["help", "exec"], ["e", "resume", "-h"], ["plugin", "add", "--help"]])
def test_help(fake, argv):
    run = fake.run("codex", *argv)
    assert (run.returncode, run.stdout[:12]) == (0, "Usage: codex")


def test_many_processes_share_a_home(fake):
    children = [fake.start("codex", "exec", "--json", "--trust", "go") for _ in range(6)]
    children += [fake.start("codex", "mcp", "add", f"s{number}", "--url", "unusable") for number in range(4)]
    outputs = [child.communicate()[0] for child in children]
    assert [child.returncode for child in children] == [0] * 10
    assert len({json.loads(output.splitlines()[0])["thread_id"] for output in outputs[:6]}) == 6
    settings = tomllib.loads((fake.home / ".codex/config.toml").read_text())
    assert (len(settings["mcp_servers"]), list(settings["projects"])) == (4, [str(fake.work)])


def test_a_damaged_rollout_still_resumes(fake):
    execute(fake, "first")
    (rollout,) = fake.home.glob(".codex/sessions/*/*/*/*.jsonl")
    call = {"type": "function_call", "name": "exec_command", "arguments": "{}", "call_id": "unanswered"}
    lines = [{"type": "response_item", "payload": 3}, {"type": "response_item", "payload": call}]
    with rollout.open("a") as file:
        file.write("".join(f"{json.dumps(line)}\n" for line in lines) + '{"type": "respo')
    run = execute(fake, "resume", "--last", "second", scenario={"say": "{{ turn }} {{ all_results | join }}"})
    assert run.answer == "2 aborted"


def test_a_hook_that_times_out_leaves_no_process(fake):
    os.mkfifo(fake.work / "pipe")
    pipe = os.open(fake.work / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    fake.write(hooks("Stop", "exec > pipe; sleep 600 & echo started; wait", timeout=1))
    assert execute(fake, ANY_HOOK, "go").returncode == 0
    os.set_blocking(pipe, True)
    with open(pipe) as reader:
        # The end comes only when no process holds the pipe.
        assert reader.read() == "started\n"


def test_setup_trusts_the_hooks_that_it_adds(fake):
    env = setup.configure(str(fake.home), "http://127.0.0.1:1", "dummy", str(fake.work))
    setup.add_hook(str(fake.home), "PreToolUse", "echo first", "Bash", 2.5)
    setup.add_hook(str(fake.home), "PreToolUse", "echo für-dich >&2; exit 2", None, None)
    run = execute(fake, "go", scenario=result_of({"shell": "ls"}), env=env)
    assert run.answer == "Command blocked by PreToolUse hook: für-dich"
    assert len(fake.journal("hook")) == 2
    assert "model" not in tomllib.loads((fake.home / ".codex/config.toml").read_text())


def test_login_keeps_the_key_out_of_the_journal(fake):
    assert fake.run("codex", "login", "--with-api-key", stdin="a-dummy-key-for-login").returncode == 0
    assert "a-dummy-key" not in json.dumps(fake.journal())
    assert fake.run("codex", "logout").returncode == 0
    assert fake.run("codex", "login", "status").returncode == 1


def test_a_plugins_name_cannot_reach_outside_its_cache(fake):
    fake.write({"home/.codex/plugins/cache/shop/kept": ""})
    assert fake.run("codex", "plugin", "remove", "..@shop").returncode == 1
    assert (fake.home / ".codex/plugins/cache/shop/kept").exists()


def test_the_terminal_mode_needs_a_terminal_on_stdout_too(fake):
    keys, device = os.openpty()
    with open(keys), open(device) as stdin:
        done = subprocess.run([fake.shims / "codex"], stdin=stdin, env=fake.environment(), capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"Error: stdout is not a terminal\n")


def test_a_review_is_a_side_request_that_a_rule_can_take_over(fake):
    assert (
        execute(fake, "review", "--uncommitted", scenario={"say": "No."}).answer
        == "The simulated review found nothing."
    )
    steps = [{"shell": "git diff", "returns": "a bug"}, {"say": "Found {{ result }}."}]
    scenario = {"rules": [{"when": {"side": "review", "user": "main"}, "steps": steps}]}
    assert execute(fake, "review", "--base", "main", scenario=scenario).answer == "Found a bug."


@pytest.mark.parametrize(("mode", "is_written"), [("read-only", False), ("workspace-write", True)])
def test_a_command_that_the_sandbox_stops_is_noticed(fake, mode, is_written):
    execute(fake, "-s", mode, "go", scenario=result_of({"shell": "touch made"}, execute=True))
    assert (fake.work / "made").exists() == is_written
    assert len(fake.journal("unsupported")) == (not is_written)
