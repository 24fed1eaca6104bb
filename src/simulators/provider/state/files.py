"""Files as they are sent in a form, and sent back."""

from typing import NamedTuple

from aiohttp import web

from simulators.conversation import Refused
from simulators.playback import Data, Head
from simulators.provider.visit import Visit


class Part(NamedTuple):
    name: str
    filename: str
    media_type: str
    content: bytes


def read_parts(visit: Visit) -> list[Part]:
    from email import message_from_bytes, policy

    head = f"content-type: {visit.headers.get('content-type', '')}\r\n\r\n".encode(errors="replace")
    form = message_from_bytes(head + visit.raw, policy=policy.HTTP)
    if not form.is_multipart() or form.defects:
        raise Refused("The request body is not a whole multipart form.")
    return [
        Part(
            str(part.get_param("name", "", "content-disposition")),
            part.get_filename(""),
            part.get_content_type(),
            content if isinstance(content := part.get_payload(decode=True), bytes) else part.as_bytes(),
        )
        for part in form.iter_parts()
    ]


def read_form(visit: Visit) -> tuple[Part, dict[str, str]]:
    """The file, and the other fields."""
    parts = {part.name: part for part in read_parts(visit)}
    if (file := parts.pop("file", None)) is None:
        raise Refused("file: Field required", param="file")
    return file, {name: part.content.decode(errors="replace") for name, part in parts.items()}


async def send(visit: Visit, content: bytes) -> web.StreamResponse:
    return await visit.deliver([Head(200, {"content-type": "application/octet-stream"}, len(content)), Data(content)])
