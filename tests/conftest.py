import os
import re
import signal

import pytest

from simulators.harness import NAMES, shims

from support.fakes import Fakes

pytest_plugins = ["pytester"]


def pytest_configure():
    # No test may see the keys, models or proxies of whoever runs the suite.
    for name in list(os.environ):
        if re.match(
            r"(?i)(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|AZURE|AWS|OLLAMA|SIM_|(HTTPS?|ALL)_PROXY)", name
        ):
            del os.environ[name]
    # A background job and `nohup` start with these ignored, which the processes that tests signal would inherit.
    usual = {signal.SIGINT: signal.default_int_handler, signal.SIGHUP: signal.SIG_DFL, signal.SIGQUIT: signal.SIG_DFL}
    for number, handler in usual.items():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, handler)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a third of the time goes into waiting out the CLIs' own delays."""
    return (yield) + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    # These tests provoke the provider's warnings by the hundred, and on purpose.
    vars(report).pop("sim_warnings", None)
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shim_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shims")
    shims.write(str(folder), NAMES, {})
    return folder


@pytest.fixture
def fake(shim_folder, tmp_path):
    return Fakes(shim_folder, tmp_path)
