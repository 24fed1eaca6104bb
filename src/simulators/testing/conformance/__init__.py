"""A pytest suite for adapters over the CLIs and the APIs. `docs/conformance.md` is its manual."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.suite", f"{__name__}.driver")

from simulators.testing.conformance.contract import (  # noqa: E402
    Adapter,
    Capabilities,
    Connector,
    Event,
    Message,
    Setup,
)
from simulators.testing.conformance.suite import Suite  # noqa: E402

__all__ = ["Adapter", "Capabilities", "Connector", "Event", "Message", "Setup", "Suite"]
