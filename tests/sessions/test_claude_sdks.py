"""claude-agent-sdk, in Python and in TypeScript, holds the same sessions with the fake and with the real CLI."""

import asyncio
import json
import os
import sys

import claude_agent_sdk as sdk
import pytest

from simulators import Harness

from support import real
from support.fakes import SIM, bare_environment

IS_REAL = "REAL_CLAUDE" in os.environ
TYPESCRIPT_SDK = real.FOLDER / "node_modules" / "@anthropic-ai" / "claude-agent-sdk"
DRIVER = real.FOLDER / "claude_sdk.mjs"
NEEDS_APPROVAL = {"shell": "touch ran"}


class Python:
    """Each play is the twin of one in the driver, and returns the outcome of each turn."""

    def __init__(self, harness):
        self.harness = harness

    async def play(self, name):
        return await getattr(self, name)()

    def open(self, **options):
        # The fake's path needs no variable of ours.
        env = self.harness.env if IS_REAL else {}
        where = {"cli_path": self.harness.path("claude"), "cwd": self.harness.workspace, "env": env}
        return sdk.ClaudeSDKClient(sdk.ClaudeAgentOptions(**where, setting_sources=[], **options))

    async def turns(self):
        async with self.open(system_prompt="Be brief.") as client:
            first = await ask(client, "one")
            await client.set_model("claude-sonnet-4-5")
            return [first, await ask(client, "two")]

    async def approvals(self):
        async def can_use_tool(name, args, context):
            if args["content"] == "bad":
                return sdk.PermissionResultDeny(message=f"no {name} today")
            return sdk.PermissionResultAllow(updated_input={**args, "content": "edited"})

        async with self.open(can_use_tool=can_use_tool) as client:
            return [await ask(client, "go")]

    async def interrupt(self):
        async with self.open(include_partial_messages=True) as client:
            await client.query("one")
            async for message in client.receive_messages():
                if isinstance(message, sdk.StreamEvent) and message.event["type"] == "content_block_delta":
                    break
            await client.interrupt()
            return [await outcome(client), await ask(client, "two")]

    async def steer(self):
        async def can_use_tool(*_):
            await client.query("two")
            return sdk.PermissionResultAllow()

        async with self.open(can_use_tool=can_use_tool) as client:
            return [await ask(client, "one")]

    async def hook(self):
        async def guard(payload, call_id, context):
            denial = {
                "permissionDecision": "deny",
                "permissionDecisionReason": f"not {payload['tool_input']['command']}",
            }
            return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **denial}}

        async with self.open(hooks={"PreToolUse": [sdk.HookMatcher("Bash", [guard])]}) as client:
            return [await ask(client, "go")]

    async def mcp(self):
        @sdk.tool("add", "Adds.", {"a": int, "b": int})
        async def add(args):
            return {"content": [{"type": "text", "text": str(args["a"] + args["b"])}]}

        servers = {"calc": sdk.create_sdk_mcp_server("calc", tools=[add])}
        async with self.open(mcp_servers=servers, allowed_tools=["mcp__calc__add"]) as client:
            return [await ask(client, "go")]


class TypeScript:
    def __init__(self, harness):
        if not TYPESCRIPT_SDK.exists():
            pytest.skip("the TypeScript SDK is not installed: `make test` installs it, and needs Node")
        self.harness = harness

    async def play(self, name):
        env = self.harness.env if IS_REAL else bare_environment(self.harness.home)
        command = ["node", DRIVER, name, self.harness.path("claude")]
        return json.loads(real.succeed(command, env=env, cwd=self.harness.workspace))


async def outcome(client):
    *_, result = [message async for message in client.receive_response()]
    return result.terminal_reason if result.result is None else result.result


async def ask(client, prompt):
    await client.query(prompt)
    return await outcome(client)


@pytest.fixture
def harness():
    with Harness(real=IS_REAL) as harness:
        assert not IS_REAL or harness.path("claude") == str(real.BIN / "claude")
        yield harness
        assert harness.provider.misses == []


@pytest.fixture(params=[Python, TypeScript])
def host(request, harness):
    return request.param(harness)


async def test_session_has_many_turns_and_a_change_of_model(host, harness):
    harness.load({"rules": [{"when": {"system": "Be brief."}, "say": "{{ turn }}: {{ user }} for {{ model }}"}]})
    assert await host.play("turns") == ["1: one for claude-opus-5-6", "2: two for claude-sonnet-4-5"]


async def test_session_allows_one_call_with_changes_and_denies_another(host, harness):
    writes = [{"write": {"path": f"{text}.txt", "content": text}} for text in ("good", "bad")]
    harness.load({"execute": True, "steps": [*writes, {"say": "{{ result }}"}]})
    assert await host.play("approvals") == ["no Write today"]
    assert {path.name: path.read_text() for path in harness.workspace.glob("*.txt")} == {"good.txt": "edited"}


