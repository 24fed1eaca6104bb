"""How the scripted model speaks to each CLI. Every module has the same functions:

side_answer(path, body)           the status and body for a request that is no turn of the conversation, or None
request(path, body)               the turn as `watch` searches it
wants_stream(request)
error(reply)                      the body of a reply that has a `status`
response(reply, request, number)  a reply in one piece
events(reply, request, number)    a reply as a stream; an event's `type`, if it has one, is also its name
"""

from . import claude, codex, gemini

__all__ = ["claude", "codex", "gemini"]
