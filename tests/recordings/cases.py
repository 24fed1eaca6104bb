"""Finds and reads the cases, and reads and writes their recordings."""

import json
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import yaml

from simulators.verify.comparing import differences, masking
from simulators.verify.comparing.values import get

from .clis import CLIS

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"


@dataclass
class Case:
    name: str
    """Such as `claude/print-text`."""
    fixtures: Path = FIXTURES

    @property
    def cli(self):
        return CLIS[self.name.partition("/")[0]]

    @cached_property
    def spec(self):
        return yaml.safe_load((self.fixtures / "cases" / f"{self.name}.yaml").read_bytes())

    def differences(self, expected, actual, labels=("recorded", "this run")):
        """Lines that say where two results in the stored form differ; none when they are the same."""
        forms = map(self._comparable, (expected, actual))
        return list(differences.as_lines(differences.between(*forms, labels), labels))

    def _comparable(self, stored):
        return masking.comparable_form(self.cli.name, stored, self.spec) | {"retry_delays": _retry_delays(stored)}

    @property
    def recording_path(self):
        return self.fixtures / "recordings" / f"{self.name}.json"

    def read_recording(self):
        return json.loads(self.recording_path.read_bytes())

    def write_recording(self, stored):
        self.recording_path.parent.mkdir(parents=True, exist_ok=True)
        self.recording_path.write_text(json.dumps(stored, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _retry_delays(stored):
    """claude's, less their jitter: under a quarter of a delay that in every case is half a second or one."""
    delays = (get(event, "retry_delay_ms") for run in stored["runs"] for event in run["stdout"])
    return [delay // 500 * 500 for delay in delays if delay is not None]


def case_names(pattern="*"):
    return [name for name in _names(FIXTURES / "cases", "yaml") if fnmatchcase(name, pattern)]


def recording_names():
    return _names(FIXTURES / "recordings", "json")


def _names(folder, extension):
    return sorted(f"{path.parent.name}/{path.stem}" for path in folder.glob(f"*/*.{extension}"))
