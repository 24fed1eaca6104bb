"""Runs a user's code once for each request, fault and place, and judges how it coped.

A case is a scenario's `strikes` and nothing more, so its lines reproduce it. This package drives a provider's scope.
It may not import the harness or `testing`: whoever has a command to sweep brings a `Subject` for it.
"""

from simulators.sweep.callables import sweep_coroutine, sweep_function
from simulators.sweep.errors import SweepError
from simulators.sweep.options import Options
from simulators.sweep.report import Report
from simulators.sweep.runner import sweep
from simulators.sweep.stage import Stage
from simulators.sweep.subject import Outcome, Subject

__all__ = [
    "Options",
    "Outcome",
    "Report",
    "Stage",
    "Subject",
    "SweepError",
    "sweep",
    "sweep_coroutine",
    "sweep_function",
]
