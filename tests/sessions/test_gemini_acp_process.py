"""The process of `gemini --acp`, on plain pipes: how it ends, what it leaves behind, and what it writes down."""

import json
import os
import signal
import subprocess

import pytest


class Agent:
    def __init__(self, fake, scenario, *flags):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        argv = [fake.shims / "gemini", "--acp", *flags]
        self.process = subprocess.Popen(argv, env=fake.environment(scenario), cwd=fake.work, text=True, **pipes)
        self._work = str(fake.work)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.__exit__(*exception)

    def send(self, method, **params):
        print(json.dumps({"id": method, "method": method, "params": params}), file=self.process.stdin, flush=True)

    def call(self, method, **params):
        self.send(method, **params)
        return next(message for message in map(json.loads, self.process.stdout) if message.get("id") == method)

    def open(self, *servers):
        return self.call("session/new", cwd=self._work, mcpServers=servers)["result"]["sessionId"]


GO = [{"type": "text", "text": "go"}]


@pytest.mark.parametrize("way", ["closes its pipes", "sends SIGTERM"])
def test_a_host_that_leaves_in_mid_turn_leaves_no_process(fake, way):
    os.mkfifo(fake.work / "alive")
    with Agent(fake, {"execute": True, "shell": "exec sleep 600 > alive"}, "--yolo") as agent:
        agent.send("session/prompt", sessionId=agent.open(), prompt=GO)
        with open(fake.work / "alive") as alive:
            if way == "sends SIGTERM":
                agent.process.terminate()
            else:
                agent.process.stdout.close()
                agent.process.stdin.close()
            assert agent.process.wait() == (143 if way == "sends SIGTERM" else 0)
            assert alive.read() == ""


def test_a_server_that_never_answers_holds_up_nothing_and_ends_with_the_process(fake):
    os.mkfifo(fake.work / "alive")
    mute = {"name": "mute", "command": "sh", "args": ["-c", "exec sleep 600 3> alive"], "env": []}
    with Agent(fake, "hello") as agent:
        agent.send("session/new", cwd=str(fake.work), mcpServers=[mute])
        with open(fake.work / "alive") as alive:
            assert agent.call("initialize", protocolVersion=1)["result"]["protocolVersion"] == 1
            agent.process.stdin.close()
            assert (agent.process.wait(), alive.read()) == (0, "")


@pytest.mark.parametrize(
    ("fault", "status"),
    [({"crash": "SIGSEGV"}, -signal.SIGSEGV), ({"crash": "SIGTERM"}, -signal.SIGTERM), ({"exit": 3}, 3)],
)
def test_a_fault_strikes_in_mid_turn(fake, fault, status):
    with Agent(fake, {"say": "Hello.", "harness": {"faults": [{**fault, "after": "agent_message_chunk"}]}}) as agent:
        agent.send("session/prompt", sessionId=agent.open(), prompt=GO)
        assert agent.process.wait() == status


def test_a_scenarios_counters_are_shared_by_the_sessions_of_a_process(fake):
    with Agent(fake, {"rules": [{"times": 1, "fail": {"status": 400}}], "say": "Fine."}) as agent:
        answers = [agent.call("session/prompt", sessionId=agent.open(), prompt=GO) for _ in range(2)]
    assert (answers[0]["error"]["code"], answers[1]["result"]["stopReason"]) == (400, "end_turn")


def test_malformed_blocks_and_settings_are_refused_and_the_process_goes_on(fake):
    with Agent(fake, "hello") as agent:
        session = agent.open()
        refusal = agent.call("session/prompt", sessionId=session, prompt=[*GO, {"type": "text"}, 5])
        assert [issue["path"] for issue in refusal["error"]["data"]] == [["prompt", 1], ["prompt", 2]]
        fake.write({"work/.gemini/settings.json": "{"})
        refusal = agent.call("session/new", cwd=str(fake.work), mcpServers=[])
        assert "settings.json" in refusal["error"]["data"]["details"]
        assert agent.call("session/prompt", sessionId=session, prompt=GO)["result"]["stopReason"] == "end_turn"


def test_the_clients_credentials_reach_no_journal(fake):
    gateway = {"headers": {"Authorization": "Bearer gateway-secret", "x-corp-auth": "header-secret"}}
    with Agent(fake, "hello") as agent:
        agent.call("authenticate", methodId="gateway", _meta={"api-key": "client-secret", "gateway": gateway})
        server = {"name": "db", "command": "false", "args": [], "env": [{"name": "DSN", "value": "server-secret"}]}
        agent.call("session/prompt", sessionId=agent.open(server), prompt=GO)
    journal = json.dumps(fake.journal())
    assert "authenticate" in journal
    assert "-secret" not in journal
