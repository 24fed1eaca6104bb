"""The dialect of Codex CLI.

`session.py` and `dialogue.py` hold a conversation, and tell a `Listener` what happens in it. The listeners are
`events.py` for `exec`, `server/` for `app-server`, and `interactive.py` for a terminal.
"""
