"""The pictures that a model takes. One CLI knows them by a file's name, and another by its first bytes."""

import os
from binascii import b2a_base64

from simulators.conversation import Image

_FORMATS = {
    "image/png": (b"\x89PNG", [".png"]),
    "image/jpeg": (b"\xff\xd8\xff", [".jpg", ".jpeg"]),
    "image/gif": (b"GIF8", [".gif"]),
    "image/webp": (b"RIFF", [".webp"]),
}
MEDIA_TYPES = tuple(_FORMATS)


def type_by_name(path: str) -> str | None:
    ending = os.path.splitext(path)[1].lower()
    return next((media_type for media_type, (_, endings) in _FORMATS.items() if ending in endings), None)


def type_by_content(data: bytes) -> str | None:
    return next((media_type for media_type, (magic, _) in _FORMATS.items() if data.startswith(magic)), None)


def encoded(media_type: str, data: bytes) -> Image:
    return Image(media_type, b2a_base64(data, newline=False).decode())
