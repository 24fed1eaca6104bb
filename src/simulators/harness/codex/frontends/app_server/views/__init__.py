"""Items, turns, hooks and diffs as clients are shown them. It sends nothing, and imports nothing of the server."""
