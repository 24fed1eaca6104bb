"""`sim provider`."""

import os

import click

from simulators.cli.parts import loading, options


@click.command()
@options.scenario
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=4100, show_default=True, help="0 picks a free one.")
@options.seed
@click.option("--journal", type=click.Path(dir_okay=False), help="Append every record to this file, as JSON lines.")
@click.option("--watch", is_flag=True, help="Reload the scenario when its file changes.")
@click.option(
    "--compat",
    type=click.Choice(["babysitter", "langbot"]),
    multiple=True,
    help="Also serve the routes that this project's own fake has.",
)
@click.option("--json", "as_json", is_flag=True, help='Print lines of JSON; the first is {"url": ..., "pid": ...}.')
@click.option("--quiet", "-q", is_flag=True, help="Print no line for each request.")
def provider(
    scenario: str,
    host: str,
    port: int,
    seed: int | None,
    journal: str | None,
    watch: bool,
    as_json: bool,
    quiet: bool,
    compat: tuple[str, ...],
) -> None:
    """Serve a scenario on every wire, on one port.

    Example: sim provider --scenario tool-loop
    """
    loading.load_server("provider", "cli.parts.serving")
    from simulators.cli.parts.serving import Foreground

    Foreground(scenario, seed, journal, watch, quiet, as_json).serve(
        host, port, compat, os.environ.get("SIM_TOKEN", "")
    )
