"""The subcommands that run no turn: `login`, `logout`, `features`, `mcp` and `plugin`."""

from simulators.harness.codex.commands import mcp, plugins
from simulators.harness.codex.commands.context import Context, table
from simulators.harness.codex.settings import features
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit

_NOT_CHECKED = "Authentication is checked when you send a request."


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


def _login(context: Context) -> None:
    if "--api-key" in context.invocation:
        raise Exit(1, "The --api-key flag is no longer supported. Pipe the key into `codex login --with-api-key`.")
    if "--with-api-key" not in context.invocation:
        context.runtime.not_modelled("any login but --with-api-key")
        raise Exit(1)
    context.runtime.console.err("Reading API key from stdin...\n")
    # Read past the journal, which must not hold the key.
    if not (key := (context.runtime.console.read_stdin(context.runtime.cancel) or "").strip()):
        raise Exit(1, "No API key provided via stdin.")
    context.config.save_key(key)
    context.runtime.console.err(f"API key saved. {_NOT_CHECKED}\n")


def _login_status(context: Context) -> None:
    if not (key := context.config.saved_key()):
        raise Exit(1, "Not logged in")
    shown = f"{key[:8]}***{key[-5:]}" if len(key) > 13 else "***"
    context.runtime.console.err(f"API key configured - {shown}\n{_NOT_CHECKED}\n")


def _logout(context: Context) -> None:
    context.runtime.console.err("Successfully logged out\n" if context.config.forget_key() else "Not logged in\n")


def _list_features(context: Context) -> None:
    chosen = context.config.table("features")
    rows = [(name, stage, str(bool(chosen.get(name, on))).lower()) for name, (stage, on) in features.FEATURES.items()]
    context.answer(table(sorted(rows)))


def _switch_feature(context: Context) -> None:
    features.demand_known(context.operand)
    on = context.invocation.path[-1] == "enable"
    context.config.save("features", context.operand, on)
    context.answer(f"{'Enabled' if on else 'Disabled'} feature `{context.operand}` in config.toml.")


_COMMANDS = {
    "login": _login,
    "login status": _login_status,
    "logout": _logout,
    "features list": _list_features,
    "features enable": _switch_feature,
    "features disable": _switch_feature,
    **mcp.COMMANDS,
    **plugins.COMMANDS,
}
