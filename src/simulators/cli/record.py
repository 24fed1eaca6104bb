"""`sim record`."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Sequence

import click

_POLL_SECONDS = 0.1
_EXAMPLES = """\b
Example: sim record journal.jsonl -o session.yaml
Example: sim record --upstream https://api.anthropic.com --key-env MY_KEY -o session.yaml -- claude -p "fix it"
"""


@click.command(epilog=_EXAMPLES)
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[FILE... | -- CMD...]")
@click.option("--output", "-o", type=click.Path(dir_okay=False), help="Write to this new file, and not to stdout.")
@click.option("--upstream", metavar="URL", help="Relay live traffic to this provider, and record it.")
@click.option("--key-env", default="", metavar="NAME", help="The variable that holds the upstream's key.")
@click.option("--port", type=click.IntRange(0, 65535), help="For the relay. Default: 4100, or any free one with CMD.")
def record(words: tuple[str, ...], output: str | None, upstream: str | None, key_env: str, port: int | None) -> None:
    """Turn a session into a redacted scenario that replays it.

    A FILE is a journal, a VCR cassette, or a transcript of claude, codex or gemini; - is stdin. With --upstream, it
    runs CMD with every SDK and CLI pointed at a relay, or without CMD relays until Ctrl-C.
    """
    if output and os.path.lexists(output):
        raise click.BadParameter(f"{output} exists, and a recording replaces nothing.", param_hint="--output")
    if upstream is None:
        if not words or key_env or port is not None:
            raise click.UsageError("give a FILE to read, or --upstream for live traffic")
        _convert(words, output)
        return
    if not output:
        raise click.UsageError("--upstream needs --output")
    if not os.access(os.path.dirname(output) or ".", os.W_OK):
        raise click.BadParameter(f"the folder of {output} is missing, or cannot be written.", param_hint="--output")
    if key_env and not os.environ.get(key_env):
        raise click.BadParameter(f"{key_env} is not set.", param_hint="--key-env")
    # It stays if anything goes wrong, because a session with a real model is dear.
    journal = f"{output}.journal.jsonl"
    if os.path.lexists(journal):
        raise click.ClickException(f"{journal} is left from an earlier session. Record it or remove it first.")
    is_whole = False
    try:
        status = _relay(upstream, key_env, port, journal, words)
        is_whole = _convert([journal], output)
    finally:
        if os.path.exists(journal) and (is_whole or not os.path.getsize(journal)):
            os.unlink(journal)
        elif os.path.exists(journal):
            click.echo(f"sim: the traffic is kept in {journal}", err=True)
    sys.exit(status)


def _relay(upstream: str, key_env: str, port: int | None, journal: str, command: Sequence[str]) -> int:
    from simulators import ScenarioError
    from simulators.cli.parts.supervision import supervise
    from simulators.recording.live import Relay

    try:
        relay = Relay(upstream, key_env, (0 if command else 4100) if port is None else port, journal)
    except ScenarioError as error:
        raise click.BadParameter(str(error).partition("url: ")[2] or str(error), param_hint="--upstream") from None
    with relay:
        if command:
            return supervise(relay, list(command), real=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):
            click.echo(f"Recording until Ctrl-C. The base URL is {relay.url}")
            while True:
                time.sleep(_POLL_SECONDS)
    return 0


def _convert(paths: Sequence[str], output: str | None) -> bool:
    """Whether nothing was left out."""
    from simulators import recording, redaction
    from simulators.recording.session import Session
    from simulators.textfile import Unreadable

    session = Session()
    for path in paths:
        with click.open_file(path, "rb") as file:
            try:
                recording.read(file.read(), session)
            except Unreadable as error:
                raise click.ClickException(f"{path}: {error}") from None
    for what, count in session.left_out.items():
        click.echo(f"sim: left out {what}" + f" ({count} times)" * (count > 1), err=True)
    if count := session.unfinished:
        click.echo(
            f"sim: {count} of the turns ended on a call, as after a refusal. A replay that goes on from there gets a"
            " miss, unless you add a last step.",
            err=True,
        )
    if not session.turns:
        raise click.ClickException("there is no answer of a model to record")
    content = recording.as_yaml(session, redaction.secrets_in(os.environ)).encode()
    if output is None:
        click.echo(content, nl=False)
    else:
        with open(output, "xb") as file:
            file.write(content)
        click.echo(f"Wrote {output}. Replay it with --scenario {output}", err=True)
    return not session.left_out
