"""A provider in the foreground: its log, its journal file and its reloads."""

import contextlib
import json
import os
import queue
import signal
import time

import click

from simulators import journal, scenario
from simulators.engine.script import Script
from simulators.provider.registry import DEFAULT
from simulators.provider.server import Server
from simulators.testing import story

_WATCH_SECONDS = 0.1
# The log is printed off the server's thread, and past this many lines it skips: a full pipe must not stop requests.
_LOG_BACKLOG = 1000


class Foreground:
    def __init__(self, reference: str, seed: int | None, journal_file: str | None, watch: bool, quiet: bool) -> None:
        self._seed = seed
        self._journal_file = journal_file
        self._quiet = quiet
        self._log: queue.Queue[tuple[str, journal.Entry]] = queue.Queue(_LOG_BACKLOG)
        self._watcher = None
        if watch:
            from simulators.scenario.watch import Watcher

            self._watcher = Watcher(reference)
        self._script = self._seeded(self._watcher.load() if self._watcher else scenario.load(reference))
        if journal_file:
            try:
                journal.append(journal_file)
            except OSError as error:
                raise click.ClickException(f"cannot write the journal {journal_file}: {error.strerror}") from None

    def serve(self, host: str, port: int, as_json: bool, compat: tuple[str, ...]) -> None:
        """Until SIGINT or SIGTERM."""
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with (
            contextlib.suppress(KeyboardInterrupt),
            contextlib.closing(Server(self._script, host, port, self._hear, compat)) as server,
        ):
            ready = f"Playing {story.printable(self._script['name'])} at {server.url}"
            click.echo(json.dumps({"url": server.url, "pid": os.getpid()}) if as_json else ready)
            while True:
                self._print_log(until=time.monotonic() + _WATCH_SECONDS)
                self._reload(server)
        self._print_log(until=0)

    def _seeded(self, script: Script) -> Script:
        return script if self._seed is None else {**script, "seed": self._seed}

    def _hear(self, scope: str, entry: journal.Entry) -> None:
        if self._journal_file:
            try:
                journal.append(self._journal_file, {**entry.read(), "scope": scope})
            except OSError as error:
                click.echo(f"Cannot write the journal {self._journal_file}: {error.strerror}", err=True)
        if not self._quiet and not self._log.full():
            self._log.put((scope, entry))

    def _print_log(self, until: float) -> None:
        with contextlib.suppress(queue.Empty):
            for _ in range(_LOG_BACKLOG):
                scope, entry = self._log.get(timeout=max(until - time.monotonic(), 0))
                if text := story.line(entry.read(brief=True)):
                    self._print(text if scope == DEFAULT else f"[{scope}] {text}")

    def _print(self, text: str) -> None:
        """Whoever read only the first line and closed the pipe still wants the server."""
        try:
            click.echo(text)
        except BrokenPipeError:
            self._quiet = True
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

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
