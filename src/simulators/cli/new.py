"""`sim new`."""

import json
import shlex
from pathlib import Path

import click

from simulators.scenario import library

_SCHEMA_FILE = "scenario.schema.json"
_STARTER = Path(__file__).with_name("starter.yaml")


@click.command(short_help="Write a commented starter scenario.")
@click.argument("name")
def new(name: str) -> None:
    """Write a commented starter scenario, and beside it the schema that gives completion in editors.

    Example: sim new tests/weather
    """
    from simulators.scenario.schema import json_schema

    if name.rpartition("/")[2] in ("", ".", "..") or name.lower().endswith(".json"):
        raise click.BadParameter(f"'{name}' is no name for a YAML file", param_hint="NAME")
    path = Path(name if library.has_extension(name) else f"{name}.yaml")
    if path.exists() or path.is_symlink():
        raise click.ClickException(f"{path} is there already. Nothing was written.")
    schema, schema_path = json_schema(), path.with_name(_SCHEMA_FILE)
    if schema_path.exists() and schema["description"].encode() not in schema_path.read_bytes():
        raise click.ClickException(f"{schema_path} is there already and is not our schema. Nothing was written.")
    path.parent.mkdir(parents=True, exist_ok=True)
    schema_path.write_text(json.dumps(schema, indent=2) + "\n")
    path.write_bytes(_STARTER.read_bytes())
    word = shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
    click.echo(f"Wrote {path} and {schema_path}. Try:\n  sim check {word}\n  sim run -s {word} -- claude -p hello")
