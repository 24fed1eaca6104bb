"""Ollama's own API: `/api/chat`, and `/api/generate`, which is the same with one prompt and no tools."""

from functools import partial

from simulators.wires import ndjson
from simulators.wires.base import Wire
from simulators.wires.errors import retry_headers
from simulators.wires.ollama import reply, request

CHAT = Wire(
    name="ollama",
    codec="ollama",
    host="ollama",
    framing=ndjson.FRAMING,
    read_request=request.read_chat,
    write_whole=partial(reply.write_whole, reply.as_message),
    write_stream=partial(reply.write_stream, reply.as_message),
    write_error=reply.write_error,
    write_stream_error=reply.write_stream_error,
    opening_frames=0,
    request_id_header="",
    error_headers=retry_headers,
    reader=reply.LineReader,
)
GENERATE = CHAT._replace(
    read_request=request.read_generate,
    write_whole=partial(reply.write_whole, reply.as_completion),
    write_stream=partial(reply.write_stream, reply.as_completion),
)
