"""Finds hooks, runs them and reads their answers. It imports nothing of tools or of the conversation."""
