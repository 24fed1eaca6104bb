"""The fake CLIs: one agent loop, and for each CLI a folder with only its dialect.

A fake starts hundreds of times in a suite, so nothing here imports aiohttp, asyncio, dataclasses or pathlib,
and what only some runs need (subprocess, socket, threading, tomllib) is imported where it is used.
On the common path no `NamedTuple` or generic has a type given as text: the first one loads Python's compiler.
"""

NAMES = ("claude", "codex", "gemini")
