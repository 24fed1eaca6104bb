"""Has claude work on a folder, and sends it back to work until a check passes."""

import json
import subprocess


def work_until(check, task, folder, attempts=3):
    """Returns how many attempts it took."""
    prompt, resume = task, []
    for attempt in range(1, attempts + 1):
        command = ["claude", "-p", "--output-format", "json", "--permission-mode", "acceptEdits", *resume]
        done = subprocess.run(command, input=prompt, cwd=folder, capture_output=True, text=True)
        result = json.loads(done.stdout)
        if result["is_error"]:
            raise RuntimeError(result["result"])
        if not (complaint := check(folder)):
            return attempt
        prompt, resume = f"The check failed: {complaint}", ["--resume", result["session_id"]]
    raise RuntimeError(f"the check still fails after {attempts} attempts")
