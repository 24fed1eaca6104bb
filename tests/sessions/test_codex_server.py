"""`codex app-server` below the SDKs: its schema, its WebSocket, its races, and how its process ends."""

import json
import os
import re
import signal
import subprocess
import urllib.error
import urllib.request

import jsonschema
import pytest
from recordings.cases import Case, case_names
from recordings.runner import run_case
from websockets.sync.client import connect

from simulators import Harness
from simulators.harness.codex.frontends.app_server.methods import METHODS

from support import real
from support.fakes import bare_environment
from support.hosts import CodexHost

IS_REAL = "REAL_CODEX" in os.environ
FULL_ACCESS = {"approvalPolicy": "never", "sandbox": "danger-full-access"}


class Protocol:
    """The JSON Schema that the real CLI generates."""

    _UNLIKE_THEIR_PARAMS = {  # noqa: RUF012
        "account/logout": "LogoutAccount",
        "config/batchWrite": "ConfigWrite",
        "config/value/write": "ConfigWrite",
        "config/mcpServer/reload": "McpServerRefresh",
        "configRequirements/read": "ConfigRequirementsRead",
    }

    def __init__(self, folder):
        self._files = {path.stem: path for path in folder.rglob("*.json")}
        self._validators = {}
        requests = [choice["properties"] for choice in json.loads(self._files["ClientRequest"].read_bytes())["oneOf"]]
        names = {
            r["method"]["enum"][0]: r["params"].get("$ref", "").rpartition("/")[2] for r in requests if "params" in r
        }
        self._results = {
            method: name.removesuffix("Params") for method, name in names.items()
        } | self._UNLIKE_THEIR_PARAMS

    def check(self, message, methods):
        """`methods` are those of the client's requests, by id."""
        if "method" in message:
            self._validate("ServerRequest" if "id" in message else "ServerNotification", message)
        elif "error" in message:
            self._validate("JSONRPCError", message)
        else:
            self._validate(f"{self._results[methods[message['id']]]}Response", message["result"])

    def _validate(self, name, value):
        key = name, value["method"] if name.startswith("Server") else None
        if key not in self._validators:
            schema = json.loads(self._files[name].read_bytes())
            if key[1]:  # Trying every other method as well would take fifty times as long.
                [choice] = [
                    choice for choice in schema.pop("oneOf") if choice["properties"]["method"]["enum"] == [key[1]]
                ]
                schema["allOf"] = [choice]
            self._validators[key] = jsonschema.Draft7Validator(schema)
        self._validators[key].validate(value)


@pytest.fixture(scope="module")
def protocol(tmp_path_factory):
    real.require(real.BIN / "codex")
    home = tmp_path_factory.mktemp("schema")
    command = [real.BIN / "codex", "app-server", "generate-json-schema", "--experimental", "--out", home / "out"]
    subprocess.run(real.sealed(command), env=bare_environment(home), cwd=home, check=True, capture_output=True)
    return Protocol(home / "out")


RICH_CASES = ["codex/server-dynamic-tools", "codex/server-items", "codex/server-threads"]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name not in RICH_CASES)) for name in case_names("codex/server-*")],
)
def test_the_messages_of_a_case_fit_the_schema(name, protocol, shim_folder):
    case = Case(name)
    served = [
        pair for pair in zip(case.spec["runs"], run_case(case, shim_folder)["runs"], strict=True) if "dialog" in pair[0]
    ]
    for spec, run in served:
        sent = [step["send"] for step in spec["dialog"] if isinstance(step.get("send"), dict)]
        methods = {message.get("id"): message["method"] for message in sent if "method" in message}
        assert run["stdout"]
        for message in run["stdout"]:
            if methods.get(message.get("id")) != "model/list":  # A recording has only the shape of that.
                protocol.check(message, methods)


