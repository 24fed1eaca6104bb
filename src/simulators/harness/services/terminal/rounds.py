"""The choice of a screen, and the round of prompt, turn and prompt."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.runtime import Runtime
from simulators.harness.services.host import HostGone
from simulators.harness.services.terminal.chat import Chat
from simulators.harness.services.terminal.plain.screen import PlainScreen
from simulators.harness.services.terminal.screen import Screen
from simulators.harness.system.cancel import Interrupted

if TYPE_CHECKING:
    from simulators.harness.services.terminal.real.look import Look


def screen_for(runtime: Runtime, look: Callable[[], Look] | None = None) -> Screen:
    """`look` imports the CLI's look, which the plain screen does without."""
    if not runtime.has_real_screen or look is None:
        return PlainScreen(runtime)
    from simulators.harness.services.terminal.real.screen import RealScreen

    return RealScreen(runtime, look())


def run(runtime: Runtime, screen: Screen, chat: Chat, first_prompt: str = "") -> int:
    """Returns the exit status. After a signal it raises `Interrupted`, when the chat has been ended."""
    cancel = runtime.cancel
    with screen.showing(chat):
        # Writing to a terminal that has closed is an OSError.
        with suppress(Interrupted, HostGone, OSError):
            chat.start()
            line = screen.read_line(first_prompt)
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
    ending, acted = Ending(Ended.INTERRUPTED), None
    with screen.working(), suppress(Interrupted):
        acted = _act(screen, chat, command, rest.strip())
        ending = acted or chat.take_turn(line)
    runtime.cancel.clear_interrupt()
    if runtime.cancel.signal:
        return False
    screen.end_turn(ending)
    if not acted and ending.reason != Ended.INTERRUPTED:
        screen.close_turn()
        chat.after_turn()
    return True


def _act(screen: Screen, chat: Chat, command: str, argument: str) -> Ending | None:
    """None: it is a prompt, or a command that stands for one. A path such as /etc/hosts is no command."""
    ending = Ending(Ended.COMPLETED)
    if command == "/help":
        screen.help()
    elif command == "/clear":
        screen.forget()
        chat.clear()
        screen.notice("Cleared the conversation.", "cleared")
    elif command == "/compact":
        if (ending := chat.compact(argument)).reason == Ended.COMPLETED:
            screen.notice("Compacted the conversation.", "compacted")
    elif re.fullmatch(r"/[\w:-]+", command) and not chat.has_command(command[1:]):
        screen.error(f"Unknown command: {command}")
        screen.help()
    else:
        return None
    return ending
