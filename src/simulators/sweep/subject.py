"""The code under a sweep, whatever it is written in."""

from typing import NamedTuple, Protocol


class Outcome(NamedTuple):
    """How one run ended."""

    result: object = None
    failure: str = ""
    """In words. Empty when the code ended as if all were well."""
    error: BaseException | None = None


class Subject(Protocol):
    """It has one run at a time."""

    def start(self) -> None: ...

    def wait(self, seconds: float) -> Outcome | None:
        """None while the run goes on."""

    def stop(self) -> bool:
        """Ends a run that goes on, and says whether that worked."""
