"""Where replies come from, as the loop sees it."""

from collections.abc import Mapping, Sequence

from simulators.conversation import (
    Call,
    JsonObject,
    Request,
)
from simulators.harness.system import http
from simulators.harness.system.cancel import Cancel
from simulators.wires.base import Wire


class Model:
    def __init__(self, wire: Wire, url: str) -> None:
        self.wire = wire
        self.url = url.rstrip("/")
        self.is_ours = False
        """A scenario is answering, here or in our own provider."""

    def send(self, request: Request, path: str, body: JsonObject, cancel: Cancel) -> http.Response:
        raise NotImplementedError

    def vouched(self, calls: Sequence[Call], headers: Mapping[str, str]) -> list[bool]:
        """For each call of a reply, whether it may really run unless its id says otherwise. See `permits`."""
        return [True] * len(calls)

    def back_off(self, seconds: float, cancel: Cancel) -> None:
        """Wait before a retry. A scenario has nothing to recover from, so there the wait is only reported."""
        cancel.wait(0 if self.is_ours else seconds)
