"""`sim list`, `show`, `check` and `schema`."""

import json
import shutil
import sys
import textwrap
from pathlib import Path

import click

from simulators import scenario
from simulators.cli.parts import options
from simulators.cli.parts.style import styled
from simulators.conversation import JsonObject
from simulators.scenario import library


@click.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the bundled scenarios.

    Example: sim list | grep tool
    """
    descriptions = {name: scenario.load(name)["description"] for name in library.names()}
    if as_json:
        click.echo(json.dumps([{"name": name, "description": text} for name, text in descriptions.items()], indent=2))
        return
    indent = max(map(len, descriptions)) + 2
    # In a pipe each scenario stays on one line, for grep.
    room = max(shutil.get_terminal_size().columns - indent, 30) if sys.stdout.isatty() else sys.maxsize
    for name, text in descriptions.items():
        click.echo(styled(name.ljust(indent), fg="cyan") + f"\n{' ' * indent}".join(textwrap.wrap(text, room)))


@click.command()
@click.argument("reference", metavar="S", type=options.SCENARIO)
@click.option("--plugins", is_flag=True, help="Print the folder of the plugin marketplace that goes with it.")
def show(reference: str, plugins: bool) -> None:
    """Print a scenario's file, to read or to start from.

    Example: sim show tool-once > mine.yaml
    """
    path = Path(library.locate(reference))
    if plugins and not path.with_suffix("").is_dir():
        raise click.ClickException(f"scenario '{reference}' has no plugins: there is no folder {path.with_suffix('')}")
    click.echo(f"{path.with_suffix('')}\n" if plugins else path.read_bytes(), nl=False)


@click.command()
@click.argument("references", metavar="S...", nargs=-1, required=True, type=options.SCENARIO)
@options.as_json
def check(references: tuple[str, ...], as_json: bool) -> None:
    """Validate scenarios, and try their examples. No tool really runs.

    Example: sim check scenarios/*.yaml
    """
    verdicts = []
    for reference in references:
        verdicts.append(verdict := _verdict(reference))
        if not as_json:
            _tell(verdict)
    if as_json:
        click.echo(json.dumps(verdicts, indent=2))
    sys.exit(0 if all(verdict["ok"] for verdict in verdicts) else 1)


def _verdict(reference: str) -> JsonObject:
    from simulators.testing import examples, story

    try:
        script = scenario.load(reference)
    except scenario.ScenarioError as error:
        return {"scenario": reference, "ok": False, "examples": 0, "problems": str(error).split("\n")}
    problems = [
        f"{reference}: example {number}, {story.quote(example['prompt'])}: {problem}"
        for number, example in enumerate(script["examples"], 1)
        for problem in examples.problems(script, example)
    ]
    return {"scenario": reference, "ok": not problems, "examples": len(script["examples"]), "problems": problems}


def _tell(verdict: JsonObject) -> None:
    from simulators.testing.story import printable

    mark = styled("ok  ", fg="green") if verdict["ok"] else styled("FAIL", fg="red", bold=True)
    count = verdict["examples"]
    tried = styled(f" ({count} example{'s' * (count != 1)})", dim=True) if count or verdict["ok"] else ""
    click.echo(f"{mark}  {printable(verdict['scenario'])}{tried}")
    for problem in verdict["problems"]:
        click.echo(printable(problem), err=True)


@click.command()
def schema() -> None:
    """Print the JSON Schema of scenarios, for editors.

    Example: sim schema > scenario.schema.json
    """
    from simulators.scenario.schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
