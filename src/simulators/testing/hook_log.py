"""Learns which hooks a CLI has run from the hooks themselves, so that it works for a real CLI too."""

import os
import shlex
from pathlib import Path


class HookLog:
    """A folder. Hooks may run together, so a call has a file `PID.FACT` for each fact, and `order` lists the PIDs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True)
        (folder / "order").touch()
        self._scripts = 0

    @property
    def listener(self) -> str:
        """A hook's command that logs its `payload`, and answers nothing."""
        folder = shlex.quote(str(self.folder))
        return f"cat > {folder}/$$.payload && echo $$ >> {folder}/order"

    def around(self, command: str) -> str:
        """A hook's command that answers as `command` does, in the CLI's own shell, and logs that answer too."""
        call = f"{shlex.quote(str(self.folder))}/$$"
        script = self.folder / f"hook-{self._scripts}.sh"
        self._scripts += 1
        lines = [
            f"printf %s {shlex.quote(command)} > {call}.command",
            self.listener,
            f"(eval {shlex.quote(command)}) < {call}.payload > {call}.stdout 2> {call}.stderr",
            f"echo $? > {call}.exit",
            f"cat {call}.stdout",
            f"cat {call}.stderr >&2",
            f'exit "$(cat {call}.exit)"',
        ]
        script.write_bytes(os.fsencode("\n".join(lines)))
        return f". {shlex.quote(str(script))}"

    def calls(self) -> list[dict[str, str]]:
        """In the order in which they began."""
        calls: dict[str, dict[str, str]] = {pid: {} for pid in (self.folder / "order").read_text().split()}
        for path in self.folder.iterdir():
            if path.stem in calls:
                calls[path.stem][path.suffix.removeprefix(".")] = path.read_text("utf-8", "replace")
        return list(calls.values())
