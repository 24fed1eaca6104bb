"""What a sweep found, as data and as a table."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from simulators.conversation import JsonObject
from simulators.sweep.options import KINDS, Fault
from simulators.sweep.plan import PLACES, Place
from simulators.sweep.verdicts import UNSAFE, VERDICTS, Verdict

_COLUMNS = 8
_WIDTH = 12


@dataclass(frozen=True, repr=False)
class Case:
    name: str
    request: int
    fault: Fault
    place: Place
    verdict: Verdict
    detail: str
    """What the code did, in words."""
    scenario: str
    """The lines that reproduce it, to be added to the scenario."""
    result: object = field(compare=False)
    error: BaseException | None = field(compare=False)

    def __repr__(self) -> str:
        return f"<{self.name} {self.verdict}>"

    @property
    def is_unsafe(self) -> bool:
        return self.verdict in UNSAFE

    def as_json(self) -> JsonObject:
        return {key: value for key, value in vars(self).items() if key not in ("result", "error")}


class Report(str):
    """It is its own text, because pytest shows only a string whole in `assert not report.unsafe, report`."""

    result: object
    """What the code gives with no fault."""
    cases: list[Case]
    unsafe: list[Case]
    cut: int
    """How many cases `max_cases` left out."""
    notes: list[str]

    @classmethod
    def of(cls, result: object, baseline: str, cases: list[Case], cut: int, notes: list[str]) -> Self:
        """`baseline` tells of the run with no fault."""
        unsafe = [case for case in cases if case.is_unsafe]
        parts = [_summary(cases, cut), baseline, *_tables(cases), *map(_finding, unsafe), *notes]
        report = cls("\n\n".join(parts))
        report.result, report.cases, report.unsafe, report.cut, report.notes = result, cases, unsafe, cut, notes
        return report


def _summary(cases: Sequence[Case], cut: int) -> str:
    counts = Counter(case.verdict for case in cases)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    unsafe = sum(counts[verdict] for verdict in UNSAFE)
    left_out = f" {cut} more did not run: raise `max_cases`, or narrow `faults`." if cut else ""
    return f"Unsafe in {unsafe} of {len(cases)} {'case' if len(cases) == 1 else 'cases'}: {tally}.{left_out}"


def _tables(cases: Sequence[Case]) -> Iterator[str]:
    requests = sorted({case.request for case in cases})
    for first in range(0, len(requests), _COLUMNS):
        columns = requests[first : first + _COLUMNS]
        rows: dict[tuple[Fault, Place], dict[int, str]] = {}
        for case in sorted(cases, key=_row_order):
            if case.request in columns:
                cell = case.verdict.upper() if case.is_unsafe else case.verdict
                rows.setdefault((case.fault, case.place), {})[case.request] = cell
        lines = [("fault", "place", *(f"request {number}" for number in columns))]
        lines += [(str(row[0]), row[1], *(cells.get(n, "-") for n in columns)) for row, cells in rows.items()]
        yield "\n".join("".join(cell.ljust(_WIDTH) for cell in line).rstrip() for line in lines)


def _row_order(case: Case) -> tuple[bool, int, int]:
    fault = case.fault
    return isinstance(fault, str), KINDS.index(fault) if isinstance(fault, str) else fault, PLACES.index(case.place)


def _finding(case: Case) -> str:
    return f"{case.name} {case.verdict}: it {case.detail}\n{textwrap.indent(case.scenario.rstrip(), '  ')}"
