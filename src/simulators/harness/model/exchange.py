"""One request, and the reading of its reply."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from simulators.conversation import (
    FAKE_HEADER,
    Failure,
    Json,
    JsonObject,
    Refused,
    Reply,
    Request,
)
from simulators.harness.model.errors import ModelError
from simulators.harness.model.source import Model
from simulators.harness.system import http
from simulators.harness.system.cancel import Cancel
from simulators.wires.base import Progress, StreamFailed
from simulators.wires.errors import read_error

_TOO_EARLY = Failure(0, "the stream ended before the reply was complete")


class Event(NamedTuple):
    data: JsonObject
    """As the wire has it; the whole response when the request does not stream."""
    progress: list[Progress]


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
                    frames = self._model.wire.framing.decode(response.body)
                    yield from (data for _, data in frames if data != "[DONE]")
                else:
                    yield response.read().decode(errors="replace")
            finally:
                response.close()
        except OSError as error:
            if not self._reader.finished:
                raise ModelError.of_socket(error) from error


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
