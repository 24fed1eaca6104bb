"""`python -m simulators` is `sim`."""

from simulators.cli import main

main(prog_name="sim")
