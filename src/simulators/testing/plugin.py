"""The pytest plugin: `sim_provider`, `sim_harness` and the `scenario` marker. The rest loads when a test asks."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

if TYPE_CHECKING:
    from simulators.testing.harness import Harness
    from simulators.testing.provider import Provider
    from simulators.testing.suite import Suite

pytest_plugins = ["simulators.testing.real.plugin", "simulators.testing.record_once"]

_MARKER = "scenario(source, *, seed=None, allow_misses=False, strict=None, use_all=False, record=None)"
_SUITE: pytest.StashKey[Suite] = pytest.StashKey()
_PROVIDER: pytest.StashKey[Provider] = pytest.StashKey()
_JUDGED: pytest.StashKey[set[str]] = pytest.StashKey()
_WARNINGS: pytest.StashKey[list[str]] = pytest.StashKey()


class _Marked(NamedTuple):
    source: Any = "hello"
    seed: int | None = None
    allow_misses: bool = False
    strict: bool | None = None
    use_all: bool = False
    record: Any = None


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("sim_strict", "Fail a test in which the fake provider has a warning.", type="bool", default=False)
    parser.addini("sim_session", "Point the SDKs at the fake provider from the start.", type="bool", default=False)


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest may import the application, and so build its clients."""
    if early_config.getini("sim_session"):
        _suite(early_config)


def _suite(config: pytest.Config) -> Suite:
    if _SUITE not in config.stash:
        from simulators.testing.suite import Suite

        suite = config.stash[_SUITE] = Suite()
        config.add_cleanup(suite.server.close)
        if config.getini("sim_session"):
            config.add_cleanup(suite.point_environment().undo)
    return config.stash[_SUITE]


def pytest_configure(config: pytest.Config) -> None:
    # A plugin that a conftest names is too late for that hook.
    pytest_load_initial_conftests(config)
    config.addinivalue_line(
        "markers", f"{_MARKER}: what sim_provider and sim_harness play: a bundled name, a path, a dict or a lambda."
    )


def _marked(item: pytest.Item) -> _Marked:
    def read(source: Any = "hello", **options: Any) -> _Marked:
        beside_test = item.path.parent / source if isinstance(source, str | os.PathLike) else None
        is_path = beside_test and beside_test.suffix and beside_test.is_file()
        return _Marked(beside_test if is_path else source, **options)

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


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef: pytest.FixtureDef[object], request: Any) -> Generator[None, object, object]:
    """A module's fixture is set up before `sim_provider`, and may build a client. A session's may load real keys."""
    if fixturedef.scope in ("function", "session") or "sim_provider" not in request.fixturenames:
        return (yield)
    pointing = _suite(request.config).point_environment()
    request.addfinalizer(pointing.undo)
    try:
        return (yield)
    finally:
        pointing.undo_access()


@pytest.fixture
def sim_provider(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Provider]:
    """A fake provider of this test's own, which the SDKs find through the environment."""
    from simulators.scenario import ScenarioError
    from simulators.testing import record_once
    from simulators.testing.provider import ScopedProvider

    marked = _marked(request.node)
    if recording := record_once.plan(request.node, marked.source, marked.record):
        marked = marked._replace(source=recording.scenario)
    try:
        provider = ScopedProvider(_suite(request.config).server, marked.source, seed=marked.seed)
    except ScenarioError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    if recording:
        recording.begin(request.node, provider)
    _apply(provider._env_changes(), monkeypatch)
    provider._on_new_key.append(lambda: _apply(provider._env_changes(), monkeypatch))
    request.node.stash[_PROVIDER] = provider
    with provider:
        yield provider
    del request.node.stash[_PROVIDER]
    request.node.stash[_WARNINGS] = provider._warnings_before_reset + provider.warnings
    _judge(request.node, provider)


@pytest.fixture
def sim_harness(
    sim_provider: Provider, request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch
) -> Iterator[Harness]:
    """Fake claude, codex and gemini, first on PATH and talking to `sim_provider`."""
    from simulators.testing.real.plugin import harness_for

    with harness_for(request.node, sim_provider) as harness:
        _apply(harness._env_changes(), monkeypatch)
        yield harness


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    if provider := item.stash.get(_PROVIDER, None):
        _judge(item, provider)
        if _marked(item).use_all and (unused := provider.unused):
            pytest.fail("\n".join(["These replies were never played:", *unused]), pytrace=False)


def _new_complaints(item: pytest.Item, provider: Provider) -> list[str]:
    """The lines with which the test fails. Each is given once."""
    marked, judged = _marked(item), item.stash.setdefault(_JUDGED, set())
    strict = item.config.getini("sim_strict") if marked.strict is None else marked.strict
    lines = []
    for fails, heading, found in (
        (not marked.allow_misses, "The scenario could not answer:", provider._misses_before_reset + provider.misses),
        (strict, "The test is strict, and there are warnings:", provider._warnings_before_reset + provider.warnings),
    ):
        if fails and (new := [line for line in dict.fromkeys(found) if line not in judged]):
            judged.update(new)
            lines += [heading, *new]
    return lines


def _judge(item: pytest.Item, provider: Provider) -> None:
    """Clients swallow and retry a 400, so a miss has to fail the test by itself."""
    if complaints := _new_complaints(item, provider):
        pytest.fail("\n".join(complaints), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    provider = item.stash.get(_PROVIDER, None)
    if provider and report.when == "call":
        # A test that has failed by itself need not fail again for the same misses when it is torn down.
        _new_complaints(item, provider)
    if provider and report.failed:
        from simulators.testing.story import tell

        report.sections.append(("sim conversation", tell(provider.journal) or "No request reached the provider."))
    if report.when == "teardown" and (suite := item.config.stash.get(_SUITE, None)):
        # What a report holds travels with it from an xdist worker.
        vars(report)["sim_warnings"] = [*item.stash.get(_WARNINGS, ()), *suite.take_strays()]
    return report


def pytest_terminal_summary(terminalreporter: Any) -> None:
    tests: dict[str, dict[str, None]] = {}
    for report in (report for reports in terminalreporter.stats.values() for report in reports):
        for warning in getattr(report, "sim_warnings", ()):
            tests.setdefault(warning, {})[report.nodeid] = None
    if tests:
        from simulators.testing.story import printable

        terminalreporter.section("sim warnings", yellow=True)
        for warning, (first, *others) in sorted((warning, sorted(where)) for warning, where in tests.items()):
            terminalreporter.line(f"{first} and {len(others)} more" if others else first)
            terminalreporter.line(f"  {printable(warning)}")
