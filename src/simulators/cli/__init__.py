"""The `sim` command. Each subcommand is thin, and imports what it needs when it runs."""

from typing import Any

import click

from simulators.cli import demo, env, library, provider, run, shims
from simulators.scenario import ScenarioError


class _Commands(click.Group):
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

    Start with `sim demo`.
    """


for command in (demo.demo, provider.provider, run.run, shims.shims, env.env, *library.COMMANDS):
    main.add_command(command)
