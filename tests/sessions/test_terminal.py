"""Each fake's terminal mode, through a pseudo-terminal as a launcher drives it."""

import os
import pty
import select
import signal
import subprocess
import termios
from contextlib import ExitStack

import pytest

from simulators.harness import NAMES

from support.fakes import write_files

pytestmark = pytest.mark.parametrize("cli", NAMES)

PROMPT = "\n> "
ESCAPE = "\x1b"
ASKING = {"claude": ["--permission-mode", "default"], "codex": ["-a", "on-request"], "gemini": []}
# What the real CLIs fire for a turn, /compact, /clear, another turn and /exit.
FIRED = {
    "claude": """SessionStart:startup UserPromptSubmit Stop
        PreCompact:manual SessionStart:compact PostCompact:manual
        SessionEnd:clear SessionStart:clear UserPromptSubmit Stop SessionEnd:prompt_input_exit""",
    "codex": """SessionStart:startup UserPromptSubmit Stop
        PreCompact:manual PostCompact:manual
        SessionStart:clear UserPromptSubmit Stop SessionEnd:other SessionEnd:other""",
    "gemini": """SessionStart:startup BeforeAgent PreCompress:auto AfterAgent
        PreCompress:manual
        SessionEnd:clear SessionStart:clear BeforeAgent PreCompress:auto AfterAgent SessionEnd:exit""",
}
CHAT = {
    "execute": True,
    "escalate": True,
    "rules": [
        {"when": {"user": "work"}, "say": "Working on it", "hold": "busy"},
        {
            "when": {"user": {"equals": "touch"}},
            "steps": [{"shell": "touch made"}, {"say": "{{ 'Refused.' if exit else 'Made.' }}"}],
        },
        {"when": {"user": "fail"}, "fail": {"status": 400, "message": "scripted to fail"}},
        {"when": {"user": "paint"}, "say": "\x1b[2Jplain"},
    ],
    "say": "Turn {{ turn }}: {{ user | replace('\\n', '/') }}.",
}


class Terminal:
    def __init__(self, harness, cli, args, env):
        self.keys, self.device = pty.openpty()
        self.settings = termios.tcgetattr(self.device)
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), self.device)
        env = {**harness.env, "TERM": "xterm", "NO_COLOR": "1", **env}
        self.process = subprocess.Popen([harness.path(cli), *args], env=env, cwd=harness.workspace, **ends)
        self.unread = b""

    def until(self, text):
        """What was shown, up to and with this text."""
        wanted = text.replace("\n", "\r\n").encode()
        while wanted not in self.unread:
            assert select.select([self.keys], [], [], 60)[0], f"no {text!r} in {self.unread.decode()!r}"
            self.unread += os.read(self.keys, 1 << 16)
        shown, _, self.unread = self.unread.partition(wanted)
        return (shown + wanted).decode().replace("\r\n", "\n")

    def press(self, keys):
        os.write(self.keys, keys.encode())

    def enter(self, line):
        self.press(f"{line}\r")
        return self.until(PROMPT)


@pytest.fixture
def start(sim_harness, cli):
    sim_harness.load(CHAT)
    with ExitStack() as stack:

        def start(*args, **env):
            terminal = Terminal(sim_harness, cli, args, env)
            stack.callback(os.close, terminal.device)
            stack.callback(lambda: terminal.keys and os.close(terminal.keys))
            stack.enter_context(terminal.process)
            stack.callback(terminal.process.kill)
            terminal.banner = terminal.until(PROMPT)
            return terminal

        yield start


def fired(harness):
    return [
        ":".join(filter(None, [entry["event"], *map(entry["payload"].get, ("source", "trigger", "reason"))]))
        for entry in harness.provider.journal
        if entry["type"] == "hook"
    ]