def test_the_messages_of_a_simulated_turn_fit_the_schema_and_spoiled_ones_do_not(protocol, host_of):
    calls = [
        {"shell": "make", "returns": {"output": "no", "exit": 2}},
        {"edit": {"path": "a.txt", "old": "a\n", "new": "b\n"}},
        {"call": {"name": "spawn_agent", "namespace": "collaboration", "args": {"task_name": "a", "message": "help"}}},
    ]
    rules = [{"when": {"subagent": True}, "say": "Helped."}, {"steps": [*calls, {"think": "Hm.", "say": "Done."}]}]
    host = host_of("codex", {"rules": rules})
    host.call("model/list", includeHidden=True)
    host.call("config/read")
    thread = host.open()
    assert host.ending(host.prompt(thread))["status"] == "completed"
    [turn] = host.call("thread/read", threadId=thread, includeTurns=True)["thread"]["turns"]
    kinds = ["userMessage", "commandExecution", "fileChange", "collabAgentToolCall", "reasoning", "agentMessage"]
    assert [item["type"] for item in turn["items"]] == kinds
    methods = {message["id"]: message["id"].partition("#")[0] for message in host.heard if "id" in message}
    for message in host.heard:
        protocol.check(message, methods)
    spoiled = [text.replace('"completed"', '"done"') for text in map(json.dumps, host.heard) if '"completed"' in text]
    assert len(spoiled) >= 4
    for text in spoiled:
        with pytest.raises(jsonschema.ValidationError):
            protocol.check(json.loads(text), methods)


@pytest.fixture
def listening(request):
    """A harness, and the address at which its server listens."""
    with Harness(real=IS_REAL) as harness:
        harness.load(getattr(request, "param", "hello"))
        server = harness.start("codex", "app-server", "--listen", "ws://127.0.0.1:0").process
        yield harness, next(found[1] for line in server.stderr if (found := re.search(r"ws://([\d.:]+)", line)))
        server.terminate()
        assert server.wait() == 0


def status_of(url, **headers):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, headers=headers)) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_listener_answers_probes_and_turns_browsers_away(listening):
    harness, address = listening
    assert [status_of(f"http://{address}/{route}") for route in ("readyz", "healthz", "other")] == [200, 200, 400]
    assert status_of(f"http://{address}/readyz", Origin="http://localhost") == 403
    second = harness.run("codex", "app-server", "--listen", f"ws://{address}")
    assert (second.returncode, bool(re.search("Address (already )?in use", second.stderr))) == (1, True)


def test_listener_keeps_a_turn_for_the_next_client(listening):
    harness, address = listening
    harness.load({"execute": True, "steps": [{"shell": "touch ran", "escalate": True}, {"say": "Done."}]})
    with connect(f"ws://{address}") as socket:
        socket.send("not JSON")
        first = CodexHost(socket.send, socket)
        turn = first.prompt(thread := first.open(sandbox="read-only"))
        first.until(method="item/commandExecution/requestApproval")
    with connect(f"ws://{address}") as socket:
        second = CodexHost(socket.send, socket)
        assert second.call("thread/resume", threadId=thread)["thread"]["status"]["activeFlags"] == ["waitingOnApproval"]
        second.answer(second.question(), {"decision": "accept"})
        assert second.ending(turn)["items"][0]["text"] == "Done."
    assert (harness.workspace / "ran").exists()


SLOW_TO_STOP = {
    "rules": [{"when": {"side": "compaction"}, "say": "Short."}, {"say": "Half", "fail": "stall"}],
    "harness": {"faults": [{"delay": "1s", "after": "account/rateLimits/updated"}]},
}


@pytest.mark.parametrize("listening", [SLOW_TO_STOP], indirect=True)
def test_two_clients_that_wait_for_a_turn_to_stop_do_not_both_start_the_next(listening):
    _, address = listening
    with connect(f"ws://{address}") as one, connect(f"ws://{address}") as other:
        talker, compactor = CodexHost(one.send, one), CodexHost(other.send, other)
        talker.prompt(thread := talker.open())
        talker.until(method="item/agentMessage/delta")
        talker.request("turn/interrupt", threadId=thread, turnId="")
        talker.request("turn/start", threadId=thread, input=[{"type": "text", "text": "go"}])
        talker.until(method="account/rateLimits/updated")
        compactor.call("thread/compact/start", threadId=thread)
        talker.call("thread/loaded/list")
    edges = [
        message["method"] for message in talker.heard if message.get("method") in ("turn/started", "turn/completed")
    ]
    assert (set(edges[::2]), set(edges[1::2])) == ({"turn/started"}, {"turn/completed"})


