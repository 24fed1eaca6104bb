"""How each CLI ends a server on stdio, and how it keeps in touch with one on HTTP."""

import json
import queue
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import mcp_server
from support.fakes import ALLOWING

CLIS = ["claude", "codex", "gemini"]
SHOUT = {"steps": [{"mcp": {"server": "demo", "tool": "shout", "args": {"text": "hi"}}}, {"say": "{{ result }}"}]}
# It notes the first thing that is done to end it.
TIDY = """
import os, runpy, signal, sys
causes = []
def leave(how):
    causes.append(how)
    os.close(os.open(os.path.join(sys.argv[2], f"ended-by-{causes[0]}"), os.O_CREAT))
    os._exit(0)
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda number, frame: leave("SIGINT" if number == 2 else "SIGTERM"))
runpy.run_path(sys.argv[1], run_name="__main__")
leave("EOF")
"""


def run_with(fake, cli, server):
    flags = []
    if cli == "claude":
        flags = ["--mcp-config", json.dumps({"mcpServers": {"demo": server}})]
    elif cli == "codex":
        flags = [f"-cmcp_servers.demo.{key}={json.dumps(value)}" for key, value in server.items() if key != "type"]
    else:
        fake.write({"home/.gemini/settings.json": json.dumps({"mcpServers": {"demo": server}})})
    return fake.run(cli, *ALLOWING[cli], *flags, scenario=SHOUT | {"offered": False})


@pytest.mark.parametrize(
    ("cli", "launcher", "how"),
    [
        ("claude", [], "SIGINT"),
        ("codex", [], "SIGTERM"),
        ("gemini", [], "EOF"),
        ("claude", ["/bin/sh", "-c", '"$@"; true', "sh"], "EOF"),
        ("codex", ["/bin/sh", "-c", '"$@"; true', "sh"], "SIGTERM"),
    ],
)
def test_a_server_gets_to_clean_up(fake, cli, launcher, how):
    command, *args = *launcher, sys.executable, "-c", TIDY, mcp_server.__file__, str(fake.root)
    assert run_with(fake, cli, {"command": command, "args": args}).stdout.strip() == "HI"
    assert [path.name for path in fake.root.glob("ended-by-*")] == [f"ended-by-{how}"]


class Handler(BaseHTTPRequestHandler):
    """The path says how it behaves."""

    def log_message(self, *args):
        pass

    def send(self, status, document=None, headers=()):
        self.send_response(status)
        for name, value in {"content-type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode() if document else b"")

    def do_GET(self):
        if self.path != "/asking":
            return self.send(405)
        self.send(200, headers={"content-type": "text/event-stream"})
        return self.wfile.write(b'data: {"jsonrpc": "2.0", "id": "q", "method": "roots/list"}\n\n')

    def do_POST(self):
        server, message = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        method = message.get("method")
        # 127.1 is this same server, in a spelling that the guard does not count as loopback.
        hosts = {"/moved": "", "/elsewhere": "localhost", "/away": "127.1"}
        if (host := hosts.get(self.path)) is not None:
            return self.send(307, headers={"location": (host and f"http://{host}:{server.server_port}") + "/mcp"})
        if self.path == "/private":
            return self.send(401)
        server.sessions += method == "initialize"
        if method == "tools/call" and self.path.startswith("/expiring") and self.headers["mcp-session-id"] == "1":
            return self.send(int(self.path[-3:]), {"error": {"code": -32000, "message": "No valid session"}})
        if method is None:
            server.answers.put(message["result"])
        if method is None or "id" not in message:
            return self.send(202)
        result = mcp_server.RESULTS[method](message["params"])
        if method == "tools/call" and self.path == "/asking":
            result["content"][0]["text"] = f"{len(server.answers.get(timeout=60)['roots'])} roots"
        document = {"jsonrpc": "2.0", "id": message["id"], "result": result}
        return self.send(200, document, {"mcp-session-id": str(server.sessions)})


@pytest.fixture
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.sessions, server.answers = 0, queue.Queue()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("cli", ["claude", *(pytest.param(cli, marks=pytest.mark.slow) for cli in CLIS[1:])])
@pytest.mark.parametrize(
    ("path", "served"),
    [
        ("/moved", CLIS),
        ("/elsewhere", ["claude"]),
        ("/expiring404", ["claude", "codex"]),
        ("/expiring400", ["claude"]),
    ],
)
def test_who_follows_a_redirect_or_renews_a_session(fake, url, cli, path, served):
    run = run_with(fake, cli, {"type": "http", "url": url + path})
    assert (run.stdout.strip() == "HI") == (cli in served), run.stdout + run.stderr


def test_a_redirect_cannot_leave_loopback(fake, url):
    assert run_with(fake, "claude", {"type": "http", "url": f"{url}/away"}).stdout.strip() != "HI"


def test_a_request_on_the_servers_own_stream_is_answered(fake, url):
    assert run_with(fake, "claude", {"type": "http", "url": f"{url}/asking"}).stdout.strip() == "1 roots"


def test_signing_in_is_said_to_be_missing(fake, url):
    run = run_with(fake, "claude", {"type": "http", "url": f"{url}/private"})
    assert "does not model signing in to an MCP server" in run.stderr
