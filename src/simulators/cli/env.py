"""`sim env`."""

import json
import os
import re
import shlex

import click

from simulators.provider import environment
from simulators.redaction import redact
from simulators.wires import NAMES


@click.command()
@click.option("--url", default="http://127.0.0.1:4100", show_default=True, help="The provider's, or a scope's.")
@click.option("--wire", "wires", multiple=True, type=click.Choice(NAMES), help="Only this wire's clients.")
@click.option("--key", default=environment.DUMMY_KEY, help="For a scenario with `provider.api_key`.")
@click.option("--json", "as_json", is_flag=True, help="An object, in which null means to unset.")
@click.option("--diff", is_flag=True, help="Show only what would change in this environment, with secrets redacted.")
def env(url: str, wires: tuple[str, ...], key: str, as_json: bool, diff: bool) -> None:
    """Print the variables that point each client at a provider.

    Example: eval "$(sim env --url http://127.0.0.1:4100)"
    """
    if not re.fullmatch(r"https?://\S+", url):
        raise click.BadParameter(f"'{url}' is not an http:// or https:// URL", param_hint="--url")
    changes = environment.changes(url, key, os.environ, wires or NAMES)
    if diff:
        _show_diff({name: value for name, value in changes.items() if os.environ.get(name) != value}, as_json)
    elif as_json:
        click.echo(json.dumps(changes, indent=2))
    else:
        for name, value in changes.items():
            click.echo(f"unset {shlex.quote(name)}" if value is None else f"export {name}={shlex.quote(value)}")


def _show_diff(changes: dict[str, str | None], as_json: bool) -> None:
    before = redact({name: os.environ.get(name) for name in changes})
    after = {
        name: value if value == environment.DUMMY_KEY else redact({name: value})[name]
        for name, value in changes.items()
    }
    if as_json:
        click.echo(json.dumps({name: {"from": before[name], "to": after[name]} for name in changes}, indent=2))
        return
    for name in changes:
        for sign, value in (("-", before[name]), ("+", after[name])):
            if value is not None:
                click.echo(f"{sign} {name}={value}")
