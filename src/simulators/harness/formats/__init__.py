"""Reads and writes what more than one CLI uses: command lines, globs, diffs, pictures and JSON.

It may use `system`, and knows nothing of models, turns or any CLI.
"""
