"""What the user has set up: flags, settings, credentials, extensions, agents and GEMINI.md files.

It may import no other package of this CLI.
"""
