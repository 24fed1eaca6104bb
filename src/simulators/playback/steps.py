"""The steps of a delivery."""

from collections.abc import Mapping
from typing import NamedTuple


class Head(NamedTuple):
    status: int
    headers: Mapping[str, str]
    length: int | None = None
    """None: the body is chunked."""


class Data(NamedTuple):
    data: bytes
    chunks: int = 0
    """How many content chunks it completes."""


class Pause(NamedTuple):
    seconds: float
    in_full: bool = False
    """Otherwise it counts from when the last one was to end, so that lateness does not add up."""


class Gate(NamedTuple):
    name: str


class Cut(NamedTuple):
    """The last step of a response that does not end cleanly: `disconnect`, `reset` or `stall`."""

    kind: str
    seconds: float | None = None


Step = Head | Data | Pause | Gate | Cut
