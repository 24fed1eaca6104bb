"""Firing hooks, and reading their answers.

It may not import tools, the conversation or a front end.
"""
