"""The options that several commands share."""

import click
from click.shell_completion import CompletionItem

from simulators.scenario import library


class _Scenario(click.types.StringParamType):
    name = "S"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        names = [CompletionItem(name) for name in library.names() if name.startswith(incomplete)]
        return names or [CompletionItem(incomplete, type="file")]


SCENARIO = _Scenario()
SCENARIO_HELP = "A bundled name (see `sim list`) or a path."

scenario = click.option("--scenario", "-s", default="hello", show_default=True, type=SCENARIO, help=SCENARIO_HELP)
seed = click.option("--seed", type=int, help="In place of the scenario's own.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
