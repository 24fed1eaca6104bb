"""One prompt through the fake and through the real CLI, and the verdict.

As a program it takes a `Task` on stdin and prints the `Outcome`. The provider has to share the CLI's network
namespace, so it is this whole process that gets sealed.
"""

import contextlib
import json
import signal
import sys
import tempfile
from collections.abc import Sequence

from simulators.conversation import Json, JsonObject
from simulators.harness import shims
from simulators.testing import signals
from simulators.verify.comparing import differences, masking
from simulators.verify.comparing.values import STILL_RUNNING
from simulators.verify.outcome import SIDES, Outcome, Task
from simulators.verify.running.cli_run import CliRun, run_cli

# A fake lets parallel calls end in their order. A real CLI does not always, so the fake has to equal one of its runs.
_RERUNS_OF_A_RACE = 7


def judge(real_program: str, task: Task, noted: Sequence[int]) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        [fake_program] = shims.write(folder, [task.cli], {})
        fake = run_cli(fake_program, task, noted)
    if fake.referee.obstacle:
        return Outcome(task.prompt, "skipped", fake.referee.obstacle)
    outcome = _against(run_cli(real_program, task, noted), fake, task)
    for _ in range(_RERUNS_OF_A_RACE if fake.referee.had_parallel_calls else 0):
        if outcome.verdict == "different":
            again = _against(run_cli(real_program, task, noted), fake, task)
            outcome = min(outcome, again, key=lambda each: (not each.compared, len(each.differences)))
    return outcome


def _against(real: CliRun, fake: CliRun, task: Task) -> Outcome:
    if reason := _why_no_witness(real, task):
        return Outcome(task.prompt, "failed", reason)
    if real.referee.miss and fake.referee.miss:
        return Outcome(task.prompt, "skipped", real.referee.miss)
    return _compared(real, fake, task)


def _why_no_witness(real: CliRun, task: Task) -> str:
    if real.referee.met_a_fake:
        return f"the {task.cli} on PATH starts one of our fakes"
    if real.output["exit"] == STILL_RUNNING:
        return f"the real {task.cli} was still running after {task.timeout:g} s (see --timeout)"
    if not real.referee.answers:
        said = (real.output["stderr"] or real.output["stdout"] or ["nothing"])[-1]
        return f"the real {task.cli} exited with {real.output['exit']} before the scenario was asked. It said: {said}"
    return ""


def _compared(real: CliRun, fake: CliRun, task: Task) -> Outcome:
    spec = {"racing_calls": True}
    wanted, got = (_parts(masking.comparable_form(task.cli, side.stored, spec)) for side in (real, fake))
    found = differences.between(wanted, got, SIDES)
    steps = real.referee.stopped_after
    note = f"the turn was ended after {steps} steps" if steps else ""
    counts = {part: len(wanted[part]) for part in ("events", "hooks", "files")}
    return Outcome(task.prompt, "different" if found else "same", note, counts, found)


def _parts(form: JsonObject) -> dict[str, Json]:
    [run], [transcripts] = form["runs"], form["files"].values()
    files = [*form["workspace"], *({"transcript": entries} for entries in transcripts)]
    events = [*run["stdout"], *({"stderr": error} for error in run.get("stderr_json", []))]
    return {"events": events, "hooks": [call["payload"] for call in form["hooks"]], "files": files, "exit": run["exit"]}


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # It is how the verifier ends a trial, so it may not stay ignored.
    with signals.noted() as noted, contextlib.suppress(KeyboardInterrupt):
        print(json.dumps(judge(sys.argv[1], Task(*json.load(sys.stdin)), noted)))
