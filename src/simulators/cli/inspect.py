"""`sim inspect`."""

import os
import sys
from typing import BinaryIO

import click


@click.command(epilog="Example: sim inspect journal.jsonl")
@click.argument("journal", type=click.File("rb"))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--open/--no-open", "browse", default=None, help="Start a browser. By default, only from a terminal.")
def inspect(journal: BinaryIO, port: int, browse: bool | None) -> None:
    """Open a saved journal in the inspector."""
    import socket
    import threading
    import webbrowser

    from aiohttp import web

    from simulators.provider.inspector import saved, viewer
    from simulators.testing.story import printable

    name = printable(os.path.basename(journal.name))
    try:
        records = saved.read(journal.read())
    except saved.Unreadable as error:
        raise click.ClickException(f"cannot read {name} as a journal: {error}") from None
    for number in records.skipped:
        click.echo(f"sim: left out what is no whole record on line {number}", err=True)
    listening = socket.create_server(("127.0.0.1", port))
    url = f"http://127.0.0.1:{listening.getsockname()[1]}/_sim/"

    def announce(_: str) -> None:
        click.echo(f"Showing {name} at {url}")
        if sys.stdout.isatty() if browse is None else browse:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    web.run_app(viewer.build(records, name), sock=listening, print=announce, access_log=None)
