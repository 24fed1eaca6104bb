"""One walk through each CLI's screens. The fake and the real CLI must show the same markers, in the same order."""

import subprocess
from typing import NamedTuple

import pytest

from support.screens import enter, in_order, pass_on_the_real_cli

SCENARIO = {
    "execute": True,
    "harness": {"trust": "ask"},
    "rules": [
        {
            "when": {"user": "SLOW"},
            "say": "Slowly one\ntwo three\nfour five six seven.",
            "pace": {"first": "2s", "chunk": "1s"},
        },
        {
            "when": {"user": "SHELL"},
            "steps": [{"say": "I will run it.", "shell": "touch made.txt", "escalate": True}, {"say": "Shell over."}],
        },
        {
            "when": {"user": "EDIT"},
            "steps": [
                {"say": "I will write.", "write": {"path": "note.txt", "content": "hi\n"}},
                {"say": "Edit over."},
            ],
        },
    ],
    "say": "The answer is 42.",
}


class Row(NamedTuple):
    """Each list has the regexes of a screen's markers, from the top down."""

    args: list[str]
    trust: list[str]
    keys_to_trust: list[str]
    idle: list[str]
    title: str
    working: list[str]
    streaming: list[str]
    interrupted: list[str]
    command: list[str]
    ran: list[str]
    edit: list[str]
    edited: list[str]
    answered: list[str]
    left: list[str]
    env: dict[str, str | None] | None = None
    exits_once_trusted: bool = False


