"""One wire's checks, by name."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from simulators.conversation import Refused, Request

Seen = TypeVar("Seen")
Check = Callable[[Seen], None]


def _name(check: Check[Seen]) -> str:
    return check.__name__.replace("_", "-")


class Table(Generic[Seen]):
    def __init__(self, view: Callable[[Request], Seen], overflow: Callable[[int, int], Refused]) -> None:
        """`view` makes, once for all the checks, what they see of a request."""
        self.checks: dict[str, tuple[Check[Seen], bool]] = {}
        self.openai_only: set[str] = set()
        self.view = view
        self.view_of_news: Callable[[Request, Hashable], Seen] | None = None
        """The same, but without what has passed these checks in the conversation's last request.

        When the checks pass on it, they must be sure to pass on the whole.
        """
        self.overflow = overflow
        """The refusal of so many tokens by a model with such a context window."""

    def always(self, check: Check[Seen]) -> Check[Seen]:
        return self._add(check, by_default=True)

    def for_openai(self, check: Check[Seen]) -> Check[Seen]:
        """For a rule that servers which copy OpenAI's format do not all share."""
        self.openai_only.add(_name(check))
        return self.always(check)

    def on_request(self, check: Check[Seen]) -> Check[Seen]:
        """For a rule that only some models have, or that nobody has confirmed."""
        return self._add(check, by_default=False)

    def _add(self, check: Check[Seen], by_default: bool) -> Check[Seen]:
        self.checks[_name(check)] = (check, by_default)
        return check


def as_read(request: Request) -> Request:
    return request


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
