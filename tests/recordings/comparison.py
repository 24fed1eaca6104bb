"""Compares two results in the stored form, which keeps more than is compared so that it is worth reading."""

import copy
import difflib
import json

from .masks.common import numbered
from .values import kind

_LONGEST_DIFF, _LONGEST_LINE = 60, 400


def differences(case, expected, actual, labels=("recorded", "this run")):
    """The lines of a unified diff; none when the two are the same."""
    # As text, because Python takes 1, 1.0 and true for equal.
    left, right = (_as_lines(comparable_form(case, stored)) for stored in (expected, actual))
    return list(difflib.unified_diff(left, right, *labels, lineterm="", n=4))


def abridged(diff):
    lines = [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..." for line in diff[:_LONGEST_DIFF]]
    if len(diff) > _LONGEST_DIFF:
        lines.append(f"... and {len(diff) - _LONGEST_DIFF} more lines")
    return "\n".join(lines)


def comparable_form(case, stored):
    mask, spec = case.cli.mask, case.spec
    form = mask.settled(copy.deepcopy(stored), spec)
    for run in form["runs"]:
        stderr = json.dumps(run.pop("stderr"), ensure_ascii=False)
        run["stderr_has"] = [wanted for wanted in spec.get("stderr_has", []) if wanted in stderr]
    form = _loosened(form, mask.LOOSE_KEYS.union(spec.get("loose", [])))
    # Ids were numbered in the order of the output, which has since been sorted and thinned.
    return json.loads(numbered(json.dumps(form, sort_keys=True), r"<uuid:\d+>", "<uuid:{number}>"))


def _loosened(value, keys):
    if isinstance(value, dict):
        return {key: kind(item) if key in keys else _loosened(item, keys) for key, item in value.items()}
    if isinstance(value, list):
        return [_loosened(item, keys) for item in value]
    return value


def _as_lines(form):
    return json.dumps(form, indent=1, sort_keys=True, ensure_ascii=False).split("\n")
