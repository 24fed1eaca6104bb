"""The terminal mode that the three fakes share. It copies no real screen, and says that it is a simulator.

A CLI's `interactive.py` supplies a `Chat`, which shows its work on the `Screen`, and hands it to `run`.
"""

from simulators.harness.services.terminal.chat import Chat, run
from simulators.harness.services.terminal.screen import Screen

__all__ = ["Chat", "Screen", "run"]
