"""The table of the fake gemini, against what the real CLI and the ACP SDK publish, and against what the fake says."""

import re

import acp
import pytest

from simulators.harness.gemini.commands import mcp, plugins, skills
from simulators.harness.gemini.conversation.project import VARIABLE_PREFIXES
from simulators.harness.gemini.hooks.answers import EVENTS
from simulators.harness.gemini.settings import surface
from simulators.harness.gemini.settings.skills import BUILT_IN as BUILT_IN_SKILLS
from simulators.harness.gemini.tools.declarations import BUILT_IN

from support import real

BUNDLE = real.FOLDER / "node_modules" / "@google" / "gemini-cli" / "bundle"


@pytest.fixture(scope="module")
def source():
    """The text of those of the CLI's own modules whose paths match. The bundle names each in a comment."""
    real.require(BUNDLE)
    modules = {}
    for chunk in sorted(BUNDLE.glob("*.js")):
        for part in chunk.read_bytes().split(b"\n// packages/")[1:]:
            path, _, text = part.partition(b"\n")
            modules.setdefault(path.decode(), {}).setdefault(chunk, []).append(text.partition(b"\n// node_modules/")[0])
    # Several chunks hold the same module, and one holds it in several pieces.
    texts = {path: b"\n".join(next(iter(copies.values()))).decode() for path, copies in modules.items()}
    return lambda pattern: "\n".join(text for path, text in texts.items() if re.search(pattern, path))


def manual(page):
    real.require(BUNDLE)
    return (BUNDLE / "docs" / page).read_text()


def keys(text, opening):
    """Of the object that opens there."""
    return re.findall(r"(?m)^  (\w+):", re.search(rf"(?ms){opening}.*?^}}", text)[0])


def unknown(published):
    assert all(published.values()), "nothing was found where the names used to be"
    missing = {names.noun: sorted({n for n in found if not names.knows(n)}) for names, found in published.items()}
    return {noun: names for noun, names in missing.items() if names}


def test_the_table_has_what_the_manual_lists():
    configuration = manual("reference/configuration.md")
    generated = configuration.partition("SETTINGS-AUTOGEN:START")[2].partition("SETTINGS-AUTOGEN:END")[0]
    published = {
        surface.SETTINGS: re.findall(r"(?m)^- \*\*`([\w.]+)`", generated),
        surface.VARIABLES: re.findall(r"(?m)^- \*\*`([A-Z_]+)`", configuration),
        surface.SLASH_COMMANDS: re.findall(r"(?m)^### `(/[\w-]+)", manual("reference/commands.md")),
        surface.HOOK_KEYS: re.findall(r"(?m)^\| `(\w+)` ", manual("hooks/reference.md").partition("## Base input")[0]),
        surface.HOOK_EVENTS: re.findall(r"(?m)^### `([A-Z]\w+)`", manual("hooks/reference.md")),
    }
    assert unknown(published) == {}


def test_the_table_has_what_the_program_declares(source):
    server = re.search(r"(?ms)^  MCPServerConfig: .*?^  }", source("settingsSchema"))[0]
    tools = source(r"tools/(definitions/base-declarations|tool-names)")
    groups = ("extensions", "mcp", "skills", "hooks", "gemma", "models")
    command = r'command: "([a-z]+)'
    published = {
        surface.SETTINGS: [f"mcpServers.x.{key}" for key in re.findall(r"(?m)^ {6}(\w+): \{", server)],
        surface.VARIABLES: re.findall(r'env\d*\["((?:GEMINI|GOOGLE|CODE_ASSIST)_\w+)"\]', source("^(cli|core)/")),
        surface.FLAGS: [f"--{name}" for name in re.findall(r'\.option\("([\w-]+)"', source("^cli/.*config/config"))],
        surface.SUBCOMMANDS: re.findall(command, source(r"^cli/src/commands/\w+\.tsx?$"))
        + [f"{group}.{name}" for group in groups for name in re.findall(command, source(f"src/commands/{group}/"))],
        surface.HOOK_TYPES: re.findall(r"\w+", re.search(r'\[("command".*?)\]', source("hookRegistry"))[1]),
        surface.AGENT_KEYS: keys(source("agentLoader"), "var localAgentSchema"),
        surface.POLICY_KEYS: [f"rule.{key}" for key in keys(source("toml-loader"), "var PolicyRuleSchema")],
        surface.TOOLS: re.findall(r'_TOOL_NAME = "(\w+)"', tools),
    }
    assert unknown(published) == {}
    assert sorted(path.name for path in (BUNDLE / "builtin").iterdir()) == sorted(BUILT_IN_SKILLS)


