"""Where the fake claude starts: a subcommand, a terminal, a two-way session or a single prompt."""

from simulators.harness.claude.frontends import one_shot
from simulators.harness.claude.settings import flags
from simulators.harness.formats import argv
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit, Fatal

VERSION = "2.1.358"


def main(runtime: Runtime) -> int:
    arguments = flags.parse(runtime.argv, flags.FLAGS, runtime.strict, (*flags.COMMANDS, *flags.OTHER_COMMANDS))
    if "--version" in arguments:
        runtime.console.out(f"{runtime.version} (Claude Code)\n")
        return 0
    if "--help" in arguments:
        runtime.console.out(argv.help_text("claude [options] [command] [prompt]", flags.FLAGS, flags.COMMANDS.items()))
        return 0
    try:
        if not arguments.command:
            return _run(runtime, arguments)
        if [arguments.command, *arguments.rest[:1]] == ["mcp", "serve"]:
            from simulators.harness.claude.frontends import mcp_server

            return mcp_server.run(runtime, arguments)
        from simulators.harness.claude.commands import dispatch

        return dispatch.run(runtime, arguments)
    except OSError as error:
        raise Fatal(f"cannot use {error.filename or 'a file'}: {error.strerror or error}") from None


def _run(runtime: Runtime, arguments: Arguments) -> int:
    _check(runtime, arguments)
    if flags.is_interactive(arguments):
        from simulators.harness.claude.frontends.terminal import main as terminal

        return terminal.run(runtime, arguments)
    if "--init-only" not in arguments and arguments.last("--input-format") == "stream-json":
        from simulators.harness.claude.frontends.control import main as control

        return control.run(runtime, arguments)
    return one_shot.run(runtime, arguments)


def _check(runtime: Runtime, arguments: Arguments) -> None:
    if runtime.strict and (refusal := flags.refusal(arguments)):
        raise Exit(1, refusal)
    for name in arguments.unsupported():
        runtime.not_modelled(name)
    if (effort := arguments.last("--effort")) and effort not in flags.EFFORTS:
        runtime.console.err(f"Warning: Unknown --effort value '{effort}'. Valid values: {', '.join(flags.EFFORTS)}.\n")
