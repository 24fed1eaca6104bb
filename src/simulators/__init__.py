"""Deterministic test doubles for model APIs and coding-agent CLIs."""
