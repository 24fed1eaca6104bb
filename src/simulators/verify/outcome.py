"""What a verification is asked, and what it finds. `sim verify --json` prints the findings' fields."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from simulators.conversation import JsonObject

SIDES = ("real", "fake")


class Task(NamedTuple):
    cli: str
    scenario: str
    """Its path."""
    prompt: str
    timeout: float
    moment: float
    """From which a usage limit counts, on both sides."""


class Outcome(NamedTuple):
    prompt: str
    verdict: Literal["same", "different", "skipped", "failed"]
    """`skipped`: a real CLI cannot play it. `failed`: it should have, and gave nothing to compare with."""
    reason: str = ""
    compared: Mapping[str, int] = {}
    """How many events, hook payloads and files the real CLI gave."""
    differences: Sequence[JsonObject] = ()
    """Each has a `path` that starts with `events`, `hooks`, `files` or `exit`, and what each side has there."""


class Finding(NamedTuple):
    """Of one CLI."""

    cli: str
    fake_version: str
    real_version: str | None = None
    program: str | None = None
    state: Literal["installed", "missing", "broken"] = "installed"
    reason: str = ""
    outcomes: Sequence[Outcome] = ()

    @property
    def was_compared(self) -> bool:
        return any(outcome.verdict in ("same", "different") for outcome in self.outcomes)

    def as_json(self) -> JsonObject:
        return self._asdict() | {"outcomes": [outcome._asdict() for outcome in self.outcomes]}


def verdict(findings: Sequence[Finding], each_counts: bool) -> Literal["same", "different", "incomplete"]:
    """With `each_counts`, it is not enough that some of the CLIs were compared."""
    verdicts = {outcome.verdict for finding in findings for outcome in finding.outcomes}
    if "different" in verdicts:
        return "different"
    went_wrong = "failed" in verdicts or any(finding.state == "broken" for finding in findings)
    enough = (all if each_counts else any)(finding.was_compared for finding in findings)
    return "same" if enough and not went_wrong else "incomplete"
