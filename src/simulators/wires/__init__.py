"""Each provider's format, to and from the shared vocabulary. No I/O and no scenario.

A wire is a folder with the same files as every other: `request.py` reads and writes requests,
`reply.py` writes and reads replies and errors, and `__init__.py` binds them into a `Wire`.
Where a format has many kinds of tools or items, `tools.py` and `items.py` read those.
The cloud hosts (`azure`, `vertex`, `bedrock`) only rebind those parts.
Matching, pacing and faults live elsewhere.
"""

NAMES = (
    "anthropic",
    "openai-chat",
    "openai-responses",
    "google",
    "bedrock-converse",
    "azure-foundry",
    "vertex-native",
    "ollama",
    "google-interactions",
)
