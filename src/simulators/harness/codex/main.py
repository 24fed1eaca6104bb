"""Where the fake `codex` starts: it picks a front end or a subcommand, and imports only that."""

import os

from simulators.harness.codex.settings import flags
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit

VERSION = "0.177.3"


def main(runtime: Runtime) -> int:
    invocation = flags.parse(runtime.argv, runtime.strict)
    if "--help" in invocation:
        runtime.console.out(invocation.help())
        return 0
    if "--version" in invocation:
        runtime.console.out(f"{'-'.join(['codex-cli', *invocation.path])} {runtime.version}\n")
        return 0
    is_interactive = invocation.name in ("", "resume", "fork")
    if is_interactive and not (os.isatty(0) and os.isatty(1)):
        raise Exit(1, f"Error: {'stdout' if os.isatty(0) else 'stdin'} is not a terminal")
    for name in invocation.unsupported():
        runtime.not_modelled(name)
    if invocation.name in ("exec", "exec resume", "exec fork", "exec review", "review"):
        from simulators.harness.codex.frontends import one_shot

        return one_shot.run(runtime, invocation)
    if invocation.name == "app-server":
        from simulators.harness.codex.frontends.app_server import main as app_server

        return app_server.run(runtime, invocation)
    if is_interactive:
        from simulators.harness.codex.frontends.terminal import main as terminal

        return terminal.run(runtime, invocation)
    from simulators.harness.codex.commands import dispatch

    return dispatch.run(runtime, invocation)
