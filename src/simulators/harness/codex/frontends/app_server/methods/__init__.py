"""What the server does for each method. Importing the package fills the table."""

from simulators.harness.codex.frontends.app_server.methods import (
    account,
    catalogues,
    commands,
    configuration,
    goals,
    saved_threads,
    threads,
    turns,
)
from simulators.harness.codex.frontends.app_server.methods.table import METHODS

__all__ = [
    "METHODS",
    "account",
    "catalogues",
    "commands",
    "configuration",
    "goals",
    "saved_threads",
    "threads",
    "turns",
]
