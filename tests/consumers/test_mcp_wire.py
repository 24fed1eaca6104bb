"""`sim mcp` message by message. The expected values are what a server made with the official package answers."""

import json
import subprocess
import sys

import aiohttp
import pytest

from support.consumers import serving
from support.fakes import SIM

TOOLS = {
    "stuck": {"delay": "1h"},
    "late": {"delay": "200ms", "returns": "late"},
    "routed": {"schema": {"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}},
    "small": {"schema": {"properties": {"n": {"type": "integer", "maximum": 1}}}},
}
NEW = "2026-07-28"


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    path = tmp_path_factory.mktemp("mcp") / "tools.json"
    path.write_text(json.dumps({"include": "mcp-tools", "mcp_tools": TOOLS}))
    return str(path)


@pytest.fixture(scope="module")
def url(reference):
    with serving("mcp", "--scenario", reference, "--http") as url:
        yield url


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def initialize(version="2025-06-18"):
    return request("initialize", protocolVersion=version, capabilities={}, clientInfo={"name": "t", "version": "1"})


def call(name, **args):
    return request("tools/call", name=name, arguments=args)


def cancellation(request_id):
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}}


def enveloped(message, version=NEW):
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    return message | {"params": message["params"] | {"_meta": meta}}


def lines(messages):
    """Each request's id is its place."""
    numbered = (message | {"id": n} if "id" in message else message for n, message in enumerate(messages))
    return "".join(json.dumps(message) + "\n" for message in numbered)


def replies(reference, text):
    """With stdin closed at once."""
    done = subprocess.run([SIM, "mcp", "-s", reference], input=text, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def gist(reply):
    if "error" in reply:
        return reply["error"]["code"]
    result = reply["result"]
    return "failed" if result.get("isError") else result.get("protocolVersion") or result.get("resultType", "ok")


ERAS = {
    "handshake": [
        (request("ping"), "ok"),
        (request("tools/list"), -32602),
        (request("initialize"), -32602),
        (initialize("2024-11-05"), "2024-11-05"),
        (initialize(NEW), "2025-11-25"),
        (request("resources/list"), -32601),
        (request("server/discover"), -32601),
        (request("tools/call"), -32602),
        (request("tools/call", name="echo", arguments=[]), -32602),
        (request("ping") | {"params": []}, -32600),
        (request("ping") | {"jsonrpc": "1.0"}, -32600),
        (call("echo", text="\ud800"), -32700),
        (enveloped(request("tools/list")), -32600),
        (call("echo"), "failed"),
        (call("lookup", id=True), "failed"),
        (call("small", n=2), "failed"),
        (call("small", n=1.0), "ok"),
    ],
    "stateless": [
        (enveloped(request("server/discover"), "2099-01-01"), -32022),
        (enveloped(request("server/discover")), "complete"),
        (enveloped(call("echo", text="x")), "complete"),
        (enveloped(request("ping")), -32601),
        (request("tools/list"), -32602),
        (initialize(), -32022),
    ],
}


@pytest.mark.parametrize("era", ERAS)
def test_the_first_request_on_stdio_decides_the_era(reference, era):
    messages, expected = zip(*ERAS[era], strict=True)
    text = "\ufeff" + lines(messages).replace("\n", "\r\n\nnot JSON\n[]\n")
    assert [(reply["id"], gist(reply)) for reply in replies(reference, text)] == list(enumerate(expected))


def test_every_reply_comes_after_stdin_has_ended_but_a_cancelled_one(reference):
    text = lines([initialize(), call("late"), call("stuck"), cancellation(2), request("ping")]).rstrip()
    assert sorted(reply["id"] for reply in replies(reference, text)) == [0, 1, 4]


def test_a_client_may_write_all_before_it_reads():
    with subprocess.Popen([SIM, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        server.stdin.write(lines([initialize(), *[call("echo", text="x" * 10_000)] * 100]))
        server.stdin.close()
        assert [json.loads(line)["id"] for line in server.stdout] == list(range(101))


def test_a_delay_does_not_outlive_its_client(reference):
    with subprocess.Popen([SIM, "mcp", "-s", reference], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(lines([initialize(), call("stuck")]).encode())
        server.stdin.close()
        server.stdout.readline()
        server.stdout.close()
        assert server.wait() == 0


def test_stdio_serves_a_cached_scenario_without_any_heavy_import():
    text = lines([initialize(), request("tools/list"), call("echo", text="x")])
    replies("mcp-tools", text)
    done = subprocess.run([sys.executable, "-X", "importtime", SIM, "mcp"], input=text, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "echo: x" in done.stdout and "simulators.mcp_server.stdio" in loaded
    assert not loaded & {"aiohttp", "asyncio", "jinja2", "jsonschema", "mcp", "pydantic", "rich", "uvicorn", "yaml"}


async def events(response):
    return [json.loads(line[5:]) for line in (await response.text()).splitlines() if line.startswith("data:")]


@pytest.fixture
async def client(url):
    """In a session of the handshake era."""
    async with aiohttp.ClientSession() as client:
        async with client.post(url, json=initialize()) as response:
            client.headers["mcp-session-id"] = response.headers["mcp-session-id"]
        yield client


def routing(name, **more):
    return {"mcp-protocol-version": NEW, "mcp-method": "tools/call", "mcp-name": name, **more}


@pytest.mark.parametrize(
    ("message", "headers", "status"),
    [
        (request("ping"), {"Host": "localhost:1", "Origin": "http://[::1]:2"}, 200),
        (request("ping"), {"Host": "localhost:1.example.test"}, 421),
        (request("ping"), {"Origin": "http://example.test:1"}, 403),
        (request("ping"), {"Origin": "null"}, 403),
        (request("ping"), {"Accept": "application/json"}, 406),
        (request("ping"), {"Content-Type": "text/plain"}, 400),
        (request("ping"), {"mcp-session-id": "other"}, 404),
        ([request("ping")], {}, 400),
        (cancellation(9), {}, 202),
        (enveloped(call("routed")), routing("=?base64?cm91dGVk?="), 200),
        (enveloped(call("routed")), routing("routed", Origin="http://example.test:1"), 403),
        (enveloped(call("routed")), routing("echo"), 400),
        (enveloped(call("routed"), "2099-01-01"), routing("routed"), 400),
        (enveloped(call("routed", region="eu")), routing("routed"), 400),
        (enveloped(call("routed", region="eu")), routing("routed", **{"mcp-param-region": "us"}), 400),
        (enveloped(call("routed", region="eu")), routing("routed", **{"mcp-param-region": "eu"}), 200),
        (enveloped(call("unknown")), routing("unknown"), 200),
        (enveloped(request("ping")), {"mcp-protocol-version": NEW, "mcp-method": "ping"}, 404),
    ],
)
async def test_http_statuses(client, url, message, headers, status):
    async with client.post(url, json=message, headers=headers) as response:
        assert response.status == status


async def test_a_session_cancels_a_call_and_ends_its_streams(client, url):
    listening = await client.get(url)
    assert (listening.status, (await client.get(url)).status) == (200, 409)
    cancelled, abandoned = [await client.post(url, json=call("stuck") | {"id": n}) for n in (1, 2)]
    await client.post(url, json=cancellation(1))
    assert [(reply["id"], gist(reply)) for reply in await events(cancelled)] == [(1, -32800)]
    assert (await client.delete(url)).status == 200
    assert await events(abandoned) == await events(listening) == []
    assert (await client.post(url, json=request("ping"))).status == 404
    del client.headers["mcp-session-id"]
    assert (await client.post(url, json=request("ping"))).status == 400
