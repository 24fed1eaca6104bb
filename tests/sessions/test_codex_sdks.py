"""openai-codex and @openai/codex-sdk hold sessions with the fake; and the same tests pass on the real CLI."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time

import pytest
from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox
from openai_codex.client import CodexClient

from simulators import Harness

from support import real
from support.fakes import SIM, bare_environment

IS_REAL = "REAL_CODEX" in os.environ
TYPESCRIPT_SDK = real.FOLDER / "node_modules" / "@openai" / "codex-sdk"
DRIVER = real.FOLDER / "codex_sdk.mjs"
HELD = {"when": {"user": "one"}, "say": ["Half", " of it"], "hold": "held"}
ECHO = {"say": "{{ turn }}: {{ user }}"}
TWO_COMMANDS = {
    "execute": True,
    "escalate": True,
    "steps": [{"shell": "touch good"}, {"shell": "touch bad"}, {"say": "{{ result }}"}],
}
READ_ONLY = {"approvalPolicy": "on-request", "sandbox": "read-only"}


@pytest.fixture
def harness():
    with Harness(real=IS_REAL) as harness:
        yield harness
        assert harness.provider.misses == []


@pytest.fixture
def config(harness):
    # The fake's path needs no variable of ours.
    return CodexConfig(codex_bin=harness.path("codex"), cwd=str(harness.workspace), env=harness.env if IS_REAL else {})


@pytest.fixture
def codex(config):
    with Codex(config) as codex:
        yield codex


class Client(CodexClient):
    """The SDK's lower layer, which is where it takes a handler for the server's requests."""

    def open(self, **params):
        self.initialize()
        self.thread = self.thread_start(params).thread.id

    def begin(self, text):
        self.turn = self.turn_start(self.thread, text).turn.id

    def finish(self):
        turn = self.wait_for_turn_completed(self.turn).turn
        return turn.items[0].root.text if turn.items else turn.status.value


def files_in(harness):
    return sorted(path.name for path in harness.workspace.iterdir() if path.is_file())


def history_sent(harness):
    return json.dumps(harness.provider.requests[-1].body["input"])


def await_delta(turn):
    events = turn.stream()
    next(event for event in events if event.method == "item/agentMessage/delta")
    return events


def test_session_has_many_turns_and_a_change_of_model(codex, harness):
    rule = {"when": {"system": "Be brief."}, "say": "{{ turn }}: {{ user }} for {{ model }}", "usage": {"output": 7}}
    harness.load({"rules": [rule]})
    thread = codex.thread_start(model="gpt-5.5", developer_instructions="Be brief.")
    turns = [thread.run("one"), thread.run("two", model="other-model"), thread.run("three")]
    assert [turn.final_response for turn in turns] == [
        "1: one for gpt-5.5",
        "2: two for other-model",
        "3: three for other-model",
    ]
    assert [turn.usage.total.output_tokens for turn in turns] == [7, 14, 21]


def test_session_allows_one_call_and_denies_another(config, harness):
    harness.load(TWO_COMMANDS)
    with Client(
        config, lambda _, params: {"decision": "accept" if "good" in params["command"] else "decline"}
    ) as client:
        client.open(**READ_ONLY)
        client.begin("go")
        assert "rejected by user" in client.finish()
    assert files_in(harness) == ["good"]


@pytest.mark.parametrize(("decision", "files"), [("accept", ["a.txt"]), ("decline", [])])
def test_session_asks_before_a_patch(config, harness, decision, files):
    harness.load({"execute": True, "steps": [{"write": {"path": "a.txt", "content": "a\n"}}, {"say": "Done."}]})
    asked = []
    with Client(
        config, lambda method, _: asked.append((method, files_in(harness))) or {"decision": decision}
    ) as client:
        client.open(**READ_ONLY)
        client.begin("go")
        assert client.finish() == "Done."
    assert (asked, files_in(harness)) == ([("item/fileChange/requestApproval", [])], files)


def test_session_has_its_approvals_reviewed_by_default(codex, harness):
    denial = {"when": {"side": "review", "text": "touch bad"}, "json": {"outcome": "deny", "rationale": "Too bad."}}
    harness.load({"execute": True, "escalate": True, "rules": [denial, {"steps": TWO_COMMANDS["steps"]}]})
    assert "Reason: Too bad." in codex.thread_start(sandbox=Sandbox.read_only).run("go").final_response
    assert files_in(harness) == ["good"]


def test_session_goes_on_after_an_interrupt(codex, harness):
    harness.load({"rules": [HELD, ECHO]})
    thread = codex.thread_start()
    events = await_delta(turn := thread.turn("one"))
    turn.interrupt()
    assert list(events)[-1].payload.turn.status.value == "interrupted"
    assert thread.run("two").final_response == "2: two"
    assert ("Half" in history_sent(harness), "<turn_aborted>" in history_sent(harness)) == (False, True)


def test_session_interrupt_withdraws_an_open_approval(config, harness):
    harness.load(TWO_COMMANDS)
    asked, withdrawn = threading.Event(), threading.Event()

    def accept_too_late(*_):
        asked.set()
        withdrawn.wait()
        return {"decision": "accept"}

    harness.add_hook("codex", "Interrupt", f"echo > {harness.home}/interrupted", timeout=3)
    os.mkfifo(harness.home / "interrupted")
    with Client(config, accept_too_late) as client:
        client.open(**READ_ONLY)
        client.begin("go")
        asked.wait()
        # The SDK reads nothing while its handler runs, so this call can return only after the handler has.
        stopping = threading.Thread(target=client.turn_interrupt, args=[client.thread, client.turn])
        stopping.start()
        (harness.home / "interrupted").read_text()
        withdrawn.set()
        stopping.join()
        assert client.finish() == "interrupted"
    assert files_in(harness) == []


def test_session_steers_a_reply_that_is_streaming(codex, harness):
    harness.load({"rules": [HELD, {"say": "Steered by {{ user }}."}]})
    events = await_delta(turn := codex.thread_start().turn("one"))
    assert turn.steer("two").turn_id == turn.id
    assert [item.root.text for item in list(events)[-1].payload.turn.items] == ["Steered by two."]


def test_session_steers_while_a_command_runs(codex, harness):
    waiting = {"call": {"name": "exec_command", "args": {"cmd": "cat pipe", "yield_time_ms": 30_000}}}
    harness.load({"execute": True, "rules": [{"when": {"user": "one"}, **waiting}, {"say": "Steered by {{ user }}."}]})
    os.mkfifo(harness.workspace / "pipe")
    turn = codex.thread_start(approval_mode=ApprovalMode.deny_all, sandbox=Sandbox.full_access).turn("one")
    events = turn.stream()
    next(
        event
        for event in events
        if event.method == "item/started" and event.payload.item.root.type == "commandExecution"
    )
    turn.steer("two")
    (harness.workspace / "pipe").write_text("from-the-pipe")
    assert [item.root.text for item in list(events)[-1].payload.turn.items] == ["Steered by two."]
    assert history_sent(harness).index("from-the-pipe") < history_sent(harness).index('"two"')


@pytest.mark.parametrize("model", ["gpt-5.5", "gpt-6.3-astra"])
def test_session_has_a_tool_that_lives_in_the_host(config, harness, model):
    harness.load({"steps": [{"call": {"name": "add", "args": {"a": 40, "b": 2}}}, {"say": "It is {{ result }}."}]})
    tool = {"type": "function", "name": "add", "description": "Adds.", "inputSchema": {"type": "object"}}

    def add(_, params):
        return {
            "success": True,
            "contentItems": [{"type": "inputText", "text": str(sum(params["arguments"].values()))}],
        }

    with Client(config, add) as client:
        client.open(model=model, dynamicTools=[tool])
        client.begin("go")
        assert client.finish() == "It is 42."


def test_session_is_listed_resumed_and_forked_by_another_process(config, harness):
    harness.load(ECHO)
    with Codex(config) as codex:
        codex.thread_start().run("one")
    with Codex(config) as codex:
        [listed] = codex.thread_list().data
        source, fork = codex.thread_resume(listed.id), codex.thread_fork(listed.id)
        assert (listed.preview, fork.run("two").final_response, fork.id == source.id) == ("one", "2: two", False)
        assert [len(thread.read(include_turns=True).thread.turns) for thread in (source, fork)] == [1, 2]


def test_session_logs_in_lists_models_and_answers_to_a_schema(codex, harness):
    harness.load({"json": "auto"})
    codex.login_api_key(harness.provider.api_key)
    assert json.loads((harness.home / ".codex" / "auth.json").read_text())["OPENAI_API_KEY"] == harness.provider.api_key
    assert [model.id for model in codex.models().data if model.is_default] == ["gpt-6.3-astra"]
    schema = {
        "type": "object",
        "properties": {"ok": {"const": True}},
        "required": ["ok"],
        "additionalProperties": False,
    }
    assert json.loads(codex.thread_start().run("go", output_schema=schema).final_response) == {"ok": True}


@pytest.fixture
def node(harness):
    """Starts a play of the driver."""
    if not TYPESCRIPT_SDK.exists():
        pytest.skip("the TypeScript SDK is not installed: `make test` installs it, and needs Node")
    env = harness.env if IS_REAL else bare_environment(harness.home)
    options = {"env": env, "cwd": harness.workspace, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return lambda play: subprocess.Popen(["node", DRIVER, play, harness.path("codex")], **options)


def outcomes(driver):
    printed, _ = driver.communicate()
    assert driver.returncode == 0
    return json.loads(printed)


def test_session_in_typescript_has_many_turns_and_a_change_of_model(node, harness):
    harness.load({"say": "{{ turn }}: {{ user }} for {{ model }}"})
    assert outcomes(node("turns")) == ["1: one for gpt-5.5", "2: two for gpt-5.5", "3: three for other-model"]


def test_session_in_typescript_answers_to_a_schema(node, harness):
    harness.load({"json": "auto"})
    assert outcomes(node("schema")) == [{"ok": True}]


def test_session_in_typescript_allows_one_call_and_denies_another(node, harness):
    harness.load(TWO_COMMANDS)
    allow = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
    harness.add_hook("codex", "PermissionRequest", f"if grep -q 'touch good'; then echo '{json.dumps(allow)}'; fi")
    assert (outcomes(node("approvals")), files_in(harness)) == (["completed", "failed"], ["good"])


def test_session_in_typescript_goes_on_after_an_interrupt(node, harness):
    harness.load({"rules": [HELD, ECHO]})
    os.mkfifo(ended := harness.home / "ended")
    harness.add_hook("codex", "SessionEnd", f"[ -p {ended} ] && echo $PPID > {ended}", timeout=3)
    with node("interrupt") as driver:
        harness.wait("held")
        print(file=driver.stdin, flush=True)
        await_exit(int(ended.read_text()))
        ended.unlink()
        assert outcomes(driver) == ["AbortError", "2: two"]
    assert "<turn_aborted>" in history_sent(harness)


def await_exit(pid):
    """Of a process that is not our child."""
    with contextlib.suppress(ProcessLookupError):
        while True:
            os.kill(pid, 0)
            time.sleep(0.01)


@pytest.mark.parametrize(
    "chosen", ["allows_one_call", pytest.param("not allows_one_call", marks=pytest.mark.slow)], ids=["some", "rest"]
)
def test_on_the_real_cli(chosen, tmp_path):
    assert " passed" in real.rerun("codex", __file__, f"test_session and {chosen}", tmp_path)


WITH_BUNDLED_CLI = """
import openai_codex
with openai_codex.Codex() as codex:
    print("[%s]" % codex.thread_start().run("go").final_response)
