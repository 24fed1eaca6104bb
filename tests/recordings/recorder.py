"""Records cases from the real CLIs. `python -m recordings` is the way in, because it seals the network first."""

import shutil
from pathlib import Path

from .cases import Case
from .comparison import differences
from .runner import run_case
from .stage import SYSTEM_PATH
from support import real


def record_all(names, write):
    """Prints the verdict on each case, and returns the exit status."""
    folders, verdicts = [real.BIN, *_node_folders()], set()
    for name in names:
        case = Case(name)
        verdict, diff = record(case, run_case(case, *folders), run_case(case, *folders), write)
        print(f"{verdict:8} {name}", *diff, sep="\n", flush=True)
        verdicts.add(verdict)
    acceptable = {"same", "new", "changed"} if write else {"same"}
    return 0 if verdicts <= acceptable else 1


def record(case, first, second, write):
    """The verdict on two runs of a case, and the diff behind it."""
    if diff := differences(case, first, second, ("first run", "second run")):
        return "unstable", diff
    if not case.recording_path.exists():
        verdict = "new"
    elif diff := differences(case, case.read_recording(), first):
        verdict = "changed"
    else:
        return "same", []  # Not written: new timings would bury the real changes in `git diff`.
    if write:
        case.write_recording(first)
    return verdict, diff


def _node_folders():
    """codex and gemini start through `env node`, and a version manager keeps Node outside the system's folders."""
    node = shutil.which("node")
    return [Path(node).parent] if node and str(Path(node).parent) not in SYSTEM_PATH else []
