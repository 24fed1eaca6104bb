"""Where every fake CLI starts."""

import gc
import os
import sys
from collections.abc import Mapping
from typing import NoReturn

from simulators.conversation import KILLED_BY
from simulators.harness import NAMES, process
from simulators.harness.cancel import Interrupted
from simulators.harness.errors import Exit, Fatal
from simulators.harness.runtime import Runtime

_REPLAY = "simulators.harness.replay"
_SIGPIPE = 13


def launch(cli: str, baked: Mapping[str, str] | None = None) -> NoReturn:
    """`baked` holds a shim's variables, for an environment that has been emptied of them."""
    env = dict(os.environ)
    if baked and not env.get("SIM_SCENARIO") and env.get("SIM_SCOPE", "") != baked.get("SIM_SCOPE"):
        env |= baked
    try:
        status = _run(cli, env)
    except Fatal as error:
        print(f"sim: {error}", file=sys.stderr, flush=True)
        status = 1
    except BrokenPipeError:
        status = KILLED_BY + _SIGPIPE
    except BaseException:
        process.kill_all()
        raise
    process.shut_down()
    # Nothing is buffered, and an orderly shutdown of the interpreter would take a tenth of the run.
    os._exit(status)


def _run(cli: str, env: dict[str, str]) -> int:
    dialect = __import__(f"simulators.harness.{cli}.main" if cli in NAMES else _REPLAY, fromlist=["main"])
    runtime = Runtime(cli, sys.argv[1:], env, dialect.VERSION)
    if runtime.harness.get("raw"):
        dialect = __import__(_REPLAY, fromlist=["main"])
    gc.freeze()
    gc.enable()
    runtime.cancel.on_signals()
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
    runtime.recorder.write("exit", {"status": status})
    return status
