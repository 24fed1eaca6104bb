"""`codex app-server` below the SDKs: its schema, its WebSocket, its races, and how its process ends."""

import json
import os
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from itertools import count

import jsonschema
import pytest
from recordings.cases import Case, case_names
from recordings.runner import run_case
from websockets.sync.client import connect

from simulators import Harness
from simulators.harness.codex.server.methods import METHODS

from support import real
from support.fakes import bare_environment

IS_REAL = "REAL_CODEX" in os.environ
HELLO = {"clientInfo": {"name": "tests", "version": "1"}, "capabilities": {"experimentalApi": True}}
FULL_ACCESS = {"approvalPolicy": "never", "sandbox": "danger-full-access"}


class Peer:
    def __init__(self, write, lines):
        self._write, self._messages, self._ids = write, map(json.loads, lines), count()
        self.heard = []
        self.call("initialize", **HELLO)

    def send(self, **message):
        self._write(json.dumps(message))

    def call(self, method, /, **params):
        """The result, or else the error."""
        self.send(id=(number := f"{method}#{next(self._ids)}"), method=method, params=params)
        response = self.until(lambda message: message.get("id") == number)
        return response.get("result", response.get("error"))

    def until(self, is_wanted):
        for message in self._messages:
            self.heard.append(message)
            if is_wanted(message):
                return message
        raise EOFError

    def hears(self, method):
        return self.until(lambda message: message.get("method") == method)

    def start_thread(self, **params):
        return self.call("thread/start", **params)["thread"]["id"]

    def start_turn(self, thread, text="go"):
        return self.call("turn/start", threadId=thread, input=[{"type": "text", "text": text}])["turn"]["id"]

    def ending(self, turn):
        def is_its_end(message):
            return message.get("method") == "turn/completed" and message["params"]["turn"]["id"] == turn

        return (next(filter(is_its_end, self.heard), None) or self.until(is_its_end))["params"]["turn"]


@pytest.fixture
def serve(fake):
    """Starts the fake on stdio, and gives its process and a client."""
    started = []

    def start(scenario):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        child = subprocess.Popen(
            [fake.shims / "codex", "app-server"], env=fake.environment(scenario), cwd=fake.work, **pipes
        )
        started.append(child)
        return child, Peer(lambda line: print(line, file=child.stdin, flush=True), child.stdout)

    yield start
    for child in started:
        with child:
            child.kill()


