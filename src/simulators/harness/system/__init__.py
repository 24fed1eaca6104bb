"""The process and its surroundings: streams, signals, files, children, sockets and the journal.

It knows nothing of models, turns or any CLI.
"""
