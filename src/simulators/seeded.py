"""Ids and times that are the same on every run."""

import time

# hashlib would load OpenSSL, which costs a fake CLI a tenth of its run; this is the same function.
from _blake2 import blake2b

# 2026-01-01T00:00:00Z, where every scripted clock starts.
EPOCH = 1_767_225_600


def digest(*parts: object, size: int = 12) -> str:
    """`size` bytes, in hex, that depend only on the parts."""
    text = "\0".join(map(str, parts))
    return blake2b(text.encode(errors="surrogatepass"), digest_size=size).hexdigest()


def fraction(*parts: object) -> float:
    """A number in [0, 1) that depends only on the parts."""
    return int(digest(*parts, size=6), 16) / 2**48


def uuid(*parts: object, at_ms: int | None = None) -> str:
    """A version 4 UUID that depends only on the parts; version 7 when given a time."""
    h = digest(*parts, size=16)
    version = "4"
    if at_ms is not None:
        h, version = f"{at_ms:012x}{h[12:]}", "7"
    return f"{h[:8]}-{h[8:12]}-{version}{h[13:16]}-{'89ab'[int(h[16], 16) % 4]}{h[17:20]}-{h[20:]}"


def iso_time(milliseconds: int) -> str:
    seconds, rest = divmod(milliseconds, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{rest:03d}Z"
