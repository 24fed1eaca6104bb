"""The round of prompt, turn and prompt."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import ClassVar

from simulators.harness.cancel import Interrupted
from simulators.harness.dialect import Ending
from simulators.harness.host import HostGone
from simulators.harness.runtime import Runtime
from simulators.harness.terminal.screen import Screen


class Chat(ABC):
    """A CLI's side of the terminal mode. Each method fires that CLI's hooks, and may raise `Interrupted`."""

    ALIASES: ClassVar[Mapping[str, str]] = {"/quit": "/exit"}
    """The CLI's own names for /clear, /compact and /exit."""

    @property
    @abstractmethod
    def model(self) -> str: ...

    def start(self) -> None:
        """The banner is up, and no prompt has been read."""

    @abstractmethod
    def take_turn(self, prompt: str) -> Ending:
        """Any other slash command comes here too. An ending's message is shown, unless the turn completed."""

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def compact(self, instructions: str) -> Ending: ...

    @abstractmethod
    def end(self) -> None:
        """The person has left, or the terminal has closed, or a signal has come."""


def run(runtime: Runtime, screen: Screen, chat: Chat, first_prompt: str = "") -> int:
    """Returns the exit status. After a signal it raises `Interrupted`, when the chat has been ended."""
    cancel = runtime.cancel
    with screen.keyboard.unbuffered():
        screen.banner(chat.model)
        # Writing to a terminal that has closed is an OSError.
        with suppress(Interrupted, HostGone, OSError):
            chat.start()
            if first_prompt:
                screen.echo(first_prompt)
            line = first_prompt or screen.read_line()
            while line is not None and _obey(runtime, screen, chat, line.strip()):
                line = screen.read_line()
        signal = cancel.signal
        cancel.clear()
        with suppress(Interrupted, OSError):
            chat.end()
    if signal:
        cancel.signal = signal
        raise Interrupted
    return 0


def _obey(runtime: Runtime, screen: Screen, chat: Chat, line: str) -> bool:
    """Whether to go on."""
    word, _, rest = line.partition(" ")
    command = chat.ALIASES.get(word, word)
    if not line or command == "/exit":
        return not line
    runtime.recorder.write("stdin", {"text": f"{line}\n"})
    ending = Ending("interrupted")
    with screen.keyboard.watching(runtime.cancel), suppress(Interrupted):
        ending = _act(screen, chat, command, rest.strip()) or chat.take_turn(line)
    if runtime.cancel.signal:
        return False
    runtime.cancel.clear()
    if ending.reason == "interrupted":
        screen.notice("Interrupted.")
    elif ending.reason != "completed" and ending.message:
        screen.error(ending.message)
    return True


def _act(screen: Screen, chat: Chat, command: str, argument: str) -> Ending | None:
    """None: it is no command of the terminal's own."""
    if command == "/clear":
        chat.clear()
        screen.notice("Cleared the conversation.")
        return Ending("completed")
    if command != "/compact":
        return None
    ending = chat.compact(argument)
    if ending.reason == "completed":
        screen.notice("Compacted the conversation.")
    return ending
