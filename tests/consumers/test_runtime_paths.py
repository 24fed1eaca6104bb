"""The table in docs/runtime-paths.md names scenarios and tests that exist."""

import re
from pathlib import Path

import pytest

from simulators.scenario import library

TESTS = Path(__file__).parent.parent
[TABLE] = [
    part for part in (TESTS.parent / "docs" / "runtime-paths.md").read_text().split("\n\n") if "| Path |" in part
]
ROWS = [[cell.strip() for cell in line.split("|")[1:-1]] for line in TABLE.splitlines()[2:]]


@pytest.mark.parametrize(("path", "scenarios", "coverage", "client", "test"), ROWS, ids=[row[0] for row in ROWS])
def test_a_row(path, scenarios, coverage, client, test):
    if coverage == "Not covered":
        assert scenarios == client == test == ""
        return
    assert coverage in ("End to end", "Components")
    file, _, function = test.strip("`").partition("::")
    source = (TESTS / file).read_text()
    assert re.search(rf"(?m)^(async )?def {function}\(", source)
    for name in [] if scenarios == "*inline*" else scenarios.replace("`", "").split(", "):
        assert name in library.names()
        assert f'"{name}"' in source
