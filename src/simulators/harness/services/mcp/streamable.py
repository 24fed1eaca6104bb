"""A server on streamable HTTP."""

from __future__ import annotations

import json
from _thread import start_new_thread
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.services.mcp.client import LARGEST_MESSAGE, McpClient
from simulators.harness.services.mcp.errors import McpError, McpRefused, SessionExpired
from simulators.harness.services.mcp.manners import Manners
from simulators.harness.system import http
from simulators.harness.system.cancel import Cancel, Interrupted
from simulators.wires import sse

if TYPE_CHECKING:
    from simulators.harness.runtime import Runtime

_SESSION = "mcp-session-id"
# Any other redirect turns a POST into a GET, which connects none of the real CLIs.
_REDIRECTS = (307, 308)
_MOST_REDIRECTS = 20
_UNAUTHORIZED = 401


class HttpClient(McpClient):
    def __init__(
        self, runtime: Runtime, manners: Manners, roots: Sequence[JsonObject], url: str, headers: Mapping[str, str]
    ) -> None:
        super().__init__(runtime, manners, roots)
        self._url = url
        self._headers = {"content-type": "application/json", "accept": f"application/json, {sse.CONTENT_TYPE}"}
        self._headers |= {name.lower(): str(value) for name, value in headers.items()}
        self._listening = Cancel()

    def exchange(self, message: JsonObject, cancel: Cancel, timeout: float | None) -> Iterator[str]:
        if message.get("method") == "initialize":
            self._headers.pop(_SESSION, None)
        response = self._send("POST", json.dumps(message).encode(), cancel, timeout)
        if response.status >= 300:
            raise self._refusal(response.status, response.read().decode(errors="replace"))
        if session := response.headers.get(_SESSION):
            self._headers[_SESSION] = session
        if message.get("method") == "notifications/initialized":
            self.close()
            self._listening = Cancel()
            start_new_thread(self._listen, (self._listening,))
        return _messages(response)

    def close(self) -> None:
        self._listening.set()

    def _listen(self, cancel: Cancel) -> None:
        """To the stream on which a server sends what belongs to no request. Many have none."""
        with suppress(McpError, OSError, ValueError, Interrupted):
            self._attend_all(_messages(self._send("GET", b"", cancel, None)), cancel)

    def _send(self, method: str, body: bytes, cancel: Cancel, timeout: float | None) -> http.Response:
        from urllib.parse import urljoin

        agreed = {"mcp-protocol-version": str(self.info["protocolVersion"])} if "protocolVersion" in self.info else {}
        url, headers = self._url, self._headers | agreed
        for _ in range(_MOST_REDIRECTS + 1):
            self._runtime.check_url(url)
            response = http.send(method, url, headers, body, cancel, timeout, LARGEST_MESSAGE)
            if response.status not in _REDIRECTS or "location" not in response.headers:
                return response
            response.read()
            url = urljoin(url, response.headers["location"])
            if _origin(url) != _origin(self._url):
                if not self._manners.leaves_origin:
                    raise McpError(f"the server redirects to another origin, {http.address(url).host}")
                headers.pop("authorization", None)
        raise McpError(f"the server redirects more than {_MOST_REDIRECTS} times")

    def _refusal(self, status: int, body: str) -> McpRefused:
        if status == _UNAUTHORIZED and "authorization" not in self._headers:
            self._runtime.not_modelled("signing in to an MCP server")
        word = self._manners.expired.get(status)
        has_expired = _SESSION in self._headers and word is not None and word in body.lower()
        return (SessionExpired if has_expired else McpRefused)(status, body)


def _origin(url: str) -> tuple[bool, str, int]:
    address = http.address(url)
    return address.secure, address.host, address.port


def _messages(response: http.Response) -> Iterator[str]:
    if response.headers.get("content-type", "").startswith(sse.CONTENT_TYPE):
        return (data for _, data in sse.decode(response.body))
    return iter([response.read().decode(errors="replace")])
