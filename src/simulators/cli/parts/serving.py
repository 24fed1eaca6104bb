"""A provider in the foreground: its log, its journal file and its reloads."""

import contextlib
import gc
import json
import os
import signal
import sys
import time
from urllib.parse import quote

import click

from simulators import journal, scenario
from simulators.cli.parts.journal_file import JournalFile
from simulators.cli.parts.request_log import RequestLog
from simulators.cli.parts.style import styled
from simulators.engine.script import Script
from simulators.provider.scopes.registry import DEFAULT
from simulators.provider.server import Server
from simulators.testing import story

_WATCH_SECONDS = 0.1
# Parsing one large request makes thousands of objects, none of which is garbage yet.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class Foreground:
    def __init__(
        self, reference: str, seed: int | None, journal_file: str | None, watch: bool, quiet: bool, as_json: bool
    ) -> None:
        self._seed = seed
        self._as_json = as_json
        self._log = None if quiet else RequestLog(as_json)
        self._watcher = None
        if watch:
            from simulators.scenario.watch import Watcher

            self._watcher = Watcher(reference)
        self._script = self._seeded(self._watcher.load() if self._watcher else scenario.load(reference))
        self._saved = JournalFile(journal_file)

    def serve(self, host: str, port: int, compat: tuple[str, ...], token: str) -> None:
        """Until SIGINT or SIGTERM."""
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        with (
            contextlib.suppress(KeyboardInterrupt),
            contextlib.closing(Server(self._script, host, port, self._hear, compat, token)) as server,
        ):
            self._greet(server)
            if self._log:
                self._log.start()
            while True:
                time.sleep(_WATCH_SECONDS)
                self._reload(server)
        if self._log:
            self._log.close()
        if self._saved.has_lost_records:
            sys.exit(1)

    def _greet(self, server: Server) -> None:
        """Programs read the first line of stdout. The rest is for people."""
        if self._as_json:
            token = {"token": server.token} if server.token else {}
            click.echo(json.dumps({"url": server.url, "pid": os.getpid(), **token}))
            return
        click.echo(f"Playing {story.printable(self._script['name'])} at {styled(server.url, bold=True)}")
        if server.token:
            click.echo(f"The control routes need the token {server.token}", err=True)
        if sys.stderr.isatty():
            page = f"{server.url}/_sim/" + (f"#token={quote(server.token)}" if server.token else "")
            click.echo(f"Watch it in a browser at {styled(page, bold=True)}", err=True)

    def _seeded(self, script: Script) -> Script:
        return script if self._seed is None else {**script, "seed": self._seed}

    def _hear(self, scope: str, entry: journal.Entry) -> None:
        self._saved.append(scope, entry)
        if self._log:
            self._log.add(scope, entry)

    def _reload(self, server: Server) -> None:
        if not (self._watcher and self._watcher.has_changed()):
            return
        try:
            script = self._seeded(self._watcher.load())
        except scenario.ScenarioError as error:
            click.echo(f"{error}\nStill playing the last good version.", err=True)
        else:
            server.call(lambda: server.scopes.get(DEFAULT).load(script))
            click.echo(f"Reloaded {story.printable(script['name'])}.", err=True)
