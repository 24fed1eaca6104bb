"""A pytest plugin for `scenario(FILE, record=URL)`: with `--sim-record`, a missing file is recorded through URL.

A test's traffic travels in its report, so that a file is written once, from all the tests and workers that share it.
"""

from __future__ import annotations

import json
import os
import sys
from collections import defaultdict
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import pytest

if TYPE_CHECKING:
    from simulators.provider.scopes.scope import Scope
    from simulators.testing.provider import Provider

_KEYS_BY_WIRE = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai-chat": "OPENAI_API_KEY",
    "openai-responses": "OPENAI_API_KEY",
    **dict.fromkeys(("google", "google-interactions"), "GOOGLE_API_KEY GEMINI_API_KEY"),
    "ollama": "OLLAMA_API_KEY",
    "azure-foundry": "AZURE_OPENAI_API_KEY ANTHROPIC_FOUNDRY_API_KEY",
    "bedrock-converse": "AWS_BEARER_TOKEN_BEDROCK",
}
# These speak another vendor's wire, and are not to get that vendor's key.
_KEYS_BY_HOST = {
    "api.cerebras.ai": "CEREBRAS_API_KEY",
    "api.deepseek.com": "DEEPSEEK_API_KEY",
    "api.fireworks.ai": "FIREWORKS_API_KEY",
    "api.groq.com": "GROQ_API_KEY",
    "api.mistral.ai": "MISTRAL_API_KEY",
    "api.together.xyz": "TOGETHER_API_KEY",
    "api.x.ai": "XAI_API_KEY",
    "generativelanguage.googleapis.com": _KEYS_BY_WIRE["google"],
    "api.anthropic.com": _KEYS_BY_WIRE["anthropic"],
    "openrouter.ai": "OPENROUTER_API_KEY",
}
_FIRST_ENVIRONMENT: pytest.StashKey[dict[str, str]] = pytest.StashKey()
_TAKE: pytest.StashKey[tuple[Path, Scope]] = pytest.StashKey()


class Recording(NamedTuple):
    """What a test does in place of playing its missing file."""

    file: Path
    url: str
    keys: dict[str, str]
    """The upstream's, by wire."""

    @property
    def scenario(self) -> dict[str, Any]:
        # Only the upstream can judge a request, since the signatures in it are its own.
        return {"provider": {"upstream": self.url, "validate": False}}

    def begin(self, item: pytest.Item, provider: Provider) -> None:
        provider._scope.upstream_keys = self.keys
        item.stash[_TAKE] = self.file, provider._scope


def plan(item: pytest.Item, source: object, record: object) -> Recording | None:
    """None when there is nothing to record. `record` is a URL, or `{url, api_key_env}`."""
    if record is None:
        return None
    upstream: Mapping[str, Any] = record if isinstance(record, Mapping) else {"url": record}
    url, variable = upstream.get("url"), upstream.get("api_key_env")
    if not isinstance(url, str) or upstream.keys() - {"url", "api_key_env"}:
        pytest.fail("`record` is a URL, or a dict of `url` and `api_key_env`.", pytrace=False)
    if not isinstance(source, str | os.PathLike) or Path(source).suffix not in (".yaml", ".yml"):
        pytest.fail("`record` needs the name of a .yaml file as the scenario.", pytrace=False)
    if os.path.isfile(source) or os.path.lexists(file := item.path.parent / source):
        return None
    if not item.config.getoption("sim_record"):
        pytest.fail(f"{file} is not recorded yet. Run pytest with --sim-record.", pytrace=False)
    return Recording(file, url, _keys(item.config, variable or _KEYS_BY_HOST.get(urlsplit(url).hostname or "")))


def _keys(config: pytest.Config, variables: str | None) -> dict[str, str]:
    """With no `variables`, each wire has the key that its clients would have taken from the environment."""
    from simulators.provider.environment import DUMMY_KEY
    from simulators.wires import NAMES

    def first_set(names: str) -> str:
        values = (env.get(name) for name in names.split() for env in (os.environ, config.stash[_FIRST_ENVIRONMENT]))
        return next((value for value in values if value and value != DUMMY_KEY), "")

    if variables and not first_set(variables):
        pytest.fail(f"{variables.split()[-1]}, which is to hold the upstream's key, is not set.", pytrace=False)
    return {wire: first_set(variables or _KEYS_BY_WIRE.get(wire, "")) for wire in NAMES}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("sim").addoption(
        "--sim-record", action="store_true", help="record each missing scenario file through its marker's `record` URL"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before `sim_session` puts dummies in place of the keys."""
    early_config.stash.setdefault(_FIRST_ENVIRONMENT, dict(os.environ))


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    pytest_load_initial_conftests(config)
    if worker := getattr(config, "workerinput", None):
        config.stash[_FIRST_ENVIRONMENT] |= worker.get("sim_environment", {})
    elif config.getoption("sim_record"):
        config.pluginmanager.register(_Writer(config.stash[_FIRST_ENVIRONMENT]))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if _TAKE in item.stash:
        file, scope = item.stash[_TAKE]
        entries = scope.journal.read() if report.when == "teardown" else []
        relayed = (e for e in entries if e.get("rule", "upstream") == "upstream" and _is_asked_or_relayed(e))
        lines = "".join(f"{json.dumps(entry)}\n" for entry in relayed)
        vars(report)["sim_take"] = str(file), lines
    return report


def _is_asked_or_relayed(entry: dict[str, Any]) -> bool:
    return bool(entry["type"] == "request" or entry.get("route") == "upstream")


class _Writer:
    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        self._journals = defaultdict[str, str](str)
        self._failed: set[str] = set()
        self._notes: list[str] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """An xdist worker inherits the dummies."""
        node.workerinput["sim_environment"] = self._environment

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if take := getattr(report, "sim_take", None):
            file, lines = take
            self._journals[file] += lines
            if report.failed:
                self._failed.add(file)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        is_whole = not (session.shouldfail or session.shouldstop or session.exitstatus == pytest.ExitCode.INTERRUPTED)
        for file, journal in self._journals.items():
            try:
                if not self._write(Path(file), journal, is_whole and file not in self._failed):
                    session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
            except OSError as error:
                self._notes.append(f"{file} is not recorded: {error}")
                session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def _write(self, file: Path, journal: str, has_passed: bool) -> bool:
        """The traffic stays beside a file that lacks any of it, because a session with a real model is dear."""
        import subprocess

        if not journal:
            self._notes.append(f"{file} is not recorded: no request went to the upstream.")
            return False
        file.parent.mkdir(parents=True, exist_ok=True)
        kept = Path(f"{file}.journal.jsonl")
        kept.touch(0o600)
        kept.write_text(journal)
        said = f"{file} is not recorded: a test of it failed, or the run was cut short."
        if has_passed:
            command = [sys.executable, "-m", "simulators", "record", str(kept), "--output", str(file)]
            said = subprocess.run(command, capture_output=True, text=True, check=False).stderr
        notes = [line for line in said.splitlines() if not line.startswith("Wrote ")]
        if notes:
            notes.append(f"The traffic is kept in {kept}")
        else:
            kept.unlink()
        self._notes += [f"Recorded {file}"] * file.exists() + notes
        return file.exists()

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._notes:
            terminalreporter.section("sim record")
            terminalreporter.line("\n".join(self._notes))
