"""The subcommands and flags that run no turn.

It may not import a front end.
"""
