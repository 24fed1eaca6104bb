"""The pytest plugin: `sim_provider`, `sim_harness` and the `scenario` marker. The rest loads when a test asks."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from simulators.provider.server import Server
    from simulators.testing.harness import Harness
    from simulators.testing.provider import Provider

_MARKER = "scenario(source, *, seed=None, allow_misses=False)"
_PROVIDER: pytest.StashKey[Provider] = pytest.StashKey()
_SEEN_MISSES: pytest.StashKey[set[str]] = pytest.StashKey()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"{_MARKER}: what sim_provider and sim_harness play: a bundled name, a path or a dict."
    )


def _marked(item: pytest.Item) -> tuple[Any, int | None, bool]:
    def read(
        source: Any = "hello", *, seed: int | None = None, allow_misses: bool = False
    ) -> tuple[Any, int | None, bool]:
        beside_test = item.path.parent / source if isinstance(source, str | os.PathLike) else None
        is_path = beside_test and beside_test.suffix and beside_test.is_file()
        return beside_test if is_path else source, seed, allow_misses

    marker = item.get_closest_marker("scenario")
    try:
        return read(*marker.args, **marker.kwargs) if marker else read()
    except TypeError as error:
        problem = str(error).partition("() ")[2]
        raise pytest.fail.Exception(f"The marker {_MARKER} {problem}", pytrace=False) from None


def _apply(changes: Mapping[str, str | None], monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in changes.items():
        if value is None:
            monkeypatch.delenv(name, raising=False)
        else:
            monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def _sim_server() -> Iterator[Server]:
    from simulators import scenario
    from simulators.provider.server import Server

    server = Server(scenario.load("hello"))
    yield server
    server.close()


@pytest.fixture
def sim_provider(
    _sim_server: Server, request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch
) -> Iterator[Provider]:
    """A fake provider of this test's own, which the SDKs find through the environment."""
    from simulators.scenario import ScenarioError
    from simulators.testing.provider import ScopedProvider

    source, seed, _ = _marked(request.node)
    try:
        provider = ScopedProvider(_sim_server, source, seed=seed)
    except ScenarioError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    _apply(provider._env_changes(), monkeypatch)
    provider._on_new_key.append(lambda: _apply(provider._env_changes(), monkeypatch))
    request.node.stash[_PROVIDER] = provider
    with provider:
        yield provider
    del request.node.stash[_PROVIDER]
    _fail_on_new_misses(request.node, provider)


@pytest.fixture
def sim_harness(sim_provider: Provider, monkeypatch: pytest.MonkeyPatch) -> Iterator[Harness]:
    """Fake claude, codex and gemini, first on PATH and talking to `sim_provider`."""
    from simulators.testing.harness import Harness

    with Harness(sim_provider) as harness:
        _apply(harness._env_changes(), monkeypatch)
        yield harness


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    if provider := item.stash.get(_PROVIDER, None):
        _fail_on_new_misses(item, provider)


def _new_misses(item: pytest.Item, provider: Provider) -> list[str]:
    seen = item.stash.setdefault(_SEEN_MISSES, set())
    new = [miss for miss in dict.fromkeys([*provider._misses_before_reset, *provider.misses]) if miss not in seen]
    seen.update(new)
    return new


def _fail_on_new_misses(item: pytest.Item, provider: Provider) -> None:
    """Clients swallow and retry a 400, so a miss has to fail the test by itself."""
    if (misses := _new_misses(item, provider)) and not _marked(item)[2]:
        pytest.fail("\n".join(["The scenario could not answer:", *misses]), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    provider = item.stash.get(_PROVIDER, None)
    if provider and report.when == "call":
        # A test that has failed by itself need not fail again for the same misses when it is torn down.
        _new_misses(item, provider)
    if provider and report.failed:
        from simulators.testing.story import tell

        report.sections.append(("sim conversation", tell(provider.journal) or "No request reached the provider."))
    return report
