"""Amazon Bedrock's Converse API."""

from simulators.wires import eventstream
from simulators.wires.base import Wire
from simulators.wires.converse import reply, request

WIRE = Wire(
    name="bedrock-converse",
    codec="converse",
    host="bedrock",
    framing=eventstream.FRAMING,
    read_request=request.read,
    write_whole=reply.write_whole,
    write_stream=reply.write_stream,
    write_error=reply.write_error,
    write_stream_error=reply.write_stream_error,
    opening_frames=1,
    request_id_header="x-amzn-requestid",
    error_headers=reply.error_headers,
    reader=reply.ConverseReader,
    carries=("search", "code", "cite"),
)
