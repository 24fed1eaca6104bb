"""The tour that `sim demo` gives. All that it prints is read back from real requests and a real process."""

import json
import textwrap
from contextlib import closing
from http.client import HTTPConnection

import click

from simulators.cli.parts.style import styled
from simulators.conversation import Message, Request, Result, Text, Tool
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.model.remote import RemoteModel
from simulators.harness.system.cancel import Cancel
from simulators.testing import story
from simulators.testing.harness import Harness
from simulators.testing.provider import Provider
from simulators.wires import anthropic, responses

_ROUNDS = 3
_WEATHER = Tool("get_weather", {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]})
_CLEAN_UP = {
    "execute": True,
    "steps": [{"shell": "rm -rf build"}, {"say": "{{ 'I left build/ alone.' if exit else 'build/ is gone.' }}"}],
}
_GUARD = "if grep -q 'rm -rf'; then echo 'rm -rf is not allowed here' >&2; exit 2; fi"
_NEXT = """\
   sim run --scenario demo -- claude    talk to a fake CLI; codex and gemini work too
   sim provider --scenario demo         a provider for your own client, with an inspector at /_sim/
   sim sweep -- python agent.py         your own program under every fault
   sim new mine                         a scenario of your own, to start from
   sim list                             the bundled scenarios"""


def take() -> None:
    with Provider() as provider:
        _tool_loop(provider)
        _failure_after_commit(provider)
        _guard_hook(provider)
        _sweep(provider)
    _heading("Try next")
    click.echo(_NEXT)


def _heading(text: str) -> None:
    click.echo("\n" + styled(text, bold=True))


def _tool_loop(provider: Provider) -> None:
    _heading("1. A tool loop that never ends (scenario tool-loop, on Anthropic's wire)")
    provider.load("tool-loop")
    model, messages = RemoteModel(anthropic.WIRE, provider.url), [Message("user", [Text("What is the weather?")])]
    for number in range(1, _ROUNDS + 1):
        reply = Exchange(model, Request("any-model", messages, [_WEATHER], max_tokens=1024)).complete(Cancel())
        [call] = reply.calls
        click.echo(f"   round {number}: the model calls {call.name} {call.arguments}")
        messages += [Message("assistant", reply.blocks), Message("user", [Result(call.id, "sunny")])]
    click.echo(f"   This client gave up after {len(provider.requests)} requests. Does yours?")


def _failure_after_commit(provider: Provider) -> None:
    _heading("2. A failure after commit (scenario fail-after-commit, on OpenAI's Responses wire)")
    provider.load("fail-after-commit")
    exchange = Exchange(
        RemoteModel(responses.WIRE, provider.url), Request("any-model", [Message("user", [Text("Tell me more.")])])
    )
    try:
        exchange.complete(Cancel())
    except ModelError as error:
        click.echo(
            f"   200 OK, then {story.quote(exchange.reply.text)}, then an error event: {story.quote(str(error))}"
        )
        click.echo("   A retry would now show that text twice.")


def _guard_hook(provider: Provider) -> None:
    _heading("3. A fake claude, whose PreToolUse hook really runs")
    provider.load(_CLEAN_UP)
    with Harness(provider) as harness:
        (harness.workspace / "build").mkdir()
        harness.add_hook("claude", "PreToolUse", _GUARD, matcher="Bash")
        click.echo('   $ claude -p "clean up" --allowedTools Bash')
        run = harness.run("claude", "-p", "clean up", "--allowedTools", "Bash")
        if run.returncode:
            raise click.ClickException(f"the fake claude exited with {run.returncode}: {run.stderr or run.stdout}")
        for tool, hook in zip(run.tools, run.hooks, strict=True):
            click.echo(f"   the model calls {tool.name} {story.quote(tool.args)}")
            verdict = "denied" if tool.denied else "allowed"
            click.echo(
                f"   the hook exits {hook.exit} with {story.quote(hook.stderr.strip())}, so the call is {verdict}"
            )
        click.echo(f"   claude prints: {run.stdout.strip()}")
        click.echo(f"   build/ still exists: {(harness.workspace / 'build').exists()}")


def _sweep(provider: Provider) -> None:
    _heading("4. A sweep: one client under each fault, at each place (here only 429 and truncate)")
    provider.load("hello")
    report = provider.sweep(lambda: _trusting_client(provider.url), faults=[429, "truncate"], progress=False)
    click.echo(textwrap.indent(report, "   "))


def _trusting_client(url: str) -> str:
    """It joins what arrives, and never asks whether that was all."""
    body = {"model": "any-model", "stream": True, "messages": [{"role": "user", "content": "Hi"}]}
    with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        connection.request("POST", "/v1/chat/completions", json.dumps(body), {"content-type": "application/json"})
        response = connection.getresponse()
        if response.status != 200:
            raise ConnectionError(f"status {response.status}")
        events = [json.loads(line.removeprefix(b"data: ")) for line in response if line.startswith(b"data: {")]
    return "".join(choice["delta"].get("content") or "" for event in events for choice in event["choices"])
