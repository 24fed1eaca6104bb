"""Puts a terminal session together."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.harness.claude.frontends import startup
from simulators.harness.claude.frontends.terminal import opening
from simulators.harness.claude.frontends.terminal.chat import ClaudeChat
from simulators.harness.claude.frontends.terminal.display import Display
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.services import terminal

if TYPE_CHECKING:
    from simulators.harness.services.terminal.real.look import Look


def run(runtime: Runtime, arguments: Arguments) -> int:
    screen = terminal.screen_for(runtime, _look)
    if screen.is_real:
        opening.ask_what_comes_first(runtime, arguments, screen)
    display = Display(screen, runtime)
    shared = startup.load(runtime, arguments, lambda *_: display)
    return terminal.run(runtime, screen, ClaudeChat(shared, screen, display), "".join(arguments.positionals[:1]))


def _look() -> Look:
    from simulators.harness.claude.frontends.terminal.look.frame import ClaudeLook

    return ClaudeLook()
