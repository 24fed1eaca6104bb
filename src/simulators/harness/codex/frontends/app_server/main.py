"""Where `codex app-server` starts and ends."""

import signal
from contextlib import suppress

from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.app_server import dispatch
from simulators.harness.codex.frontends.app_server.connection import Connection
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.runtime import Runtime
from simulators.harness.services import host
from simulators.harness.system import process
from simulators.harness.system.cancel import Interrupted
from simulators.harness.system.errors import Exit

_STDIO = "stdio://"


def run(runtime: Runtime, invocation: Invocation) -> int:
    url = invocation.last("--listen", _STDIO)
    if url == _STDIO:
        server = AppServer(runtime, invocation)
        _serve_stdio(server)
    elif url.startswith("ws://"):
        from simulators.harness.codex.frontends.app_server import websocket

        try:
            address = websocket.address(url)
        except ValueError:
            raise _bad_url(
                invocation, url, f"invalid websocket --listen URL `{url}`; expected `ws://IP:PORT`"
            ) from None
        server = AppServer(runtime, invocation)
        websocket.serve(server, *address)
    elif url == "off":
        raise Exit(1, "Error: no transport configured; use --listen or enable remote control")
    elif url.startswith("unix://"):
        runtime.not_modelled("--listen unix://")
        return 1
    else:
        expected = "`stdio://`, `unix://`, `unix://PATH`, `ws://IP:PORT`, or `off`"
        raise _bad_url(invocation, url, f"unsupported --listen URL `{url}`; expected {expected}")
    server.shut_down()
    return 0


def _serve_stdio(server: AppServer) -> None:
    """Until the end of stdin, or SIGTERM. Any other signal kills it, with no hooks."""
    runtime = server.runtime

    def write(message: JsonObject) -> None:
        runtime.console.event(message.get("method", "response"), message)

    server.connections.append(connection := Connection(write, runtime.clock))
    runtime.console.on_reader_gone = lambda: None  # It serves on until stdin ends.
    with suppress(Interrupted):
        for line in host.lines(runtime, runtime.cancel):
            dispatch.receive(server, connection, line)
    if runtime.cancel.signal not in (0, signal.SIGTERM) and not runtime.console.failure:
        process.shut_down()
        signal.signal(runtime.cancel.signal, signal.SIG_DFL)
        signal.raise_signal(runtime.cancel.signal)


def _bad_url(invocation: Invocation, url: str, problem: str) -> Exit:
    return invocation.refusal(f"invalid value '{url}' for '--listen <URL>': {problem}")
