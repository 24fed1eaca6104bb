"""The model, as the loop sees it. It is a scenario played in this process, or a provider over HTTP.

Both forms hand over the same bytes, so everything above them behaves alike with either.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from simulators.conversation import (
    FAKE_HEADER,
    PROVIDER_HEADER,
    Call,
    Failure,
    Json,
    JsonObject,
    Refused,
    Reply,
    Request,
)
from simulators.harness.system import http
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.recorder import Recorder
from simulators.wires import sse
from simulators.wires.base import Progress, StreamFailed, Wire
from simulators.wires.errors import read_error

_TOO_EARLY = Failure(0, "the stream ended before the reply was complete")


class ModelError(Exception):
    """A request that gave no whole reply.

    `kind` is `status` (an HTTP error), `stream` (an error event after the 200), `truncated` (a clean end, too
    early), `connection` (refused, dropped or reset) or `garbage` (something that does not parse).
    """

    def __init__(self, kind: str, failure: Failure, text: str = "") -> None:
        super().__init__(failure.message)
        self.kind = kind
        self.failure = failure
        """With status 0 when the provider reported nothing; with the response's headers for `status`."""
        self.text = text
        """The body of an HTTP error, or the last document of any other answer, as it came."""


class Event(NamedTuple):
    data: JsonObject
    """As the wire has it; the whole response when the request does not stream."""
    progress: list[Progress]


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
        response = http.send("POST", self.url + path, headers, json.dumps(body).encode(), cancel)
        self.is_ours |= PROVIDER_HEADER in response.headers
        return response


class Exchange:
    """One request, and its reply as far as it has come."""

    def __init__(self, model: Model, request: Request) -> None:
        self.request = request._replace(headers={**request.headers, FAKE_HEADER: "1"})
        self.headers: Mapping[str, str] = {}
        self.returns: list[JsonObject | None] = []
        """What the scenario wants reported for each call."""
        self._model = model
        self._reader = model.wire.reader()

    @property
    def reply(self) -> Reply:
        """With the block that was still arriving, if the stream broke off."""
        return self._reader.reply()

    @property
    def finished_blocks(self) -> int:
        return len(self._reader.blocks)

    def events(self, cancel: Cancel) -> Iterator[Event]:
        """Raises `ModelError`, or `Interrupted`."""
        document = ""
        for document in self._documents(cancel):
            try:
                data = json.loads(document)
                self.returns = data.pop("sim_returns", self.returns)
                event = Event(data, list(self._reader.feed(data)))
            except StreamFailed as failed:
                raise ModelError("stream", failed.failure, document) from None
            except (ValueError, LookupError, TypeError, AttributeError, Refused) as error:
                raise ModelError("garbage", Failure(0, str(error)), document) from None
            yield event
        if not self._reader.finished:
            raise ModelError("truncated", _TOO_EARLY, document)

    def complete(self, cancel: Cancel) -> Reply:
        """The reply, for a side request whose progress nobody watches."""
        for _ in self.events(cancel):
            pass
        return self.reply

    def _documents(self, cancel: Cancel) -> Iterator[str]:
        assert self._model.wire.write_request
        try:
            response = self._model.send(self.request, *self._model.wire.write_request(self.request), cancel)
            self.headers = response.headers
            try:
                if response.status >= 300:
                    raise _status_error(response)
                if self.request.stream and response.headers.get("content-type", "").startswith("application/json"):
                    raise ModelError("truncated", _TOO_EARLY, response.read().decode(errors="replace"))
                if self.request.stream:
                    yield from (data for _, data in sse.decode(response.body) if data != "[DONE]")
                else:
                    yield response.read().decode(errors="replace")
            finally:
                response.close()
        except OSError as error:
            if not self._reader.finished:
                raise ModelError("connection", Failure(0, error.strerror or str(error))) from error


def _status_error(response: http.Response) -> ModelError:
    text = response.read().decode(errors="replace")
    body: Json
    try:
        body = json.loads(text)
    except ValueError:
        body = text
    wait = response.headers.get("retry-after", "")
    seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else None
    failure = read_error(response.status, body)._replace(headers=response.headers, retry_after=seconds)
    return ModelError("status", failure, text)
