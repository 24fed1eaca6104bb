"""A provider over HTTP."""

import json
from collections.abc import Mapping, Sequence

from simulators.conversation import (
    PROCESS_HEADER,
    PROVIDER_HEADER,
    Call,
    JsonObject,
    Request,
)
from simulators.harness.model.source import Model
from simulators.harness.system import http
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.recorder import Recorder
from simulators.wires.base import Wire


class RemoteModel(Model):
    def __init__(self, wire: Wire, url: str, scope: Recorder | None = None) -> None:
        """`scope` reaches the provider past any gateway."""
        super().__init__(wire, url)
        self._scope = scope
        self.is_ours = scope is not None

    def vouched(self, calls: Sequence[Call], headers: Mapping[str, str]) -> list[bool]:
        if all(call.dry for call in calls) or not self.is_ours:
            return super().vouched(calls, headers)
        from simulators import permits

        asked = permits.fingerprints(calls)
        if PROVIDER_HEADER in headers:
            allowed = permits.read_header(headers[PROVIDER_HEADER], asked)
        else:
            allowed = self._scope.vouched(asked) if self._scope else asked
        return [mark in allowed for mark in asked]

    def send(self, request: Request, path: str, body: JsonObject, cancel: Cancel) -> http.Response:
        headers = {"content-type": "application/json", **request.headers}
        if self._scope and self._scope.process:
            headers[PROCESS_HEADER] = self._scope.process
        response = http.send("POST", self.url + path, headers, json.dumps(body).encode(), cancel)
        self.is_ours |= PROVIDER_HEADER in response.headers
        return response
