"""The `sim` command. Each subcommand is thin, and imports what it needs when it runs."""

from importlib import import_module
from typing import Any

import click

from simulators.scenario import ScenarioError

# In the order of the help. Each is the function of that name in a module of this package.
_MODULES = {
    "demo": "demo",
    "provider": "provider",
    "run": "run",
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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ScenarioError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agent-simulators")
def main() -> None:
    """Deterministic test doubles for model APIs and coding-agent CLIs.

    Example: sim demo
    """
