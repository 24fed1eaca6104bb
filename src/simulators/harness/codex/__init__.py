"""The dialect of Codex CLI. Each layer imports only those after it.

The entry points `main`, `explain` and `setup`; then `frontends`, `commands`, `conversation`, `tools`, `hooks`,
`policy`, `store` and `settings`; and last `truncation` and `validation`.
"""
