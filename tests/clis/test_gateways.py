"""Behind a gateway, a fake really runs the calls that have `execute: true`, and no others."""

import pytest

from simulators import Provider

from support.fakes import ALLOWING
from support.gateway import gateway

SHELLS = {"claude": ("Bash", "command"), "codex": ("exec_command", "cmd"), "gemini": ("run_shell_command", "command")}
MIXED = {
    "steps": [
        {"shell": "touch first", "execute": True},
        {"blocks": [{"shell": "touch forbidden"}, {"shell": "touch second", "execute": True}]},
        {"write": {"path": "unwritten", "content": "x\n"}},
        {"shell": "touch third", "execute": True},
        {"say": "done"},
    ]
}


def through(url, harness, cli, **env):
    """The names of the files that the run has made."""
    options = ["-c", f'model_providers.sim.base_url="{url}/v1"'] if cli == "codex" else []
    env |= {"ANTHROPIC_BASE_URL": url, "GOOGLE_GEMINI_BASE_URL": url}
    harness.run(cli, *ALLOWING[cli], *options, env=env)
    return {path.name for path in harness.workspace.iterdir()} - {".git"}


@pytest.mark.parametrize("drops", [(), ("response",)])
@pytest.mark.parametrize("cli", ALLOWING)
def test_renamed_calls_keep_their_verdicts(sim_harness, cli, drops):
    sim_harness.load(MIXED)
    with gateway(sim_harness.provider.url, drops) as url:
        assert through(url, sim_harness, cli) == {"first", "second", "third"}


def test_the_header_is_enough_for_a_fake_without_a_scope(fake):
    with Provider(MIXED) as provider, gateway(provider.url) as url:
        done = fake.run("claude", *ALLOWING["claude"], env={"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"})
    assert (done.stdout, {path.name for path in fake.work.iterdir()}) == ("done\n", {"first", "second", "third"})


@pytest.mark.scenario(allow_misses=True)
@pytest.mark.parametrize("cli", ALLOWING)
def test_with_no_headers_at_all_a_call_needs_execute_to_be_sent(sim_harness, cli):
    name, argument = SHELLS[cli]
    named = {"call": {"name": name, "args": {argument: "touch forbidden"}}}
    sim_harness.load({"steps": [{"shell": "touch first", "execute": True}, named]})
    with gateway(sim_harness.provider.url, ("request", "response")) as url:
        assert through(url, sim_harness, cli) == {"first"}
    assert "would really run" in sim_harness.provider.misses[0]


@pytest.mark.parametrize("drops", [(), ("response",)])
def test_a_dry_call_whose_arguments_were_changed_stays_dry(sim_harness, drops):
    sim_harness.load({"steps": [{"shell": "touch forbidden~"}, {"say": "done"}]})
    with gateway(sim_harness.provider.url, drops, lambda body: body.replace(b"~", b"_")) as url:
        assert through(url, sim_harness, "claude") == set()
    assert [record["args"]["command"] for record in sim_harness.provider.journal if record["type"] == "tool"] == [
        "touch forbidden_"
    ]


def test_an_upstreams_calls_run_after_a_dry_one(sim_harness):
    real_model = {"sequence": [{"shell": "touch real", "execute": True}, {"say": "done"}]}
    with Provider(real_model) as upstream, gateway(upstream.url, ("response",)) as url:
        sim_harness.load({"rules": [{"when": {"step": 1}, "shell": "touch dry"}], "provider": {"upstream": url}})
        assert through(sim_harness.provider.url, sim_harness, "claude") == {"real"}
