"""The ways to hold a conversation: one prompt, a terminal or a host. Each decides what stdout carries.

It may not import the entry points: `main`, `explain` and `setup`.
"""
