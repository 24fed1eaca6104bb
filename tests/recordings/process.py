"""A CLI as a child process, whose output is read as it comes."""

import contextlib
import os
import signal
import subprocess
import threading
import time

from simulators.testing import children
from simulators.verify.comparing.values import STILL_RUNNING, parsed

from .values import matches

# A program that the CLI started as its last act, such as codex's `notify`, needs a moment to leave the group.
_SECONDS_TO_DETACH = 0.1
# A process that left the group may keep a pipe open for ever.
_SECONDS_TO_DRAIN = 2


class Stuck(Exception):
    """What was waited for can no longer happen, or did not happen in time."""


class Process:
    """`progress` is a condition, notified at each line of output and at the exit. Every wait ends at the timeout."""

    def __init__(self, argv, *, cwd, env, timeout, progress):
        self._child = children.start(
            argv,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=_heed_sigint if signal.getsignal(signal.SIGINT) is signal.SIG_IGN else None,
        )
        self._deadline = time.monotonic() + timeout
        self._progress = progress
        self._lines_seen = 0
        self.stdout = _Output(self._child.stdout, progress)
        self.stderr = _Output(self._child.stderr, progress)
        threading.Thread(target=self._reap, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # macOS answers EPERM when only zombies are left.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, 0)  # Raises when nothing is left to wait for.
            time.sleep(_SECONDS_TO_DETACH)
            children.kill(self._child)
        with contextlib.suppress(BrokenPipeError):
            self.close_stdin()
        self.stdout.drain()
        self.stderr.drain()

    def send(self, text):
        self._child.stdin.write(text.encode())
        self._child.stdin.flush()

    def close_stdin(self):
        self._child.stdin.close()

    def send_signal(self, name):
        self._child.send_signal(signal.Signals[f"SIG{name}"])

    def next_message(self, pattern):
        """Reads on to the first line of stdout that matches."""
        while True:
            self._wait(lambda: self._has_new_line() or self.stdout.ended)
            if not self._has_new_line():
                raise Stuck
            line = self.stdout.lines[self._lines_seen]
            self._lines_seen += 1
            for message in parsed(line):
                if matches(message, pattern):
                    return message

    def run_until(self, happened):
        self._wait(lambda: happened() or self._has_exited())
        if not happened():
            raise Stuck

    def exit_status(self):
        return self._child.returncode if self._wait(self._has_exited) else STILL_RUNNING

    def _has_new_line(self):
        return self._lines_seen < len(self.stdout.lines)

    def _has_exited(self):
        return self._child.returncode is not None

    def _wait(self, predicate):
        with self._progress:
            return self._progress.wait_for(predicate, self._deadline - time.monotonic())

    def _reap(self):
        self._child.wait()
        with self._progress:
            self._progress.notify_all()


def _heed_sigint():
    """A shell starts background jobs with SIGINT ignored, and the CLI would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class _Output:
    def __init__(self, pipe, progress):
        self.lines, self.ended = [], False
        self._reader = threading.Thread(target=self._read, args=(pipe, progress), daemon=True)
        self._reader.start()

    @property
    def text(self):
        return "".join(self.lines)

    def drain(self):
        self._reader.join(_SECONDS_TO_DRAIN)

    def _read(self, pipe, progress):
        with pipe:
            for line in pipe:
                with progress:
                    self.lines.append(line.decode(errors="replace"))
                    progress.notify_all()
        with progress:
            self.ended = True
            progress.notify_all()
