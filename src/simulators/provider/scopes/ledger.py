"""What a scope has said of its calls, for a fake whose gateway has renamed them and dropped our header too."""

from collections.abc import Sequence

from simulators import permits
from simulators.conversation import Call
from simulators.engine.recent import Recent


class Ledger:
    def __init__(self) -> None:
        self._may_run = Recent[str, bool]()
        self._runs_unknown = True

    def note(self, calls: Sequence[Call]) -> None:
        """A reply that may be going to a fake."""
        for mark, call in zip(permits.fingerprints(calls), calls, strict=True):
            self._may_run.put(mark, not call.dry)
            # From now on, a call that is not known may be this one, with arguments that a gateway has changed.
            self._runs_unknown &= not call.dry

    def note_relay(self) -> None:
        """An upstream has answered, and its calls are real."""
        self._runs_unknown = True

    def vouch(self, asked: Sequence[str]) -> list[str]:
        return [mark for mark in asked if self._may_run.get(mark, self._runs_unknown)]
