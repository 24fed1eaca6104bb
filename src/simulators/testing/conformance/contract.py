"""What an adapter gives the suite, and what the suite gives it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol, get_args

from simulators.conversation import JsonObject
from simulators.testing.harness import Harness

Ending = Literal["completed", "failed", "interrupted", "replaced"]
ENDINGS = get_args(Ending)


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    replace: bool = False
    """It takes the place of the messages that are waiting, but not of the one that is running."""


@dataclass(frozen=True)
class Event:
    """A message's events are `started`, any of the next four, and one ending. `replaced` comes alone."""

    kind: Literal["started", "text", "tool_call", "tool_result", "usage", Ending]
    message_id: str
    text: str = ""
    """A piece of the answer; the whole answer when `completed`; the cause when `failed`."""
    call_id: str = ""
    is_error: bool = False
    input_tokens: int = 0
    output_tokens: int = 0

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in list(vars(self).items())[2:] if value]
        return f"<{' '.join([self.kind, self.message_id, *given])}>"


@dataclass(frozen=True, kw_only=True)
class Setup:
    """All that one connector needs."""

    harness: Harness
    """For `path(cli)`, `workspace` and `provider.url`."""
    env: dict[str, str] = field(repr=False)
    api_key: str | None
    """None when the case is that there are no credentials. Then `env` has none either."""
    model: str
    emit: Callable[[Event], None]
    """It may be called from any thread."""
    schema: JsonObject | None = None
    """Answers must be JSON that fits it."""
    resume: str | None = None
    """The session to go on with."""
    fork: bool = False
    """Go on in a copy of that session."""


class Connector(Protocol):
    """One conversation. `interrupt` is needed only with that capability."""

    @property
    def session_id(self) -> str:
        """It must be known once the first message has ended."""

    async def send(self, message: Message) -> None:
        """Return as soon as the message is accepted. While another is running, it waits its turn."""

    def on_approval(self, handler: Callable[[str], bool] | None) -> None:
        """The handler gets a tool's name, and says whether it may run. Without one, nothing that asks may."""

    async def interrupt(self) -> None: ...

    async def set_model(self, model: str) -> None: ...

    async def close(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    replace: bool = False
    interrupt: bool = False
    usage: bool = False
    tools: bool = True
    structured_output: bool = True
    resume: bool = True
    fork: bool = True


@dataclass(frozen=True, kw_only=True)
class Adapter:
    connect: Callable[[Setup], Awaitable[Connector]]
    """Makes a fresh connector each time."""
    primary_model: str
    secondary_model: str
    capabilities: Capabilities = Capabilities()
    timeout: float = 10
    """Seconds for any one thing that the suite waits for."""
    clean_up: Callable[[], object] | None = None
    """Called after each case, when its connectors have been closed. It may be a coroutine function."""
