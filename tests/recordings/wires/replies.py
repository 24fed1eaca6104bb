"""What the wires read from a case's reply in the same way."""


def chunks(reply):
    """A reply's text is a string, which is sent whole, or a list of chunks."""
    text = reply.get("text")
    return [text] if isinstance(text, str) else text or []


def error_message(reply):
    return reply.get("message", "Scripted error")
