"""Where the editing tools find files. An ACP client can put its own buffers in the disk's place."""

import os

from simulators.harness.system import files


class Disk:
    def read(self, path: str) -> str | None:
        """None when there is no such file. Raises `OSError`, as does `write`."""
        return files.read_text(path) if os.path.isfile(path) else None

    def write(self, path: str, text: str) -> None:
        files.write_text(path, text)
