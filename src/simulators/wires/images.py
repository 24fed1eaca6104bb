"""Images on the wires that carry them as URLs."""

from simulators.conversation import Attachment, Image


def from_url(url: str) -> Image:
    if url.startswith("data:"):
        head, _, data = url.partition(",")
        return Image(head.removeprefix("data:").partition(";")[0], data)
    return Image("", url)


def to_url(image: Image | Attachment) -> str:
    return f"data:{image.media_type};base64,{image.source}" if image.media_type else image.source
