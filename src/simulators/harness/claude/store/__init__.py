"""What a session keeps: its transcript, its place in the workspace and checkpoints of files; and the events it tells.

It may not import the policy, hooks, tools or anything above them.
"""
