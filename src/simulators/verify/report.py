"""A verification for a reader: progress while it runs, and then the findings."""

import contextlib
from collections.abc import Iterator, Sequence

from rich import progress
from rich.console import Console
from rich.text import Text

from simulators.testing.story import printable, quote
from simulators.verify.comparing.differences import as_lines
from simulators.verify.outcome import SIDES, Finding, Outcome
from simulators.verify.verifier import Progress

_STYLES = {"same": "green", "different": "red", "failed": "red", "broken": "red"}
_NOUNS = {"events": "event", "hooks": "hook payload", "files": "file"}


@contextlib.contextmanager
def progress_bars(clis: Sequence[str], prompts: int) -> Iterator[Progress]:
    """On stderr, and only when that is a terminal."""
    console = Console(stderr=True)
    columns = (progress.SpinnerColumn(), "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=console, transient=True, disable=not console.file.isatty()
    ) as bars:
        tasks = {cli: bars.add_task(cli, total=prompts) for cli in clis}
        yield lambda cli, done: bars.update(tasks[cli], completed=done)


def show(scenario: str, is_sealed: bool, findings: Sequence[Finding], verdict: str) -> None:
    console = Console(soft_wrap=True)
    network = (
        "in a network namespace with loopback alone"
        if is_sealed
        else "with telemetry off but NOT cut off from the network: `unshare` cannot make a namespace here"
    )
    console.print(Text(f"Scenario {printable(scenario)}, {network}."))
    for finding in findings:
        console.print("", *_finding(finding), sep="\n")
    console.print("", Text(_conclusion(findings, verdict), f"bold {_STYLES.get(verdict, 'yellow')}"), sep="\n")


def _finding(finding: Finding) -> Iterator[Text]:
    real = f"real {finding.real_version} ({finding.program}), " if finding.program else ""
    yield Text.assemble((finding.cli, "bold"), printable(f": {real}fake {finding.fake_version}"))
    if finding.reason:
        yield _labelled(finding.state, finding.reason)
    for outcome in finding.outcomes:
        yield from _outcome(outcome)


def _outcome(outcome: Outcome) -> Iterator[Text]:
    counts = ", ".join(_counted(number, _NOUNS[part]) for part, number in outcome.compared.items())
    remarks = filter(None, (counts and f"{counts} and the exit status", outcome.reason))
    yield _labelled(outcome.verdict, f"{quote(outcome.prompt)}: {'; '.join(remarks)}")
    for line in as_lines(outcome.differences, SIDES):
        yield Text(f"    {printable(line)}", "" if line.startswith(" ") else "cyan")


def _labelled(label: str, text: str) -> Text:
    return Text.assemble("  ", (f"{label:<10}", _STYLES.get(label, "yellow")), printable(text))


def _conclusion(findings: Sequence[Finding], verdict: str) -> str:
    verdicts = [outcome.verdict for finding in findings for outcome in finding.outcomes]
    compared = verdicts.count("same") + verdicts.count("different")
    runs = _counted(compared, "run")
    if verdict == "different":
        return f"The fake differs in {verdicts.count('different')} of {runs}."
    if verdict == "same":
        return f"No difference in {runs}."
    return (
        f"Incomplete: no difference in {runs}, but not all could be compared." if compared else "Nothing was compared."
    )


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
