"""Google's generateContent API."""

from simulators.wires import sse
from simulators.wires.base import Wire
from simulators.wires.google import reply, request

WIRE = Wire(
    name="google",
    codec="google",
    host="google",
    framing=sse.FRAMING,
    read_request=request.read,
    write_whole=reply.write_whole,
    write_stream=reply.write_stream,
    write_error=reply.write_error,
    write_stream_error=reply.write_stream_error,
    opening_frames=0,
    request_id_header="",
    error_headers=lambda failure: {},  # The wait is in the body.
    write_request=request.write,
    reader=reply.ContentReader,
    carries=("search", "code", "cite"),
)
