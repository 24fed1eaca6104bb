"""The `sim` command. Each subcommand is thin, and imports what it needs when it runs."""

import contextlib
import io
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from simulators.scenario import ScenarioError
from simulators.scenario.errors import suggestion

# In the order of the help. Each is the function of that name in a module of this package.
_MODULES = {
    "demo": "demo",
    "provider": "provider",
    "run": "run",
    "sweep": "sweep",
    "shims": "shims",
    "env": "env",
    "new": "new",
    "list": "library",
    "show": "library",
    "check": "library",
    "schema": "library",
    "hook": "hook",
    "mcp": "mcp",
    "record": "record",
    "redact": "redact",
    "verify": "verify",
    "inspect": "inspect",
    "completion": "completion",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _MODULES:
            return None
        members = vars(import_module(f"{__name__}.{_MODULES[name]}")).values()
        return next(member for member in members if isinstance(member, click.Command) and member.name == name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # click would suggest only commands that are loaded.
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            ctx.fail(f"there is no command '{args[0]}'. {suggestion(args[0], _MODULES)}")
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **options: Any) -> Any:
        _mend_streams()
        try:
            return super().main(*args, **options)
        except ScenarioError as error:
            _fail(str(error))
        except OSError as error:
            _fail(_in_words(error))


def _fail(message: str) -> NoReturn:
    with contextlib.suppress(OSError):
        click.ClickException(message).show()
    for stream in (sys.stdout, sys.stderr):
        # What a full stream still holds would fail again as the interpreter ends.
        with contextlib.suppress(OSError):
            stream.close()
    sys.exit(1)


def _mend_streams() -> None:
    """A closed stream becomes an empty one, and what the locale cannot spell is escaped."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")


def _in_words(error: OSError) -> str:
    if error.filename is not None:
        return f"'{error.filename}': {error.strerror}"
    try:
        os.getcwd()
    except FileNotFoundError:
        return "the current folder has been deleted"
    return error.strerror or str(error)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agent-simulators")
def main() -> None:
    """Deterministic test doubles for model APIs and coding-agent CLIs.

    Example: sim demo
    """
