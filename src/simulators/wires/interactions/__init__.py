"""Gemini's Interactions API, in which a conversation is a list of steps."""

from simulators.wires import sse
from simulators.wires.base import Wire
from simulators.wires.errors import retry_headers
from simulators.wires.interactions import reply, request

WIRE = Wire(
    name="google-interactions",
    codec="interactions",
    host="google",
    framing=sse.FRAMING,
    read_request=request.read,
    write_whole=reply.write_whole,
    write_stream=reply.write_stream,
    write_error=reply.write_error,
    write_stream_error=reply.write_stream_error,
    opening_frames=2,
    request_id_header="",
    error_headers=retry_headers,
    reader=reply.InteractionReader,
    carries=("search", "code", "cite"),
)
