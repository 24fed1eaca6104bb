"""What pytest reports for setting the fixtures up and tearing them down. The tests are in this file too."""

import contextlib
import io
import statistics
from collections import Counter, defaultdict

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
        self.seconds = defaultdict(Counter)

    def pytest_runtest_logreport(self, report):
        if report.when != "call":
            test, _, repeat = report.head_line.partition("[")
            self.seconds[test][repeat] += report.duration


def set_up_ms():
    """For each test above, in their order."""
    stopwatch = _Stopwatch()
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = pytest.main([__file__, "-p", "no:cacheprovider"], plugins=[stopwatch])
    if status:
        raise RuntimeError(output.getvalue())
    return [1000 * statistics.median(runs.values()) for runs in stopwatch.seconds.values()]
