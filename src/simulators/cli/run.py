"""`sim run`."""

import sys

import click

from simulators.cli.parts import loading, options


@click.command(
    short_help="Run a command against the fakes and a provider.", context_settings={"allow_interspersed_args": False}
)
@options.scenario
@options.seed
@click.option("--real", is_flag=True, help="Run the real CLIs on PATH, pointed at the provider.")
@click.option("--screen", type=click.Choice(["plain", "real"]), help="What the fakes show on a terminal.")
@click.option("--allow-misses", is_flag=True, help="Do not fail when the scenario has no answer to a request.")
@click.option("--strict", is_flag=True, help="Fail when there is a warning.")
@click.option("--journal", type=click.Path(dir_okay=False), help="Append every record to this file, as JSON lines.")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    scenario: str,
    seed: int | None,
    real: bool,
    screen: str | None,
    allow_misses: bool,
    strict: bool,
    journal: str | None,
    command: tuple[str, ...],
) -> None:
    """Run a command with the fakes on PATH and every SDK pointed at a provider.

    \b
    Example: sim run --scenario edit-file -- claude -p "fix it" --permission-mode acceptEdits
    """
    loading.load_server("run", "cli.parts.journal_file", "cli.parts.supervision")
    from simulators.cli.parts.journal_file import JournalFile
    from simulators.cli.parts.supervision import supervise
    from simulators.testing.provider import WatchedProvider
    from simulators.testing.story import printable

    saved = JournalFile(journal)
    with WatchedProvider(scenario, saved.append, seed=seed) as provider:
        status = supervise(provider, list(command), real=real, screen=screen)
    for miss in provider.misses:
        click.echo(f"sim: {printable(miss)}", err=True)
    for warning in provider.warnings:
        click.echo(f"sim: warning: {printable(warning)}", err=True)
    failed = saved.has_lost_records or (provider.misses and not allow_misses) or (provider.warnings and strict)
    sys.exit(status or int(bool(failed)))
