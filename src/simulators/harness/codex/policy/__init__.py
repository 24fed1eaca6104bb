"""Whether a call may run. It decides and never asks, and imports nothing of hooks, tools or the conversation."""
