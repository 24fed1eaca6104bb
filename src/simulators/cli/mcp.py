"""`sim mcp`."""

import click


@click.command()
def mcp() -> None:
    """Being written."""
