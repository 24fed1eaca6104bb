"""`sim hook`."""

import json
import os
import shlex
import signal
import sys
from functools import partial, reduce
from typing import TYPE_CHECKING, BinaryIO

import click

from simulators.cli.parts import options
from simulators.cli.parts.style import styled
from simulators.conversation import KILLED_BY, JsonObject, compact_json
from simulators.harness import NAMES

if TYPE_CHECKING:
    from simulators.testing.hook_firing import HookVerdict

_COLOURS = {"allow": "green", "approve": "green", "ask": "yellow", "block": "red", "stop": "red", "ignore": "yellow"}


@click.command(
    short_help="Print a hook payload, or fire it at a command.",
    epilog="\b\nExample: sim hook claude PreToolUse --set tool_input.command='rm -rf /' -- ./guard.py",
)
@click.argument("cli", type=click.Choice(NAMES), metavar="CLI")
@click.argument("event", required=False)
@click.argument("command", nargs=-1, type=click.UNPROCESSED, metavar="[-- CMD...]")
@click.option("--set", "assignments", multiple=True, metavar="PATH=VALUE", help="Change a field of the payload.")
@click.option("--payload", "capture", type=click.File("rb"), help="Use this event's payloads from a file of your own.")
@click.option("--timeout", type=float, metavar="SECONDS", help="As in the hook's settings. Default: the CLI's own.")
@click.option("--expect", type=click.Choice(list(_COLOURS)), help="Exit with 1 on any other decision.")
@options.as_json
def hook(
    cli: str,
    event: str | None,
    command: tuple[str, ...],
    assignments: tuple[str, ...],
    capture: BinaryIO | None,
    timeout: float | None,
    expect: str | None,
    as_json: bool,
) -> None:
    """Print a hook's payload, or fire it at a command and say what the CLI would do.

    CLI is claude, codex or gemini. Without EVENT, its events are listed. A CMD of one word is a line for the shell,
    as in the CLI's settings.
    """
    from dataclasses import asdict

    from simulators.harness import setup
    from simulators.testing import children, hook_firing

    if not command and (expect or timeout is not None):
        raise click.UsageError("--expect and --timeout need a command: add `-- CMD`")
    if event is None:
        if assignments or capture:
            raise click.UsageError("--set and --payload need an EVENT")
        events = setup.of(cli).HOOK_EVENTS
        click.echo(json.dumps(events) if as_json else "\n".join(events))
        return
    decisions = set()
    _exit_on_signals()
    env = {**os.environ, (mark := children.new_mark()): "1"}
    try:
        for payload in _payloads(cli, event, capture, assignments):
            if not command:
                click.echo(json.dumps(payload, indent=2 if sys.stdout.isatty() else None))
                continue
            verdict = hook_firing.fire(cli, event, _shell_line(command), payload, os.getcwd(), env, timeout)
            click.echo(json.dumps(asdict(verdict)) if as_json else _in_words(verdict))
            decisions.add(verdict.decision)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    except (KeyboardInterrupt, SystemExit):
        # The signal may have struck while the hook was being started, before anything knew of it.
        children.stop_strays(mark, "1")
        raise
    if expect and (others := decisions - {expect}):
        raise click.ClickException(f"expected {expect}, and got {', '.join(sorted(others))}")


def _exit_on_signals() -> None:
    """A hook has a process group of its own, so it would outlive a `sim` that died at once."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, frame: sys.exit(KILLED_BY + number))
            click.get_current_context().call_on_close(partial(signal.signal, number, signal.SIG_DFL))


def _payloads(cli: str, event: str, capture: BinaryIO | None, assignments: tuple[str, ...]) -> list[JsonObject]:
    from simulators.testing import hook_payloads

    payloads = [hook_payloads.recorded(cli, event, os.getcwd())]
    if capture:
        try:
            payloads = hook_payloads.captured(capture.read(), event)
        except ValueError as error:
            raise click.BadParameter(f"{capture.name}: {error}", param_hint="--payload") from None
    return [reduce(hook_payloads.with_typed, assignments, payload) for payload in payloads]


def _shell_line(command: tuple[str, ...]) -> str:
    return command[0] if len(command) == 1 and not os.path.isfile(command[0]) else shlex.join(command)


def _in_words(verdict: "HookVerdict") -> str:
    from simulators.testing.story import printable

    details = [
        ("why", verdict.reason.strip()),
        *(("context", text) for text in verdict.context),
        *((key, compact_json(value)) for key, value in verdict.changes.items()),
        ("exit", "" if verdict.exit is None else str(verdict.exit)),
        ("stdout", verdict.stdout.strip()),
        ("stderr", verdict.stderr.strip()),
    ]
    heading = styled(verdict.decision, fg=_COLOURS[verdict.decision])
    lines = [f"  {name}: " + "\n    ".join(map(printable, text.splitlines())) for name, text in details if text]
    return "\n".join([f"{heading}: {verdict.effect}.", *lines])
