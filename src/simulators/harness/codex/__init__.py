"""The dialect of Codex CLI.

`session.py` holds a conversation and tells a `Host` what happens in it. The hosts are `events.py` for `exec`,
`server/` for `app-server`, and `interactive.py` for a terminal.
"""
