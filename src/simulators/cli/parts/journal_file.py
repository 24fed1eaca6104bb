"""The file behind `--journal`."""

import click

from simulators import journal


class JournalFile:
    """Takes each record as it ends, so the file keeps what a reset or a full journal lets go."""

    def __init__(self, path: str | None) -> None:
        self._path = path
        self.has_lost_records = False
        try:
            if path:
                journal.append(path)
        except OSError as error:
            raise click.ClickException(f"cannot write the journal {path}: {error.strerror}") from None

    def append(self, scope: str, entry: journal.Entry) -> None:
        try:
            if self._path:
                journal.append(self._path, {**entry.read(), "scope": scope})
        except OSError as error:
            is_first, self.has_lost_records = not self.has_lost_records, True
            if is_first:
                click.echo(f"Cannot write the journal {self._path}: {error.strerror}", err=True)
