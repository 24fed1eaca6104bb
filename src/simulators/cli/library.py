"""`sim list`, `show`, `check` and `schema`."""

import json
import sys

import click

from simulators import scenario
from simulators.scenario import library


@click.command("list")
@click.option("--json", "as_json", is_flag=True)
def list_(as_json: bool) -> None:
    """List the bundled scenarios."""
    descriptions = {name: scenario.load(name)["description"] for name in library.names()}
    if as_json:
        click.echo(json.dumps([{"name": name, "description": text} for name, text in descriptions.items()], indent=2))
        return
    width = max(map(len, descriptions))
    for name, text in descriptions.items():
        click.echo(f"{name:<{width}}  {text}")


@click.command()
@click.argument("reference", metavar="S")
def show(reference: str) -> None:
    """Print a scenario's file, to read or to start from.

    Example: sim show tool-once > mine.yaml
    """
    with open(library.locate(reference), "rb") as file:
        click.echo(file.read(), nl=False)


@click.command()
@click.argument("references", metavar="S...", nargs=-1, required=True)
def check(references: tuple[str, ...]) -> None:
    """Validate scenarios, and try their examples. No tool really runs.

    Example: sim check scenarios/*.yaml
    """
    passed = [_check(reference) for reference in references]
    sys.exit(0 if all(passed) else 1)


def _check(reference: str) -> bool:
    from simulators.testing import examples, story

    try:
        script = scenario.load(reference)
    except scenario.ScenarioError as error:
        click.echo(f"FAIL  {reference}")
        click.echo(error, err=True)
        return False
    found = [
        f"{reference}: example {number}, {story.quote(example['prompt'])}: {story.printable(problem)}"
        for number, example in enumerate(script["examples"], 1)
        for problem in examples.problems(script, example)
    ]
    count = len(script["examples"])
    click.echo(f"{'FAIL' if found else 'ok':<4}  {reference} ({count} example{'s' * (count != 1)})")
    for problem in found:
        click.echo(problem, err=True)
    return not found


@click.command()
def schema() -> None:
    """Print the JSON Schema of scenarios, for editors.

    Example: sim schema > scenario.schema.json
    """
    from simulators.scenario.schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
