"""The ways to talk to the CLI: one prompt, the terminal and ACP. Each puts a session together and shows it.

It may not import the entry points.
"""
