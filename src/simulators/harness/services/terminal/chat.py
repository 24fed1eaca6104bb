"""What the terminal mode asks of a CLI."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from simulators.harness.agent.endings import Ending
from simulators.harness.services.terminal.scene import Status


class Chat(ABC):
    """A CLI's side of the terminal mode. Each method fires that CLI's hooks, and may raise `Interrupted`."""

    ALIASES: ClassVar[Mapping[str, str]] = {"/quit": "/exit"}
    """The CLI's own names for /clear, /compact and /exit."""

    @abstractmethod
    def status(self) -> Status:
        """The real screen asks many times a second, from a thread of its own, and also before `start`."""

    def has_command(self, name: str) -> bool:
        """Whether the user, the project or a plugin has defined `/name`."""
        return False

    def start(self) -> None:
        """The banner is up, and no prompt has been read. A resumed conversation is shown here."""

    @abstractmethod
    def take_turn(self, prompt: str) -> Ending:
        """The CLI's other commands come here too. An ending's message is shown, unless the turn completed."""

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def compact(self, instructions: str) -> Ending: ...

    def next_mode(self) -> None:
        """Shift-Tab on the real screen. It comes from the screen's thread, also during a turn."""

    def takes_key(self, key: str) -> bool:
        """Whether it has dealt with a key at the real screen's prompt: a character, or a name such as `c-y`."""
        return False

    def steer(self, line: str) -> bool:
        """Whether the running turn takes a line that was sent on the real screen. Otherwise it is queued."""
        return False

    def after_turn(self) -> None:
        """A prompt's turn has been closed, and the next has not been read: the place for a question about it."""

    def while_idle(self, unattended_seconds: float) -> None:
        """The real screen calls it a few times a second between turns. Once a key has been pressed, the time is 0."""

    @abstractmethod
    def end(self) -> None:
        """The person has left, or the terminal has closed, or a signal has come."""
