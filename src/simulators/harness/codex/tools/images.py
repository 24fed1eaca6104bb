"""`view_image`, and the reading of a picture."""

import os

from simulators.conversation import Image, Json
from simulators.harness.codex.settings import validation
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools import declarations
from simulators.harness.codex.tools.calls import ToolCall
from simulators.harness.formats import images


def read_image(path: str) -> Image | None:
    """None when it is no picture. Raises `OSError`."""
    with open(path, "rb") as file:
        data = file.read()
    return images.encoded(media_type, data) if (media_type := images.type_by_content(data)) else None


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
