"""What only codex's screen has. Each test also passes on the real CLI, except those that ask for a notice."""

import json
import subprocess
import tomllib

import pytest

from support.fakes import SIM
from support.screens import enter, in_order, pass_on_the_real_cli

COLOURS = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cold"}]
QUESTIONS = [{"id": "colour", "header": "Colour", "question": "Which colour?", "options": COLOURS}]
ASKING = {"name": "request_user_input", "offered": False, "args": {"questions": QUESTIONS}}
SCENARIO = {
    "execute": True,
    "harness": {"trust": "ask"},
    "rules": [
        {"when": {"user": "HOLD"}, "say": "Holding on", "hold": "never"},
        {
            "when": {"user": "SHELL"},
            "steps": [{"shell": "touch made", "escalate": True}, {"say": "Ran in {{ turn }}."}],
        },
        {
            "when": {"user": "EDIT"},
            "steps": [{"write": {"path": "a.txt", "content": "{{ turn }}\n"}}, {"say": "Wrote in {{ turn }}."}],
        },
        {
            "when": {"user": "MCP"},
            "steps": [{"mcp": {"server": "qa", "tool": "ping"}}, {"say": "Called in {{ turn }}."}],
        },
        {"when": {"user": "ASK"}, "steps": [{"call": ASKING}, {"say": "Got {{ result }}"}]},
        {"when": {"user": "PLAN"}, "say": "<proposed_plan>\n- step one\n</proposed_plan>\n"},
        {
            "when": {"user": "FLAKY"},
            "say": "Again.",
            "fail": {"status": 500, "times": 1, "after": 0},
            "pace": {"first": "2s"},
        },
        {"when": {"user": "BAD"}, "fail": {"status": 400, "message": "scripted to fail"}},
    ],
    "say": "Heard {{ user | replace('\\n', '/') }}",
}
IDLE = r"^  GPT-.*\n  ← for agents · \? for shortcuts"


@pytest.fixture
def start(sim_harness):
    sim_harness.load(SCENARIO)

    def start(*args, ready=IDLE, **options):
        terminal = sim_harness.terminal("codex", *args, "--no-daemon", "-s", "read-only", **options)
        terminal.expect(ready, timeout=90)
        return terminal

    return start


def after(terminal, *markers):
    """Waits for these, and for the turn's end."""
    terminal.expect(in_order(*markers, IDLE))


def leave(terminal):
    terminal.press("ctrl-c")
    assert terminal.wait(90) == 0


def test_a_burst_is_a_paste_and_a_turn_is_steered_or_waited_for(start):
    terminal = start()
    terminal.send("one burst\r")
    terminal.expect(r"^\u203a one burst\n\n─")
    enter(terminal, "more")
    after(terminal, "^• Heard one burst/more$")

    enter(terminal, "HOLD")
    terminal.expect("^• Holding")
    terminal.send("later")
    terminal.expect("tab to queue message")
    terminal.send(" on")
    terminal.press("tab")
    terminal.expect(in_order("^• Queued follow-up inputs$", "^  ↳ later on$"))
    enter(terminal, "at once")
    after(terminal, r"^\u203a at once$", "^• Heard at once$", r"^\u203a later on$", "^• Heard later on$")


def test_what_is_allowed_for_good_is_not_asked_again(start, sim_harness, tmp_path):
    tools = tmp_path / "tools.json"
    tools.write_text(json.dumps({"mcp_tools": {"ping": {"returns": "pong"}}}))
    assert sim_harness.run("codex", "mcp", "add", "qa", "--", SIM, "mcp", "--scenario", str(tools)).returncode == 0
    terminal = start("-c", "mcp_servers.qa.required=true", size=(120, 80))
    asked = [("SHELL", "p", "Ran"), ("EDIT", "a", "Wrote"), ("MCP", "3", "Called")]
    for number, (prompt, key, verb) in enumerate(asked):
        enter(terminal, prompt)
        terminal.expect("esc to cancel$")
        terminal.press(key)
        after(terminal, f"^• {verb} in {2 * number + 1}.$")
        enter(terminal, prompt)
        after(terminal, f"^• {verb} in {2 * number + 2}.$")
    home = sim_harness.home / ".codex"
    assert '["touch", "made"]' in (home / "rules" / "default.rules").read_text()
    tools = tomllib.loads((home / "config.toml").read_text())["mcp_servers"]["qa"]["tools"]
    assert tools == {"ping": {"approval_mode": "approve"}}


