"""One scenario means the same to all three CLIs: in the fake's process, through `sim run`, and on the real ones."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from simulators.harness import NAMES, setup

from support import real
from support.fakes import ALLOWING, HOOKS, SIM, bare_environment

MCP_SERVER = Path(__file__).parent.parent / "support" / "mcp_server.py"
# `sim run` makes the CLIs' folders anew, so hooks are added from inside it.
WITH_HOOKS = """
import json, os, sys
from simulators.harness import setup
cli, hooks, *command = sys.argv[1:]
for event, hook in json.loads(hooks).items():
    setup.of(cli).add_hook(os.path.dirname(os.environ["CODEX_HOME"]), event, hook, None, None)
os.execvp(cli, [cli, *command])
"""


class Player:
    def __init__(self, fake, cli, way):
        self.fake, self.cli, self.way = fake, cli, way
        subprocess.run(["git", "init", "-q", fake.work], check=True)

    def play(self, scenario, *more, hooks=None):
        argv = [*ALLOWING[self.cli], *more]
        if self.way == "in-process":
            for event, hook in (hooks or {}).items():
                setup.of(self.cli).add_hook(str(self.fake.home), event, hook, None, None)
            return self.fake.run(self.cli, *argv, scenario=scenario)
        if not isinstance(scenario, str):
            self.fake.write({"scenario.json": scenario})
            scenario = self.fake.root / "scenario.json"
        inner = [sys.executable, "-c", WITH_HOOKS, self.cli, json.dumps(hooks)] if hooks else [self.cli]
        options = ["--scenario", scenario, "--journal", self.fake.root / "journal.jsonl"]
        command = [SIM, "run", *options, *["--real"] * (self.way == "real"), "--", *inner, *argv]
        env = bare_environment(self.fake.home, *[real.BIN] * (self.way == "real"))
        command = real.sealed(command) if self.way == "real" else command
        return subprocess.run(
            command, env=env, cwd=self.fake.work, input="", capture_output=True, text=True, timeout=180
        )

    def answer(self, scenario, *more, **options):
        done = self.play(scenario, *more, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        assert [entry["error"] for entry in self.fake.journal("request") if entry.get("error")] == []
        return done.stdout.strip().splitlines()[-1]


def players(*clis, real_marks=pytest.mark.slow):
    ways = {"in-process": (), "sim-run": (), "real": real_marks}
    return [pytest.param((cli, way), id=f"{cli}-{way}", marks=marks) for cli in clis for way, marks in ways.items()]


@pytest.fixture(params=players(*NAMES))
def player(request, fake):
    cli, way = request.param
    if way == "real" and (reason := real.obstacle(real.BIN / cli)):
        pytest.skip(reason)
    return Player(fake, cli, way)


def main_job(content):
    steps = [
        {"think": "First the sum.", "shell": 'echo "it\'s $((40+2))"'},
        {"write": {"path": "out/answer.txt", "content": content}},
        {"say": "Wrote <{{ results[0] }}> for {{ user }}."},
    ]
    return {"steps": steps}


@pytest.mark.parametrize("player", players(*NAMES, real_marks=()), indirect=True)
@pytest.mark.parametrize("ending", [pytest.param("", marks=pytest.mark.slow), "\n"], ids=["bare", "line"])
def test_a_shell_call_a_file_from_its_result_and_an_answer(player, ending):
    assert player.answer({**main_job("{{ result }}" + ending), "execute": True}) == "Wrote <it's 42> for go."
    assert (player.fake.work / "out" / "answer.txt").read_text() == "it's 42" + ending


def test_without_execute_nothing_runs(player):
    steps = [
        {"shell": "touch ran", "returns": {"output": "pretended", "exit": 3}},
        {"write": {"path": "written", "content": "x"}},
        {"edit": {"path": "written", "old": "x", "new": "y"}},
        {"say": "{{ results[0] }}"},
    ]
    if player.way == "real":
        done = player.play({"steps": steps})
        assert done.returncode != 0
        assert done.stderr.count("sim: Rule 'default' of scenario 'scenario' cannot answer: the real") >= 1
    else:
        assert player.answer({"steps": steps}) == "pretended"
    assert [path.name for path in player.fake.work.iterdir()] == [".git"]


def test_results_are_the_tools_own_output(player):
    player.fake.write({"work/a.txt": "one\n\ntwo words\n"})
    # The real codex joins stdout and stderr in whichever order it reads them.
    one_pipe = "exec 2>&1; " if (player.cli, player.way) == ("codex", "real") else ""
    steps = [
        {"call": [{"shell": "true"}, {"read": "a.txt"}]},
        {"edit": {"path": "a.txt", "old": "words", "new": "edits"}},
        {"shell": f"{one_pipe}cat a.txt; echo oops >&2; exit 3"},
    ]
    failed = {"when": {"tool_error": True, "cli": player.cli}, "say": "{{ [results[0], results[1], result, exit] }}"}
    answer = player.answer({"execute": True, "rules": [failed], "steps": steps})
    assert json.loads(answer) == ["", "one\n\ntwo words\n", "one\n\ntwo edits\noops", 3]


def test_hooks_deny_a_call_and_send_the_model_back(player):
    before, _, stop = HOOKS[player.cli]
    hooks = {
        before: "if grep -q forbidden; then echo not allowed >&2; exit 2; fi",
        stop: "test -e stopped || { touch stopped; echo 'more <x> & y' >&2; exit 2; }",
    }
    rules = [
        {"when": {"turn": 1, "tool_error": True, "result": "not allowed"}, "say": "Denied.\n"},
        {"when": {"turn": 1, "step": 1}, "shell": "touch forbidden"},
        {"when": {"turn": 2}, "say": "Step {{ step }}: {{ user }}"},
    ]
    assert player.answer({"execute": True, "rules": rules}, hooks=hooks) == "Step 1: more <x> & y"
    assert sorted(path.name for path in player.fake.work.iterdir()) == [".git", "stopped"]


def test_an_mcp_call(player):
    server = {"command": sys.executable, "args": [str(MCP_SERVER)]}
    player.fake.write({"work/.gemini/settings.json": {"mcpServers": {"demo": server}}})
    flags = {
        "claude": ["--mcp-config", json.dumps({"mcpServers": {"demo": server}})],
        "codex": [
            "-c",
            f"mcp_servers.demo={{command={json.dumps(sys.executable)}, args={server['args']}, required=true}}",
        ],
        "gemini": [],
    }
    steps = [{"mcp": {"server": "demo", "tool": "shout", "args": {"text": "{{ user }}"}}}, {"say": "{{ result }}"}]
    assert player.answer({"steps": steps}, *flags[player.cli]) == "GO"


def test_the_bundled_scenarios_that_use_tools(player):
    assert player.answer("parallel-tools") == "The tools gave: one and two"
    assert player.answer("edit-file") == "sim-notes.txt now says: status: final"


def sides(player):
    return [entry["side"] for entry in player.fake.journal("request") if entry["side"]]


@pytest.mark.parametrize("player", players("claude", "codex"), indirect=True)
def test_a_script_goes_on_after_compaction(player):
    # claude compacts when it is told that the prompt is too long, and codex when the usage is past its limit.
    overflow = {"status": 400, "message": "prompt is too long: 2000000 tokens > 1000000 maximum", "times": 1}
    steps = [
        {"shell": "echo one"},
        {"shell": "echo two", "usage": {"input": 200_000 if player.cli == "codex" else 10}},
        {"shell": "echo three", **({"fail": overflow} if player.cli == "claude" else {})},
        {"say": "{{ user }} {{ turn }}.{{ step }} {{ result }}"},
    ]
    flags = ["-c", "model_auto_compact_token_limit=100000"] * (player.cli == "codex")
    assert player.answer({"execute": True, "steps": steps}, *flags) == "go 1.4 three"
    assert sides(player) == ["compaction"]
    assert [entry["step"] for entry in player.fake.journal("request") if entry["stop"] and not entry["side"]] == [
        1,
        2,
        3,
        4,
    ]


@pytest.mark.parametrize("player", players("gemini"), indirect=True)
def test_a_side_request_moves_no_counter_and_a_rule_can_take_it_over(player):
    once = {"times": 1, "say": "{{ model }}"}
    usual = player.answer({"rules": [once]})
    hard = {"when": {"side": "router"}, "json": {"complexity_reasoning": "Hard.", "complexity_score": 99}}
    assert ("flash" in usual, "pro" in player.answer({"rules": [once, hard]})) == (True, True)
    assert sides(player) == ["router", "router"]


@pytest.mark.parametrize("player", players("claude"), indirect=True)
def test_a_subagent_has_a_conversation_of_its_own(player):
    task = {"description": "Ask", "prompt": "the task", "run_in_background": False}
    rules = [{"when": {"subagent": True}, "say": "{{ user }} at step {{ step }}"}]
    steps = [{"call": {"name": "Agent", "args": task}}, {"say": "Heard: {{ result }}"}]
    assert player.answer({"rules": rules, "steps": steps}) == "Heard: the task at step 1"


@pytest.mark.parametrize("player", players("claude"), indirect=True)
def test_the_model_stops_a_command_in_the_background(player):
    start = {"name": "Bash", "args": {"command": "tail -f /dev/null", "run_in_background": True}}
    stop = {"name": "TaskStop", "args": {"task_id": "{{ result | find('ID: (b[a-z0-9]+)') }}"}}
    steps = [{"call": start}, {"call": stop}, {"say": "{{ result }}"}]
    stopped = json.loads(player.answer({"execute": True, "steps": steps}))
    assert stopped["message"] == f"Successfully stopped task: {stopped['task_id']} (tail -f /dev/null)"


@pytest.mark.parametrize("player", players("claude"), indirect=True)
def test_usage_past_the_threshold_compacts_and_a_signature_counts_as_thinking(player):
    steps = [{"think": "hm", "shell": "echo", "usage": {"input": tokens}} for tokens in (1000, 366_000, 368_000)]
    done = player.play(
        {"execute": True, "steps": [*steps, {"say": "Done."}]}, "--output-format=stream-json", "--verbose"
    )
    events = [json.loads(line) for line in done.stdout.splitlines()]
    kinds = [e["subtype"] for e in events if e.get("subtype") in ("thinking_tokens", "compact_boundary")]
    assert kinds == ["thinking_tokens"] * 6 + ["compact_boundary"]
    assert events[-1]["result"] == "Done."


@pytest.mark.parametrize("player", players("claude", "codex"), indirect=True)
def test_json_comes_in_the_way_that_the_cli_asks_for(player):
    schema = {"type": "object", "properties": {"n": {"const": 7}}, "required": ["n"], "additionalProperties": False}
    player.fake.write({"schema.json": schema})
    flags = {
        "claude": ["--json-schema", json.dumps(schema)],
        "codex": ["--output-schema", str(player.fake.root / "schema.json")],
    }
    assert player.answer({"json": "auto"}, *flags[player.cli]) == '{"n":7}'
