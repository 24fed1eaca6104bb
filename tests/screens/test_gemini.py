"""What is gemini's own on the real screen. Each test also passes on the real CLI, which is slow to start."""

import json
import sys
from pathlib import Path

import pytest

from support.screens import eventually, in_order, pass_on_the_real_cli

IDLE = r"^ +\? for shortcuts$"
EMPTY = "^ [>*]   Type your message"
CANCELLED = r"^\u2139 Request cancelled.$"
ANSWER = "^✦ The answer is 42.$"
COLOURS = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cold"}]
QUESTIONS = [
    {"question": "Which colours?", "header": "Colour", "type": "choice", "multiSelect": True, "options": COLOURS},
    {"question": "Sure?", "header": "Sure", "type": "yesno"},
    {"question": "Name?", "header": "Name", "type": "text"},
]
PRESENT = {"call": {"name": "exit_plan_mode", "args": {"plan_filename": "plan.md"}}}
STEPS = {
    "SHELL": [{"shell": "touch one"}, {"shell": "touch two"}],
    "EDIT": [{"write": {"path": "a.txt", "content": "old\n"}}, {"edit": {"path": "a.txt", "old": "old", "new": "new"}}],
    "MCP": [{"mcp": {"server": "demo", "tool": "echo", "args": {"text": text}}} for text in "ab"],
    "ASK": [{"call": {"name": "ask_user", "args": {"questions": QUESTIONS}}}],
    "PLAN": [
        {"call": {"name": "enter_plan_mode", "args": {"reason": "Big job"}}},
        {"write": {"path": "plan.md", "content": "Dig first.\n"}},
        PRESENT,
        PRESENT,
    ],
    "REFUSED": [{"shell": "mkdir never"}],
}
SCENARIO = {
    "execute": True,
    "rules": [
        *({"when": {"user": word}, "steps": [*steps, {"say": f"{word} over."}]} for word, steps in STEPS.items()),
        {"when": {"user": "BUSY"}, "times": 1, "fail": 429},
        {"when": {"any": [{"user": "SLOW"}, {"user": "BUSY"}]}, "say": "Too late.", "pace": {"first": "100s"}},
        {"when": {"user": "BAD"}, "fail": 400},
    ],
    "say": "The answer is 42.",
}


class Driver:
    def __init__(self, harness, *args, **options):
        self.terminal = harness.terminal("gemini", "-m", "gemini-2.5-flash", *args, size=(100, 50), **options)

    def see(self, *markers):
        return self.terminal.expect(in_order(*markers), timeout=90)

    def see_title(self, title):
        """The real CLI sets it after the frame, and no event tells of that."""
        eventually(lambda: self.terminal.title.strip(), title)

    def press(self, *keys):
        for key in keys:
            self.terminal.press(key)

    def enter(self, text):
        """Enter comes when the text is there, or a busy machine would make one write of them."""
        self.terminal.send(text)
        self.see(f"{text} *│?$")
        self.press("enter")


def last_results(harness):
    return [result.text for result in harness.provider.requests[-1].results]