def test_the_table_has_the_acp_methods_that_the_program_answers(source):
    answered = re.findall(r"(?m)^  async (?:unstable_)?(\w+)\(\w+\)", source("acpRpcDispatcher"))

    def words(name):
        return frozenset(re.findall("[a-z]+", re.sub("([A-Z])", r" \1", name).lower())) - {"session"}

    listed = surface.ACP_METHODS.standings()
    assert set(map(words, answered)) == set(map(words, listed))
    assert listed.keys() - acp.AGENT_METHODS.values() <= {"session/set_model"}


def test_the_table_agrees_with_the_fake():
    groups = {"extensions": plugins.COMMANDS, "mcp": mcp.COMMANDS, "skills": skills.COMMANDS}
    working = [f"{group}.{name}" for group, table in groups.items() for name, row in table.items() if row.action]
    assert sorted(working) == sorted(surface.SUBCOMMANDS.lists["modelled"].split())
    assert sorted(EVENTS) == sorted(surface.HOOK_EVENTS.lists["modelled"].split())
    tools = [each.tool for each in BUILT_IN if each.name in surface.TOOLS.lists["modelled"].split()]
    arguments = {f"{tool.name}.{key}" for tool in tools for key in tool.schema["properties"]}
    assert arguments <= surface.TOOL_ARGUMENTS.standings().keys()
    assert all(name.startswith(VARIABLE_PREFIXES) for name in surface.VARIABLES.lists["not modelled"].split())


def test_each_kind_of_name_gives_its_notice(fake):
    quiet = {"ui": {"theme": "Dracula"}, "telemetry": {"enabled": False, "target": "local"}}
    hooks = {"BeforeAgent": [{"hooks": [{"type": "runtime", "name": "a"}]}]}
    fake.write(
        {
            "home/.gemini/settings.json": {"tools": {"sandbox": "docker"}, "hooks": hooks, **quiet},
            "home/.gemini/agents/a.md": "---\nname: a\ndescription: A.\ntemperature: 0.5\n---\nGo.\n",
            "home/.gemini/extensions/kit/gemini-extension.json": {
                "name": "kit",
                "version": "1",
                "plan": {"directory": "p"},
            },
            "work/.gemini/agents/b.md": "---\nname: b\ndescription: B.\n---\nGo.\n",
            "home/.gemini/policies/a.toml": '[[safety_checker]]\ntoolName = "*"\n',
        }
    )
    calls = {"grep_search": {"pattern": "a", "context": 2}, "activate_skill": {"name": "skill-creator"}}
    steps = [*({"call": {"name": name, "args": args}} for name, args in calls.items()), {"say": "OK"}]
    env = {"GEMINI_SANDBOX": "docker", "GEMINI_TELEMETRY_ENABLED": "false"}
    run = fake.run("gemini", "-p", "/init", "--yolo", "--sandbox", scenario={"execute": True, "steps": steps}, env=env)
    assert run.stdout == "OK\n"
    assert {record["what"] for record in fake.journal("unsupported")} == {
        *("--sandbox", "the variable GEMINI_SANDBOX", "the setting tools.sandbox", "the hook type runtime"),
        *("the agent key temperature", "the extension key plan", "the policy key safety_checker", "the command /init"),
        *("the tool argument grep_search.context", "the built-in skill skill-creator"),
        "leaving out the project's subagent b until a person has accepted it",
    }


@pytest.mark.parametrize(
    ("env", "notice"),
    [
        ({"GOOGLE_VERTEX_BASE_URL": "http://127.0.0.1:9"}, "GOOGLE_VERTEX_BASE_URL without the auth type vertex-ai"),
        ({"GOOGLE_GENAI_USE_VERTEXAI": "true"}, "Vertex AI without GOOGLE_VERTEX_BASE_URL"),
        ({"CODE_ASSIST_ENDPOINT": "http://127.0.0.1:9"}, "the variable CODE_ASSIST_ENDPOINT"),
    ],
)
def test_a_cloud_that_ends_in_hello_gives_a_notice(fake, env, notice):
    assert f"does not model {notice}" in fake.run("gemini", "-p", "hi", env=env).stderr


def test_what_a_harness_sets_gives_no_notice(sim_harness):
    run = sim_harness.run("gemini", "-p", "hi")
    assert (run.returncode, "does not model" in run.stderr) == (0, False)
