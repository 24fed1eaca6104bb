"""What the user has configured: flags, settings files, plugins, definitions, memory files and models.

It imports no other part of this CLI.
"""
