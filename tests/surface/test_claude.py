"""The table of the fake claude, against what the real CLI and its SDKs publish, and against what the fake says."""

import asyncio
import mmap
import re
from pathlib import Path

import claude_agent_sdk
import pytest

from simulators.harness.claude.settings import config, surface

from support import real
from support.fakes import bare_environment

PACKAGES = real.FOLDER / "node_modules" / "@anthropic-ai"
SDK = PACKAGES / "claude-agent-sdk"
TOOL_NAMES = {"FileEdit": "Edit", "FileRead": "Read", "FileWrite": "Write"}


def declarations(name):
    real.require(SDK / name)
    return re.sub(r"(?s)/\*\*.*?\*/", "", (SDK / name).read_text())


def block(text, opening, depth=0):
    return re.search(rf"(?ms)^{' ' * depth}{opening}.*?^{' ' * depth}}}", text)[0]


def keys(text, depth=4):
    return re.findall(rf"(?m)^ {{{depth}}}\"?([\w$-]+)\"?\??:", text)


def unknown(names, published):
    assert published, "nothing was found where the names used to be"
    return sorted({name for name in published if not names.knows(name)})


def test_the_table_has_what_the_sdk_declares():
    types = declarations("sdk.d.ts")

    def declared(name):
        return block(types, rf"(?:export )?declare (?:type|interface) {name}\b")

    settings = declared("Settings")
    hooks = block(settings, r"hooks\?", 4)
    requests = re.search(r"type SDKControlRequestInner = (.*);", types)[1].split(" | ")
    outputs = re.findall(r"type (\w+HookSpecificOutput) =", types)
    permissions = [f"permissions.{key}" for key in keys(block(settings, r"permissions\?", 4), 8)]
    tools = re.findall(r"(?ms)^export interface (\w+)Input \{\n(.*?)^\}", declarations("sdk-tools.d.ts"))
    published = {
        surface.SETTINGS: keys(settings) + permissions,
        surface.HOOK_EVENTS: re.findall(r"'(\w+)'", re.search(r"const HOOK_EVENTS: .*", types)[0]),
        surface.HOOK_TYPES: re.findall(r"type: '(\w+)'", hooks),
        surface.HOOK_KEYS: keys(hooks, 16),
        surface.HOOK_OUTPUTS: [key for name in outputs for key in keys(declared(name))],
        surface.AGENT_KEYS: keys(declared("AgentDefinition")),
        surface.CONTROL_REQUESTS: [re.search(r"subtype: '(\w+)'", declared(name))[1] for name in requests],
        surface.INITIALIZE_FIELDS: keys(declared("SDKControlInitializeRequest"))[1:],
        surface.TOOL_ARGUMENTS: [
            f"{TOOL_NAMES.get(tool, tool)}.{key}" for tool, body in tools for key in keys(body, 2)
        ],
    }
    assert {names.noun: new for names, found in published.items() if (new := unknown(names, found))} == {}


def test_the_table_has_the_flags_that_the_python_sdk_passes():
    source = Path(claude_agent_sdk.__file__).parent / "_internal" / "transport" / "subprocess_cli.py"
    assert unknown(surface.FLAGS, re.findall(r'(?:\[|append\(f?)\s*"(--[a-zA-Z-]+)', source.read_text())) == []


