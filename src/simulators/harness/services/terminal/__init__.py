"""The terminal mode that the three fakes share: one model of a session, the `Scene`, and two screens that draw it.

A CLI's terminal front end takes its `Screen` from `screen_for`, tells it what happens, and hands a `Chat` to `run`.
The screen in `plain/` is the same for every CLI. The one in `real/` draws the CLI's `Look`, and is imported only when
it is chosen, as that look must be. Nothing here knows a CLI.
"""

from simulators.harness.services.terminal.chat import Chat
from simulators.harness.services.terminal.rounds import run, screen_for
from simulators.harness.services.terminal.scene import Answer, Choice, Dialog, Entry, Scene, Status
from simulators.harness.services.terminal.screen import Screen

__all__ = ["Answer", "Chat", "Choice", "Dialog", "Entry", "Scene", "Screen", "Status", "run", "screen_for"]
