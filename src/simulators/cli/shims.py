"""`sim shims`."""

import os

import click

from simulators import scenario as scenarios
from simulators.cli.parts import options
from simulators.harness import NAMES
from simulators.harness import shims as writer
from simulators.scenario import library


@click.command(short_help="Write fake claude, codex and gemini programs into a folder.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@click.option("--scenario", "-s", type=options.SCENARIO, help=f"Baked in. {options.SCENARIO_HELP}")
@click.option(
    "--name", "names", multiple=True, metavar="N", help="Write only this one. Any name can replay `harness.raw`."
)
def shims(folder: str, scenario: str | None, names: tuple[str, ...]) -> None:
    """Write claude, codex and gemini programs that work with an emptied environment.

    Example: sim shims /tmp/fakes --scenario echo
    """
    if scenario and not os.path.isfile(library.locate(scenario)):
        raise click.ClickException(f"{scenario} is no regular file, and a shim reads its scenario each time it starts")
    replays = bool(scenario and scenarios.load(scenario)["harness"].get("raw"))
    for name in names or NAMES:
        if name in ("", ".", "..") or "/" in name:
            raise click.BadParameter(f"'{name}' is no name for a program", param_hint="--name")
        if name not in NAMES and scenario and not replays:
            raise click.ClickException(
                f"there is no fake {name}, so its scenario must have lines to replay in `harness.raw`"
            )
        if os.path.lexists(path := os.path.join(folder, name)) and not writer.is_shim(path):
            raise click.ClickException(f"{path} is there already and is not one of ours. Nothing was written.")
    for path in writer.write(folder, names or NAMES, {"SIM_SCENARIO": library.locate(scenario)} if scenario else {}):
        click.echo(path)
