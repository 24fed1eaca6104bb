"""What the real screens share: the choice, the terminal's state, odd sizes and texts, and `Harness.terminal`."""

import os
import pty
import random
import signal
import subprocess
import sys
import termios

import pyte
import pytest

from simulators import Harness
from simulators.harness.services.terminal.real.keys import Decoder
from simulators.harness.services.terminal.real.lines import line
from simulators.harness.services.terminal.real.painter import Painter
from simulators.testing.terminal import Terminal

from support.screens import enter, in_order

IDLE = "for shortcuts"


@pytest.mark.parametrize(
    ("flags", "variable", "harness", "shown"),
    [
        pytest.param([], None, {}, "^>$", marks=pytest.mark.slow),
        pytest.param([], None, {"screen": "real"}, IDLE, marks=pytest.mark.slow),
        pytest.param([], "plain", {"screen": "real"}, "^>$", marks=pytest.mark.slow),
        (["--screen", "real"], "plain", {}, IDLE),
        ([], "fancy", {}, "sim: SIM_SCREEN must be plain or real, and not 'fancy'"),
    ],
)
def test_the_flag_comes_before_the_variable_and_that_before_the_scenario(
    sim_harness, tmp_path, flags, variable, harness, shown
):
    (tmp_path / "s.yaml").write_text(f"say: OK\nharness: {harness}")
    command = [sys.executable, "-m", "simulators", "run", "--scenario", tmp_path / "s.yaml", *flags, "--", "claude"]
    terminal = Terminal(lambda **how: sim_harness._spawn(command, {"SIM_SCREEN": variable}, **how), (80, 24))
    try:
        terminal.expect(shown)
    finally:
        terminal.close()


@pytest.mark.parametrize("ending", ["keys", "signal", "fault"])
def test_the_terminal_is_given_back(sim_harness, ending):
    faults = [{"exit": 3, "after": "reply"}] if ending == "fault" else []
    sim_harness.load({"say": "OK", "harness": {"faults": faults}})
    terminal = sim_harness.terminal("claude")
    terminal.expect(IDLE)
    with open(f"/proc/{terminal.process.pid}/cmdline") as name:
        assert name.read().startswith("claude ")
    if ending == "signal":
        terminal.process.terminate()
    else:
        enter(terminal, "/exit" if ending == "keys" else "hi")
    assert terminal.wait() == {"keys": 0, "signal": 128 + signal.SIGTERM, "fault": 3}[ending]
    ends = pty.openpty()
    assert termios.tcgetattr(terminal._device) == termios.tcgetattr(ends[1])
    list(map(os.close, ends))
    assert (IDLE in terminal.screen, terminal.title, terminal._emulator.cursor.hidden) == (False, "", False)


def test_a_terminal_that_closes_ends_the_session_and_a_harness_ends_a_fake_that_has_taken_its_name():
    with Harness() as harness:
        started = []
        for _ in range(2):
            keys, device = pty.openpty()
            ends = dict.fromkeys(("stdin", "stdout", "stderr"), device)
            started.append((keys, subprocess.Popen([harness.path("claude")], env={"SIM_SCREEN": "real"}, **ends)))
            os.close(device)
            shown = b""
            while IDLE.encode() not in shown:
                shown += os.read(keys, 1 << 16)
        (closed, abandoned), (kept, stray) = started
        os.close(closed)
        assert abandoned.wait(60) == 0
    assert stray.wait(60) in (128 + signal.SIGTERM, -signal.SIGKILL)
    os.close(kept)


def test_wide_text_escapes_and_new_sizes_leave_the_screen_whole(sim_harness):
    sim_harness.load({"say": "日本語" * 9 + " \x1b[2J\x1b]0;stolen\x07\x1b[31mred\x08 **end**"})
    terminal = sim_harness.terminal("claude", size=(30, 20))
    terminal.expect("manual mode")
    enter(terminal, "héllo 世界")
    terminal.expect(in_order("héllo 世界$", "^● .{14}$", "^  .{13}$", r"^  red\\x08 end$", "^✻", "^─{30}$", "^─{30}$"))
    assert terminal.title == "✳ Claude Code"
    for width, height in ((3, 2), (100, 30)):
        terminal.resize((width, height))
        terminal.expect(f"^─{{{width}}}$")
    terminal.expect(in_order("Simulated", r"^● (日本語){9} red\\x08 end$", "^─{100}$", IDLE))
    assert len(terminal.screen.splitlines()) == 30


def test_a_failed_wait_shows_the_screen_and_a_bad_key_the_good_ones(sim_harness):
    terminal = sim_harness.terminal("claude")
    terminal.expect(IDLE)
    with pytest.raises(AssertionError, match=r"(?s)0.1 s have passed.*'never'.*Simulated by agent-simulators"):
        terminal.expect("never", timeout=0.1)
    with pytest.raises(ValueError, match=r"no key 'entr'.*enter, escape"):
        terminal.press("entr")
    terminal.process.kill()
    with pytest.raises(AssertionError, match="the CLI exited with -9"):
        terminal.expect("never")


@pytest.mark.parametrize("is_fullscreen", [False, True])
def test_any_frame_follows_any_other_and_the_same_one_writes_nothing(is_fullscreen):
    chance, (width, height) = random.Random(1), (12, 6)
    screen, painter, rows = pyte.Screen(width, height), Painter(has_colour=True, shows_cursor=False), []
    for _ in range(300):
        rows = rows[: chance.randint(max(len(rows) - 8, 0), len(rows))]
        rows += ["x" * chance.randint(1, 15) for _ in range(chance.randint(0, 8))]
        frame = ([line((row, "bold")) for row in rows], [line("prompt")], (width, height), is_fullscreen)
        pyte.Stream(screen).feed(painter.paint(*frame))
        shown = [row.rstrip() for row in screen.display if row.strip()]
        assert shown == [*(row[:width] for row in rows), "prompt"][-len(shown) :]
        assert not is_fullscreen or len(shown) == min(len(rows) + 1, height)
        assert painter.paint(*frame) == ""


@pytest.mark.parametrize(
    ("reads", "keys"),
    [
        ([b"\xc3", b"\xa9\x1b", b"[A"], ["é", "up"]),
        ([b"\x1b", b""], ["escape"]),
        ([b"\x1b[I\x1b[?62;4c\x1b[Z\x1b\r"], ["s-tab", "m-c-m"]),
        ([b"\x1b[200~a\r", b"b\x1b[201~\r"], ["a\nb", "c-m"]),
        ([b"ab\r"], ["a", "b", "c-m"]),
        ([b"abc\r"], ["a", "b", "c", "\n"]),
        ([b"abc", b"\r"], ["a", "b", "c", "\n"]),
        ([b"x" * 70 + b"\r"], ["x" * 70 + "\n"]),
        ([b"abc", b"", b"\r"], ["a", "b", "c", "c-m"]),
    ],
)
def test_bytes_become_keys(reads, keys):
    decoder = Decoder(burst_seconds=1.5, shortest_burst=3)
    assert [key.text or key.name for now, data in enumerate(reads) for key in decoder.keys(data, now)] == keys
