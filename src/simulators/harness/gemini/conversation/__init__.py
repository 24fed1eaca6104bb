"""A session and its subagents: what the model is sent, what is made of its replies, and how a turn ends.

It may not import a front end or a command: it tells a `Listener` what happens.
"""
