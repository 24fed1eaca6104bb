"""What pytest reports for setting the fixtures up and tearing them down. The tests are in this file too."""

import contextlib
import io
import statistics
from collections import Counter

import pytest

pytestmark = pytest.mark.parametrize("repeat", range(200))


def test_provider(sim_provider, repeat):
    pass


@pytest.mark.scenario({"steps": [{"call": {"name": "weather", "args": {"city": "Oslo"}}}, {"say": "{{ result }}"}]})
def test_inline_scenario(sim_provider, repeat):
    pass


def test_harness(sim_harness, repeat):
    pass


class _Stopwatch:
    def __init__(self):
        self.seconds = Counter()

    def pytest_runtest_logreport(self, report):
        if report.when != "call":
            self.seconds[report.nodeid] += report.duration


def set_up_ms(test):
    stopwatch = _Stopwatch()
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = pytest.main([f"{__file__}::{test}", "-p", "no:cacheprovider"], plugins=[stopwatch])
    if status:
        raise RuntimeError(output.getvalue())
    return 1000 * statistics.median(stopwatch.seconds.values())