"""


@pytest.mark.parametrize(
    "command", [[sys.executable, "-c", WITH_BUNDLED_CLI], ["node", DRIVER, "schema"]], ids=["Python", "TypeScript"]
)
def test_a_bundled_cli_reaches_our_provider_and_not_the_callers_account(command, fake):
    real.require(TYPESCRIPT_SDK)
    elsewhere = "http://127.0.0.1:1/v1"
    fake.write({"scenario.json": {"json": {"ok": True}}, "home/.codex/config.toml": f'openai_base_url = "{elsewhere}"'})
    subprocess.run(["git", "init", "-q", fake.work], check=True)
    theirs = {"OPENAI_BASE_URL": elsewhere, "CODEX_API_KEY": "theirs", "CODEX_HOME": str(fake.home / ".codex")}
    run = [SIM, "run", "--scenario", fake.root / "scenario.json", "--journal", fake.root / "journal.jsonl", "--"]
    printed = real.succeed(real.sealed([*run, *command]), env=bare_environment(fake.home) | theirs, cwd=fake.work)
    assert json.loads(printed) == [{"ok": True}]
    # A fake would have recorded its start.
    assert {entry["type"] for entry in fake.journal()} == {"request"}
    assert os.listdir(fake.home / ".codex") == ["config.toml"]
