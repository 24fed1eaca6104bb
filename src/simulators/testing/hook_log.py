"""Learns which hooks a CLI has run from the hooks themselves, so that it works for a real CLI too."""

import shlex
from pathlib import Path


class HookLog:
    """A folder. Hooks may run together, so a call has a file `PID.FACT` for each fact, and `order` lists the PIDs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True)
        (folder / "order").touch()

    @property
    def listener(self) -> str:
        """A hook's command that logs its `payload`, and answers nothing."""
        folder = shlex.quote(str(self.folder))
        return f"cat > {folder}/$$.payload && echo $$ >> {folder}/order"

    def calls(self) -> list[dict[str, str]]:
        """In the order in which they began."""
        calls: dict[str, dict[str, str]] = {pid: {} for pid in (self.folder / "order").read_text().split()}
        for path in self.folder.iterdir():
            if path.stem in calls:
                calls[path.stem][path.suffix.removeprefix(".")] = path.read_text("utf-8", "replace")
        return list(calls.values())
