"""`view_image`, and the reading of a picture."""

import os
from binascii import b2a_base64

from simulators.conversation import Image, Json
from simulators.harness.codex.settings import validation
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools import declarations
from simulators.harness.codex.tools.calls import ToolCall

_IMAGE_TYPES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def read_image(path: str) -> Image | None:
    """None when it is no picture. Raises `OSError`."""
    with open(path, "rb") as file:
        data = file.read()
    kind = next((kind for magic, kind in _IMAGE_TYPES.items() if data.startswith(magic)), None)
    return Image(f"image/{kind}", b2a_base64(data, newline=False).decode()) if kind else None


class ImageCall(ToolCall):
    shape = declarations.VIEW_IMAGE
    _picture: Image | None = None

    def check(self) -> None:
        self.parse_arguments()

    def run(self) -> None:
        path = os.path.join(self.context.config.cwd, self.args["path"].replace("\0", ""))
        try:
            self._picture = read_image(path)
            self.output = "" if self._picture else f"unable to process image at `{path}`"
        except OSError as error:
            self.output = f"unable to locate image at `{path}`: {validation.os_error(error)}"
        self.is_error = self._picture is None
        if self._picture:
            self.context.items.show(Item("image_view", {}, {"path": path}), self.call.id)

    def content(self) -> Json:
        if self._picture is None or self.output:
            return self.output
        return [{"type": "input_image", "image_url": f"data:{self._picture.media_type};base64,{self._picture.source}"}]
