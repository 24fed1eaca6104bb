"""`apiKeyHelper`: a command that prints the key."""

from collections.abc import Mapping

from simulators.harness.runtime import Runtime
from simulators.harness.system import process

_TIMEOUT = 600


def run(runtime: Runtime, command: str, env: Mapping[str, str]) -> str:
    """Empty when it fails; the request is sent all the same."""
    done = process.run(["/bin/sh", "-c", command], runtime.cwd, env, runtime.cancel, timeout=_TIMEOUT)
    if done.exit == 0 and (key := done.stdout.strip()) and key.isascii() and key.isprintable():
        return key
    problem = {0: "did not return a value", None: "timed out"}.get(done.exit, f"exited {done.exit}")
    runtime.console.err(f"apiKeyHelper failed: {problem}: {done.stderr.strip()}".removesuffix(": ") + "\n")
    return ""
