"""The table of the fake codex, against what the real CLI publishes, and against what the fake says."""

import json
import re

import pytest

from simulators.harness.codex.frontends.app_server.methods import METHODS
from simulators.harness.codex.hooks import trust
from simulators.harness.codex.settings import features, flags, known_names, surface

from support import real
from support.fakes import bare_environment


@pytest.fixture(scope="module")
def real_codex(tmp_path_factory):
    real.require(real.BIN / "codex")
    home = tmp_path_factory.mktemp("real")
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text("analytics.enabled = false\nfeatures.plugins = false\n")
    return lambda *argv: real.succeed(real.sealed([real.BIN / "codex", *argv]), env=bare_environment(home), cwd=home)


@pytest.fixture(scope="module")
def schema(real_codex, tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema")
    real_codex("app-server", "generate-json-schema", "--experimental", "--out", folder)
    return json.loads((folder / "codex_app_server_protocol.v2.schemas.json").read_bytes())["definitions"]


def unknown(names, published):
    assert published, "nothing was found where the names used to be"
    return sorted({name for name in published if not names.knows(name)})


def test_the_table_has_every_method_and_the_parameters_of_those_that_are_modelled(schema):
    requests = {choice["properties"]["method"]["enum"][0]: choice for choice in schema["ClientRequest"]["oneOf"]}
    standings = surface.METHODS.standings()
    assert standings.keys() == requests.keys()
    assert {name for name, standing in standings.items() if standing == "modelled"} == METHODS.keys()
    published = [
        f"{name}.{parameter}"
        for name in METHODS
        for shape in re.findall(r"#/definitions/(\w+Params)", json.dumps(requests[name]))
        for parameter in schema[shape].get("properties", ())
    ]
    published += [f"initialize.capabilities.{name}" for name in schema["InitializeCapabilities"]["properties"]]
    assert unknown(surface.PARAMETERS, published) == []


def test_the_table_has_the_settings_and_hooks_of_the_schema(schema):
    events = {name[0].upper() + name[1:] for name in schema["HookEventName"]["enum"]}
    assert events == surface.HOOK_EVENTS.standings().keys() == set(trust.EVENTS)
    handlers = [choice["properties"] for choice in schema["ConfiguredHookHandler"]["oneOf"]]
    assert unknown(known_names.HOOK_TYPES, [handler["type"]["enum"][0] for handler in handlers]) == []
    assert unknown(known_names.HOOK_KEYS, [key.removesuffix("Sec") for handler in handlers for key in handler]) == []
    sandbox = [f"sandbox_workspace_write.{key}" for key in schema["SandboxWorkspaceWrite"]["properties"]]
    assert unknown(known_names.SETTINGS, [*schema["Config"]["properties"], *sandbox]) == []


def test_the_table_has_every_feature(real_codex):
    assert {line.split()[0] for line in real_codex("features", "list").splitlines()} == features.FEATURES.keys()


def test_the_table_has_every_subcommand_and_flag_that_a_shell_would_complete(real_codex):
    """Completion also has the hidden ones."""
    offers = dict(re.findall(r'(?m)^ +(codex\w*)\)\n +opts="(.*)"', real_codex("completion", "bash")))

    def missing(command, path):
        words = {word for word in offers[path].split() if word[0] not in "[<"} - {"help", "e"}
        known = {*command.commands, *(name for flag in command.flags for name in flag.names)}
        yield from (f"{path} {word}" for word in words - known)
        for name, below in command.commands.items():
            if below.modelled:
                yield from missing(below, f"{path}__{name.replace('-', '__')}")

    assert list(missing(flags.ROOT, "codex")) == []


@pytest.mark.parametrize("names", surface.SURFACE, ids=lambda names: names.noun)
def test_a_name_has_one_standing(names):
    assert len(names.standings()) == len(" ".join(names.lists.values()).split())


def test_what_is_given_and_not_modelled_is_named(fake):
    config = """
        compact_prompt = "x"
        allow_login_shell = true
        model_provider = "ollama"
        features = {memories = true, goals = true, apps = false}
        model_providers.other = {name = "Other", query_params = {api-version = "1"}}
    """
    handlers = [{"type": "command", "command": "true", "onFailure": "block", "async": False}, {"type": "mcp_tool"}]
    fake.write(
        {
            "home/.codex/config.toml": config,
            "home/.codex/hooks.json": {"hooks": {"Notification": [], "Stop": [{"hooks": handlers}]}},
            "work/.agents/skills/a/SKILL.md": "---\ndescription: A\n---\n",
            "work/.agents/skills/a/agents/openai.yaml": "dependencies: {tools: [{type: mcp, value: b}]}",
        }
    )
    assert fake.run("codex", "exec", "hi", env={"CODEX_ACCESS_TOKEN": "dummy"}).returncode == 0
    assert [record["what"] for record in fake.journal("unsupported")] == [
        "the provider ollama without a base_url, so `hello` answers",
        "the variable CODEX_ACCESS_TOKEN",
        "the setting compact_prompt",
        "the setting model_providers.other.query_params",
        "the feature memories",
        "the hook event Notification, which the real CLI never fires either",
        "the hook key onFailure",
        "the hook type mcp_tool",
        "the skill key dependencies",
    ]


def test_what_a_harness_sets_gives_no_notice_and_no_complaint(sim_harness):
    sim_harness.load("hello")
    sim_harness.add_hook("codex", "Stop", "true", timeout=5)
    run = sim_harness.run("codex", "exec", "hi")
    assert (run.returncode, "does not model" in run.stderr, "warning" in run.stderr) == (0, False, False)
