"""`sim redact`."""

import os
import sys
from collections.abc import Iterator

import click

_FOUND, _FAILED = 1, 2


@click.command(epilog="Example: sim redact --check logs/ transcript.jsonl")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False), metavar="FILE...")
@click.option(
    "--check", is_flag=True, help="Change nothing. Say where each secret is, and exit with 1 if there is one."
)
def redact(paths: tuple[str, ...], check: bool) -> None:
    """Mask the secrets in logs and transcripts, in place.

    A folder means all the files below it, and - copies stdin to stdout. The values of this environment's secret
    variables are masked too. Exit status 2 means that a file could not be read or written; that file is unchanged.
    """
    from simulators.textfile import Unreadable

    status = 0
    for path in (file for given in paths for file in _files(given)):
        try:
            status = max(status, _treat(path, check))
        except BrokenPipeError:
            raise
        except (OSError, Unreadable) as error:
            click.echo(f"Error: {_shown(path)}: {getattr(error, 'strerror', None) or error}", err=True)
            status = _FAILED
    sys.exit(status)


def _files(path: str) -> Iterator[str]:
    """Links inside a folder are not followed. One that cannot be listed is given itself, and fails when opened."""
    if path == "-" or not (os.path.isdir(path) and os.access(path, os.R_OK | os.X_OK)):
        yield path
        return
    for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False):
            yield from _files(entry.path)
        elif entry.is_file(follow_symlinks=False):
            yield entry.path


def _treat(path: str, check: bool) -> int:
    from simulators import redaction, scrubbing

    if not check and path != "-" and os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise OSError(0, "it is no regular file. To clean a stream, use `sim redact -`.")
    with click.open_file(path, "rb") as file:
        content = file.read()
    scan = scrubbing.Scan(content, redaction.secrets_in(os.environ))
    if check:
        name = _shown(path)
        for line, column, kind in scan.places():
            click.echo(f"{name}:{line}:{column}: {kind}")
        return _FOUND if scan.secrets else 0
    if path == "-":
        click.echo(scan.cleaned(), nl=False)
    elif scan.secrets:
        scrubbing.replace(path, content, scan.cleaned())
        click.echo(f"{_shown(path)}: masked {len(scan.secrets)}")
    return 0


def _shown(path: str) -> str:
    from simulators import redaction
    from simulators.testing.story import printable

    return printable(redaction.redact(path, redaction.secrets_in(os.environ)))