@pytest.mark.slow
def test_the_real_cli_listens_in_the_same_way(tmp_path):
    assert "2 passed" in real.rerun("codex", __file__, "test_listener", tmp_path)


@pytest.mark.parametrize(
    ("url", "status", "problem"),
    [
        ("ws://localhost:1", 2, "expected `ws://IP:PORT`"),
        ("http://x", 2, "unsupported"),
        ("ws://0.0.0.0:0", 1, "refusing"),
    ],
)
def test_a_bad_address_is_refused(fake, url, status, problem):
    done = fake.run("codex", "app-server", "--listen", url)
    assert (done.returncode, problem in done.stderr) == (status, True)


def test_input_that_races_with_the_end_of_a_turn_steers_it_or_starts_the_next(host_of):
    host = host_of("codex", {"say": "One two three four."})
    thread, texts = host.open(), [f"text {number}" for number in range(40)]
    *_, last = [host.prompt(thread, text) for text in texts]
    host.ending(last)
    turns = host.call("thread/read", threadId=thread, includeTurns=True)["thread"]["turns"]
    heard = [item["content"][0]["text"] for turn in turns for item in turn["items"] if item["type"] == "userMessage"]
    assert heard == texts
    assert {(turn["status"], turn["items"][-1]["type"]) for turn in turns} == {("completed", "agentMessage")}


def test_an_interrupt_that_races_with_the_end_of_a_turn_is_answered_and_spares_the_next(host_of):
    host = host_of("codex", {"say": "One two three four."})
    thread = host.open()
    for _ in range(10):
        turn = host.prompt(thread)
        answer = host.interrupt(thread, turn)
        status = host.ending(turn)["status"]
        assert answer == {} or (answer["message"], status) == ("no active turn to interrupt", "completed")
        assert host.ending(host.prompt(thread))["status"] == "completed"


def test_an_interrupt_leaves_other_threads_running(host_of, fake):
    os.mkfifo(fake.work / "pipe")
    waiting = {"call": {"name": "exec_command", "args": {"cmd": "cat pipe", "yield_time_ms": 30_000}}}
    stalling = {"when": {"user": "stall"}, "say": "Half", "fail": "stall"}
    host = host_of("codex", {"execute": True, "rules": [stalling, {"steps": [waiting, {"say": "{{ result }}"}]}]})
    one, other = host.open(**FULL_ACCESS), host.open(**FULL_ACCESS)
    stalled, running = host.prompt(one, "stall"), host.prompt(other)
    with open(fake.work / "pipe", "w") as pipe:
        host.interrupt(one, stalled)
        pipe.write("Still here.")
    assert (host.ending(stalled)["status"], host.ending(running)["items"][0]["text"]) == ("interrupted", "Still here.")


@pytest.mark.parametrize(("fault", "status"), [({"crash": "SIGTERM"}, -signal.SIGTERM), ({"exit": 3}, 3)])
def test_a_fault_strikes_as_a_turn_ends(host_of, fault, status):
    host = host_of("codex", {"say": "Hello.", "harness": {"faults": [{**fault, "after": "turn/completed"}]}})
    host.prompt(host.open())
    assert host.process.wait() == status


def test_a_signal_ends_a_scripted_hang(host_of):
    host = host_of(
        "codex", {"say": "Hello.", "harness": {"faults": [{"hang": True, "after": "item/agentMessage/delta"}]}}
    )
    host.prompt(host.open())
    host.until(method="item/agentMessage/delta")
    host.process.terminate()
    assert host.process.wait() == 128 + signal.SIGTERM


def test_a_bad_setting_is_not_written(host_of, fake):
    fake.write({"home/.codex/config.toml": 'model = "gpt-5.5"\n'})
    host = host_of("codex", "hello")
    refusal = host.call("config/value/write", keyPath="sandbox_mode", value="wide", mergeStrategy="replace")
    assert "unknown variant `wide`" in refusal["message"]
    assert (fake.home / ".codex" / "config.toml").read_text() == 'model = "gpt-5.5"\n'


