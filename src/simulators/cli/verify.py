import click


@click.command()
def verify() -> None:
    """Compare the installed real CLIs with the fakes."""
    raise click.ClickException("not written yet")
