"""`sim verify`."""

import json
import sys

import click

from simulators import scenario as scenarios
from simulators.cli.parts import options
from simulators.harness import NAMES

_STATUSES = {"same": 0, "different": 1, "incomplete": 3}
_FORMAT_VERSION = 1
_PROMPT = "hi"
_DAY = 24 * 60 * 60


@click.command(epilog="Example: sim verify --scenario edit-file --cli codex")
@options.scenario
@click.option("--cli", "clis", multiple=True, type=click.Choice(NAMES), help="Only this one. It must then be compared.")
@click.option("--prompt", "prompts", multiple=True, metavar="TEXT", help="In place of the scenario's examples.")
@click.option(
    "--timeout",
    type=click.IntRange(1, _DAY),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="For each run of a CLI.",
)
@options.as_json
def verify(scenario: str, clis: tuple[str, ...], prompts: tuple[str, ...], timeout: int, as_json: bool) -> None:
    """Compare the installed real CLIs with the fakes.

    Each prompt goes through both, with a dummy key and a private home. Calls with `execute: true` really run.
    A scenario without examples gets the prompt "hi".

    Exits with 1 when events, hook payloads, files or exit status differ, and with 3 when nothing was compared or a
    real CLI failed to run.
    """
    from simulators.verify import outcome, report, verifier
    from simulators.verify.running import sealing

    script = scenarios.load(scenario)
    prompts = tuple(dict.fromkeys(prompts or (example["prompt"] for example in script["examples"]))) or (_PROMPT,)
    chosen = tuple(dict.fromkeys(clis or NAMES))
    is_sealed = sealing.can_seal()
    with report.progress_bars(chosen, len(prompts)) as progress:
        findings = verifier.verify(scenario, chosen, prompts, timeout, progress)
    verdict = outcome.verdict(findings, each_counts=bool(clis))
    if as_json:
        head = {"version": _FORMAT_VERSION, "scenario": script["name"], "sealed": is_sealed, "verdict": verdict}
        click.echo(json.dumps(head | {"clis": [finding.as_json() for finding in findings]}, indent=2))
    else:
        report.show(script["name"], is_sealed, findings, verdict)
    sys.exit(_STATUSES[verdict])
