"""For the tests of the real screens, which are written so that they also pass on the real CLIs."""

import re
import sys

from support import real
from support.fakes import bare_environment


def enter(terminal, text):
    terminal.send(text)
    terminal.press("enter")


def in_order(*markers):
    """A regex for a screen that has these, each on a later row than the one before."""
    return re.compile(r"(?s:.*?)\n.*?".join(f"(?:{marker})" for marker in markers), re.MULTILINE)


def pass_on_the_real_cli(cli, file, chosen, home):
    """Runs a file's tests under `--sim-real`, where a skip is a failure. The caller is named `test_the_real_cli_*`."""
    real.require(real.BIN / cli)
    chosen = f"({chosen}) and not test_the_real_cli_"
    options = ["--sim-real", "-k", chosen, "-m", "", "-p", "no:cacheprovider", "--basetemp", home / "temp"]
    env = bare_environment(home, real.BIN) | {"CI": "1", "LANG": "C.UTF-8"}
    real.succeed(real.sealed([sys.executable, "-m", "pytest", file, *options]), env=env)
