"""`gemini --acp`: the Agent Client Protocol on stdio.

The main thread reads the client's lines. Each turn, and each opening of a session, runs on a thread of its own.
"""
