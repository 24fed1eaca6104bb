"""The option, and the skip of a test that turns out to need a fake."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from simulators.testing.harness import Harness
    from simulators.testing.provider import Provider
    from simulators.testing.real.harness import RealHarness

_HARNESS: pytest.StashKey[RealHarness] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--sim-real",
        action="store_true",
        help="Run the real claude, codex and gemini on PATH in sim_harness. Calls with `execute: true` really run.",
    )


def pytest_sessionstart(session: pytest.Session) -> None:
    if session.config.getoption("sim_real"):
        from simulators.harness import NAMES
        from simulators.testing.real.harness import find_real

        if not any(map(find_real, NAMES)):
            raise pytest.UsageError(f"--sim-real: none of the real {', '.join(NAMES)} is on PATH")


def harness_for(item: pytest.Item, provider: Provider) -> Harness:
    if item.config.getoption("sim_real"):
        from simulators.testing.real.harness import RealHarness

        item.stash[_HARNESS] = RealHarness(provider)
        return item.stash[_HARNESS]
    from simulators.testing.harness import Harness

    return Harness(provider)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """The test's own code may have started the CLI. Neither a pass nor a failure counts after a withheld answer."""
    __tracebackhide__ = True
    if (harness := item.stash.get(_HARNESS, None)) is None:
        return (yield)
    try:
        yield
    except (Exception, pytest.fail.Exception):
        harness.skip_if_hindered()
        raise
    harness.skip_if_hindered()
    return None


def pytest_runtest_teardown(item: pytest.Item) -> None:
    if _HARNESS in item.stash:
        del item.stash[_HARNESS]
