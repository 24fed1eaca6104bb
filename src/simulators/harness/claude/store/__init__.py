"""What a session keeps: its transcript, its place in the workspace, and checkpoints of files.

It may not import the policy, hooks, tools or anything above them.
"""
