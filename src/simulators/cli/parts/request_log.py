"""The line that `sim provider` prints for each record."""

import json
import os
import queue
import threading
import time

import click

from simulators import journal
from simulators.cli.parts.style import styled
from simulators.conversation import JsonObject
from simulators.provider.scopes.registry import DEFAULT
from simulators.testing import story

_BACKLOG = 1000
_LAST_WORDS_SECONDS = 1
_STDOUT = 1


class RequestLog:
    """It prints on a thread of its own, and skips what it cannot keep up with: a full pipe must not stop the server."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._waiting: queue.SimpleQueue[tuple[str, journal.Entry, int] | None] = queue.SimpleQueue()
        self._skipped = 0
        self._thread = threading.Thread(target=self._print, name="sim-log", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def add(self, scope: str, entry: journal.Entry) -> None:
        if self._waiting.qsize() < _BACKLOG:
            self._waiting.put((scope, entry, self._skipped))
            self._skipped = 0
        else:
            self._skipped += 1

    def close(self) -> None:
        self._waiting.put(None)
        if self._thread.is_alive():
            self._thread.join(_LAST_WORDS_SECONDS)

    def _print(self) -> None:
        try:
            for scope, entry, skipped in iter(self._waiting.get, None):
                if skipped:
                    _write(json.dumps({"skipped": skipped}) if self._as_json else f"... {skipped} lines were skipped")
                record = entry.read(brief=True)
                if text := json.dumps({**record, "scope": scope}) if self._as_json else _line(scope, record):
                    _write(text)
        except OSError:
            # Whoever read only the first line and closed the pipe, or filled the disk, still wants the server.
            return


def _write(text: str) -> None:
    """Past `sys.stdout`, whose lock a blocked thread would hold while the process is trying to end."""
    data = f"{text if os.isatty(_STDOUT) else click.unstyle(text)}\n".encode()
    while data:
        data = data[os.write(_STDOUT, data) :]


def _line(scope: str, record: JsonObject) -> str:
    try:
        text, status, took = story.line(record), "", ""
        if timeline := record.get("timeline"):
            status, took = str(int(record["status"] or 0) or "---"), f"{timeline['events'][-1]['at']:.0f} ms"
    except (LookupError, TypeError, ValueError, AttributeError):
        # Anybody can post a record, and one that makes no sense must not end the log.
        return ""
    if not text:
        return ""
    columns = [styled(time.strftime("%H:%M:%S"), dim=True), styled(f"{status:3}", fg=_colour(record))]
    columns += [styled(f"{took:>8}", dim=True), *([] if scope == DEFAULT else [styled(f"[{scope}]", fg="cyan")])]
    return " ".join([*columns, text])


def _colour(record: JsonObject) -> str:
    """Red is for what the scenario did not ask for."""
    if record.get("miss") or record.get("error"):
        return "red"
    return "yellow" if record.get("fault") or record.get("outcome") != "complete" else "green"
