"""What the server does for each method. Importing the package fills the table."""

from simulators.harness.codex.server.methods import account, configuration, library, threads, turns
from simulators.harness.codex.server.methods.table import METHODS

__all__ = ["METHODS", "account", "configuration", "library", "threads", "turns"]
