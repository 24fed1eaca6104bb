"""`sim inspect`."""

import click


@click.command()
@click.argument("journal", type=click.Path(dir_okay=False))
def inspect(journal: str) -> None:
    """Open a saved journal in the inspector.

    Example: sim inspect journal.jsonl
    """
    raise click.ClickException(f"cannot open {journal} yet")
