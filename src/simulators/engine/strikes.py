"""Which request a scenario's `strikes` fail, whatever rule answers it."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from simulators.engine import conditions
from simulators.engine.facts import Facts

if TYPE_CHECKING:
    from simulators.engine.script import Failing, Strike


class Strikes:
    def __init__(self, strikes: list[Strike]) -> None:
        self._strikes = strikes
        self._matches = Counter[int]()

    def due(self, facts: Facts) -> Failing | None:
        """Counts the request. When two strikes are due, the first wins."""
        due = None
        for number, strike in enumerate(self._strikes):
            if not facts.situation.side and conditions.match(strike["when"], facts) is not None:
                self._matches[number] += 1
                if self._matches[number] == strike["request"]:
                    due = due or strike["fail"]
        return due
