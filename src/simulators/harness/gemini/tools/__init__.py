"""The tools, and a call's way through hooks and approval.

It may not import the conversation or anything above it: a tool has only its `ToolContext`.
"""
