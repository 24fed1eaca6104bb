"""`sim mcp`."""

import contextlib
import json
import os
import signal

import click

from simulators import scenario as scenarios
from simulators.cli.parts import options
from simulators.engine.script import Script

_HOST = "127.0.0.1"


@click.command(
    short_help="Serve a scenario's tools as an MCP server.",
    epilog="Example: claude mcp add sim -- sim mcp --scenario mcp-tools",
)
@click.option(
    "--scenario", "-s", default="mcp-tools", show_default=True, type=options.SCENARIO, help=options.SCENARIO_HELP
)
@click.option("--http", is_flag=True, help="Serve streamable HTTP on loopback, and print the URL.")
@click.option("--port", type=click.IntRange(0, 65535), help="With --http. By default, a free one.")
@click.option("--json", "as_json", is_flag=True, help='With --http: print {"url": ..., "pid": ...}.')
def mcp(scenario: str, http: bool, port: int | None, as_json: bool) -> None:
    """Serve a scenario's `mcp_tools` as an MCP server, on stdio or HTTP."""
    if not http and (port is not None or as_json):
        raise click.UsageError("--port and --json go only with --http.")
    script = scenarios.load(scenario)
    if not script["mcp_tools"]:
        raise click.ClickException(f"scenario '{scenario}' has no `mcp_tools`. `sim show mcp-tools` prints some.")
    if http:
        _serve_http(script, port or 0, as_json)
        return

    from simulators.mcp_server import stdio

    # Ctrl-C reaches a client's servers too, and this one has nothing to tidy or to say.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    stdio.serve(script)


def _serve_http(script: Script, port: int, as_json: bool) -> None:
    import socket

    from simulators.mcp_server import http

    try:
        listening = socket.create_server((_HOST, port))
    except OSError as error:
        raise click.ClickException(f"cannot listen on {_HOST}:{port}: {os.strerror(error.errno or 0)}") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), listening:
        url = f"http://{_HOST}:{listening.getsockname()[1]}{http.PATH}"
        click.echo(json.dumps({"url": url, "pid": os.getpid()}) if as_json else f"Serving MCP at {url}")
        http.serve(script, listening)
