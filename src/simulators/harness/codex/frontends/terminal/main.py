"""Puts a terminal session together."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from simulators.harness.codex.frontends.terminal import opening
from simulators.harness.codex.frontends.terminal.chat import CodexChat
from simulators.harness.codex.settings.config import Client, Config
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.runtime import Runtime
from simulators.harness.services import terminal

if TYPE_CHECKING:
    from simulators.harness.services.terminal.real.look import Look

_CLIENT = Client("codex-tui", "cli")
# With any of these the real CLI does without its background server, and has other last words.
_WITHOUT_DAEMON = ("--no-daemon", "--config", "--enable", "--disable")


def run(runtime: Runtime, invocation: Invocation) -> int:
    policy = invocation.last("--ask-for-approval")
    overrides = {"approval_policy": policy} if policy else {}
    config = Config(runtime, invocation, overrides=overrides, client=_CLIENT)
    runtime.cwd = config.cwd
    runtime.begin_run(config.home)
    screen = terminal.screen_for(runtime, lambda: _look(config, invocation))
    if screen.is_real:
        if opening.comes_to_trust(screen, runtime, config):
            config = Config(runtime, invocation, overrides=overrides, client=_CLIENT, trust=True)
        if opening.comes_to_trust_hooks(screen, runtime, config):
            config = Config(runtime, invocation, overrides=overrides, client=_CLIENT)
    saved = opening.saved_thread(screen, runtime, config, invocation)
    chat = CodexChat(runtime, config, screen, invocation.images, saved)
    return terminal.run(runtime, screen, chat, invocation.thread_and_prompt[1] or "")


def _look(config: Config, invocation: Invocation) -> Look:
    from simulators.harness.codex.frontends.terminal.look.frame import CodexLook

    tui = config.table("tui")
    return CodexLook(
        project=os.path.basename(config.git_root or config.cwd),
        is_inline="--no-alt-screen" in invocation or tui.get("alternate_screen") == "never",
        has_daemon=config.has_feature("daemon_auto_start") and not any(flag in invocation for flag in _WITHOUT_DAEMON),
        minds_bursts=not tui.get("disable_paste_burst", config.get("disable_paste_burst")),
    )
