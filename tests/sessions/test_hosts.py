"""What a host can count on in every two-way protocol: how the process ends, and what it leaves behind."""

import json
import signal
import subprocess
import sys
from importlib.util import find_spec

import pytest

from simulators.harness import NAMES

from support import mcp_server
from support.fakes import ALLOWING
from support.hosts import HOSTS, LINGERING, is_alive

on_each = pytest.mark.parametrize("cli", NAMES)
with_many_sessions = pytest.mark.parametrize("cli", ["codex", "gemini"])

NEEDS_APPROVAL = {"execute": True, "escalate": True, "steps": [{"shell": "touch ran"}, {"say": "Done."}]}
STATUSES = {
    "claude": {"SIGTERM": 143, "SIGINT": 0, "hang-up": 1},
    "codex": {"SIGTERM": 0, "SIGINT": -signal.SIGINT, "hang-up": 0},
    "gemini": {"SIGTERM": 143, "SIGINT": 130, "hang-up": 0},
}
SERVER = {"command": "sh", "args": ["-c", f"echo $$ >> pids; exec {sys.executable} -IS {mcp_server.__file__}"]}


def leave(host, way):
    if way == "hang-up":
        host.process.stdout.close()
        host.process.stdin.close()
    else:
        host.process.send_signal(signal.Signals[way])
    return host.process.wait()


def survivors(fake):
    return [is_alive(int(pid)) for pid in (fake.work / "pids").read_text().split()]


@pytest.mark.parametrize(
    ("cli", "way"),
    [
        # claude works on for ten seconds.
        pytest.param(cli, way, marks=[pytest.mark.slow] * ((cli, way) == ("claude", "hang-up")))
        for cli in NAMES
        for way in STATUSES[cli]
    ],
)
def test_a_host_that_leaves_in_mid_turn_leaves_no_process(host_of, lingering_pid, cli, way):
    host = host_of(cli, {"execute": True, "shell": LINGERING}, *HOSTS[cli].ALLOWING)
    host.prompt(host.open())
    pid = lingering_pid()
    assert (leave(host, way), is_alive(pid)) == (STATUSES[cli][way], False)


@on_each
@pytest.mark.parametrize("way", ["hang-up", "SIGTERM"])
def test_a_host_that_leaves_during_an_approval_has_not_given_it(host_of, fake, cli, way):
    host = host_of(cli, NEEDS_APPROVAL, *HOSTS[cli].ASKING)
    host.prompt(host.open())
    host.question()
    assert leave(host, way) == (0 if way == "hang-up" else STATUSES[cli][way])
    assert not (fake.work / "ran").exists()


@on_each
def test_an_answer_of_the_wrong_shape_allows_nothing(host_of, fake, cli):
    host = host_of(cli, {"execute": True, "escalate": True, "shell": "touch ran"}, *HOSTS[cli].ASKING)
    host.prompt(host.open())
    keys = ("behavior", "decision", "outcome")
    question = host.question()
    for result in (None, 7, "allow", [], *(dict.fromkeys(keys, value) for value in (True, ["accept"], {"x": {}}))):
        host.answer([question], result)
        host.answer(question, result)
        question = host.question()
    assert not (fake.work / "ran").exists()


@on_each
def test_an_interrupt_between_turns_spares_the_next(host_of, cli):
    host = host_of(cli, "hello")
    session = host.open()
    for _ in range(3):
        host.interrupt(session)
        assert host.completes(host.prompt(session))


@on_each
@pytest.mark.parametrize(
    ("fault", "status"),
    [({"crash": "SIGSEGV"}, -signal.SIGSEGV), ({"crash": "SIGTERM"}, -signal.SIGTERM), ({"exit": 3}, 3)],
)
def test_a_fault_strikes_in_mid_turn(host_of, cli, fault, status):
    host = host_of(cli, {"say": "Hello.", "harness": {"faults": [{**fault, "after": "reply"}]}})
    host.prompt(host.open())
    assert host.process.wait() == status


@with_many_sessions
def test_a_crash_in_one_session_lets_no_other_start_a_command(host_of, lingering_pid, fake, cli):
    busy = {"shell": "echo $$ >> pids; test -e told || { echo $$ > pid; }; exec sleep 30"}
    rules = [{"when": {"user": "crash"}, "say": "Goodbye."}, busy]
    after = {"codex": "item/agentMessage/delta", "gemini": "agent_message_chunk"}[cli]
    scenario = {"execute": True, "rules": rules, "harness": {"faults": [{"exit": 3, "after": after}]}}
    host = host_of(cli, scenario, *HOSTS[cli].ALLOWING)
    first, *others, last = [host.open() for _ in range(8)]
    host.prompt(first)
    lingering_pid()
    fake.write({"work/told": ""})
    for session in others:
        host.prompt(session)
    host.prompt(last, "crash")
    assert (host.process.wait(), any(survivors(fake))) == (3, False)


