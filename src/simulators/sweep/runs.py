"""One run of the code, and how long it may take."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from simulators.conversation import JsonObject
from simulators.sweep.stage import Seen, Stage
from simulators.sweep.subject import Outcome, Subject

_POLL_SECONDS = 0.05
_SILENCE_SECONDS = 2
_LONGEST_STATED_SECONDS = 10
# Anthropic's and OpenAI's SDKs state their timeout here.
_TIMEOUT_HEADER = "x-stainless-read-timeout"


class Run(NamedTuple):
    outcome: Outcome | None
    """None: it hung."""
    seen: Sequence[Seen]
    misses: Sequence[str]
    seconds: float
    hang: str = ""
    """In words."""


class Limits(NamedTuple):
    whole: float
    silence: float | None = None
    """How long the code may go on waiting for a server that has fallen silent."""

    def for_a_stall(self, target: Seen) -> "Limits":
        """The wait is short, unless the client says that it will give up soon after."""
        stated = target.answer.situation.request.headers.get(_TIMEOUT_HEADER, "")
        seconds = float(stated) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", stated) else 0
        silence = _SILENCE_SECONDS + (seconds if seconds <= _LONGEST_STATED_SECONDS else 0)
        return Limits(self.whole + silence, silence)


def run(subject: Subject, stage: Stage, limits: Limits, strike: JsonObject | None = None) -> Run:
    stage.play(strike)
    began, outcome, hang = time.monotonic(), None, ""
    subject.start()
    try:
        while not (outcome := subject.wait(_POLL_SECONDS)) and not (hang := _overdue(stage, limits, began)):
            pass
    finally:
        ended = Run(outcome, stage.seen, stage.misses, time.monotonic() - began, hang)
        if not outcome:
            stage.turn_away()
            if not subject.stop():
                ended = ended._replace(hang=f"{hang}, and could not be stopped")
    return ended


def _overdue(stage: Stage, limits: Limits, began: float) -> str:
    now = time.monotonic()
    if limits.silence and stage.is_busy and stage.seen and now - stage.seen[-1].at > limits.silence:
        return f"still waited after {limits.silence:.3g} s of silence"
    return f"did not end within {limits.whole:.3g} s" if now - began > limits.whole else ""
