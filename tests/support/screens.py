"""For the tests of the real screens, which are written so that they also pass on the real CLIs."""

import re
import time

from support import real


def enter(terminal, text):
    terminal.send(text)
    terminal.press("enter")


def eventually(read, expected):
    """For a state that no event tells of."""
    deadline = time.monotonic() + 90
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == expected, f"{found!r} never became {expected!r}"


def in_order(*markers):
    """A regex for a screen that has these, each on a later row than the one before."""
    return re.compile(r"(?s:.*?)\n.*?".join(f"(?:{marker})" for marker in markers), re.MULTILINE)


def pass_on_the_real_cli(cli, file, chosen, home):
    """Runs a file's tests under `--sim-real`, where a skip is a failure. The caller is named `test_the_real_cli_*`."""
    real.require(real.BIN / cli)
    chosen = f"({chosen}) and not test_the_real_cli_"
    command, env = real.sealed_pytest(home, file, "--sim-real", "-k", chosen, "-m", "")
    real.succeed(command, env=env)