@with_many_sessions
def test_idle_sessions_use_up_no_descriptors(host_of, cli):
    """`select` takes none above 1023, and many systems allow no more."""
    host = host_of(cli, "hello")
    *_, last = [host.open() for _ in range(300)]
    assert host.completes(host.prompt(last))


def test_claude_ends_a_server_that_is_reconnected_or_removed(host_of, fake):
    host = host_of("claude", "hello")
    host.call("mcp_set_servers", servers={"demo": SERVER})
    host.call("mcp_reconnect", serverName="demo")
    assert survivors(fake) == [False, True]
    host.call("mcp_set_servers", servers={})
    assert survivors(fake) == [False, False]


def test_codex_ends_the_servers_of_an_archived_thread(host_of, fake):
    host = host_of("codex", "hello")
    thread, _ = [host.open(config={"mcp_servers": {"demo": SERVER}}) for _ in range(2)]
    assert host.completes(host.prompt(thread))
    host.call("thread/archive", threadId=thread)
    assert survivors(fake) == [False, True]


def test_gemini_ends_the_turn_and_the_servers_of_a_session_before_it_is_loaded_again(host_of, fake):
    host = host_of("gemini", {"say": "Half", "fail": "stall"})
    server = {"name": "demo", "env": [], **SERVER}
    turn = host.prompt(session := host.open(server))
    host.until(lambda message: "agent_message_chunk" in str(message))
    host.call("session/load", sessionId=session, cwd=host.cwd, mcpServers=[server])
    said = [message.get("id") or message["params"]["update"]["sessionUpdate"] for message in host.heard]
    assert said.index(turn) < said.index("user_message_chunk")
    assert survivors(fake) == [False, True]


DATABASE = {"command": "false", "env": {"DSN": "env-hunter2"}, "headers": {"x-corp": "header-hunter2"}}
CONFIDENCES = {
    "claude": [("mcp_set_servers", {"servers": {"db": DATABASE}})],
    "codex": [
        ("account/login/start", {"type": "apiKey", "apiKey": 'a"hunter2'}),
        ("thread/start", {"config": {"mcp_servers.db.command": "false", "mcp_servers.db.env.DSN": "hunter2"}}),
        (
            "config/value/write",
            {"keyPath": "mcp_servers.db.env", "value": {"DSN": "hunter2"}, "mergeStrategy": "upsert"},
        ),
    ],
    "gemini": [
        ("authenticate", {"methodId": "gateway", "_meta": {"api-key": "hunter2", "gateway": DATABASE}}),
        ("session/new", {"mcpServers": [{"name": "db", "env": [{"name": "DSN", "value": "hunter2"}]}]}),
    ],
}
CONFIDING_FLAGS = {
    "claude": ["--mcp-config", json.dumps({"mcpServers": {"other": DATABASE}})],
    "codex": ["-c", 'model_providers.other.http_headers.x-corp="hunter2"', "-c", "model_providers.other.name=other"],
    "gemini": [],
}


@on_each
def test_a_hosts_credentials_reach_no_journal(host_of, fake, cli):
    host = host_of(cli, "hello", *CONFIDING_FLAGS[cli])
    for method, params in CONFIDENCES[cli]:
        host.call(method, **params)
    journal = json.dumps(fake.journal())
    assert all(word in journal for word in ("DSN", *dict(CONFIDENCES[cli])))
    assert "hunter2" not in journal


NAMING_IMPORTS = """
import sys
sys.addaudithook(lambda event, args: event == "import" and print(args[0], file=sys.stderr, flush=True))
del sys.argv[0]
exec(open(sys.argv[0]).read())
"""


@on_each
def test_a_single_prompt_loads_nothing_of_the_other_modes(fake, cli):
    command = [sys.executable, "-c", NAMING_IMPORTS, fake.shims / cli, *ALLOWING[cli]]
    run = subprocess.run(command, env=fake.environment(), cwd=fake.work, input="", capture_output=True, text=True)
    loaded = {name.removeprefix("simulators.harness.") for name in run.stderr.split()}
    assert (run.returncode, f"{cli}.conversation.session" in loaded) == (0, True)
    protocol = {"claude": "control", "codex": "app_server", "gemini": "acp"}[cli]
    unwanted = {f"{cli}.frontends.{protocol}", "services.terminal", "services.host", "formats.jsonrpc"}
    assert all(find_spec(f"simulators.harness.{name}") for name in unwanted)
    assert loaded & unwanted == set()


@on_each
def test_a_single_prompt_never_loads_pythons_compiler(fake, cli):
    """A type given as text does, in a `NamedTuple` or a generic, and that takes a twentieth of a run."""
    program = "import sys, typing; typing.ForwardRef.__init__ = None; del sys.argv[0]; exec(open(sys.argv[0]).read())"
    # The first run leaves the scenario compiled.
    for prefix in ([], [sys.executable, "-IS", "-c", program]):
        command = [*prefix, fake.shims / cli, *ALLOWING[cli]]
        run = subprocess.run(command, env=fake.environment(), cwd=fake.work, input="", capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
