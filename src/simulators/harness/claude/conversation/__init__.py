"""Turns with the model: prompts, requests, replies, retries, compaction and subagents.

It may not import the subcommands or a front end.
"""
