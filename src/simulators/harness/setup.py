"""What each CLI's `setup.py` offers, to point the fake and the real one at a provider."""

from importlib import import_module
from typing import Protocol, cast

from simulators.harness.system import files


class Setup(Protocol):
    HOOK_EVENTS: tuple[str, ...]
    KEY_AND_TRUST_VARIABLES: tuple[str, ...]
    """A test may unset these, to see the CLI logged out or asking for trust. The others keep it private."""

    def configure(self, home: str, url: str, key: str, workspace: str) -> dict[str, str]:
        """Write the CLI's configuration in a new `home`, and give the variables that make it use that.

        With both, the CLI calls only the provider at `url`, trusts `workspace`, and neither updates itself nor
        sends telemetry. HOME may stay the account's own. `workspace` has its links resolved.
        """

    def variables(self, url: str, key: str) -> dict[str, str]:
        """Those of `configure` that a CLI needs even when HOME is private."""

    def scratch_variables(self, folder: str) -> dict[str, str]:
        """They keep what the CLI would leave in the machine's temporary folder below this one."""

    def add_hook(self, home: str, event: str, command: str, matcher: str | None, timeout: float | None) -> None:
        """Add a command hook that the CLI will run without asking. `timeout` is in seconds."""


def of(cli: str) -> Setup:
    return cast(Setup, import_module(f"simulators.harness.{cli}.setup"))


def append_hook(path: str, event: str, command: str, matcher: str | None, timeout: float | None) -> None:
    """Add a command hook to a settings file of claude's or gemini's. `timeout` is in that CLI's own unit."""
    hook = {"type": "command", "command": command, **({} if timeout is None else {"timeout": timeout})}
    group = {**({} if matcher is None else {"matcher": matcher}), "hooks": [hook]}
    files.update_object(path, lambda settings: settings.setdefault("hooks", {}).setdefault(event, []).append(group))
