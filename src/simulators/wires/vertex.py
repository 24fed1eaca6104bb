"""Google's Vertex AI, which serves Gemini's and Anthropic's formats."""

from simulators.wires import anthropic, google

_NAME = "vertex-native"

GEMINI = google.WIRE._replace(name=_NAME, host="vertex")
CLAUDE = anthropic.WIRE._replace(name=_NAME, host="vertex")