async def test_session_goes_on_after_an_interrupt(host, harness):
    held = {"when": {"turn": 1}, "say": ["Half", " of it"], "hold": "never"}
    harness.load({"rules": [held, {"say": "{{ user }}"}]})
    assert await host.play("interrupt") == ["aborted_streaming", "two"]
    history = json.dumps(harness.provider.requests[-1].body["messages"])
    assert ("Half" in history, "of it" in history, "[Request interrupted by user]" in history) == (True, False, True)


async def test_session_steers_a_running_turn(host, harness):
    harness.load({"execute": True, "rules": [{"when": {"user": "two"}, "say": "Steered."}, NEEDS_APPROVAL]})
    assert await host.play("steer") == ["Steered."]
    assert (harness.workspace / "ran").exists()


async def test_session_has_a_hook_callback(host, harness):
    harness.load({"execute": True, "steps": [NEEDS_APPROVAL, {"say": "{{ result }}"}]})
    assert await host.play("hook") == ["PreToolUse:Bash hook error: not touch ran"]
    assert not (harness.workspace / "ran").exists()


async def test_session_has_a_tool_that_lives_in_the_host(host, harness):
    call = {"mcp": {"server": "calc", "tool": "add", "args": {"a": 40, "b": 2}}}
    harness.load({"steps": [call, {"say": "It is {{ result }}."}]})
    assert await host.play("mcp") == ["It is 42."]


async def test_session_interrupt_withdraws_an_open_question(harness):
    harness.load({"execute": True, "steps": [NEEDS_APPROVAL]})
    asked, withdrawn = asyncio.Event(), asyncio.Event()

    async def can_use_tool(*_):
        asked.set()
        try:
            await asyncio.Future()
        finally:
            withdrawn.set()

    async with Python(harness).open(can_use_tool=can_use_tool) as client:
        await client.query("go")
        await asked.wait()
        await client.interrupt()
        await withdrawn.wait()
        assert await outcome(client) == "aborted_tools"
    assert not (harness.workspace / "ran").exists()


async def test_session_answers_the_other_requests(harness):
    harness.load({"execute": True, "steps": [NEEDS_APPROVAL, {"say": "{{ result }}."}]})
    agents = {"qa": sdk.AgentDefinition(description="Checks.", prompt="Check.")}
    servers = {"calc": sdk.create_sdk_mcp_server("calc")}
    async with Python(harness).open(agents=agents, mcp_servers=servers) as client:
        assert {"name": "qa", "description": "Checks."} in (await client.get_server_info())["agents"]
        before = await client.get_context_usage()
        await client.set_permission_mode("acceptEdits")
        assert await ask(client, "go " * 1000) == "."
        assert (await client.get_context_usage())["totalTokens"] > before["totalTokens"]
        assert [(s["name"], s["status"]) for s in (await client.get_mcp_status())["mcpServers"]] == [
            ("calc", "connected")
        ]
        with pytest.raises(Exception, match="Server not found: other"):
            await client.reconnect_mcp_server("other")


async def test_session_is_resumed_by_a_one_off_query(harness):
    harness.load({"say": "Turn {{ turn }}."})
    options = Python(harness).open().options
    *_, first = [message async for message in sdk.query(prompt="one", options=options)]
    options.resume = first.session_id
    *_, second = [message async for message in sdk.query(prompt="two", options=options)]
    assert (second.session_id, second.result) == (first.session_id, "Turn 2.")


@pytest.mark.parametrize(
    "chosen", ["allows_one_call", pytest.param("not allows_one_call", marks=pytest.mark.slow)], ids=["some", "rest"]
)
def test_on_the_real_cli(chosen, tmp_path):
    assert " passed" in real.rerun("claude", __file__, f"test_session and {chosen}", tmp_path)


WITH_BUNDLED_CLI = """
import asyncio, json, claude_agent_sdk as sdk
async def main():
    async for message in sdk.query(prompt="go"):
        last = message
    print(json.dumps([last.result]))
asyncio.run(main())
"""


@pytest.mark.parametrize(
    "command", [[sys.executable, "-c", WITH_BUNDLED_CLI], ["node", DRIVER, "hook"]], ids=["Python", "TypeScript"]
)
def test_a_bundled_cli_reaches_our_provider_and_not_the_callers_account(command, fake):
    real.require(TYPESCRIPT_SDK)
    fake.write({"scenario.json": {"say": "From the scenario."}})
    theirs = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1", "ANTHROPIC_AUTH_TOKEN": "theirs"}
    run = [SIM, "run", "--scenario", fake.root / "scenario.json", "--journal", fake.root / "journal.jsonl", "--"]
    printed = real.succeed(real.sealed([*run, *command]), env=bare_environment(fake.home) | theirs, cwd=fake.work)
    assert json.loads(printed) == ["From the scenario."]
    # A fake would have recorded its start.
    assert {entry["type"] for entry in fake.journal()} == {"request"}
    assert not list(fake.home.glob(".claude*"))
