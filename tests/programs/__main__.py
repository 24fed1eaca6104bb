"""`make programs`: other people's programs, unpatched, on the fakes and then on the real CLIs."""

import subprocess
import sys
import tempfile
from pathlib import Path

from support import real

QUIET = {"DO_NOT_TRACK": "1", "OTEL_SDK_DISABLED": "true", "NO_UPDATE_NOTIFIER": "1", "NO_BROWSER": "1"}


def passes(*options):
    files = sorted(Path(__file__).parent.glob("with_*.py"))
    with tempfile.TemporaryDirectory() as home:
        command, env = real.sealed_pytest(Path(home), *files, *options, *sys.argv[1:], **QUIET)
        return subprocess.run(command, env=env).returncode == 0


sys.exit(real.obstacle(real.BIN / "claude") or not all([passes(), passes("--sim-real")]))
