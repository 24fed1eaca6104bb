"""Runs the application on a thread of its own, so that blocking code can use it."""

import asyncio
import errno
import logging
import os
import socket
import threading
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.http import HttpProcessingError

from simulators.engine.script import Script
from simulators.provider import app
from simulators.provider.http import origin
from simulators.provider.scopes.registry import SCOPES
from simulators.provider.scopes.scope import Listener

T = TypeVar("T")

_BACKLOG = 4096
_SHUTDOWN_SECONDS = 0.1

_log = logging.getLogger("simulators.provider")
# A client that speaks broken HTTP has been told so. It is no fault of ours, and needs no traceback.
_log.addFilter(
    lambda record: (
        not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError))
    )
)


class CannotListen(OSError):
    pass


class Server:
    def __init__(
        self,
        script: Script,
        host: str = "127.0.0.1",
        port: int = 0,
        listener: Listener | None = None,
        compat: Iterable[str] = (),
        token: str = "",
    ) -> None:
        """Beyond loopback there is always a token: the given one, or else a random one."""
        listening = _listen(host, port)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listening.getsockname()[1]}"
        application = app.build(script, listener, compat)
        is_local = origin.is_loopback(listening.getsockname()[0])
        self.token = application[origin.TOKEN] = token or ("" if is_local else os.urandom(16).hex())
        self.scopes = application[SCOPES]
        self._runner = web.AppRunner(
            application, access_log=None, logger=_log, handler_cancellation=True, shutdown_timeout=_SHUTDOWN_SECONDS
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="sim-provider", daemon=True)
        self._thread.start()
        self.run(self._runner.setup())
        self.run(self._serve(listening))

    async def _serve(self, listening: socket.socket) -> None:
        await web.SockSite(self._runner, listening, backlog=_BACKLOG).start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def call(self, work: Callable[[], T]) -> T:
        """Scopes belong to the server's thread, so everything that touches one goes through here."""

        async def on_loop() -> T:
            return work()

        return self.run(on_loop())

    def close(self) -> None:
        if not self._loop.is_closed():
            self.run(self._runner.cleanup())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CannotListen(
                f"port {port} on {host} is already in use. Choose another, or 0 for any free one."
            ) from None
        raise CannotListen(f"cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}") from None
