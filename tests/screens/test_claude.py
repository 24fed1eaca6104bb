"""claude's real screen. Every test here also passes on the real CLI."""

import json
import os
import sys

import pytest

from support.screens import enter, in_order, pass_on_the_real_cli

POINTER = "\u276f"
IDLE = r"\? for shortcuts"
COLOURS = {
    "question": "Which colour?",
    "header": "Colour",
    "multiSelect": False,
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cold"}],
}
SIZES = COLOURS | {"question": "Which sizes?", "header": "Size", "multiSelect": True}


def calling(word, step):
    return {"when": {"user": {"equals": word}}, "steps": [step, {"say": f"{word} {{{{ turn }}}} over."}]}


SCENARIO = {
    "execute": True,
    "rules": [
        calling("tag", {"shell": "git tag -f v1"}),
        calling("touch", {"shell": "touch made"}),
        calling("edit", {"write": {"path": "note.txt", "content": "new\n"}}),
        calling("mcp", {"mcp": {"server": "sim", "tool": "echo", "args": {"text": "hi"}}}),
        calling("plan", {"call": {"name": "ExitPlanMode", "args": {}}}),
        calling("ask", {"call": {"name": "AskUserQuestion", "args": {"questions": [COLOURS, SIZES]}}}),
        {"when": {"user": {"equals": "wait"}}, "say": "Waited.", "hold": {"gate": "busy", "after": 0}},
        {"when": {"user": {"equals": "retry"}}, "fail": {"status": 500}},
        {"when": {"user": {"equals": "fail"}}, "fail": {"status": 400, "message": "scripted to fail"}},
    ],
    "say": "Heard {{ user | replace('\\n', '/') }}.",
}


@pytest.fixture
def start(sim_harness):
    sim_harness.load(SCENARIO)

    def start(*args, mode="default", **options):
        terminal = sim_harness.terminal("claude", "--permission-mode", mode, *args, **options)
        terminal.expect(" mode on", timeout=90)
        return terminal

    return start


def press(terminal, *keys):
    for key in keys:
        terminal.press(key)


def over(word, turn):
    return in_order(f"^● {word} {turn} over.$", "^✻ ")


def test_always_allow_has_its_effect(start, sim_harness):
    (sim_harness.workspace / "note.txt").write_text("old\n")
    servers = {"mcpServers": {"sim": {"command": sys.executable, "args": ["-m", "simulators", "mcp"]}}}
    terminal = start("--mcp-config", json.dumps(servers))
    dialogs = {
        "tag": [r"^   2. Yes, and don.t ask again for: git tag \*$"],
        "mcp": ["^ Tool use$", "^ sim — Echo Tool", '^ text: "hi"$', "^   2. Yes, and don't ask again for sim — Echo"],
        "edit": ["^ Overwrite file$", "1 -old$", r"1 \+new$", "^   2. Yes, and switch to accept edits"],
    }
    for number, (word, markers) in enumerate(dialogs.items()):
        enter(terminal, word)
        terminal.expect(in_order(*markers))
        terminal.press("2")
        terminal.expect(over(word, 2 * number + 1))
        enter(terminal, word)
        terminal.expect(over(word, 2 * number + 2))
    assert "⏵⏵ accept edits on" in terminal.screen
    saved = json.loads((sim_harness.workspace / ".claude" / "settings.local.json").read_text())
    assert saved["permissions"]["allow"] == ["Bash(git tag *)", "mcp__sim__echo"]


def test_a_no_ends_the_turn_unless_it_has_words(start, sim_harness):
    terminal = start()
    enter(terminal, "touch")
    terminal.expect("Do you want to proceed")
    terminal.press("escape")
    terminal.expect(in_order("^  Did not run 1 call$", r"\$ touch made$", "Interrupted · What should", IDLE))
    enter(terminal, "touch")
    terminal.expect("Do you want to proceed")
    press(terminal, "up", "tab")
    terminal.send("later")
    terminal.expect(f"^ {POINTER} 4. No, later$")
    terminal.press("enter")
    terminal.expect(in_order("Not run · rejected$", r"^● Heard \[Tool call refused by user\] later.$"))
    assert not (sim_harness.workspace / "made").exists()


def test_questions_and_a_plan(start):
    terminal = start(mode="plan")
    enter(terminal, "ask")
    terminal.expect(
        in_order(r"Ask  Colour   Size   Submit$", f"^  {POINTER} 1. Red$", "Warm$", "3. Type something else")
    )
    terminal.press("3")
    enter(terminal, "green")
    terminal.expect(r"1. \[ \] Red")
    press(terminal, "1", "2", "tab")
    terminal.expect(in_order("Colour: +green$", "Size: +Red, Blue$", "1. Submit answers$"))
    terminal.press("enter")
    terminal.expect(in_order(r"Which colour\? → green$", r"Which sizes\? → Red, Blue$", "^● ask 1 over.$", "^✻ "))
    enter(terminal, "plan")
    terminal.expect(in_order(r"Exit plan mode\?$", f"{POINTER} 1. Yes, and switch to default", "2. No$"))
    terminal.press("enter")
    terminal.expect(in_order("^● plan 2 over.$", "⏸ manual mode on"))


