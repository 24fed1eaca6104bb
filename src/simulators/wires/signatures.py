"""Signatures on reasoning. They need no memory: each holds a digest of its text, and a check on that digest."""

from binascii import a2b_base64, b2a_base64

from simulators.seeded import digest


def _seal(subject: bytes) -> bytes:
    return subject + bytes.fromhex(digest("signature", subject.hex()))


def sign(text: str) -> str:
    return b2a_base64(_seal(bytes.fromhex(digest(text))), newline=False).decode()


def decode(signature: str) -> bytes:
    """Either alphabet of base64, because google-genai sends signatures back in the URL-safe one."""
    try:
        return a2b_base64(signature.replace("-", "+").replace("_", "/") + "==")
    except ValueError:
        return b""


def is_ours(signature: str) -> bool:
    data = decode(signature)
    return data == _seal(data[: len(data) // 2])
