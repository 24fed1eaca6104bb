"""Deterministic test doubles for model APIs and coding-agent CLIs.

These four names and `simulators.testing.conformance` are the whole public Python interface. Each is imported when it
is first used, because the fake CLIs and the pytest plugin pass through here and must start quickly.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simulators.provider.app import create_app
    from simulators.scenario import ScenarioError
    from simulators.testing.harness import Harness
    from simulators.testing.provider import Provider

__all__ = ["Harness", "Provider", "ScenarioError", "create_app"]

_HOMES = {
    "Harness": "testing.harness",
    "Provider": "testing.provider",
    "ScenarioError": "scenario",
    "create_app": "provider.app",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(__import__(f"{__name__}.{_HOMES[name]}", fromlist=[name]), name)
