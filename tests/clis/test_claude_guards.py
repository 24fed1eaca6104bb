"""What the fake claude leaves to a scenario's judgement, the clouds, and `plugin validate`."""

import json
import subprocess

import pytest

from support import real
from support.fakes import bare_environment, write_files

TOUCH = [{"shell": 'python3 -c \'open("made", "w")\''}, {"say": "{{ result }}"}]
PROMPT_HOOK = {"hooks": {"PreToolUse": [{"hooks": [{"type": "prompt", "prompt": "Safe?", "continueOnBlock": True}]}]}}
HOOKED = ["--allowedTools", "Bash", "--settings", json.dumps(PROMPT_HOOK)]
AUTO = ["--permission-mode", "auto"]


@pytest.mark.parametrize(
    ("flags", "side", "verdict", "refusal"),
    [
        (HOOKED, "hook", None, ""),
        (HOOKED, "hook", {"ok": False, "reason": "risky"}, "[Safe?]: risky"),
        (AUTO, "review", {"outcome": "allow"}, ""),
        (AUTO, "review", {"outcome": "deny", "rationale": "risky"}, "classifier. Reason: risky."),
        (AUTO, "review", None, "Auto mode is unavailable"),
    ],
)
def test_a_scenario_judges_a_call(fake, flags, side, verdict, refusal):
    rules = [{"when": {"side": side, "user": "python3"}, "json": verdict}] if verdict else []
    run = fake.run("claude", "-p", "go", *flags, scenario={"execute": True, "rules": rules, "steps": TOUCH})
    assert refusal in run.stdout
    assert (fake.work / "made").exists() == (not refusal)
    assert ("side: review" in run.stderr) == (side == "review" and not verdict)


@pytest.mark.parametrize(
    ("cloud", "wire", "model"),
    [
        ("BEDROCK", "bedrock-converse", "us.anthropic.claude-opus-5-6"),
        ("VERTEX", "vertex-native", "claude-opus-5-6"),
        ("FOUNDRY", "azure-foundry", "claude-sonnet-5-6"),
    ],
)
def test_a_cloud_is_called_on_its_own_wire(fake, sim_provider, cloud, wire, model):
    scenario = {"rules": [{"when": {"wire": wire, "cli": "claude"}, "say": "{{ model }}"}]}
    switch = {f"CLAUDE_CODE_USE_{cloud}": "1"}
    sim_provider.load(scenario)
    remote = fake.run("claude", "-p", "go", env=sim_provider.env | switch)
    own = fake.run("claude", "-p", "go", scenario=scenario, env=switch)
    assert [(run.stdout, run.stderr) for run in (remote, own)] == [(f"{model}\n", "")] * 2


def test_a_cloud_without_a_url_says_that_hello_answers(fake):
    run = fake.run("claude", "-p", "go", env={"CLAUDE_CODE_USE_VERTEX": "1"})
    assert "without ANTHROPIC_VERTEX_BASE_URL" in run.stderr


def test_the_key_of_a_helper_reaches_the_provider(fake, sim_provider):
    sim_provider.load({"provider": {"api_key": "helped"}, "say": "In."})
    settings = json.dumps({"apiKeyHelper": "echo helped"})
    env = {"ANTHROPIC_BASE_URL": sim_provider.url, "CLAUDE_CODE_MAX_RETRIES": "0"}
    assert fake.run("claude", "-p", "go", "--settings", settings, env=env).stdout == "In.\n"


def test_the_fallback_model_can_be_a_setting(fake):
    scenario = {"rules": [{"when": {"model": "main"}, "fail": {"status": 529}}], "say": "{{ model }}"}
    settings = json.dumps({"fallbackModel": ["spare"]})
    assert (
        fake.run("claude", "-p", "go", "--model", "main", "--settings", settings, scenario=scenario).stdout == "spare\n"
    )


MANIFEST, MARKET = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
GOOD = {"name": "kit", "version": "1.0.0", "description": "Good.", "author": {"name": "Tester"}}
SHOP = {"name": "shop", "owner": {"name": "Tester"}, "plugins": [{"name": "kit", "source": "./kit"}]}
FAILED, WARNED = "✘ Validation failed", "✔ Validation passed with warnings"
VALIDATIONS = [
    ({MANIFEST: GOOD}, "✔ Validation passed", "plugin manifest"),
    ({MANIFEST: GOOD | {"colour": "red"}}, WARNED, "colour: Unknown field 'colour'."),
    ({MANIFEST: GOOD, "skills/a/SKILL.md": "Bare.\n"}, WARNED, "No frontmatter block found."),
    ({MANIFEST: GOOD | {"author": "Tester"}}, FAILED, "author: Invalid input: expected object, received string"),
    ({MANIFEST: GOOD | {"commands": "./gone"}}, FAILED, "commands: Path not found: ./gone."),
    ({MANIFEST: GOOD, "agents/a.md": "---\nname: [a\n b: : c\n---\nA\n"}, FAILED, "frontmatter failed to parse"),
    ({MANIFEST: GOOD, "hooks/hooks.json": {"hooks": {"PreToolUse": [{"hooks": [{}]}]}}}, FAILED, "hooks.PreToolUse"),
    ({MANIFEST: "{"}, FAILED, "Invalid JSON syntax"),
    ({MARKET: SHOP}, WARNED, "No marketplace description provided."),
    ({MARKET: SHOP | {"plugins": SHOP["plugins"] * 2}}, FAILED, "Duplicate plugin name"),
    ({"README.md": "Nothing."}, FAILED, "No manifest found in directory."),
]


@pytest.mark.parametrize("program", ["fake", pytest.param("real", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("files", "verdict", "finding"), VALIDATIONS)
def test_plugin_validate(fake, program, files, verdict, finding):
    write_files(fake.work, files)
    if program == "fake":
        run = fake.run("claude", "plugin", "validate", ".")
    else:
        real.require(real.BIN / "claude")
        command = real.sealed([real.BIN / "claude", "plugin", "validate", fake.work])
        run = subprocess.run(command, env=bare_environment(fake.home), cwd=fake.root, capture_output=True, text=True)
    assert (run.returncode, run.stdout.splitlines()[-1]) == (int(verdict == FAILED), verdict)
    assert finding in run.stdout
