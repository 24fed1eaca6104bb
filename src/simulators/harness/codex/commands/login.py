"""`codex login` and `codex logout`."""

from simulators.harness.codex.commands.subcommand import Context
from simulators.harness.system.errors import Exit

_NOT_CHECKED = "Authentication is checked when you send a request."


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


COMMANDS = {"login": _login, "login status": _login_status, "logout": _logout}
