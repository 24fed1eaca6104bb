"""Finds the subcommand, and runs it."""

from simulators.harness.codex.commands import execpolicy, features, login, mcp, plugins
from simulators.harness.codex.commands.subcommand import Context
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit

_COMMANDS = login.COMMANDS | features.COMMANDS | mcp.COMMANDS | plugins.COMMANDS | execpolicy.COMMANDS


def run(runtime: Runtime, invocation: Invocation) -> int:
    command = _COMMANDS.get(invocation.name)
    if command is None:
        runtime.not_modelled(f"`codex {invocation.name}`")
        return 1
    try:
        command(Context(runtime, invocation))
    except OSError as error:
        raise Exit(1, f"Error: {error}") from None
    return 0
