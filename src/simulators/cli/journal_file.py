"""The file behind `--journal`."""

import click

from simulators import journal
from simulators.provider.scope import Listener


def appender(path: str | None) -> Listener:
    """It writes each record as it ends, so the file keeps what a reset or a full journal lets go."""
    if not path:
        return lambda scope, entry: None
    try:
        journal.append(path)
    except OSError as error:
        raise click.ClickException(f"cannot write the journal {path}: {error.strerror}") from None

    def append(scope: str, entry: journal.Entry) -> None:
        try:
            journal.append(path, {**entry.read(), "scope": scope})
        except OSError as error:
            click.echo(f"Cannot write the journal {path}: {error.strerror}", err=True)

    return append
