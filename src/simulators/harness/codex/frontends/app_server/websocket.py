"""`--listen ws://IP:PORT`: any number of clients, one message a frame, and two routes that say the server is up."""

import logging
import socket
import threading
from contextlib import suppress
from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from websockets import ConnectionClosed, Request, Response
from websockets.sync import server as websockets

from simulators.conversation import JsonObject, compact_json
from simulators.harness.codex.frontends.app_server import dispatch
from simulators.harness.codex.frontends.app_server.connection import Connection
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.settings import validation
from simulators.harness.system.cancel import Interrupted
from simulators.harness.system.errors import Exit

_PROBES = ("/readyz", "/healthz")


def address(url: str) -> tuple[IPv4Address | IPv6Address, int]:
    """Raises `ValueError`."""
    parts = urlsplit(url)
    if parts.port is None or parts.path:
        raise ValueError(url)
    return ip_address(parts.hostname or ""), parts.port


def serve(server: AppServer, ip: IPv4Address | IPv6Address, port: int) -> None:
    """Until a signal comes."""
    host = f"[{ip}]" if ip.version == 6 else str(ip)
    if not ip.is_loopback:
        raise Exit(1, f"Error: refusing to start non-loopback websocket listener {host}:{port} without auth")
    try:
        listener = socket.create_server((str(ip), port), family=socket.AF_INET6 if ip.version == 6 else socket.AF_INET)
    except OSError as error:
        raise Exit(1, f"Error: {validation.os_error(error)}") from None
    # The library would log each probe as a failed handshake.
    logging.getLogger("websockets").setLevel(logging.CRITICAL)
    accepting = websockets.serve(
        lambda peer: _attend(server, peer),
        sock=listener,
        process_request=_screen,
        compression=None,
        ping_interval=None,
        max_size=None,
    )
    threading.Thread(target=accepting.serve_forever, daemon=True).start()
    where = f"{host}:{listener.getsockname()[1]}"
    routes = "".join(f"  {route[1:]}: http://{where}{route}\n" for route in _PROBES)
    server.runtime.console.err(f"codex app-server (WebSockets)\n  listening on: ws://{where}\n{routes}")
    with suppress(Interrupted):
        server.runtime.cancel.wait(None)


def _screen(peer: websockets.ServerConnection, request: Request) -> Response | None:
    """Only a browser sends Origin, and a web page may not drive an agent."""
    if "Origin" in request.headers:
        return peer.respond(HTTPStatus.FORBIDDEN, "")
    if request.path.partition("?")[0] in _PROBES:
        return peer.respond(HTTPStatus.OK, "")
    if "Upgrade" not in request.headers:
        return peer.respond(HTTPStatus.BAD_REQUEST, "Connection header did not include 'upgrade'")
    return None


def _attend(server: AppServer, peer: websockets.ServerConnection) -> None:
    def write(message: JsonObject) -> None:
        with suppress(ConnectionClosed):
            peer.send(compact_json(message).encode(errors="backslashreplace"), text=True)
        server.runtime.console.reached(message.get("method", "response"))

    server.connections.append(connection := Connection(write, server.runtime.clock))
    try:
        with suppress(ConnectionClosed):
            for frame in peer:
                if isinstance(frame, str):
                    server.runtime.recorder.write_message(frame)
                    dispatch.receive(server, connection, frame)
    finally:
        server.disconnect(connection)
