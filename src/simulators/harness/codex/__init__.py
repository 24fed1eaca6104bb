"""The dialect of Codex CLI.

`session.py` holds a conversation and tells a `Host` what happens in it. Only `events.py` knows what `exec` prints.
"""