@pytest.mark.slow
def test_dialogs_and_what_their_answers_do(sim_harness):
    settings = sim_harness.workspace / ".gemini" / "settings.json"
    settings.parent.mkdir()
    tools = sim_harness.workspace.parent / "tools.json"
    tools.write_text(json.dumps({"mcp_tools": {"echo": {"returns": "echoed"}}}))
    server = {"command": str(Path(sys.executable).with_name("sim")), "args": ["mcp", "--scenario", str(tools)]}
    settings.write_text(json.dumps({"mcpServers": {"demo": server}}))
    sim_harness.load(SCENARIO)
    gemini = Driver(sim_harness)
    gemini.see(IDLE, "1 MCP server$", EMPTY)

    gemini.enter("SHELL")
    gemini.see("Allow execution of")
    gemini.see_title("✋  Action Required (workspace)")
    gemini.press("2")
    gemini.see("✓  Shell touch one", "✓  Shell touch two", "^✦ SHELL over.$", IDLE)

    gemini.enter("MCP")
    gemini.see(
        "^│ Action Required",
        r'^│ Allow execution of MCP tool "echo" from server "demo"\?',
        "2. Allow tool for this session",
        "3. Allow all server tools for this session",
    )
    gemini.press("down", "enter")
    gemini.see(r"✓  echo \(demo MCP Server\) echo\(text: b\)", "^│ echoed", "^✦ MCP over.$", IDLE)

    gemini.enter("ASK")
    gemini.see("^│ Answer Questions", "← □ Colour │ □ Sure │ □ Name │ ≡ Review →", r"● 1. \[ \] Red", "Warm")
    gemini.press("enter", "2")
    gemini.see(r"1. \[x\] Red", r"2. \[x\] Blue", r"3. \[x\] All of the above")
    gemini.press("tab")
    gemini.see("← ✓ Colour │ □ Sure", "● 1.  Yes", "2.  No")
    gemini.press("2")
    gemini.see("> Enter your response")
    gemini.enter("Bob")
    gemini.see("Review your answers:", "Colour → Red, Blue", "Sure → No", "Name → Bob")
    gemini.press("enter")
    gemini.see("✓  Ask User", "User answered:", "→ Bob", "^✦ ASK over.$", IDLE)
    assert any('{"answers":{"0":"Red, Blue","1":"No","2":"Bob"}}' in text for text in last_results(sim_harness))

    gemini.enter("PLAN")
    gemini.see(r"\?  Enter Plan Mode Big job", r"Do you want to proceed\?")
    gemini.press("enter")
    gemini.see(r"Ready to start implementation\?", "Dig first.", "● 1.  Yes, automatically", "3.  Type your feedback")
    gemini.press("down", "down")
    gemini.enter("Deeper")
    gemini.see("Feedback: Deeper", "● 1.  Yes, automatically accept edits", "2.  Yes, manually accept edits")
    gemini.press("2")
    gemini.see("Plan approved:", "^✦ PLAN over.$", IDLE, r"^ Shift\+Tab to accept edits")
    assert not (sim_harness.workspace / "plan.md").exists()

    gemini.enter("EDIT")
    gemini.see("Apply this change")
    gemini.press("2")
    gemini.see(r"Edit  a.txt → Accepted \(\+1, -1\)", "1 - old", r"1 \+ new", "EDIT over", "^ auto-accept edits")

    gemini.enter("REFUSED")
    gemini.see("Allow execution of")
    gemini.press("escape")
    gemini.see("^│ -  Shell mkdir never", CANCELLED, IDLE)
    assert not (sim_harness.workspace / "never").exists()


@pytest.mark.slow
def test_keys_and_their_traps(sim_harness):
    sim_harness.load(SCENARIO)
    gemini = Driver(sim_harness)
    gemini.see(IDLE, EMPTY)
    for key, mode in [
        ("shift-tab", r"auto-accept edits Shift\+Tab to plan"),
        ("ctrl-y", r"YOLO Ctrl\+Y"),
        ("ctrl-y", r"Shift\+Tab to accept edits"),
    ]:
        gemini.press(key)
        gemini.see(f"^ {mode}$")

    gemini.terminal.send("a\r")
    gemini.see("^ > a\n\n\n workspace")
    gemini.terminal.send("\x1b[200~" + "row\n" * 6 + "end\x1b[201~")
    gemini.see("^ > a$", r"^   \[Pasted Text: 7 lines\]$")
    gemini.press("enter")
    gemini.see("^ > a$", "^   row$", "^   end$", ANSWER, IDLE)

    gemini.enter("BAD")
    gemini.see(r'^✕ \[API Error: \{"error":\{"code":400', r"^\u2139 This request failed", IDLE)

    gemini.enter("SLOW")
    gemini.see("esc to cancel")
    gemini.see_title("✦  Working… (workspace)")
    for text in ("one", "two", "/clear"):
        gemini.enter(text)
    gemini.see(r"^  Queued \(press ↑ to edit\):$", "^    one$", "^    two$", "^ Slash commands cannot be queued$")
    gemini.press("ctrl-u")
    gemini.see(EMPTY)
    gemini.press("escape")
    gemini.see(CANCELLED, "^ > one\n\n   two$", ANSWER, IDLE)

    # In 100 columns the real CLI may draw its hint over the start of this long line.
    gemini.terminal.resize((140, 50))
    gemini.see("^─{140}$")
    gemini.enter("BUSY")
    gemini.see(r"Rate limit reached.* Retrying in \d+s \(Attempt 2/10\) \(esc to cancel")
    gemini.terminal.send("\x03\x03")
    assert gemini.terminal.wait(90) == 0
    gemini.see("^ > /quit$", "Agent powering down")