def test_it_says_what_it_is_holds_a_conversation_and_restores_the_terminal(start, cli):
    terminal = start()
    assert terminal.banner.startswith(cli)
    assert "simulated" in terminal.banner
    assert terminal.enter("héllo") == "héllo\nTurn 1: héllo.\n\n> "
    assert "Turn 2: again." in terminal.enter("agaix\x7fn\x1b[A")
    assert "Turn 3: two/lines." in terminal.enter("gone\x15\x1b[200~two\rlines\x1b[201~")
    assert "scripted to fail" in terminal.enter("fail")
    assert "\\x1b[2Jplain" in terminal.enter("paint")
    terminal.press("/exit\r")
    assert terminal.process.wait() == 0
    assert termios.tcgetattr(terminal.device) == terminal.settings


def test_a_prompt_on_the_command_line_is_the_first_turn(start, cli):
    terminal = start(*["-i"] * (cli == "gemini"), "hello")
    assert "Turn 1: hello." in terminal.until(PROMPT)
    terminal.press("\x04")
    assert terminal.process.wait() == 0


@pytest.mark.parametrize("keys", ["y\r", "Yes\r", "y"])
def test_the_rest_of_an_answer_is_no_prompt(start, cli, keys):
    terminal = start(*ASKING[cli])
    terminal.press("touch\r")
    terminal.until("[y/n] ")
    terminal.press(keys)
    assert "Made." in terminal.until(PROMPT)
    assert terminal.enter("especially") == "especially\nTurn 2: especially.\n\n> "


def test_only_the_commands_that_somebody_has_defined_reach_the_model(start, sim_harness, cli):
    commands = {".claude/commands/mine.md": "defined", ".gemini/commands/mine.toml": 'prompt = "defined"'}
    write_files(sim_harness.workspace, commands)
    terminal = start()
    assert "/clear, /compact, /exit" in terminal.enter("/help")
    assert "Unknown command: /bogus" in terminal.enter("/bogus now")
    assert "Turn 1: /etc/hosts is odd." in terminal.enter("/etc/hosts is odd")
    assert ("Unknown command" if cli == "codex" else "Turn 2") in terminal.enter("/mine")


def test_it_has_colour_unless_told_otherwise(start):
    assert ESCAPE in start(NO_COLOR="").banner
    assert ESCAPE not in start().banner


def test_an_answer_streams_and_escape_interrupts_it(start):
    terminal = start()
    terminal.press("work\r")
    terminal.until("Working")
    terminal.press(f"{ESCAPE}typed ahead\r")
    assert terminal.until(PROMPT) == "\nInterrupted.\n\n> "
    assert "typed ahead." in terminal.until(PROMPT)


@pytest.mark.parametrize(
    ("key", "ending", "is_made"), [("y", "Made.", True), ("n", "", False), (ESCAPE, "Interrupted.", False)]
)
def test_an_approval_is_given_refused_or_interrupted(start, sim_harness, cli, key, ending, is_made):
    terminal = start(*ASKING[cli])
    terminal.press("touch\r")
    assert "touch made" in terminal.until("[y/n] ")
    assert not (sim_harness.workspace / "made").exists()
    terminal.press(key)
    assert ending in terminal.until(PROMPT)
    assert "Turn" in terminal.enter("next")
    assert (sim_harness.workspace / "made").exists() == is_made


def test_the_commands_fire_their_hooks(start, sim_harness, cli):
    for event in {word.partition(":")[0] for word in FIRED[cli].split()}:
        sim_harness.add_hook(cli, event, "true")
    terminal = start()
    terminal.enter("one")
    assert "Compacted" in terminal.enter("/compact")
    assert "Cleared" in terminal.enter("/clear")
    assert "Turn 1: two." in terminal.enter("two")
    terminal.press("/exit\r")
    assert terminal.process.wait() == 0
    assert fired(sim_harness) == FIRED[cli].split()


@pytest.mark.parametrize("ending", ["signal", "hang-up"])
def test_it_ends_in_mid_turn_with_its_terminal_or_on_a_signal(start, sim_harness, cli, ending):
    sim_harness.add_hook(cli, "SessionEnd", "touch ended")
    terminal = start()
    terminal.press("work\r")
    terminal.until("Working")
    if ending == "signal":
        terminal.process.terminate()
    else:
        terminal.keys = os.close(terminal.keys)
    assert terminal.process.wait() == (128 + signal.SIGTERM if ending == "signal" else 0)
    assert (sim_harness.workspace / "ended").exists()
