"""Anthropic's Messages API."""

from simulators.wires import sse
from simulators.wires.anthropic import reply, request
from simulators.wires.base import Wire
from simulators.wires.errors import retry_headers

WIRE = Wire(
    name="anthropic",
    codec="anthropic",
    host="anthropic",
    framing=sse.FRAMING,
    read_request=request.read,
    write_whole=reply.write_whole,
    write_stream=reply.write_stream,
    write_error=reply.write_error,
    write_stream_error=reply.write_stream_error,
    opening_frames=1,
    request_id_header="request-id",
    error_headers=retry_headers,
    write_request=request.write,
    reader=reply.MessageReader,
    carries=("search", "code", "cite", "pause"),
)
