"""The official ACP adapters, acpx, and the MCP client."""

import asyncio
import contextlib
import json
import os

import acp
import pytest
from acp import schema
from mcp import ClientSession, StdioServerParameters, stdio_client

from support.real import succeed

ADAPTERS = {"claude": "claude-agent-acp", "codex": "codex-acp"}
FIRST_MODES = {"claude": "auto", "codex": "agent"}
ASKING_MODES = {"claude": "default", "codex": "read-only"}
COMMANDS = {"claude": ["/context", "/usage"], "codex": ["/status", "/mcp", "/skills"]}


class Editor:
    """It allows each call once."""

    def __init__(self):
        self.text, self.questions = "", 0

    async def session_update(self, session_id, update, **_):
        if update.session_update == "agent_message_chunk":
            self.text += update.content.text

    async def request_permission(self, session_id, tool_call, options, **_):
        self.questions += 1
        once = next(option.option_id for option in options if option.kind == "allow_once")
        return schema.RequestPermissionResponse.model_validate({"outcome": {"outcome": "selected", "optionId": once}})

    async def prompt(self, session, text):
        self.text = ""
        done = await self.agent.prompt(session_id=session, prompt=[schema.TextContentBlock(type="text", text=text)])
        return done.stop_reason


@contextlib.asynccontextmanager
async def connected(adapter):
    editor, options = Editor(), {"env": os.environ, "transport_kwargs": {"stderr": None}}
    async with acp.spawn_agent_process(editor, adapter, **options) as (editor.agent, _):
        await editor.agent.initialize(acp.PROTOCOL_VERSION)
        yield editor


@pytest.mark.parametrize("cli", ADAPTERS)
async def test_an_editor_approves_cancels_and_comes_back(harness, program, cli):
    where = {"cwd": os.getcwd(), "mcp_servers": []}
    async with connected(program(ADAPTERS[cli])) as editor:
        opened = await editor.agent.new_session(**where)
        assert opened.modes.current_mode_id == FIRST_MODES[cli]
        session = opened.session_id
        await editor.agent.set_session_mode(session_id=session, mode_id=ASKING_MODES[cli])
        assert await editor.prompt(session, "run it") == "end_turn"
        assert editor.questions == 1 and editor.text.endswith("The command ran.") and os.path.exists("made.txt")

        held = asyncio.create_task(editor.prompt(session, "take your time"))
        await harness.wait_async("thinking")
        await editor.agent.cancel(session_id=session)
        assert await held == "cancelled"

        for command in COMMANDS[cli]:
            assert await editor.prompt(session, command) == "end_turn"
            assert editor.text and "is answered" not in editor.text, f"{command} went to the model"

    async with connected(program(ADAPTERS[cli])) as editor:
        assert [each.session_id for each in (await editor.agent.list_sessions(cwd=os.getcwd())).sessions] == [session]
        await editor.agent.load_session(session_id=session, **where)
        assert "The command ran." in editor.text
        assert await editor.prompt(session, "and now") == "end_turn"
        assert editor.text.endswith("is answered.")
        assert (await editor.agent.fork_session(session_id=session, **where)).session_id != session


@pytest.mark.parametrize("cli", [*ADAPTERS, "gemini"])
def test_acpx_runs_a_turn_with_tools(harness, program, cli, monkeypatch):
    monkeypatch.setenv("ACPX_GEMINI_ACP_STARTUP_TIMEOUT_MS", "120000")
    agent = program(ADAPTERS[cli]) if cli in ADAPTERS else "gemini --acp"
    lines = succeed([program("acpx"), "--agent", agent, "--approve-all", "--format", "json", "exec", "do both"])

    results = [json.loads(line).get("result") or {} for line in lines.splitlines()]
    assert [result["stopReason"] for result in results if "stopReason" in result] == ["end_turn"]
    assert os.path.exists("made.txt")
    # gemini first reads the file through acpx, and takes its "not found" for a failure.
    assert os.path.exists("note.txt") == (cli != "gemini")


async def test_the_mcp_client_reads_a_file_through_claude(harness):
    (note := harness.workspace / "note.txt").write_text("a line to find\n")
    server = StdioServerParameters(command="claude", args=["mcp", "serve"], env=dict(os.environ))
    async with stdio_client(server) as pipes, ClientSession(*pipes) as session:
        await session.initialize()
        assert {"Bash", "Edit", "Read"} <= {tool.name for tool in (await session.list_tools()).tools}
        assert "a line to find" in (await session.call_tool("Read", {"file_path": str(note)})).content[0].text
