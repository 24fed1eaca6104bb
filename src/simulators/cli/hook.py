import click


@click.command()
def hook() -> None:
    """Being written."""
