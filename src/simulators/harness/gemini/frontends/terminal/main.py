"""Puts a terminal session together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Message
from simulators.harness.gemini.conversation.client import ModelClient
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.frontends.terminal import opening
from simulators.harness.gemini.frontends.terminal.chat import GeminiChat
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.services import terminal

if TYPE_CHECKING:
    from simulators.harness.services.terminal.real.look import Look


def settle_trust(config: Config) -> Config:
    """The configuration to go on with. Raises `Exit`."""
    return opening.ask_about_trust(config, terminal.screen_for(config.runtime, _look))


def run(project: Project, client: ModelClient, transcript: Transcript, earlier: Sequence[Message]) -> int:
    runtime, arguments = project.config.runtime, project.config.arguments
    screen = terminal.screen_for(runtime, _look)
    first_prompt = arguments.last("--prompt-interactive") or " ".join(arguments.positionals)
    return terminal.run(runtime, screen, GeminiChat(project, client, transcript, earlier, screen), first_prompt)


def _look() -> Look:
    from simulators.harness.gemini.frontends.terminal.look.frame import GeminiLook

    return GeminiLook()
