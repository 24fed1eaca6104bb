"""OpenAI's Chat Completions API."""

from simulators.wires import sse
from simulators.wires.base import Wire
from simulators.wires.chat import reply, request
from simulators.wires.errors import retry_headers, write_openai_error

WIRE = Wire(
    name="openai-chat",
    codec="chat",
    host="openai",
    framing=sse.FRAMING,
    read_request=request.read,
    write_whole=reply.write_whole,
    write_stream=reply.write_stream,
    write_error=write_openai_error,
    write_stream_error=reply.write_stream_error,
    opening_frames=1,
    request_id_header="x-request-id",
    error_headers=retry_headers,
    reader=reply.CompletionReader,
    carries=("cite",),
)