def test_trust_a_first_prompt_and_resuming(sim_harness):
    sim_harness.load(SCENARIO | {"harness": {"trust": "ask"}})
    options = {"env": {"GEMINI_CLI_TRUST_WORKSPACE": None}}
    gemini = Driver(sim_harness, **options)
    gemini.see("Do you trust")
    gemini.press("escape")
    assert gemini.terminal.wait(90) == 130

    gemini = Driver(sim_harness, **options)
    gemini.see("Do you trust")
    gemini.press("2")
    gemini.see("is restarting", IDLE, EMPTY, "no sandbox")
    gemini.terminal.close()

    gemini = Driver(sim_harness, "-i", "hello", **options)
    gemini.see("^ > hello$", ANSWER, IDLE, "no sandbox")
    gemini.enter("/quit")
    session = gemini.see(r"gemini --resume ([0-9a-f-]{36})")[1]
    assert gemini.terminal.wait(90) == 0

    gemini = Driver(sim_harness, "--resume", session, **options)
    gemini.see("^ > hello$", ANSWER, IDLE, EMPTY, "no sandbox")


def test_a_prompt_that_waits_for_trust_gets_a_notice(sim_harness):
    sim_harness.load(SCENARIO | {"harness": {"trust": "ask"}})
    gemini = Driver(sim_harness, "-i", "hello", env={"GEMINI_CLI_TRUST_WORKSPACE": None})
    gemini.see("does not model running a first prompt behind the trust dialog", "Do you trust")
    gemini.press("2")
    gemini.see("^ > hello$", ANSWER, IDLE)
    assert [request.user for request in sim_harness.provider.requests] == ["hello"]


@pytest.mark.slow
def test_a_folder_that_is_not_trusted(sim_harness):
    sim_harness.load(SCENARIO | {"harness": {"trust": "ask"}})
    gemini = Driver(sim_harness, env={"GEMINI_CLI_TRUST_WORKSPACE": None})
    gemini.see("Do you trust")
    gemini.press("3")
    gemini.see(IDLE, EMPTY, " untrusted +gemini-2.5-flash$")
    gemini.press("shift-tab")
    gemini.see("Cannot enable privileged approval modes in an untrusted folder", r"^ Shift\+Tab to accept edits$")
    gemini.enter("SHELL")
    gemini.see("● 1. Allow once", "2. No, suggest changes")


def test_with_nobody_to_ask_even_a_missing_plan_is_approved(sim_harness):
    notes = {"write": {"path": "notes.md", "content": "Not the plan."}}
    sim_harness.load({"execute": True, "steps": [notes, PRESENT, {"shell": "touch made"}, {"say": "Done."}]})
    run = sim_harness.run("gemini", "-m", "gemini-2.5-flash", "--approval-mode", "plan", "-p", "go")
    assert run.stdout == "Done.\n"
    written, approved, _ = last_results(sim_harness)
    assert "/plans/notes.md" in written
    assert "Plan approved. Switching to YOLO mode" in approved
    assert [path.name for path in sim_harness.workspace.glob("[!.]*")] == ["made"]


@pytest.mark.slow
@pytest.mark.parametrize("test", ["dialogs_and", "keys_and", "first_prompt", "not_trusted", "nobody_to_ask"])
def test_the_real_cli_does_the_same(test, tmp_path):
    pass_on_the_real_cli("gemini", __file__, test, tmp_path)
