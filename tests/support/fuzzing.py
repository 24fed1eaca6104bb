"""Seeded property tests. FUZZ=100 makes each of them try a hundred times as many examples."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def examples_of(count):
    return settings(
        max_examples=count * int(os.environ.get("FUZZ", "1")),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def json_values(keys, words):
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(words) | st.text(max_size=8)
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner, max_size=3),
        max_leaves=6,
    )
