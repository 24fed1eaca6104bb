"""`sim mcp`, through the official client and the CLIs."""

import asyncio
import json
import signal
import socket
import subprocess
from itertools import product

import pytest
from mcp import Client, MCPError, StdioServerParameters

from simulators import scenario
from simulators.harness import NAMES

from support.consumers import run_script, serving
from support.fakes import ALLOWING, SIM

TOOLS = {
    "whole": {"returns": "{{ args }}"},
    "careless": {"schema": {"properties": {"text": {}}}, "returns": "{{ text | upper }}"},
    "stuck": {"delay": "1h"},
    "echo": {"schema": {"properties": {"text": {"type": "string"}}}, "returns": "mine: {{ text }}"},
}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    path = tmp_path_factory.mktemp("mcp") / "tools.json"
    path.write_text(json.dumps({"include": "mcp-tools", "mcp_tools": TOOLS}))
    return str(path)


@pytest.fixture(scope="module")
def url(reference):
    with serving("mcp", "--scenario", reference, "--http") as url:
        yield url


async def said(client, tool, **args):
    result = await client.call_tool(tool, args)
    return result.is_error, result.content[0].text


async def refusal(client, tool):
    with pytest.raises(MCPError) as raised:
        await client.call_tool(tool, {})
    return raised.value.code, raised.value.message


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_results_errors_and_delays(reference, url, transport, mode):
    server = url if transport == "http" else StdioServerParameters(command=SIM, args=["mcp", "-s", reference])
    async with Client(server, mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["echo", "lookup", "slow", "failing", "broken", "whole", "careless", "stuck"]
        assert (tools["lookup"].description, tools["lookup"].input_schema["required"]) == ("Finds a customer.", ["id"])

        stuck = asyncio.create_task(client.call_tool("stuck", {}))
        assert await said(client, "echo", text="{{ 6 * 7 }} 你好") == (False, "mine: {{ 6 * 7 }} 你好")
        assert await said(client, "whole", args=[1], user=None) == (False, '{"args":[1],"user":null}')
        first, again, other = [(await client.call_tool("lookup", {"id": n})).structured_content for n in (7, 7, 8)]
        assert first == again == {"id": 7, "name": first["name"]}
        assert other["name"] != first["name"]

        assert await said(client, "failing") == (True, "The disk is full.")
        assert await said(client, "lookup", id="7") == (
            True,
            "Invalid arguments for lookup: $.id: '7' is not of type 'integer'",
        )
        assert await refusal(client, "broken") == (-32603, "The server fell over.")
        assert await refusal(client, "ecko") == (-32602, "Unknown tool: ecko. Did you mean 'echo'?")
        assert await refusal(client, "careless") == (
            -32603,
            "sim: tool 'careless' cannot answer: a template failed: 'text' is undefined",
        )
        assert not stuck.done()
        stuck.cancel()


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        ("{returns: a, error: b}", "1:29: mcp_tools.t.error: a tool gives `returns` or `error`"),
        ("{returns: '{{ text }}'}", "unknown variable 'text'"),
        ("{schema: {type: string}}", "arguments are an object"),
        ("{schema: {required: yes}}", "bad JSON Schema: 'yes' is not of type 'array'"),
        ("{delay: 200}", "200 needs a unit"),
        ("{return: a}", "Did you mean 'returns'?"),
    ],
)
def test_a_mistake_in_a_tool_is_refused_at_load(tool, message):
    with pytest.raises(scenario.ScenarioError) as raised:
        scenario.load_text(f"mcp_tools: {{t: {tool}}}".encode(), "s")
    assert message in str(raised.value)


def test_a_bare_result_is_the_text_as_written():
    tools = scenario.load_text(b"mcp_tools: {t: {returns: 1.10}}", "s")["mcp_tools"]
    assert tools["t"]["answer"] == ["constant", "1.10"]


def test_the_command_says_why_it_cannot_serve():
    def complaint(*argv):
        done = subprocess.run([SIM, "mcp", *argv], capture_output=True, text=True)
        assert (done.returncode != 0, done.stdout) == (True, "")
        return done.stderr

    assert "scenario 'hello' has no `mcp_tools`" in complaint("-s", "hello")
    assert "only with --http" in complaint("--port", "1")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in complaint("--http", "--port", str(taken.getsockname()[1]))


@pytest.mark.parametrize(("ending", "status"), [("stdin", 0), ("interrupt", -signal.SIGINT)])
def test_on_stdio_it_ends_quietly(ending, status):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([SIM, "mcp"], bufsize=0, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(server.stdout.readline())["id"] == 1
        server.stdin.close() if ending == "stdin" else server.send_signal(signal.SIGINT)
        assert (server.wait(), server.stderr.read()) == (status, b"")


# A real CLI reaches only the servers in its own network namespace, so this runs inside it.
WITH_SERVER = """
set -e
sim=$0 cli=$1 transport=$2
export CLAUDE_CODE_MCP_STARTUP_WAIT_MS=120000 MCP_TIMEOUT=120000
if [ $transport = http ]; then
    mkfifo ready
    "$sim" mcp --http > ready &
    read -r _ _ _ url < ready
fi
case $cli-$transport in
    claude-stdio) claude mcp add sim -- "$sim" mcp;;
    claude-http) claude mcp add --transport http sim $url;;
    codex-stdio) required="command='$sim', args=['mcp'], startup_timeout_sec=120";;
    codex-http) required="url='$url', startup_timeout_sec=120";;
    gemini-stdio) echo '{"mcpServers": {"sim": {"command": "'$sim'", "args": ["mcp"]}}}' > .gemini/settings.json;;
    gemini-http) echo '{"mcpServers": {"sim": {"httpUrl": "'$url'"}}}' > .gemini/settings.json;;
esac
shift 2
$cli "$@" ${required:+-c "mcp_servers.sim={required=true, $required}"}
"""
CALLS = [
    {"mcp": {"server": "sim", "tool": "echo", "args": {"text": "{{ user }}"}}},
    {"mcp": {"server": "sim", "tool": "failing"}},
    {"say": "{{ results[0] }}, {{ 'The disk is full.' in result }}"},
]
REPRESENTATIVE = [("claude", "stdio", "real"), ("codex", "http", "fake")]


@pytest.mark.parametrize(
    ("cli", "transport", "way"),
    [
        pytest.param(*case, marks=[pytest.mark.slow] * (case not in REPRESENTATIVE))
        for case in product(NAMES, ("stdio", "http"), ("fake", "real"))
    ],
)
def test_a_cli_calls_its_tools(fake, cli, transport, way):
    fake.write({"calls.json": {"steps": CALLS}, "work/.gemini/settings.json": {}})
    subprocess.run(["git", "init", "-q", fake.work], check=True)
    done = run_script(fake, cli, way, fake.root / "calls.json", WITH_SERVER, SIM, cli, transport, *ALLOWING[cli])
    assert done.stdout.splitlines()[-1] == "echo: go, true"
