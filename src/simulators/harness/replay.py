"""`harness.raw`: timed lines replayed as they are, under any program name."""

from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Fatal

VERSION = "1.0.0"


def main(runtime: Runtime) -> int:
    if not runtime.harness.get("raw"):
        raise Fatal(f"there is no fake {runtime.cli}, so its scenario must have the lines to replay in `harness.raw`")
    if runtime.argv == ["--version"]:
        runtime.console.out(f"{runtime.version}\n")
        return 0
    for line in runtime.harness["raw"]:
        runtime.cancel.wait(line.get("delay", 0))
        for stream, write in (("stdout", runtime.console.out), ("stderr", runtime.console.err)):
            if stream in line:
                write(line[stream] + "\n" * line.get("newline", True))
        runtime.console.reached("line")
        if "exit" in line:
            return int(line["exit"])
    return 0
