import click


@click.command()
def redact() -> None:
    """Being written."""
