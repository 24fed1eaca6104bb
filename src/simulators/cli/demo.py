"""`sim demo`."""

import click


@click.command()
def demo() -> None:
    """Take a short tour. It needs no model, no key and no network.

    Example: sim demo
    """
    from simulators.cli.parts import tour

    tour.take()
