"""A scenario played in the fake's own process: the provider's path from request to bytes, without the socket."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, cast

from simulators import clients
from simulators.conversation import JsonObject, Request
from simulators.engine.player import Player
from simulators.harness.model.source import Model
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.http import Response
from simulators.playback import Cut, Data, Head, Pause, Playback, Step, fit
from simulators.wires.base import Wire

if TYPE_CHECKING:
    from simulators.engine.answer import Answer
    from simulators.harness.system.recorder import Recorder
    from simulators.journal.shapes import RequestFields


class ScriptedModel(Model):
    def __init__(self, wire: Wire, player: Player, recorder: Recorder, warn: Callable[[str], None]) -> None:
        super().__init__(wire, "http://scenario.invalid")
        self.is_ours = True
        self._player = player
        self._recorder = recorder
        self._warn = warn
        self._lock = allocate_lock()

    def send(self, request: Request, path: str, body: JsonObject, cancel: Cancel) -> Response:
        headers = {name.lower(): value for name, value in request.headers.items()}
        received = self.wire.read_request({"model": request.model, **body}, request.recall)._replace(
            model=request.model, stream=request.stream, wire=self.wire.name, headers=headers
        )
        with self._lock:
            answer = fit(self.wire, self._player.answer(received, clients.recognise(received)))
        for warning in answer.warnings:
            self._warn(warning)
        if self._recorder.is_on:
            self._record(answer, path, body)
        steps = _carried_out(iter(Playback(self.wire, answer)), cancel)
        head = next(steps)
        assert isinstance(head, Head)
        return Response(head.status, head.headers, (step.data for step in steps if isinstance(step, Data)))

    def _record(self, answer: Answer, path: str, body: JsonObject) -> None:
        from simulators import journal

        fields = cast("RequestFields", {**journal.summarise(answer), "path": path, "body": body})
        if answer.warnings:
            fields["warnings"] = answer.warnings
        if answer.fault and fields["reply"]:
            from simulators.journal import arrival

            stream = b"".join(step.data for step in Playback(self.wire, answer) if isinstance(step, Data))
            response = {"headers": {}, "body": stream.decode(errors="replace")}
            fields["sent"] = arrival.sent(fields["reply"], self.wire, response)
        self._recorder.write("request", fields)


def _carried_out(steps: Iterator[Step], cancel: Cancel) -> Iterator[Step]:
    for step in steps:
        cancel.check()
        if isinstance(step, Pause):
            cancel.wait(step.seconds)
        elif isinstance(step, Cut):
            if step.kind == "stall":
                cancel.wait(step.seconds)
            if step.kind == "reset":
                raise ConnectionResetError("Connection reset by peer")
            raise ConnectionAbortedError("the connection closed before the answer was complete")
        else:
            yield step
