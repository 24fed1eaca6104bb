import shutil
import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from simulators import Provider

from .looking import ECHO
from support.fakes import SIM, bare_environment

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFF_THE_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 90_000

expect.set_options(timeout=PATIENCE_MS)


# Not for the session: Playwright keeps an event loop running on this thread, and async tests need their own.
@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip(f"the inspector is tested in a browser, and none of {', '.join(BROWSERS)} is on PATH")
    environment = bare_environment(tmp_path_factory.mktemp("home"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFF_THE_NETWORK, env=environment)


@pytest.fixture(scope="package")
def tab(browser):
    """One for all tests, because starting its process costs more than most of them."""
    tab = browser.new_page()
    tab.set_default_timeout(PATIENCE_MS)
    return tab


@pytest.fixture
def page(tab):
    """An exception in the page, or a breach of its security policy, fails the test."""
    errors = []

    def on_error(error):
        errors.append(str(error))

    def on_console(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            errors.append(message.text)

    tab.set_viewport_size({"width": 1280, "height": 900})
    tab.emulate_media(color_scheme="light")
    tab.on("pageerror", on_error)
    tab.on("console", on_console)
    yield tab
    tab.remove_listener("pageerror", on_error)
    tab.remove_listener("console", on_console)
    tab.goto("about:blank")
    assert errors == []


@pytest.fixture
def provider():
    with Provider(ECHO) as provider:
        yield provider


@pytest.fixture
def sim(tmp_path):
    """Starts a `sim` command that serves. Its `url` is the last word of its first line."""
    with ExitStack() as running:

        def start(*argv, env=None):
            options = {"cwd": tmp_path, "env": bare_environment(tmp_path) | (env or {}), "text": True}
            server = running.enter_context(subprocess.Popen([SIM, *map(str, argv)], stdout=subprocess.PIPE, **options))
            running.callback(server.terminate)
            server.url = server.stdout.readline().split()[-1]
            return server

        yield start
