"""The tools, and a call's way through hooks and approval. They know a conversation only as a `ToolContext`."""
