"""Plays a case: sets the stage, starts the model, then runs the CLI once for each of the case's runs."""

import contextlib
import json
import threading
import time

from simulators.verify.comparing.masking import stored_form
from simulators.verify.comparing.values import parsed

from . import request_fields
from .model import ScriptedModel
from .process import Process, Stuck
from .stage import CaseStage
from .values import expanded, merged, pick

_DEFAULT_TIMEOUT = 90


def run_case(case, *folders):
    """What the CLI does, in the stored form. The folders go first on its PATH, and the CLI is in the first."""
    progress = threading.Condition()
    with CaseStage.fresh() as stage, ScriptedModel(case.cli.wire, progress) as model:
        result = _CaseRuns(case, folders, stage, model, progress).play()
    return stored_form(case.cli.name, result, stage.placeholders | {model.url: "${URL}"})


class _CaseRuns:
    """What the runs of one case share. A `save` adds to the variables, so each part is expanded only when it is due."""

    def __init__(self, case, folders, stage, model, progress):
        self.cli, self.spec, self.folders = case.cli, case.spec, folders
        self.stage, self.model, self.progress = stage, model, progress
        self.variables = stage.variables | {"URL": model.url}

    def play(self):
        self.model.replies = self._expand(self.spec.get("model", []))
        self.stage.write(self._expand(merged(self.cli.files, self.spec.get("files", {}))))
        if self.spec.get("git", True):
            self.stage.init_repository()
        return {
            "runs": [self._run(run) for run in self.spec["runs"]],
            "hooks": self.stage.hook_calls(),
            "model_saw": [self._watched_in(request) for request in self.model.requests],
            "files": {pattern: self.stage.collect(pattern) for pattern in self.spec.get("collect", [])},
            "requests": list(request_fields.changes(self.model.requests)),
        }

    def _run(self, run):
        outcome = {}
        with self._start(run) as process:
            if step := self._hold_dialog(process, run.get("dialog", [])):
                outcome["dialog_stuck_at_step"] = step
            with contextlib.suppress(BrokenPipeError):
                process.send(self._expand(run.get("stdin", "")))
                if not run.get("keep_stdin_open"):
                    process.close_stdin()
            outcome["exit"] = process.exit_status()
        outcome |= {"stdout": parsed(process.stdout.text), "stderr": parsed(process.stderr.text)}
        for name, path in run.get("save", {}).items():
            try:
                self.variables[name] = pick(outcome["stdout"], path)
            except LookupError:
                outcome["not_in_stdout"] = path
        return outcome

    def _start(self, run):
        env = self.stage.environment(self.folders) | self.cli.env | self.spec.get("env", {}) | run.get("env", {})
        return Process(
            [self.folders[0] / self.cli.name, *map(str, self._expand(run["argv"]))],
            cwd=self.stage.work,
            env={name: str(value) for name, value in self._expand(env).items() if value is not None},
            timeout=run.get("timeout", _DEFAULT_TIMEOUT),
            progress=self.progress,
        )

    def _hold_dialog(self, process, steps):
        """The number of the step that could not be taken, or None."""
        for number, step in enumerate(steps, 1):
            try:
                self._take_step(process, self._expand(step))
            except (Stuck, BrokenPipeError, LookupError):
                return number
        return None

    def _take_step(self, process, step):
        match step:
            case {"send": str(line)}:
                process.send(line + "\n")
            case {"send": message}:
                process.send(json.dumps(message) + "\n")
            case {"until": pattern}:
                message = process.next_message(pattern)
                self.variables |= {name: pick(message, path) for name, path in step.get("save", {}).items()}
            case {"requests": count}:
                process.run_until(lambda: len(self.model.requests) >= count)
            case {"sleep": seconds}:
                time.sleep(seconds)
            case {"signal": name}:
                process.send_signal(name)
            case _:
                raise ValueError(f"not a step of a dialog: {step}")

    def _watched_in(self, request):
        text = json.dumps(request, ensure_ascii=False)
        return [watched for watched in self.spec.get("watch", []) if watched in text]

    def _expand(self, value):
        return expanded(value, self.variables)
