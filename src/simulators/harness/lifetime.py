"""A fake's process, from its surroundings to its exit status."""

import gc
import os
import sys
import time
from _thread import start_new_thread
from typing import NoReturn

from simulators.conversation import KILLED_BY
from simulators.harness import NAMES
from simulators.harness.runtime import Runtime
from simulators.harness.system import console, process
from simulators.harness.system.cancel import Interrupted
from simulators.harness.system.errors import Exit, Fatal

_REPLAY = "simulators.harness.replay"
_SIGPIPE = 13
# After a signal, how long a reader may leave a write waiting.
_LONGEST_BLOCK_SECONDS = 1


def run(cli: str, env: dict[str, str]) -> int:
    try:
        console.open_closed_streams()
        status = _run_dialect(cli, env)
    except (Fatal, OSError) as error:
        console.complain(str(error))
        status = 1
    finally:
        process.shut_down()
    return status


def _run_dialect(cli: str, env: dict[str, str]) -> int:
    try:
        os.getcwd()
    except FileNotFoundError:
        raise Fatal("the working folder no longer exists") from None
    dialect = __import__(f"simulators.harness.{cli}.main" if cli in NAMES else _REPLAY, fromlist=["main"])
    runtime = Runtime(cli, sys.argv[1:], env, dialect.VERSION)
    if runtime.harness.get("raw"):
        dialect = __import__(_REPLAY, fromlist=["main"])
    gc.freeze()
    gc.enable()
    runtime.cancel.on_signals(lambda: start_new_thread(_leave_once_blocked, (runtime,)))
    runtime.console.on_failure = lambda: runtime.cancel.set_by(_SIGPIPE)
    runtime.recorder.write_start(runtime.argv, runtime.cwd)
    try:
        runtime.console.reached("start")
        status: int = dialect.main(runtime)
    except Exit as stop:
        runtime.console.err(f"{stop}\n" if str(stop) else "")
        status = stop.status
    except Interrupted:
        status = KILLED_BY + runtime.cancel.signal
    runtime.console.reached("exit")
    if failure := runtime.console.failure:
        status = KILLED_BY + _SIGPIPE if isinstance(failure, BrokenPipeError) else 1
    runtime.recorder.write("exit", {"status": status})
    return status


def _leave_once_blocked(runtime: Runtime) -> NoReturn:
    """A signal has come, and a write that nobody reads would keep the run from ever ending."""
    while runtime.console.seconds_blocked < _LONGEST_BLOCK_SECONDS:
        time.sleep(_LONGEST_BLOCK_SECONDS / 10)
    status = KILLED_BY + runtime.cancel.last_signal
    try:
        process.shut_down()
        runtime.recorder.write("exit", {"status": status})
    finally:
        os._exit(status)