@pytest.mark.slow
def test_no_value_in_any_parameter_ends_the_server(host_of):
    host = host_of("codex", "hello")
    thread = host.open()
    host.ending(host.prompt(thread))
    sound = {"threadId": thread, "input": [], "name": "n", "keyPath": "a.b", "mergeStrategy": "upsert", "edits": []}
    values = ["", "\0", "x" * 300, -1, 2**70, True, [], [None], ["x"], [{}], {}, {"a": None}, {"features": 5}]
    host.request("thread/start", cwd="\ud800")
    for name, method in METHODS.items():
        for field in {field.rstrip("!") for field in method.shape or ()} | {"value"}:
            for value in values:
                host.call(name, **sound | {field: value})
    assert not [message for message in host.heard if "internal error" in json.dumps(message)]
    assert host.ending(host.prompt(host.open()))["status"] == "completed"


def test_steering_that_an_interrupt_overtakes_does_not_break_the_compaction_after_it(host_of):
    rules = [
        {"when": {"side": "compaction"}, "say": "Short.", "pace": {"first": "10ms"}},
        {"say": "Half", "fail": "stall"},
    ]
    host = host_of("codex", {"rules": rules})
    thread = host.open()
    for _ in range(10):
        turn = host.prompt(thread)
        host.until(method="item/agentMessage/delta")
        steer = {"threadId": thread, "expectedTurnId": turn, "input": [{"type": "text", "text": "more"}]}
        interrupt = {"threadId": thread, "turnId": turn}
        host.send(
            {"id": "s", "method": "turn/steer", "params": steer},
            {"id": "i", "method": "turn/interrupt", "params": interrupt},
        )
        assert host.until(method="turn/completed")["params"]["turn"]["status"] == "interrupted"
        host.request("thread/compact/start", threadId=thread)
        assert host.until(method="turn/completed")["params"]["turn"]["error"] is None


def test_a_reverted_turn_is_gone_from_the_history_and_from_the_saved_thread(host_of):
    host = host_of("codex", {"say": "turn {{ turn }}"})
    thread = host.open()
    host.ending(first := host.prompt(thread))
    host.ending(second := host.prompt(thread))
    assert host.call("thread/sample", threadId=thread, expectedTurnId=second, prompt="And?")["text"] == "turn 3"
    host.call("thread/revert", threadId=thread, beforeTurnId=second)
    assert host.ending(third := host.prompt(thread))["items"][0]["text"] == "turn 2"
    host.call("thread/archive", threadId=thread)
    turns = host.call("thread/turns/list", threadId=thread, sortDirection="asc")["data"]
    assert [turn["id"] for turn in turns] == [first, third]


def test_a_client_feeds_and_ends_its_own_commands(host_of):
    host = host_of("codex", {"say": "Hello."})
    host.open()
    fed, ended = (host.request("command/exec", command=["cat"], processId=name, streamStdin=True) for name in "ab")
    host.call("command/exec/write", processId="a", deltaBase64="aGk=", closeStdin=True)
    assert host.response(fed) == {"exitCode": 0, "stdout": "hi", "stderr": ""}
    host.call("command/exec/terminate", processId="b")
    assert host.response(ended)["exitCode"] == 128 + signal.SIGKILL


def test_a_command_that_outlasts_its_turn_is_listed_and_ended(host_of):
    lasting = {"call": {"name": "exec_command", "args": {"cmd": "sleep 600", "yield_time_ms": 250}}}
    host = host_of("codex", {"execute": True, "steps": [lasting, {"say": "Left."}]})
    host.ending(host.prompt(thread := host.open()))
    [command] = host.call("thread/backgroundTerminals/list", threadId=thread)["data"]
    assert command["command"] == "sleep 600"
    assert host.call("thread/backgroundTerminals/terminate", threadId=thread, processId=command["processId"])[
        "terminated"
    ]
    assert host.call("thread/backgroundTerminals/list", threadId=thread)["data"] == []