@pytest.mark.parametrize("group", ["", "auth", "mcp", "plugin"])
def test_the_table_has_what_the_help_shows(tmp_path, group):
    real.require(real.BIN / "claude")
    command = real.sealed([real.BIN / "claude", *group.split(), "--help"])
    options, _, commands = real.succeed(command, env=bare_environment(tmp_path), cwd=tmp_path).partition("\nCommands:")
    names = [f"{group}.{name}".lstrip(".") for name in re.findall(r"(?m)^  ([a-z][\w-]+)", commands) if name != "help"]
    assert unknown(surface.SUBCOMMANDS, names) == []
    assert unknown(surface.FLAGS, re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", options)) == []


@pytest.mark.slow
def test_the_real_program_still_has_every_variable_and_flag():
    """No list of variables or of hidden flags is published, so this is the way round that can be checked."""
    real.require(real.BIN / "claude")
    with open(real.BIN / "claude", "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as program:
        names = [*surface.VARIABLES.standings(), *surface.FLAGS.standings()]
        absent = [name for name in names if program.find(name.removesuffix("*").encode()) < 0]
    # The ACP adapter's own, which the CLI inherits. It is listed so that its family gives no notice for it.
    assert absent == ["CLAUDE_CODE_EXECUTABLE"]


@pytest.mark.slow
def test_the_table_has_every_variable_of_the_real_program():
    """The program declares them in a few long lists, whose names it stores with nothing between them."""
    real.require(real.BIN / "claude")
    with open(real.BIN / "claude", "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as program:
        lists = [run.decode() for run in re.findall(rb"CLAUDE_[A-Z0-9_]{1000,}", program) if run.count(b"CLAUDE_") > 5]
    beginning = "|".join(config.VARIABLE_PREFIXES)
    found = [name for run in lists for name in re.split(rf"(?<!_)(?={beginning})", run) if name]
    # Another program's variable may follow a name directly, but an underscore would make it a longer name.
    listed = "|".join(name[:-1] if name.endswith("*") else f"{name}(?!_)" for name in surface.VARIABLES.standings())
    assert len(found) > 1000, "the names are no longer where they used to be"
    assert [name for name in found if not re.match(listed, name)] == []


def test_no_name_has_two_standings():
    for names in surface.SURFACE:
        assert len(names.standings()) == len(" ".join(names.lists.values()).split()), names.noun


def test_any_variable_that_is_not_modelled_makes_the_fake_look():
    lacking = surface.VARIABLES.lists["not modelled"].split()
    assert [name for name in lacking if not name.startswith(config.VARIABLE_PREFIXES)] == []


def test_what_a_harness_and_the_sdk_set_gives_no_notice(sim_harness):
    async def ask():
        options = claude_agent_sdk.ClaudeAgentOptions(cli_path=sim_harness.path("claude"))
        return [message async for message in claude_agent_sdk.query(prompt="hi", options=options)]

    sim_harness.load({"say": "OK"})
    assert asyncio.run(ask())[-1].result == "OK"
    assert sim_harness.provider.warnings == []


def test_each_kind_of_name_gives_its_notice(fake):
    hook = {"type": "command", "command": """echo '{"hookSpecificOutput":
        {"hookEventName": "SessionStart", "watchPaths": ["a"]}}'""", "asyncRewake": True}  # fmt: skip
    hooks = {"SessionStart": [{"hooks": [hook]}], "FileChanged": [{"hooks": [{"type": "agent", "prompt": "p"}]}]}
    quiet = {"theme": "dark", "statusLine": {"command": "x"}, "fastMode": False}
    fake.write(
        {
            "work/.claude/settings.json": {"hooks": hooks, "sandbox": {"enabled": True}, **quiet},
            "work/.claude/skills/s/SKILL.md": "---\npaths: src\n---\nGo.\n",
            "work/.claude/agents/a.md": "---\nname: a\nmemory: user\nomitClaudeMd: true\ncolor: red\n---\nGo.\n",
            "work/kit/.claude-plugin/plugin.json": {"name": "kit", "lspServers": "./lsp.json"},
            "work/kit/monitors/m.json": "",
            "work/a.txt": "a",
        }
    )
    read = {"call": {"name": "Read", "args": {"file_path": "a.txt", "pages": "1"}}}
    flags = ["--agent", "a", "--plugin-dir", "kit", "--team-name", "t", "--teammate-mode", "auto"]
    env = {"CLAUDE_CODE_USE_MANTLE": "1", "CLAUDE_CODE_ENABLE_TELEMETRY": "0", "CLAUDE_CODE_SAFE_MODE": "1"}
    run = fake.run("claude", "-p", "/s", *flags, scenario={"execute": True, "steps": [read, {"say": "OK"}]}, env=env)
    assert run.stdout == "OK\n"
    assert {record["what"] for record in fake.journal("unsupported")} == {
        *("--team-name", "the variable CLAUDE_CODE_USE_MANTLE", "the setting sandbox.enabled"),
        *("the hook event FileChanged", "hooks of type agent", "the hook key asyncRewake"),
        *("the hook output watchPaths", "the skill key paths", "the agent key omitClaudeMd"),
        *("the agent key memory under --agent", "the variable CLAUDE_CODE_SAFE_MODE"),
        *("the plugin key lspServers", "a plugin's monitors/", "the tool argument Read.pages"),
    }


def test_resuming_a_deferred_call_gives_a_notice(fake):
    answer = """echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "defer"}}'"""
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": answer}]}]}
    fake.write({"work/.claude/settings.json": {"hooks": hooks}})
    assert fake.run("claude", "-p", "go", scenario={"shell": "true"}).stderr == ""
    for prompt in ([], ["go on"]):
        assert "a deferred call" in fake.run("claude", "-p", *prompt, "--continue", scenario={"say": "OK"}).stderr
    assert fake.run("claude", "-p", "more", "--continue", scenario={"say": "OK"}).stderr == ""
