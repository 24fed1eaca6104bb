"""Runs cases twice against the real CLIs, with loopback as the only network, and records what changed."""

import argparse
import os
import sys

from .cases import Case, case_names
from support import real


def main():
    parser = argparse.ArgumentParser(prog="python -m recordings", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="GLOB", help="such as 'claude/hook-*'")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if anything changed")
    arguments = parser.parse_args()

    for pattern in arguments.patterns:
        if not case_names(pattern):
            parser.error(f"no case matches {pattern}")
    names = sorted({name for pattern in arguments.patterns for name in case_names(pattern)})
    for name in names:
        if obstacle := real.obstacle(real.BIN / Case(name).cli.name):
            sys.exit(obstacle)

    # The scripted model has to share the CLI's namespace, so the whole recorder moves there.
    call = f"record_all({names!r}, write={not arguments.check})"
    command = real.sealed(
        [sys.executable, "-c", f"from recordings.recorder import record_all; raise SystemExit({call})"]
    )
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
