"""The subcommands, which run no turn.

It may not import a front end.
"""
