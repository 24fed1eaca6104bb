"""Records cases from the real CLIs. `python -m recordings` is the way in, because it seals the network first."""

from simulators.verify.running.stage import node_folders

from .cases import Case
from .runner import run_case
from support import real


def record_all(names, write):
    """Prints the verdict on each case, and returns the exit status."""
    folders, verdicts = [real.BIN, *node_folders()], set()
    for name in names:
        case = Case(name)
        verdict, diff = record(case, run_case(case, *folders), run_case(case, *folders), write)
        print(f"{verdict:8} {name}", *diff, sep="\n", flush=True)
        verdicts.add(verdict)
    acceptable = {"same", "new", "changed"} if write else {"same"}
    return 0 if verdicts <= acceptable else 1


def record(case, first, second, write):
    """The verdict on two runs of a case, and the diff behind it."""
    if diff := case.differences(first, second, ("first run", "second run")):
        return "unstable", diff
    if not case.recording_path.exists():
        verdict = "new"
    elif diff := case.differences(case.read_recording(), first):
        verdict = "changed"
    else:
        return "same", []  # Not written: new timings would bury the real changes in `git diff`.
    if write:
        case.write_recording(first)
    return verdict, diff