def test_plan_mode_asks_questions_and_offers_to_implement(start):
    terminal = start()
    enter(terminal, "hi")  # The real CLI passes over Shift-Tab until its thread has started.
    after(terminal, "^• Heard hi$", "Worked for")
    terminal.press("shift-tab")
    terminal.expect(r"Plan mode \(shift\+tab to cycle\)")
    enter(terminal, "ASK")
    terminal.expect(in_order(r"Question 1/1 \(1 unanswered\)", r"\u203a 1. Red +Warm$", "3. None of the above"))
    assert "Action Required" in terminal.title
    terminal.press("2")
    after(terminal, "^    answer: Blue$", r'^• Got \{"answers":\{"colour":\{"answers":\["Blue"\]')
    enter(terminal, "PLAN")
    terminal.expect(in_order("^• Proposed Plan$", "^  • step one$", r"Implement this plan\?", "3. No, stay in Plan"))
    terminal.press("enter")
    after(terminal, "for Default mode.$", "^• Heard Implement the plan.$")


def test_a_first_prompt_then_errors_and_resuming(start):
    terminal = start("first", ready="^• Heard first$", size=(120, 60))
    enter(terminal, "BAD")
    after(terminal, "^■ .*scripted to fail")
    enter(terminal, "FLAKY")
    terminal.expect(r"^[•◦] Reconnecting... 1/5 \(\d+s • esc to interrupt\)\n  └ Stream disconnected")
    after(terminal, r"^\u203a FLAKY\n+• Again.$", "Worked for")
    enter(terminal, "SHELL")
    terminal.expect("esc to cancel$")
    terminal.press("escape")
    after(terminal, "^✗ You canceled the request to run touch made$", "^■ Conversation interrupted")
    leave(terminal)
    identifier = terminal.expect(r"^  codex resume (\S+)$")[1]

    both = in_order("^• Heard first$", "^• Heard second$", IDLE)
    terminal = start("resume", identifier, "second", ready=both, size=(120, 60))
    assert "first | " in terminal.title
    leave(terminal)
    terminal = start("resume", "--no-alt-screen", ready=in_order("Resume a previous session", r"\u203a .*first"))
    terminal.press("enter")
    after(terminal, "^• Heard second$")


def test_new_hooks_are_asked_about_after_the_folder(start, sim_harness):
    project = sim_harness.workspace.parent / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo nope >&2; exit 2"}]}]}
    (sim_harness.home / ".codex" / "hooks.json").write_text(json.dumps({"hooks": hooks}))
    terminal = start(cwd=project, ready="Trust this folder")
    terminal.press("enter")
    terminal.expect(in_order("Hooks need review", "1 hook is new or changed."))
    terminal.press("2")
    terminal.expect(r"^\u203a 2. Trust all and continue$")
    terminal.press("enter")
    terminal.expect(IDLE)
    enter(terminal, "hi")
    after(terminal, "^• Blocked by hook$", "^  └ nope$")
    leave(terminal)
    start(cwd=project)


def test_what_is_not_modelled_gets_a_notice(start):
    terminal = start("-c", "tui.vim_mode_default=true", ready="does not model the setting tui.vim_mode_default")
    for line, what in (("/model", "the command /model"), ("!ls", "running a command with !")):
        enter(terminal, line)
        after(terminal, f"does not model {what}$")


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_real_cli_does_the_same(tmp_path):
    pass_on_the_real_cli("codex", __file__, "not notice", tmp_path)
