"""Pictures and other files, however a wire carries them."""

from collections.abc import Sequence

from simulators.conversation import Attachment, Block, Image, Result, Text
from simulators.wires.signatures import decode

_TEXTUAL = ("text/", "application/json", "application/xml")


def from_data(media_type: str, data: str, name: str = "") -> Image | Attachment:
    """`data` is in base64."""
    if media_type.startswith("image/"):
        return Image(media_type, data)
    text = decode(data).decode(errors="replace") if media_type.startswith(_TEXTUAL) else ""
    return Attachment(media_type, data, text, name)


def from_place(media_type: str, place: str, name: str = "") -> Image | Attachment:
    """`place` is a URL, which may hold the data, or the id of an upload."""
    if place.startswith("data:"):
        return from_data(*_split(place), name)
    return Image(media_type, place) if media_type.startswith("image/") else Attachment(media_type, place, name=name)


def from_text(text: str, name: str = "") -> Attachment:
    return Attachment("text/plain", "", text, name)


def image_at(url: str) -> Image:
    return Image(*_split(url)) if url.startswith("data:") else Image("", url)


def to_url(file: Image | Attachment) -> str:
    return f"data:{file.media_type};base64,{file.source}" if file.media_type else file.source


def result_of(call_id: str, content: Sequence[Block], is_error: bool = False, name: str = "") -> Result:
    """A tool's result. Its text includes what its documents and search results say."""
    texts = [b.text for b in content if isinstance(b, Text) or (isinstance(b, Attachment) and b.text)]
    images = [block for block in content if isinstance(block, Image)]
    attachments = [block for block in content if isinstance(block, Attachment)]
    return Result(call_id, "\n".join(texts), is_error, name, images or (), attachments or ())


def _split(data_url: str) -> tuple[str, str]:
    head, _, data = data_url.partition(",")
    return head.removeprefix("data:").partition(";")[0], data
