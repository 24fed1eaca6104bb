"""A row in a group's table of subcommands."""

import os
from collections.abc import Callable

from simulators.harness.formats.argv import Arguments, Flag
from simulators.harness.gemini.settings import flags
from simulators.harness.gemini.settings.config import Config


class Subcommand:
    def __init__(
        self, operands: str, summary: str, action: Callable[[Config, Arguments], None] | None, *options: Flag
    ) -> None:
        """`operands` are spelt `<required>`, `[optional]` or `[many..]`. Without an `action` it is not modelled."""
        self.operands = operands
        self.summary = summary
        self.action = action
        self.flags = (*options, *flags.COMMON)


def is_confirmed(config: Config) -> bool:
    config.runtime.console.out("Do you want to continue? [y/N]: ")
    config.runtime.cancel.wait(None, read=[0])
    return os.read(0, 256).partition(b"\n")[0].strip().lower() in (b"y", b"yes")
