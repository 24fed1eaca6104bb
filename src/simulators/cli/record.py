import click


@click.command()
def record() -> None:
    """Being written."""
