"""Finds a CLI and runs it: in a private home, on equal terms for fake and real, with loopback as the only network."""
