"""The fake gemini, where no recording of the real one can speak for it."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from simulators.harness.gemini import setup
from simulators.harness.gemini.policy.shell_syntax import CommandLine

SETTINGS = "home/.gemini/settings.json"
ECHO_RESULT = {"say": "<{{ result }}>"}
MCP_SERVER = """
import json, sys
for message in map(json.loads, sys.stdin):
    result = {
        "capabilities": {"tools": {}},
        "tools": [{"name": "two_parts", "inputSchema": {"required": 5}}],
        "content": [{"type": "text", "text": text} for text in "ab"],
        "isError": message["params"].get("arguments", {}).get("error"),
    }
    print(json.dumps({"id": message.get("id"), "result": result}), flush=True)
"""


def gemini(fake, *argv, scenario="hello", **options):
    run = fake.run("gemini", *argv, scenario=scenario, **options)
    assert "Traceback" not in run.stderr
    return run


def events(run, kind):
    return [event for event in map(json.loads, run.stdout.splitlines()) if event["type"] == kind]


def hook(event, command, **more):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command, **more}]}]}}


def call(name, **args):
    return {"call": {"name": name, "args": args, "offered": False}}


def test_an_empty_home_plays_hello(fake):
    run = gemini(fake, "-p", "hi", scenario=None)
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.endswith(".\n")


def test_a_scenario_needs_no_credentials_whatever_the_settings_say(fake):
    fake.write({SETTINGS: {"security": {"auth": {"selectedType": "gemini-api-key"}}}})
    assert gemini(fake, "-p", "hi").returncode == 0


def test_setup_moves_the_home_and_adds_hooks(fake):
    other = str(fake.root / "other")
    env = setup.configure(other, "http://127.0.0.1:9", "dummy", str(fake.work))
    setup.add_hook(other, "BeforeAgent", "touch first", None, 5)
    setup.add_hook(other, "BeforeAgent", "touch second", "*", None)
    assert gemini(fake, "-p", "hi", env=env).returncode == 0
    assert sorted(os.listdir(fake.work)) == ["first", "second"]
    assert os.listdir(fake.home) == []


@pytest.mark.parametrize(
    "step",
    [
        {"shell": "touch made"},
        {"read": "/nowhere/missing"},
        {"write": {"path": "made", "content": "x"}},
        {"edit": {"path": "missing", "old": "a", "new": "b"}},
        call("google_web_search", query="x"),
        call("mcp_absent_tool"),
    ],
    ids=str,
)
@pytest.mark.parametrize("error", [False, True])
def test_a_dry_call_reports_what_the_scenario_says(fake, step, error):
    text = "one\nError: two"
    steps = [{**step, "returns": {"output": text, "error": error}}, {"say": "<{{ result }}> {{ exit }}"}]
    assert gemini(fake, "-p", "go", "-y", scenario={"steps": steps}).stdout == f"<{text}> {int(error)}\n"
    assert os.listdir(fake.work) == []


def test_a_call_keeps_the_id_that_the_model_gave_it(fake):
    scenario = {"steps": [{"shell": "true"}, {"say": "done"}]}
    run = gemini(fake, "-p", "go", "-y", "-m", "flash", "-o", "stream-json", scenario=scenario)
    _, asked, answered = fake.journal("request")[-1]["body"]["contents"]
    sent_back = asked["parts"][0]["functionCall"]["id"]
    assert answered["parts"][0]["functionResponse"]["id"] == sent_back
    assert events(run, "tool_use")[0]["tool_id"] == f"run_shell_command__{sent_back}"
    assert [message["content"] for message in events(run, "message")] == ["go", "done"]


@pytest.mark.parametrize(
    ("step", "result"),
    [
        (call("read_file", file_path=5), "params/file_path must be string"),
        (call("read_file", file_path="a\0b"), "Invalid path"),
        (call("read_file", file_path="a.txt", start_line=2, end_line=2), "<two>"),
        (call("write_file", file_path="a.txt/b", content=""), "a.txt"),
        (call("grep_search", pattern="("), "Invalid regular expression"),
        (call("grep_search", pattern="TWO"), "L2: two"),
        (call("glob", pattern="**/*.{txt,md}"), "Found 1 file(s)"),
        (call("list_directory", dir_path="."), "a.txt (8 bytes)"),
        (call("run_shell_command", command="true", dir_path="missing"), "bash ENOENT"),
        (call("invoke_agent", agent_name="nobody", prompt="x"), "not found"),
        (call("web_fetch", prompt="x"), "not modelled"),
    ],
    ids=str,
)
def test_tools_answer_odd_arguments(fake, step, result):
    fake.write({"work/a.txt": "one\ntwo\n"})
    assert result in gemini(fake, "-p", "go", "-y", scenario={"execute": True, "steps": [step, ECHO_RESULT]}).stdout


@pytest.mark.parametrize("error", [False, True])
def test_a_scenario_gets_an_mcp_tools_own_words(fake, error):
    fake.write(
        {
            "server.py": MCP_SERVER,
            SETTINGS: {"mcpServers": {"qa": {"command": sys.executable, "args": ["../server.py"], "trust": True}}},
        }
    )
    steps = [
        {"mcp": {"server": "qa", "tool": "two_parts", "args": {"error": error}}},
        {"say": "<{{ result }}> {{ exit }}"},
    ]
    assert gemini(fake, "-p", "go", scenario={"steps": steps}).stdout == f"<a\nb> {int(error)}\n"


def test_a_subagent_plays_its_own_rule(fake):
    inner = {"when": {"subagent": True}, **call("complete_task", result="did {{ user }}")}
    scenario = {"rules": [inner], "steps": [call("invoke_agent", agent_name="generalist", prompt="it"), ECHO_RESULT]}
    assert gemini(fake, "-p", "go", scenario=scenario).stdout == "<did it>\n"


def test_asking_again_after_an_empty_reply_is_the_same_step(fake):
    silent_once = {"when": {"step": 2}, "times": 1, "think": "Hm."}
    scenario = {"rules": [silent_once], "steps": [{"shell": "x", "returns": "out"}, {"say": "{{ user }} {{ result }}"}]}
    assert gemini(fake, "-p", "go", "-y", scenario=scenario).stdout == "go out\n"


@pytest.mark.parametrize(
    ("reply", "attempts", "status"),
    [
        ({"fail": 400}, 1, 144),
        ({"fail": 503}, 10, 247),
        ({"fail": {"status": 429, "retry_after": 60}}, 1, 173),
        ({"fail": "disconnect"}, 10, 1),
        ({"say": "cut", "fail": "reset"}, 4, 1),
        ({"say": "cut", "fail": "truncate"}, 4, 0),
        ({"say": "cut", "fail": "garbage"}, 1, 1),
        ({"unexpected": "no"}, 1, 144),
    ],
    ids=str,
)
def test_each_failure_has_its_own_budget(fake, reply, attempts, status):
    run = gemini(fake, "-p", "go", "-m", "flash", "-o", "stream-json", scenario=reply)
    assert (len(fake.journal("request")), run.returncode) == (attempts, status)
    assert events(run, "result")[0]["status"] == "error"


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ("{broken", 52),
        ("[]", 52),
        (b"\xff\xfe", 52),
        ('{\r\n// comment\r\n"a": "http://x" /* and */}\r\n', 0),
        ({"hooks": [], "model": 5, "tools": {"allowed": {}}, "mcpServers": {"a": 1, "b": {"command": 5}}}, 0),
        ({"hooks": {"BeforeAgent": [1, {"hooks": [{"type": "command"}, None]}], "Stop": 1}}, 0),
    ],
    ids=str,
)
def test_bad_settings(fake, settings, status):
    fake.write({SETTINGS: settings})
    assert gemini(fake, "-p", "hi").returncode == status


@pytest.mark.parametrize(
    "answer",
    ["[1]", "null", '{"decision": [], "reason": 1}', '{"hookSpecificOutput": {"llm_request": 1, "llm_response": []}}'],
)
def test_a_hooks_strange_json_changes_nothing(fake, answer):
    group = [{"hooks": [{"type": "command", "command": f"echo '{answer}'"}]}]
    fake.write({SETTINGS: {"hooks": dict.fromkeys(setup.HOOK_EVENTS, group)}})
    scenario = {"steps": [{"shell": "x", "returns": "out"}, ECHO_RESULT]}
    assert gemini(fake, "-p", "go", "-y", scenario=scenario).stdout == "<out>\n"


def test_a_hook_that_times_out_leaves_nothing_behind(fake):
    os.mkfifo(fake.work / "held")
    reader = os.open(fake.work / "held", os.O_RDONLY | os.O_NONBLOCK)
    fake.write({SETTINGS: hook("BeforeAgent", "sleep 60 > held & wait", timeout=200)})
    run = gemini(fake, "-p", "hi")
    assert (run.returncode, "timed out after 200ms" in run.stderr) == (0, True)
    os.set_blocking(reader, True)
    assert os.read(reader, 1) == b""
    os.close(reader)


def test_the_journal_says_who_decided(fake):
    fake.write({SETTINGS: hook("BeforeTool", "grep -q secret && { echo no; exit 2; }; true")})
    calls = [{"shell": "echo a"}, {"shell": "ls"}, {"shell": "echo secret"}, {"read": "a"}]
    gemini(
        fake,
        "-p",
        "go",
        "--allowed-tools",
        "run_shell_command(echo)",
        scenario={"steps": [{"call": calls}, ECHO_RESULT]},
    )
    decisions = [(record["allowed"], record["by"]) for record in fake.journal("approval")]
    assert decisions == [(True, "rule"), (False, "rule"), (False, "hook"), (True, "mode")]


@pytest.mark.parametrize(
    ("argv", "status", "message"),
    [
        (["-p"], 1, "Not enough arguments following: p"),
        (["-p", "a", "b"], 1, "Cannot use both a positional prompt"),
        (["-p", "a", "-o", "xml"], 1, 'Given: "xml"'),
        (["-p", "a", "--max-turns", "1"], 1, "Unknown arguments: max-turns, maxTurns"),
        (["-p", "a", "--session-id", "../x"], 1, "Invalid session ID"),
        (["-p", "a", "--session-file", "missing"], 42, "Error importing session"),
        (["-p", "mcp", "--no-yolo", "--sandbox=false"], 0, ""),
        (["-p", "a", "--sandbox"], 0, "does not model --sandbox"),
        (["--list-models"], 1, "does not model --list-models"),
        (["hooks", "migrate"], 1, "does not model the subcommand hooks"),
        (["extensions"], 1, "Not enough non-option arguments"),
        (["extensions", "--help"], 0, ""),
        (["extensions", "install", "missing", "--consent"], 1, "Install source not found."),
    ],
    ids=str,
)
def test_command_lines(fake, argv, status, message):
    run = gemini(fake, *argv)
    assert (run.returncode, message in run.stderr) == (status, True)


def test_lenient_mode_passes_over_what_the_real_cli_refuses(fake):
    scenario = {"say": "ok", "harness": {"strict": False}}
    assert gemini(fake, "--nonsense", "-y", "--approval-mode", "plan", "-p", "hi", scenario=scenario).stdout == "ok\n"


def test_many_processes_share_a_home(fake):
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda number: gemini(fake, "-p", f"prompt {number}", "-o", "json"), range(8)))
    ids = {json.loads(run.stdout)["session_id"] for run in runs}
    listing = gemini(fake, "--list-sessions").stdout
    assert len(ids) == 8
    assert all(each in listing for each in ids)


def test_a_session_survives_a_torn_line_and_can_be_imported_and_deleted(fake):
    scenario = {"say": "turn {{ turn }}"}
    gemini(fake, "-p", "one", scenario=scenario)
    [path] = fake.home.glob(".gemini/tmp/work/chats/*")
    path.write_text(path.read_text() + '{"id": "torn')
    assert gemini(fake, "-p", "two", "--resume", scenario=scenario).stdout == "turn 2\n"
    assert gemini(fake, "-p", "three", "--session-file", path, scenario=scenario).stdout == "turn 3\n"
    assert gemini(fake, "--delete-session", "1").stdout.startswith("Deleted session 1: one")
    assert not path.exists()


def test_an_extension_is_installed_on_a_yes_and_updated_from_its_folder(fake):
    fake.write({"ext/gemini-extension.json": {"name": "demo", "version": "1"}})
    assert gemini(fake, "extensions", "install", "../ext", stdin="n\n").returncode == 1
    assert gemini(fake, "extensions", "install", "../ext", stdin="y\n").returncode == 0
    fake.write({"ext/gemini-extension.json": {"name": "demo", "version": "2"}})
    gemini(fake, "extensions", "update", "demo")
    assert "demo (2)" in gemini(fake, "extensions", "list").stderr


@pytest.mark.parametrize(
    ("text", "programs"),
    [
        ("a 'b; c' && d | /bin/e", ["a", "d", "e"]),
        ('a "$(b)" `c`', ["b", "a", "c"]),
        ("if a; then b; fi", ["a", "b"]),
        ("bash -c 'a; b'", ["bash", "a", "b"]),
        ("a $((1 + 1)) 2>&1", ["a"]),
    ],
)
def test_every_program_in_a_command_line_is_found(text, programs):
    assert CommandLine(text).programs == programs


@pytest.mark.parametrize(
    ("tail", "result", "after_tool"),
    [
        ("read_file", "<from the tail>", [("list_directory", None), ("read_file", "list_directory")]),
        ("no_such_tool", '<Tool "no_such_tool" not found.', [("list_directory", None)]),
    ],
)
def test_a_hooks_tail_call_gives_the_result_of_the_models_call(fake, tail, result, after_tool):
    request = {"tailToolCallRequest": {"name": tail, "args": {"file_path": "note"}}}
    command = f"grep -q original_request_name || echo '{json.dumps({'hookSpecificOutput': request})}'"
    fake.write({SETTINGS: hook("AfterTool", command), "work/note": "from the tail"})
    run = gemini(
        fake, "-p", "go", "-o", "json", scenario={"steps": [call("list_directory", dir_path="."), ECHO_RESULT]}
    )
    document = json.loads(run.stdout)
    assert document["response"].startswith(result)
    assert list(document["stats"]["tools"]["byName"]) == ["list_directory", tail]
    payloads = [record["payload"] for record in fake.journal("hook")]
    assert [(payload["tool_name"], payload.get("original_request_name")) for payload in payloads] == after_tool
    assert [record["name"] for record in fake.journal("tool")] == ["list_directory"]


def test_a_hook_may_deny_the_chunk_that_brings_an_error(fake):
    command = """grep -q '"candidates":\\[\\]' && echo '{"decision": "deny", "reason": "no"}' || true"""
    fake.write({SETTINGS: hook("AfterModel", command)})
    run = gemini(fake, "-p", "go", "-m", "flash", scenario={"steps": [{"say": "half", "fail": 500}]})
    assert (run.returncode, run.stdout, run.stderr) == (0, "half\n", "[WARNING] Agent execution blocked: no\n")
