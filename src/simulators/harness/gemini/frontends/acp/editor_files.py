"""The client's file system."""

import os

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.frontends.acp.reporter import Reporter
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.tools.workspace import LocalFiles
from simulators.harness.system import files


class EditorFiles(LocalFiles):
    """It serves the session's folder. An error is never taken for a missing file: the real CLI fails to, too."""

    def __init__(self, config: Config, reporter: Reporter, capabilities: JsonObject) -> None:
        self._config = config
        self._reporter = reporter
        self._capabilities = capabilities

    def read(self, path: str) -> str | None:
        if not self._serves("readTextFile", path):
            return super().read(path)
        content = lenient.at(self._ask("fs/read_text_file", path=path), "content")
        if not isinstance(content, str):
            raise OSError("content must be a string")
        return content

    def write(self, path: str, text: str) -> None:
        if self._serves("writeTextFile", path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            self._ask("fs/write_text_file", path=path, content=text)
        else:
            super().write(path, text)

    def _serves(self, capability: str, path: str) -> bool:
        is_theirs = files.is_inside(path, self._config.cwd) and not files.is_inside(path, self._config.folder)
        return is_theirs and self._capabilities.get(capability) is True

    def _ask(self, method: str, **params: Json) -> Json:
        response = self._reporter.ask(method, **params)
        if "error" in response:
            raise OSError(lenient.text(response, "error", "message"))
        return response.get("result")
