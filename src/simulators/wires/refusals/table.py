"""One wire's checks, by name."""

from collections import Counter
from collections.abc import Callable, Iterable

from simulators.conversation import Refused, Request

Check = Callable[[Request], None]


class Table:
    def __init__(self, overflow: Callable[[int, int], Refused]) -> None:
        self.checks: dict[str, tuple[Check, bool]] = {}
        self.overflow = overflow
        """The refusal of so many tokens by a model with such a context window."""

    def always(self, check: Check) -> Check:
        return self._add(check, by_default=True)

    def on_request(self, check: Check) -> Check:
        """For a rule that only some models have, or that nobody has confirmed."""
        return self._add(check, by_default=False)

    def _add(self, check: Check, by_default: bool) -> Check:
        self.checks[check.__name__.replace("_", "-")] = (check, by_default)
        return check


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
