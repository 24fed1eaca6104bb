"""An answer as the steps that deliver it: bytes, pauses, gates, and the way the connection ends.

Pace, gates, faults and quirks are written once here, for every wire. It does no I/O itself: the provider carries
the steps out on a socket and a fake CLI in its own process, which is why the two behave alike.
"""

from simulators.playback.fitting import fit
from simulators.playback.plan import Playback, printable_headers, refusal, whole
from simulators.playback.steps import Cut, Data, Gate, Head, Pause, Step

__all__ = ["Cut", "Data", "Gate", "Head", "Pause", "Playback", "Step", "fit", "printable_headers", "refusal", "whole"]
