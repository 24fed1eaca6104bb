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
    if _first_prompt(config):
        config.runtime.not_modelled("running a first prompt behind the trust dialog, and again after a yes")
    return opening.ask_about_trust(config, terminal.screen_for(config.runtime, _look))


def run(project: Project, client: ModelClient, transcript: Transcript, earlier: Sequence[Message]) -> int:
    runtime, first_prompt = project.config.runtime, _first_prompt(project.config)
    screen = terminal.screen_for(runtime, _look)
    return terminal.run(runtime, screen, GeminiChat(project, client, transcript, earlier, screen), first_prompt)


def _first_prompt(config: Config) -> str:
    return config.arguments.last("--prompt-interactive") or " ".join(config.arguments.positionals)


def _look() -> Look:
    from simulators.harness.gemini.frontends.terminal.look.frame import GeminiLook

    return GeminiLook()
