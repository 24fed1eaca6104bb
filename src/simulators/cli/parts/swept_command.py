"""A command under a sweep. Its result is its stdout, and any status but 0 is a failure."""

import contextlib
import subprocess
import tempfile
from typing import IO

from simulators.sweep import Outcome, SweepError
from simulators.testing.harness import Harness
from simulators.testing.provider import Provider


class SweptCommand:
    """Each run has a harness of its own, so that no session or process of one reaches the next."""

    def __init__(self, provider: Provider, argv: list[str], real: bool) -> None:
        self._provider = provider
        self._argv = argv
        self._real = real

    def start(self) -> None:
        with contextlib.ExitStack() as undo:
            # Unlike a pipe, a file does not wait for whatever the command has left running.
            self._stdout, self._stderr = (undo.enter_context(tempfile.TemporaryFile()) for _ in range(2))
            harness = undo.enter_context(Harness(self._provider, real=self._real, workspace="."))
            streams = {"stdin": subprocess.DEVNULL, "stdout": self._stdout, "stderr": self._stderr}
            try:
                self._child = harness._spawn(self._argv, {}, start_new_session=True, **streams)
            except OSError as error:
                raise SweepError(f"cannot run {self._argv[0]}: {error.strerror}") from None
            self._undo = undo.pop_all()

    def wait(self, seconds: float) -> Outcome | None:
        try:
            status = self._child.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        with self._undo:
            stdout, stderr = _text(self._stdout), _text(self._stderr)
        last_words = (stderr.strip() or stdout.strip()).rpartition("\n")[2]
        return Outcome(stdout, f"exit status {status}: {last_words}".removesuffix(": ") if status else "")

    def stop(self) -> bool:
        self._undo.close()
        return True


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="backslashreplace")