class Protocol:
    """The JSON Schema that the real CLI generates."""

    _UNLIKE_THEIR_PARAMS = {  # noqa: RUF012
        "account/logout": "LogoutAccount",
        "config/batchWrite": "ConfigWrite",
        "config/value/write": "ConfigWrite",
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
    if obstacle := real.obstacle(real.BIN / "codex"):
        pytest.skip(obstacle)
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


def test_the_messages_of_a_simulated_turn_fit_the_schema_and_spoiled_ones_do_not(protocol, serve):
    calls = [
        {"shell": "make", "returns": {"output": "no", "exit": 2}},
        {"edit": {"path": "a.txt", "old": "a\n", "new": "b\n"}},
        {"call": {"name": "spawn_agent", "namespace": "collaboration", "args": {"task_name": "a", "message": "help"}}},
    ]
    rules = [{"when": {"subagent": True}, "say": "Helped."}, {"steps": [*calls, {"think": "Hm.", "say": "Done."}]}]
    _, peer = serve({"rules": rules})
    peer.call("model/list", includeHidden=True)
    peer.call("config/read")
    thread = peer.start_thread()
    assert peer.ending(peer.start_turn(thread))["status"] == "completed"
    [turn] = peer.call("thread/read", threadId=thread, includeTurns=True)["thread"]["turns"]
    kinds = ["userMessage", "commandExecution", "fileChange", "collabAgentToolCall", "reasoning", "agentMessage"]
    assert [item["type"] for item in turn["items"]] == kinds
    methods = {message["id"]: message["id"].partition("#")[0] for message in peer.heard if "id" in message}
    for message in peer.heard:
        protocol.check(message, methods)
    spoiled = [text.replace('"completed"', '"done"') for text in map(json.dumps, peer.heard) if '"completed"' in text]
    assert len(spoiled) >= 4
    for text in spoiled:
        with pytest.raises(jsonschema.ValidationError):
            protocol.check(json.loads(text), methods)


@pytest.fixture
def listening():
    """A harness, and the address at which its server listens."""
    with Harness(real=IS_REAL) as harness:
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
        first = Peer(socket.send, socket)
        turn = first.start_turn(thread := first.start_thread(sandbox="read-only"))
        first.hears("item/commandExecution/requestApproval")
    with connect(f"ws://{address}") as socket:
        second = Peer(socket.send, socket)
        assert second.call("thread/resume", threadId=thread)["thread"]["status"]["activeFlags"] == ["waitingOnApproval"]
        second.send(id=second.hears("item/commandExecution/requestApproval")["id"], result={"decision": "accept"})
        assert second.ending(turn)["items"][0]["text"] == "Done."
    assert (harness.workspace / "ran").exists()


@pytest.mark.slow
def test_the_real_cli_listens_in_the_same_way(tmp_path):
    if obstacle := real.obstacle(real.BIN / "codex"):
        pytest.skip(obstacle)
    options = ["-k", "test_listener", "-p", "no:cacheprovider", "--basetemp", tmp_path / "temp"]
    env = bare_environment(tmp_path, real.BIN) | {"REAL_CODEX": "1", "CI": "1"}
    done = subprocess.run(
        real.sealed([sys.executable, "-m", "pytest", __file__, *options]), env=env, capture_output=True, text=True
    )
    assert "2 passed" in done.stdout, done.stdout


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


def test_input_that_races_with_the_end_of_a_turn_steers_it_or_starts_the_next(serve):
    _, peer = serve({"say": "One two three four."})
    thread, texts = peer.start_thread(), [f"text {number}" for number in range(40)]
    *_, last = [peer.start_turn(thread, text) for text in texts]
    peer.ending(last)
    turns = peer.call("thread/read", threadId=thread, includeTurns=True)["thread"]["turns"]
    heard = [item["content"][0]["text"] for turn in turns for item in turn["items"] if item["type"] == "userMessage"]
    assert heard == texts
    assert {(turn["status"], turn["items"][-1]["type"]) for turn in turns} == {("completed", "agentMessage")}


def test_an_interrupt_that_races_with_the_end_of_a_turn_is_answered_and_spares_the_next(serve):
    _, peer = serve({"say": "One two three four."})
    thread = peer.start_thread()
    for _ in range(10):
        turn = peer.start_turn(thread)
        answer = peer.call("turn/interrupt", threadId=thread, turnId=turn)
        status = peer.ending(turn)["status"]
        assert answer == {} or (answer["message"], status) == ("no active turn to interrupt", "completed")
        assert peer.ending(peer.start_turn(thread))["status"] == "completed"


def test_an_interrupt_leaves_other_threads_running(serve, fake):
    os.mkfifo(fake.work / "pipe")
    waiting = {"call": {"name": "exec_command", "args": {"cmd": "cat pipe", "yield_time_ms": 30_000}}}
    stalling = {"when": {"user": "stall"}, "say": "Half", "fail": "stall"}
    _, peer = serve({"execute": True, "rules": [stalling, {"steps": [waiting, {"say": "{{ result }}"}]}]})
    one, other = peer.start_thread(**FULL_ACCESS), peer.start_thread(**FULL_ACCESS)
    stalled, running = peer.start_turn(one, "stall"), peer.start_turn(other)
    with open(fake.work / "pipe", "w") as pipe:
        peer.call("turn/interrupt", threadId=one, turnId=stalled)
        pipe.write("Still here.")
    assert (peer.ending(stalled)["status"], peer.ending(running)["items"][0]["text"]) == ("interrupted", "Still here.")


@pytest.mark.parametrize(("way", "status"), [(None, 0), (signal.SIGTERM, 0), (signal.SIGINT, -signal.SIGINT)])
def test_a_host_that_leaves_in_mid_turn_leaves_no_process(serve, fake, way, status):
    os.mkfifo(fake.work / "alive")
    child, peer = serve({"execute": True, "shell": "exec sleep 600 > alive"})
    peer.start_turn(peer.start_thread(**FULL_ACCESS))
    with open(fake.work / "alive") as alive:
        if way:
            child.send_signal(way)
        else:
            child.stdout.close()
            child.stdin.close()
        assert (child.wait(), alive.read()) == (status, "")


@pytest.mark.parametrize("after", ["reply", "turn/completed"])
@pytest.mark.parametrize(("fault", "status"), [({"crash": "SIGTERM"}, -signal.SIGTERM), ({"exit": 3}, 3)])
def test_a_fault_strikes_in_mid_turn(serve, fault, status, after):
    child, peer = serve({"say": "Hello.", "harness": {"faults": [{**fault, "after": after}]}})
    peer.start_turn(peer.start_thread())
    assert child.wait() == status


def test_a_signal_ends_a_scripted_hang(serve):
    child, peer = serve({"say": "Hello.", "harness": {"faults": [{"hang": True, "after": "item/agentMessage/delta"}]}})
    peer.start_turn(peer.start_thread())
    peer.hears("item/agentMessage/delta")
    child.terminate()
    assert child.wait() == 128 + signal.SIGTERM


def test_the_key_of_a_login_stays_out_of_the_journal(serve, fake):
    _, peer = serve("hello")
    assert peer.call("account/login/start", type="apiKey", apiKey="hunter2") == {"type": "apiKey"}
    journal = json.dumps(fake.journal("stdin"))
    assert ("account/login/start" in journal, "hunter2" in journal) == (True, False)


def test_a_bad_setting_is_not_written(serve, fake):
    fake.write({"home/.codex/config.toml": 'model = "gpt-5.5"\n'})
    _, peer = serve("hello")
    refusal = peer.call("config/value/write", keyPath="sandbox_mode", value="wide", mergeStrategy="replace")
    assert "unknown variant `wide`" in refusal["message"]
    assert (fake.home / ".codex" / "config.toml").read_text() == 'model = "gpt-5.5"\n'


@pytest.mark.slow
def test_no_value_in_any_parameter_ends_the_server(serve):
    _, peer = serve("hello")
    thread = peer.start_thread()
    peer.ending(peer.start_turn(thread))
    sound = {"threadId": thread, "input": [], "name": "n", "keyPath": "a.b", "mergeStrategy": "upsert", "edits": []}
    values = ["", "\0", "x" * 300, -1, 2**70, True, [], [None], ["x"], [{}], {}, {"a": None}, {"features": 5}]
    peer.send(id=0, method="thread/start", params={"cwd": "\ud800"})
    for name, method in METHODS.items():
        for field in {field.rstrip("!") for field in method.shape or ()} | {"value"}:
            for value in values:
                peer.call(name, **sound | {field: value})
    assert not [message for message in peer.heard if "internal error" in json.dumps(message)]
    assert peer.ending(peer.start_turn(peer.start_thread()))["status"] == "completed"