CLAUDE_PROMPT = ["^─{120}$", r"^\u276f$", "^─{120}$"]
CLAUDE_IDLE = [*CLAUDE_PROMPT, r"^  ⏸ manual mode on · \? for shortcuts"]
CLAUDE_BUSY = [*CLAUDE_PROMPT, "^  ⏸ manual mode on · esc to interrupt"]
CLAUDE_CLOSING = r"^✻ \w+ for \d+s · done \d+:\d\d [AP]M$"
CODEX_PROMPT = ["^─{120}$", r"^\u203a Ask Codex to do anything$", "^─{120}$", r"^  GPT-\S+ default · /"]
CODEX_IDLE = [*CODEX_PROMPT, r"^  ← for agents · \? for shortcuts"]
CODEX_REFUSAL = [
    r"^  3. No, and tell Codex what to do differently \(esc\)$",
    "^  Press enter to confirm or esc to cancel$",
]
CODEX_CLOSING = r"Worked for <?\d+s • \d\d:\d\d$"
GEMINI_IDLE = [
    r"^ +\? for shortcuts$",
    "^─{120}$",
    r"^ Shift\+Tab to accept edits$",
    "^▄{120}$",
    "^ >   Type your message or @path/to/file$",
    "^▀{120}$",
    r"^ workspace \(/directory\) +sandbox +/model$",
    "/project +no sandbox +Auto$",
]
GEMINI_BUSY = r"^ [⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] Thinking\.\.\. \(esc to cancel, \d+s\)"
GEMINI_ALLOW = ["^│ ● 1. Allow once +│$", "^│   2. Allow for this session +│$"]
ROWS = {
    "claude": Row(
        args=["--permission-mode", "default"],
        trust=[r"^ Trust this folder\?", r"^ \u276f No, exit$", "^   Yes, I trust this folder$", "^ enter to confirm"],
        keys_to_trust=["down", "enter"],
        idle=[r"Claude Code v\d", "Opus .* · API Usage Billing", "/project$", *CLAUDE_IDLE],
        title="✳ Claude Code",
        working=[r"^\u276f SLOW$", r"^[·✢*✳✶✻✽] \S+…", *CLAUDE_BUSY],
        streaming=[r"^\u276f SLOW$", "^● Slowly one$", *CLAUDE_BUSY],
        interrupted=["^● Slowly one$", r"^∷ Interrupted · What should Claude do instead\?$", *CLAUDE_IDLE],
        command=[
            "^● I will run it.$",
            r"^  ⎿ \s\$ touch made.txt$",
            "^ Bash command$",
            "^ touch made.txt$",
            r"^ Do you want to proceed\?$",
            r"^ \u276f 1. Yes$",
            "^   2. Yes, and always allow access to /",
            "^   3. Yes, and switch to auto mode",
            "^   4. No$",
            "^ tab to amend · esc to cancel$",
        ],
        ran=["^  Ran 1 shell command$", "^● Shell over.$", CLAUDE_CLOSING, *CLAUDE_IDLE],
        edit=[
            r"^● Write\(note.txt\)$",
            "^ Create file$",
            "^  1 hi$",
            r"^ Do you want to create note.txt\?$",
            r"^ \u276f 1. Yes$",
            "^   2. Yes, and switch to accept edits",
            "^   3. No$",
        ],
        edited=[r"^  ⎿ \sWrote 1 line to note.txt$", "^      1 hi$", "^● Edit over.$", CLAUDE_CLOSING, *CLAUDE_IDLE],
        answered=[r"^\u276f question$", "^● The answer is 42.$", CLAUDE_CLOSING, *CLAUDE_IDLE],
        left=["^Resume this session with:$", "^claude --permission-mode default --resume [0-9a-f-]{36}$"],
    ),
    "codex": Row(
        args=["-s", "read-only", "-a", "on-request", "--no-daemon"],
        trust=["^  Folder access$", r"^  Trust this folder\?", r"^\u203a 1. Trust and continue$", "^  enter continue"],
        keys_to_trust=["enter"],
        idle=[r"^  >_ OpenAI Codex \(v\d", "/project$", *CODEX_IDLE],
        title="project",
        working=[r"^\u203a SLOW$", r"^[•◦] Working \(\ds • esc to interrupt\)$", *CODEX_IDLE],
        streaming=[r"^\u203a SLOW$", "^• Slowly", *CODEX_PROMPT, "^  ← for agents · esc to interrupt"],
        interrupted=["^• Slowly", "^■ Conversation interrupted - use /feedback", *CODEX_IDLE],
        command=[
            "^• I will run it.$",
            "^    ▸ Running touch made.txt$",
            r"^  Would you like to run the following command\?$",
            "^  Environment: local$",
            "^  Reason: ",
            r"^  \$ touch made.txt$",
            r"^\u203a 1. Yes, proceed \(y\)$",
            r"^  2. Yes, and don't ask again for commands that start with `touch made.txt` \(p\)$",
            *CODEX_REFUSAL,
        ],
        ran=[
            f"^▸ {CODEX_CLOSING}",
            "^✔ You approved codex to run touch made.txt this time$",
            "^• Shell over.$",
            *CODEX_IDLE,
        ],
        edit=[
            r"^• Added note.txt \(\+1 -0\)$",
            r"^    1 \+hi$",
            r"^    \+ Show details$",
            r"^  Would you like to make the following edits\?$",
            "^  Destination: /",
            r"^\u203a 1. Yes, proceed \(y\)$",
            r"^  2. Yes, and don't ask again for these files \(a\)$",
            *CODEX_REFUSAL,
        ],
        edited=[r"^\u203a EDIT$", f"^▸ {CODEX_CLOSING}", "^• Edit over.$", *CODEX_IDLE],
        answered=[r"^\u203a question$", "^• The answer is 42.$", f"^  {CODEX_CLOSING}", *CODEX_IDLE],
        left=[
            r"^Token usage: total=[\d,]+ input=",
            "^To continue this session, run:$",
            "^  codex resume [0-9a-f-]{36}$",
        ],
    ),
    "gemini": Row(
        args=[],
        env={"GEMINI_CLI_TRUST_WORKSPACE": None, "GEMINI_CLI_NO_RELAUNCH": "true", "COLORTERM": "truecolor"},
        exits_once_trusted=True,
        trust=[
            r"^ │ Do you trust the files in this folder\?",
            r"^ │ ● 1. Trust folder \(project\)",
            r"^ │   2. Trust parent folder \(",
            "^ │   3. Don't trust",
        ],
        keys_to_trust=["enter"],
        idle=[r"Gemini CLI v\d", "Authenticated with gemini-api-key /auth", *GEMINI_IDLE],
        title="◇  Ready (project)",
        working=["^ > SLOW$", GEMINI_BUSY, *GEMINI_IDLE[1:]],
        streaming=["^ > SLOW$", "^✦ Slowly", GEMINI_BUSY],
        interrupted=["^✦ Slowly", r"^\u2139 Request cancelled.$", *GEMINI_IDLE],
        command=[
            "^✦ I will run it.$",
            r"^│ \? Shell  touch made.txt +│$",
            "^│ │ touch made.txt +│ │$",
            r"^│ Allow execution of \[Shell\]\? +│$",
            *GEMINI_ALLOW,
            r"^│   3. No, suggest changes \(esc\) +│$",
        ],
        ran=["^╭─{114}╮$", "^│ ✓  Shell touch made.txt +│$", "^╰─{114}╯$", "^✦ Shell over.$", *GEMINI_IDLE],
        edit=[
            r"^│ \? WriteFile  Writing to note.txt +│$",
            "^│ │ 1 hi +│ │$",
            r"^│ Apply this change\? +│$",
            *GEMINI_ALLOW,
            "^│   3. Modify with external editor +│$",
            r"^│   4. No, suggest changes \(esc\) +│$",
        ],
        edited=[r"^  ✓  WriteFile  note.txt → Accepted \(\+1, -0\)$", "^      1 hi$", "^✦ Edit over.$", *GEMINI_IDLE],
        answered=["^ > question$", "^✦ The answer is 42.$", *GEMINI_IDLE],
        left=[
            "^ > /quit$",
            "^│  Agent powering down. Goodbye!",
            r"^│  Tool Calls: {17}2 \( ✓ 2 x 0 \)",
            r"^│  User Agreement: {13}100.0% \(2 reviewed\)",
            r"^│  Code Changes: {15}\+1 -0",
            "^│    ↳ main ",
            "^│  To resume this session: gemini --resume [0-9a-f-]{36} +│$",
        ],
    ),
}


