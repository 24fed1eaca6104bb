"""`sim sweep`."""

import json
import signal
import sys

import click

from simulators.cli.parts import options
from simulators.conversation import KILLED_BY


@click.command(
    short_help="Run a command under every fault, and report how it coped.",
    context_settings={"allow_interspersed_args": False},
)
@options.scenario
@options.seed
@click.option("--faults", multiple=True, metavar="F,...", help="Only these statuses and kinds, such as 429,truncate.")
@click.option("--only", multiple=True, metavar="CASE", help="Only this case, such as 1:truncate:middle.")
@click.option("--accept", multiple=True, metavar="TEXT", help="Output that holds this text is fine, as an apology is.")
@click.option("--timeout", type=float, metavar="SECONDS", help="How long one run may take.")
@click.option("--max-cases", type=int, metavar="N", help="At most this many cases, in place of 200.")
@click.option("--real", is_flag=True, help="Leave the real CLIs on PATH, and point them at the provider.")
@click.option("--journal", type=click.Path(dir_okay=False), help="Append every record to this file, as JSON lines.")
@options.as_json
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def sweep(
    scenario: str,
    seed: int | None,
    faults: tuple[str, ...],
    only: tuple[str, ...],
    accept: tuple[str, ...],
    timeout: float | None,
    max_cases: int | None,
    real: bool,
    journal: str | None,
    as_json: bool,
    command: tuple[str, ...],
) -> None:
    """Run a command once for each request, fault and place, and compare its status and stdout with those of no fault.

    It exits with 1 when a case is unsafe, and with 2 when no sweep can be made.

    \b
    Example: sim sweep --scenario tool-once -- python agent.py
    """
    from simulators import sweep as sweeps
    from simulators.cli.parts.journal_file import JournalFile
    from simulators.cli.parts.swept_command import SweptCommand
    from simulators.sweep.options import MOST_CASES
    from simulators.testing.provider import WatchedProvider
    from simulators.testing.story import printable

    if not all(accept):
        raise click.BadParameter("an empty text would accept everything", param_hint="--accept")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: sys.exit(KILLED_BY + number))
    saved = JournalFile(journal)
    try:
        chosen = sweeps.Options.checked(
            faults=[name.strip() for names in faults for name in names.split(",")] or None,
            only=only or None,
            accept=lambda stdout: any(text in stdout for text in accept),
            timeout=timeout,
            max_cases=MOST_CASES if max_cases is None else max_cases,
        )
        with WatchedProvider(scenario, saved.append, seed=seed) as provider:
            report = sweeps.sweep(SweptCommand(provider, list(command), real), provider._stage(), chosen)
    except sweeps.SweepError as error:
        click.ClickException(str(error)).show()
        sys.exit(2)
    for warning in provider._scope.warnings:
        click.echo(f"sim: warning: {printable(warning)}", err=True)
    cases = [case.as_json() for case in report.cases]
    document = {"version": 1, "result": report.result, "cases": cases, "cut": report.cut, "notes": report.notes}
    click.echo(json.dumps(document, indent=2) if as_json else report)
    sys.exit(int(bool(report.unsafe) or saved.has_lost_records))