def test_the_keys_of_the_prompt(start):
    terminal = start()
    terminal.send("junk")
    terminal.press("ctrl-u")
    terminal.send("ac")
    press(terminal, "left", "b", "end", "ctrl-j", "d", "enter")
    terminal.expect(in_order("^● Heard abc/d.$", IDLE))
    terminal.press("up")
    enter(terminal, "e")
    terminal.expect(in_order("^● Heard abc/de.$", IDLE))
    terminal.send("\x1b[200~1\r2\r3\r4\x1b[201~")
    terminal.expect(r"\[Pasted text #1 \+3 lines\]$")
    terminal.press("enter")
    terminal.expect(in_order("^● Heard .*1/2/3/4", IDLE))
    for mode in ("⏵⏵ accept edits on", "⏸ plan mode on", "⏵⏵ auto mode on", "⏸ manual mode on"):
        terminal.press("shift-tab")
        terminal.expect(mode)
    terminal.press("ctrl-c")
    terminal.expect(r"ctrl\+c again to exit")
    terminal.expect(IDLE)
    press(terminal, "ctrl-c", "ctrl-c")
    assert terminal.wait() == 0


def test_a_long_text_and_enter_in_one_write_are_a_paste(start):
    terminal = start()
    terminal.send("x" * 40 + "\r")
    terminal.expect(in_order("^● Heard x{40}.$", IDLE))
    terminal.send("y" * 70 + "\r")
    terminal.expect(rf"^{POINTER}\sy{{70}}\n\n─")


def test_typing_during_a_turn_and_an_early_escape(start, sim_harness):
    terminal = start()
    enter(terminal, "wait")
    sim_harness.wait("busy")
    terminal.press("escape")
    terminal.expect(rf"^─+\n{POINTER}\swait\n─")
    terminal.press("enter")
    terminal.expect("esc to interrupt")
    enter(terminal, "next")
    terminal.expect(in_order(f"^{POINTER} next$", "Queued", "Press up to edit queued messages"))
    sim_harness.release("busy")
    terminal.expect(in_order("^● Waited.$", "^● Heard next.$", IDLE))
    enter(terminal, "fail")
    terminal.expect(rf"^{POINTER} fail\n\n∷ API Error: 400 scripted to fail$")
    enter(terminal, "retry")
    terminal.expect(in_order(r"^✻ 500 .* · retrying in \d+s · attempt \d+/10$", "esc to interrupt"))


def test_a_first_prompt_the_idle_notification_and_resuming_with_a_status_line(start, sim_harness, tmp_path):
    state = sim_harness.home / ".claude" / ".claude.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"messageIdleNotifThresholdMs": 300}))
    os.mkfifo(note := tmp_path / "note")
    sim_harness.add_hook("claude", "Notification", f"cat > {note}", matcher="idle_prompt")
    terminal = start("first")
    terminal.expect(in_order(f"^{POINTER} first$", "^● Heard first.$"))
    assert json.loads(note.read_text())["message"] == "Claude is waiting for your input"
    enter(terminal, "/exit")
    session_id = terminal.expect("--resume (.+)$")[1]
    terminal.wait()

    settings = {
        "statusLine": {"type": "command", "command": f"cat > {tmp_path}/status; printf '\\033[32mmine\\033[0m'"}
    }
    terminal = start("--resume", session_id, "--settings", json.dumps(settings))
    terminal.expect(in_order(f"^{POINTER} first$", "^● Heard first.$", "^  mine$", "manual mode on"))
    payload = json.loads((tmp_path / "status").read_text())
    assert " ".join(payload) == (
        "session_id transcript_path cwd effort model workspace version output_style cost context_window "
        "exceeds_200k_tokens fast_mode thinking"
    )
    assert (payload["session_id"], payload["workspace"]["project_dir"]) == (session_id, str(sim_harness.workspace))
    assert payload["model"] == {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}
    assert payload["context_window"]["current_usage"]["output_tokens"] > 0
    terminal.close()

    terminal = sim_harness.terminal("claude", "--resume")
    terminal.expect(in_order("Resume session", f"{POINTER} first$"), timeout=90)
    terminal.press("enter")
    terminal.expect("^● Heard first.$")


def test_a_no_to_trust_or_to_bypassing_ends_it(sim_harness, tmp_path):
    sim_harness.load({"say": "OK", "harness": {"trust": "ask"}})
    for folder, words in ((tmp_path, "Yes, I trust this folder"), (".", "Yes, I accept")):
        terminal = sim_harness.terminal("claude", "--dangerously-skip-permissions", cwd=folder)
        terminal.expect(in_order(f"{POINTER} No, exit$", f"{words}$"), timeout=90)
        terminal.press("enter")
        assert terminal.wait() == 1


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_real_cli_does_the_same(tmp_path):
    pass_on_the_real_cli("claude", __file__, "test_", tmp_path)
