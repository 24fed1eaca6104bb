"""${HOOK}: a command hook that logs its payload, then answers as its options say.

    hook [OPTION...] [PAYLOAD]

    --label TEXT     logged beside the payload, to tell hooks apart
    --env A,B        variables to log
    --times N        answer N times under this label, then only log
    --sleep SECONDS, --stdout TEXT, --stderr TEXT, --exit STATUS    the answer

The payload comes on stdin, except from codex's `notify`. Cases start this often, hence getopt and not argparse.
"""

import getopt
import json
import os
import sys
import time

ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))  # A case has its copy in ROOT/tools.
OPTIONS = ["label=", "env=", "times=", "sleep=", "stdout=", "stderr=", "exit="]


def main(arguments):
    pairs, payloads = getopt.gnu_getopt(arguments, "", OPTIONS)
    options = {name.removeprefix("--"): value for name, value in pairs}

    call = {"payload": json.loads(payloads[0] if payloads else sys.stdin.buffer.read())}
    if label := options.get("label"):
        call["label"] = label
    if names := options.get("env"):
        call["env"] = {name: os.environ.get(name) for name in names.split(",")}
    log(call)

    if "times" in options and append(f"{ROOT}/hook-{label}.count", "x") > int(options["times"]):
        return 0
    time.sleep(float(options.get("sleep", 0)))
    sys.stdout.write(options.get("stdout", ""))
    sys.stderr.write(options.get("stderr", ""))
    return int(options.get("exit", 0))


def log(call):
    """For `HookLog` to read. This runs without site-packages, so it cannot import that."""
    for fact, value in call.items():
        append(f"{ROOT}/hooks/{os.getpid()}.{fact}", json.dumps(value))
    append(f"{ROOT}/hooks/order", f"{os.getpid()}\n")


def append(path, text):
    """Returns the file's new size. It is one write, so hooks that run together do not mix their lines."""
    with open(path, "ab", buffering=0) as file:
        file.write(text.encode())
        return file.tell()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
