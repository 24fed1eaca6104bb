"""The round of prompt, turn and prompt."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import ClassVar

from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.runtime import Runtime
from simulators.harness.services.host import HostGone
from simulators.harness.services.terminal.screen import Screen
from simulators.harness.system.cancel import Interrupted


class Chat(ABC):
    """A CLI's side of the terminal mode. Each method fires that CLI's hooks, and may raise `Interrupted`."""

    ALIASES: ClassVar[Mapping[str, str]] = {"/quit": "/exit"}
    """The CLI's own names for /clear, /compact and /exit."""

    @property
    @abstractmethod
    def model(self) -> str: ...

    def has_command(self, name: str) -> bool:
        """Whether the user, the project or a plugin has defined `/name`."""
        return False

    def start(self) -> None:
        """The banner is up, and no prompt has been read."""

    @abstractmethod
    def take_turn(self, prompt: str) -> Ending:
        """The CLI's other commands come here too. An ending's message is shown, unless the turn completed."""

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
    ending = Ending(Ended.INTERRUPTED)
    with screen.keyboard.watching(runtime.cancel), suppress(Interrupted):
        ending = _act(screen, chat, command, rest.strip()) or chat.take_turn(line)
    runtime.cancel.clear_interrupt()
    if runtime.cancel.signal:
        return False
    if ending.reason == Ended.INTERRUPTED:
        screen.notice("Interrupted.")
    elif ending.reason != Ended.COMPLETED and ending.message:
        screen.error(ending.message)
    return True


def _act(screen: Screen, chat: Chat, command: str, argument: str) -> Ending | None:
    """None: it is a prompt, or a command that stands for one. A path such as /etc/hosts is no command."""
    ending = Ending(Ended.COMPLETED)
    if command == "/help":
        screen.help()
    elif command == "/clear":
        chat.clear()
        screen.notice("Cleared the conversation.")
    elif command == "/compact":
        if (ending := chat.compact(argument)).reason == Ended.COMPLETED:
            screen.notice("Compacted the conversation.")
    elif re.fullmatch(r"/[\w:-]+", command) and not chat.has_command(command[1:]):
        screen.error(f"Unknown command: {command}")
        screen.help()
    else:
        return None
    return ending
