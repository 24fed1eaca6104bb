"""The options that several commands share."""

import click

SCENARIO_HELP = "A bundled name (see `sim list`) or a path."

scenario = click.option("--scenario", "-s", default="hello", show_default=True, metavar="S", help=SCENARIO_HELP)
seed = click.option("--seed", type=int, help="In place of the scenario's own.")
