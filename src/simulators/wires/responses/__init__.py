"""OpenAI's Responses API."""

from simulators.wires import sse
from simulators.wires.base import Wire
from simulators.wires.errors import retry_headers, write_openai_error
from simulators.wires.responses import reply, request

WIRE = Wire(
    name="openai-responses",
    codec="responses",
    host="openai",
    framing=sse.FRAMING,
    read_request=request.read,
    write_whole=reply.write_whole,
    write_stream=reply.write_stream,
    write_error=write_openai_error,
    write_stream_error=reply.write_stream_error,
    opening_frames=2,
    request_id_header="x-request-id",
    error_headers=retry_headers,
    write_request=request.write,
    reader=reply.ResponseReader,
    carries=("search", "code", "cite"),
)
