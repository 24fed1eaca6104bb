"""Tests that take turns on one server, and clients that outlive the test in which they were built."""

import re
from collections.abc import Iterator

from aiohttp import web

from simulators.conversation import FAKE_HEADER, Refused
from simulators.engine.answer import Answer
from simulators.engine.recent import Recent

RUNNING = "running-test"
"""In place of a scope's name: that of the test that is running."""

_MOST_STRAYS = 100


class Succession:
    """The address of a test that has ended leads to the one that is running, unless the request is plainly late."""

    def __init__(self) -> None:
        self._running = ""
        self._ended = {RUNNING}
        self._attempts = Recent[tuple[str, int | None], None]()
        """What has come by other addresses during this test."""
        self._callers = Recent[str, str]()
        """The test whose scenario last made each call."""
        self._strays: dict[str, None] = {}

    def begin(self, name: str) -> None:
        self._running = name
        self._attempts.clear()

    def end(self, name: str) -> None:
        self._ended.add(name)
        if self._running == name:
            self._running = ""

    def has_no_heir(self, name: str) -> bool:
        return name in self._ended and not self._running

    def heir(self, name: str, path: str, request: web.Request) -> str:
        """The scope that answers for this one. Raises `Refused`."""
        if name not in self._ended:
            return name
        attempt = request.raw_path, request.content_length
        if not self._running:
            why = "came while no test with the sim_provider fixture was running, so no scenario can answer it"
        elif _is_retry(request) and attempt not in self._attempts:
            why = "is a retry of a request from before this test, so this test's scenario does not answer it"
        elif FAKE_HEADER in request.headers and name != RUNNING:
            why = "came from a fake CLI whose test has ended"
        else:
            self._attempts.put(attempt, None)
            return self._running
        message = f"{request.method} {path} {why}."
        if len(self._strays) < _MOST_STRAYS:
            self._strays[message] = None
        raise Refused(f"sim: {message}", status=404, code="unknown_scope")

    def follow(self, name: str, answer: Answer) -> Iterator[str]:
        """Notes whose calls these are, and warns of a tool loop that an earlier test has left running."""
        if self._attempts and any(self._callers.get(call.token, name) != name for call in answer.situation.calls):
            yield "A request goes on with a tool loop that began in an earlier test, and this test's scenario got it."
        for call in answer.reply.calls:
            self._callers.put(call.token, name)

    def take_strays(self) -> list[str]:
        """Why requests were refused that belong to no test, since this was last asked."""
        strays, self._strays = self._strays, {}
        return list(strays)


def _is_retry(request: web.Request) -> bool:
    """As OpenAI's and Anthropic's SDKs say it, or AWS's."""
    retries = request.headers.get("x-stainless-retry-count", "0")
    return retries != "0" or bool(re.search(r"attempt=(?!1\b)", request.headers.get("amz-sdk-request", "")))
