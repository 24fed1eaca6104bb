"""Front matter, ignore files, globs and `config.toml` as people write them."""

import json
import subprocess
import sys

import pytest

from support import real
from support.fakes import ALLOWING, SIM, STREAMING, bare_environment

ways = pytest.mark.parametrize("way", ["fake", pytest.param("real", marks=pytest.mark.slow)])


def run(fake, way, *argv, stdin="", scenario=None):
    """The JSON lines that a CLI prints."""
    fake.write({"scenario.json": scenario or {"say": "ok"}})
    options = ["-s", fake.root / "scenario.json", "--", *argv]
    if way == "real":
        real.require(real.BIN / argv[0])
    command = real.sealed([SIM, "run", "--real", *map(str, options)]) if way == "real" else [SIM, "run", *options]
    env = bare_environment(fake.home, *[real.BIN] * (way == "real")) | {"PYTHONWARNINGS": "error::DeprecationWarning"}
    done = subprocess.run(command, env=env, cwd=fake.work, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


# A command's front matter, and its description and hint. None when it is kept from users.
COMMANDS = {
    "description: >\n  a\n  b\nargument-hint: [a]": ("a b", "[a]"),
    "description: |\r\n  a\r\n  b\r\nargument-hint: [a, b]\r": ("a b", "[a, b]"),
    "description: a\n  b\nmetadata:\n  description: inner\n  list:\n    - x": ("a b", ""),
    "description: 'it''s: \"x\"' # note\nargument-hint: \"\\u00e9\"": ('it\'s: "x"', "é"),
    "description: Use when: x\nargument-hint: [a] [b]": ("Use when: x", "[a] [b]"),
    "description: *a* `b`\nargument-hint: @file": ("*a* `b`", "@file"),
    "description: fix #12\nargument-hint: <a> | b": ("fix", "<a> | b"),
    "description: fix #12\nargument-hint: [a] [b]": ("fix #12", "[a] [b]"),
    "description: no\nargument-hint: 2024-13-01": ("no", "2024-13-01"),
    "description:\tt\nargument-hint: [file?]\nmetadata:\n\ta: b": ("t", "[file?]"),
    "description: [WIP]\nargument-hint: {x}": ("body", "{x}"),
    "description: null\nargument-hint:": ("body", ""),
    "description: >\n  a\nargument-hint: [a] [b]": ("body", ""),
    "just words": ("body", ""),
    "user-invocable: yes": ("body", ""),
    "user-invocable: no": None,
    "user-invocable: False # for the model": None,
    "user-invocable: maybe": None,
}


@ways
def test_claude_reads_front_matter(fake, way):
    fake.write({f"work/.claude/commands/c{n}.md": f"\ufeff---\n{head}\n---\nbody\n" for n, head in enumerate(COMMANDS)})
    fake.write({"work/.claude/agents/file.md": "---\nname: 'named'\ndescription: |\n  a\n  b\nmodel: haiku\n---\nbody"})
    hello = json.dumps({"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}})
    lines = run(fake, way, "claude", "-p", "--input-format", "stream-json", *STREAMING["claude"], stdin=hello + "\n")
    (answer,) = (line["response"]["response"] for line in lines if line["type"] == "control_response")
    shown = {c["name"]: (c["description"].removesuffix(" (project)"), c["argumentHint"]) for c in answer["commands"]}
    assert {head: shown.get(f"c{n}") for n, head in enumerate(COMMANDS)} == COMMANDS
    assert {"name": "named", "description": "a\nb\n", "model": "haiku"} in answer["agents"]


@ways
@pytest.mark.parametrize(
    "head",
    [
        "description: d\ntools: # few\n  - Read\n  - 'Bash'",
        "description: d\ntools: >-\n  Read,\n  Bash",
        "description: Use when: x\ntools: [Read, Bash]",
    ],
)
def test_an_agents_tools_in_any_form(fake, way, head):
    fake.write({"work/.claude/agents/a.md": f"---\nname: a\n{head}\n---\nbody"})
    lines = run(fake, way, "claude", "-p", "go", "--agent", "a", *STREAMING["claude"])
    assert [sorted(line["tools"]) for line in lines if line.get("subtype") == "init"] == [["Bash", "Read"]]


IGNORE_FILES = {
    ".gitignore": "\ufeff# c.log\r\n[d-e].log\r\n\\#x\r\n\\!y\r\nout/*\r\n!out/keep\r\ngone/\r\n!gone/back\r\n!\r\n",
    "sub/.gitignore": "!d.log\n/top  \n!**/deep\n",
    ".geminiignore": "secret?\n",
}
HIDDEN = ["d.log", "#x", "!y", "out/a", "gone/back", "sub/top", "sub/deep/e.log", "secret1"]
SEEN = ["c.log", "out/keep", "sub/d.log", "sub/deep/top", "sub/gone", "top"]


@ways
def test_gemini_refuses_what_ignore_files_name(fake, way):
    subprocess.run(["git", "init", "-q", fake.work], check=True)
    fake.write({f"work/{name}": text for name, text in (dict.fromkeys(HIDDEN + SEEN, "x") | IGNORE_FILES).items()})
    steps = [{"call": {"name": "read_file", "args": {"file_path": name}}} for name in HIDDEN + SEEN]
    scenario = {"execute": True, "steps": [*steps, {"say": "ok"}]}
    lines = run(fake, way, "gemini", *ALLOWING["gemini"], *STREAMING["gemini"], scenario=scenario)
    statuses = [line["status"] for line in lines if line["type"] == "tool_result"]
    assert [name for name, status in zip(HIDDEN + SEEN, statuses, strict=True) if status == "error"] == HIDDEN


@ways
def test_a_negated_class_in_an_ignore_file_is_read_as_git_reads_it(fake, way):
    """The real CLI takes the `!` for a member of the class, which the manual lists as a difference."""
    subprocess.run(["git", "init", "-q", fake.work], check=True)
    fake.write({"work/.gitignore": "[!c].log", "work/c.log": "x", "work/d.log": "x"})
    scenario = {"execute": True, "steps": [{"read": "c.log"}, {"read": "d.log"}, {"say": "ok"}]}
    lines = run(fake, way, "gemini", *ALLOWING["gemini"], *STREAMING["gemini"], scenario=scenario)
    statuses = [line["status"] for line in lines if line["type"] == "tool_result"]
    assert statuses == {"fake": ["success", "error"], "real": ["error", "success"]}[way]


NAMES = ["a.py", "b.py", "c.py", "c.md", "[c].py"]
GLOBS = {
    "[!c].py": ["a.py", "b.py"],
    "[^ab].*": ["c.py", "c.md"],
    "[b-c].py": ["b.py", "c.py"],
    "{a*,c.m?}": ["a.py", "c.md"],
    r"\[c\].py": ["[c].py"],
}


@ways
@pytest.mark.parametrize(("cli", "tool", "flags"), [("claude", "Glob", ["--tools", "Glob"]), ("gemini", "glob", [])])
def test_the_glob_tools_know_classes_braces_and_escapes(fake, way, cli, tool, flags):
    fake.write({f"work/{name}": "x" for name in NAMES})
    calls = [{"name": tool, "args": {"pattern": glob}} for glob in GLOBS]
    steps = [{"say": "{{ result }}\n=====", "call": call} for call in calls[1:]]
    scenario = {"execute": True, "steps": [{"call": calls[0]}, *steps, {"say": "{{ result }}"}]}
    lines = run(fake, way, cli, *ALLOWING[cli], *STREAMING[cli], *flags, scenario=scenario)
    messages = [line for line in lines if "assistant" in (line["type"], line.get("role"))]
    said = "".join(line.get("content") or line["message"]["content"][0].get("text", "") for line in messages)
    found = [{line.rpartition("/")[2] for line in part.splitlines()} for part in said.split("=====")]
    assert dict(zip(GLOBS, ([name for name in NAMES if name in names] for names in found), strict=True)) == GLOBS


@ways
def test_a_permission_rule_knows_classes_but_its_folder_is_plain_text(fake, way):
    fake.work = fake.root / "[work]"
    fake.write({f"[work]/{name}": "x" for name in ("a.py", "c.py")})
    steps = [{"read": str(fake.work / name)} for name in ("a.py", "c.py")]
    scenario = {"execute": True, "steps": [*steps, {"say": "ok"}]}
    argv = ["-p", "go", *STREAMING["claude"], "--disallowedTools", "Read([a-b].py)"]
    lines = run(fake, way, "claude", *argv, scenario=scenario)
    results = [line["message"]["content"][0] for line in lines if line["type"] == "user"]
    assert [result.get("is_error", False) for result in results] == [True, False]


CONFIG = """\
# mine
model = 'gpt-5.5'   # why

[mcp_servers.a]
command = "a"

[mcp_servers.a.env]
K = "v"

# about features
[features]
hooks   = true # aligned

# about b
[mcp_servers.b]
args = [
  "x", # first
]
command = "b"
# the end
"""
# A command, the part of the file that it changes, and what stands there afterwards.
EDITS = {
    "mcp remove a": ('[mcp_servers.a]\ncommand = "a"\n\n[mcp_servers.a.env]\nK = "v"\n\n', ""),
    "mcp remove b": ('[mcp_servers.b]\nargs = [\n  "x", # first\n]\ncommand = "b"\n', ""),
    "mcp add c -- c": ("# the end\n", '# the end\n\n[mcp_servers.c]\ncommand = "c"\n'),
    "mcp add a -- z": ('"a"\n\n[mcp_servers.a.env]\nK = "v"\n', '"z"\n'),
    "features disable hooks": ("true", "false"),
    "features disable plugins": ("# aligned\n", "# aligned\nplugins = false\n"),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("command", EDITS)
def test_codex_changes_only_the_lines_that_it_must(fake, command, newline):
    fake.write({"home/.codex/config.toml": CONFIG.replace("\n", newline)})
    assert fake.run("codex", *command.split()).returncode == 0
    expected = CONFIG.replace(*EDITS[command]).replace("\n", newline)
    assert (fake.home / ".codex/config.toml").read_bytes().decode() == expected


def test_so_does_its_app_server(fake):
    fake.write({"home/.codex/config.toml": CONFIG})
    values = {"model": "other", "sandbox_mode": "read-only", "mcp_servers.a.env.K": None}
    edits = [{"keyPath": path, "value": value, "mergeStrategy": "replace"} for path, value in values.items()]
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"id": 2, "method": "config/batchWrite", "params": {"edits": edits}},
    ]
    fake.run("codex", "app-server", stdin="".join(json.dumps(request) + "\n" for request in requests))
    expected = CONFIG.replace("'gpt-5.5'   # why", '"other"   # why\nsandbox_mode = "read-only"')
    assert (fake.home / ".codex/config.toml").read_text() == expected.replace('K = "v"\n', "")


def test_setting_up_and_an_ordinary_start_import_no_parser(fake):
    program = """if True:
        import sys
        from simulators.harness import NAMES, setup
        for cli in NAMES:
            setup.of(cli).configure(sys.argv[1], "http://127.0.0.1:9", "dummy", sys.argv[1])
            __import__(f"simulators.harness.{cli}.main")
            __import__(f"simulators.harness.{cli}.tools.toolbox")
        print(*{"yaml", "tomlkit", "pathspec"} & set(sys.modules))
    """
    assert real.succeed([sys.executable, "-c", program, fake.home]) == "\n"