@pytest.mark.parametrize("cli", ROWS)
def test_the_walk(sim_harness, cli):
    row, project = ROWS[cli], sim_harness.workspace.parent / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    sim_harness.load(SCENARIO)
    terminal = sim_harness.terminal(cli, *row.args, env=row.env, cwd=project)

    def see(markers):
        terminal.expect(in_order(*markers), timeout=90)

    def answer(dialog, keys, then):
        see(dialog)
        for key in keys:
            terminal.press(key)
        see(then)
        assert not in_order(dialog[-1]).search(terminal.screen), "the dialog is still there"

    if row.exits_once_trusted:
        see(row.trust)
        for key in row.keys_to_trust:
            terminal.press(key)
        terminal.wait(90)
        terminal = sim_harness.terminal(cli, *row.args, env=row.env, cwd=project)
        see(row.idle)
    else:
        answer(row.trust, row.keys_to_trust, row.idle)
    assert terminal.title.strip("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ ") == row.title  # That of the real codex still spins as its thread starts.

    enter(terminal, "SLOW")
    see(row.working)
    answer(row.streaming, ["escape"], row.interrupted)
    terminal.press("ctrl-u")

    enter(terminal, "SHELL")
    see(row.command)
    assert not (project / "made.txt").exists()
    answer(row.command, ["enter"], row.ran)
    assert (project / "made.txt").exists()

    enter(terminal, "EDIT")
    answer(row.edit, ["1"], row.edited)
    assert (project / "note.txt").read_text() == "hi\n"

    enter(terminal, "question")
    see(row.answered)
    enter(terminal, "/quit")
    assert terminal.wait(90) == 0
    see(row.left)


@pytest.mark.slow
@pytest.mark.parametrize("cli", ROWS)
def test_the_real_cli_goes_the_same_way(cli, tmp_path):
    pass_on_the_real_cli(cli, __file__, f"test_the_walk and {cli}", tmp_path)
